"""One person of a roster."""

from dataclasses import dataclass, field
from datetime import date

from mildml.archive.dates import read_period


@dataclass(frozen=True)
class RosterEntry:
    """`born` is the earliest day that the roster allows, and `died` the latest."""

    name: str
    aliases: tuple[str, ...] = ()
    born: date | None = None
    died: date | None = None
    ids: dict[str, str] = field(default_factory=dict)


def life_limit(text: str, day_first: bool | None, end: int) -> date | None:
    """The first (`end` 0) or last (1) day that a date may mean, unless it is open there."""
    try:
        period = read_period(text, day_first)
    except ValueError:
        raise ValueError(
            f"the date {text[:40]!r} is not understood. Write it as 1931-05-24, 1931 or ca. 1931"
        ) from None
    return period[end] if period and date.min < period[end] < date.max else None
