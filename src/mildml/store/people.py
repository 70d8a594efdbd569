"""People: their rows, their labels, and finding them by name."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from mildml.errors import MildMLError
from mildml.names import name_key, name_words
from mildml.store.project import Project, among, to_json

MAX_NAME_LENGTH = 200
_NUMBERED = re.compile(r"(.+) \(([2-9]|[1-9]\d{1,2})\)")


class StoredPerson(NamedTuple):
    id: int
    name: str
    number: int | None
    accepted: bool  # the user typed or accepted this very label
    label: str
    entry: int | None  # their place in the roster
    merged_into: int | None


@dataclass(frozen=True)
class Tally:
    """A person, with the number of their faces in each status."""

    id: int
    name: str
    confirmed: int
    imported: int
    named: int
    suggested: int


def typed_name(text: str) -> str:
    """A name as the user typed it, fit to be stored."""
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    unprintable = any(unicodedata.category(c) in ("Cc", "Cs", "Cn") for c in name)
    if not name or len(name) > MAX_NAME_LENGTH or unprintable:
        raise MildMLError(f"A name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    return name


def read_label(label: str) -> tuple[str, int | None]:
    """The name and the number in "John Smith (2)"."""
    match = _NUMBERED.fullmatch(label)
    return (match[1], int(match[2])) if match else (label, None)


def write_label(name: str, number: int | None) -> str:
    return name if number is None else f"{name} ({number})"


def load_people(project: Project, ids: Iterable[int] | None = None) -> dict[int, StoredPerson]:
    """Those who were merged into somebody else are included."""
    return {person.id: person for person in _load(project, among("id", ids))}


def people_named(project: Project, name: str) -> list[StoredPerson]:
    """The namesakes who have this name, however it is written."""
    return _load(project, "key = ? AND merged_into IS NULL ORDER BY number, id", name_key(name))


def people_called(project: Project, names: Iterable[str]) -> set[int]:
    """Those who have one of these names, or have it as an alias in the roster."""
    keys = set(map(name_key, names))
    named = _load(project, "key IN (SELECT value FROM json_each(?))", to_json(list(keys)))
    aliases = project.db.execute(
        "SELECT value, coalesce(merged_into, person.id)"
        " FROM roster CROSS JOIN person USING (entry), json_each(aliases)"
    )
    return {p.merged_into or p.id for p in named} | {id for a, id in aliases if name_key(a) in keys}


def person_labelled(project: Project, label: str) -> StoredPerson | None:
    name, number = read_label(label)
    return next((p for p in people_named(project, name) if p.number == number), None)


def _load(project: Project, condition: str, *parameters: object) -> list[StoredPerson]:
    query = f"SELECT {', '.join(StoredPerson._fields)} FROM person WHERE {condition}"
    return list(map(StoredPerson._make, project.db.execute(query, parameters)))


def present_id(project: Project, person: int) -> int | None:
    """The id that a person has after the merges in force. None if there is no such person."""
    query = "SELECT coalesce(merged_into, id) FROM person WHERE id = ?"
    row = project.db.execute(query, (person,)).fetchone()
    return int(row[0]) if row else None


def with_merged(project: Project, people: Iterable[int]) -> set[int]:
    """These people, and those who were merged into them."""
    ids = set(people)
    return ids | {person.id for person in _load(project, among("merged_into", ids))}


def free_number(
    project: Project, name: str, wanted: int | None = None, *, but: int | None = None
) -> int | None:
    """`wanted`, or else the first number that no namesake has, `but` aside."""
    taken = {person.number for person in people_named(project, name) if person.id != but}
    return next(n for n in count(2) if n not in taken) if wanted in taken else wanted


def add_person(project: Project, name: str, number: int | None, entry: int | None = None) -> int:
    (row,) = project.db.execute(
        "INSERT INTO person (name, number, key, entry) VALUES (?, ?, ?, ?) RETURNING id",
        (name, number, name_key(name), entry),
    ).fetchall()
    return int(row[0])


def set_label(project: Project, person: int, name: str, number: int | None) -> None:
    project.db.execute(
        "UPDATE person SET name = ?, number = ?, key = ? WHERE id = ?",
        (name, number, name_key(name), person),
    )


def drop_unused_people(project: Project, ids: Iterable[int]) -> None:
    """Of these, delete whoever has no face, no mention and no part in the log."""
    unused = " AND ".join(
        f"NOT EXISTS (SELECT 1 FROM {table} WHERE person_id = person.id)"
        for table in ("face", "mention", "pin")
    )
    project.db.execute(f"DELETE FROM person WHERE {among('id', ids)} AND {unused}")


def list_people(project: Project) -> list[Tally]:
    """Everyone with a face, most pictured first."""
    rows = project.db.execute(
        "SELECT id, label, confirmed, imported, named, suggested FROM (SELECT person_id,"
        " sum(status = 'confirmed') AS confirmed, sum(status = 'imported') AS imported,"
        " sum(status = 'named') AS named, sum(status = 'suggested') AS suggested, count(*) AS faces"
        " FROM face WHERE person_id IS NOT NULL AND active"
        " AND photo_id NOT IN (SELECT id FROM photo WHERE missing) GROUP BY person_id)"
        " JOIN person ON id = person_id ORDER BY faces DESC, label"
    )
    return [Tally(*row) for row in rows]


def proposed_merges(project: Project) -> list[tuple[int, int, float]]:
    """Person, into whom, and the probability that they are one. The likeliest come first."""
    rows = project.db.execute("SELECT * FROM proposed_merge ORDER BY probability DESC")
    return [tuple(row) for row in rows]


def spellings_of(project: Project, person: int) -> list[str]:
    """The names that a person's mentions and regions have."""
    rows = project.db.execute(
        "SELECT name FROM mention WHERE person_id = ?1"
        " UNION SELECT imported FROM face WHERE person_id = ?1 AND status = 'imported'",
        (person,),
    )
    return [name for (name,) in rows if name]


def all_spellings(project: Project) -> list[tuple[str, int]]:
    """Every name that anyone goes by or went by, with that person."""
    return [tuple(row) for row in project.db.execute("SELECT * FROM spelling")]


def find_person(project: Project, text: str) -> StoredPerson:
    """The one person with this whole name. Part of a name is too little to change anyone by."""
    if person := person_labelled(project, " ".join(text.encode(errors="replace").decode().split())):
        return person
    words = set(name_words(text))
    ids = {id for name, id in all_spellings(project) if words and words <= set(name_words(name))}
    labels = sorted(person.label for person in load_people(project, ids).values())
    hint = f"Did you mean {' or '.join(labels[:5])}?" if labels else "`mildml people` lists them."
    raise MildMLError(f"Nobody in the project is called {text!r}. {hint}")


def photos_involving(project: Project, people: Iterable[int]) -> list[int]:
    theirs = among("person_id", people)
    rows = project.db.execute(
        f"SELECT photo_id FROM mention WHERE {theirs}"
        f" UNION SELECT photo_id FROM face WHERE {theirs}"
    )
    return [id for (id,) in rows]


def faces_held(project: Project, people: Iterable[int], limit: int = -1) -> list[int]:
    """Those that take a mention come first, and of those the surest."""
    rows = project.db.execute(
        f"SELECT id FROM face WHERE {among('person_id', people)} AND active"
        " ORDER BY caption_name IS NULL, confidence DESC, id LIMIT ?",
        (limit,),
    )
    return [id for (id,) in rows]
