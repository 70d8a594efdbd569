"""From vectors and listed names to persons and statuses."""

from mildml.naming.records import Collection, KnownPerson, Listed, Naming

__all__ = ["Collection", "KnownPerson", "Listed", "Naming"]
