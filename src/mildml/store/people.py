"""People: listing, finding and renaming them, and the roster."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from mildml.archive.catalogue.roster import RosterEntry
from mildml.errors import MildMLError
from mildml.store.photos import mark_stale
from mildml.store.project import Project, to_json

MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Person:
    """A person, with the number of their faces in each status."""

    name: str
    confirmed: int
    imported: int
    named: int
    suggested: int


def name_words(name: str) -> list[str]:
    """The words of a name, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"\w+", "".join(c for c in letters if not unicodedata.combining(c)))


def typed_name(text: str) -> str:
    """A name as the user typed it, fit to be stored."""
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    unprintable = any(unicodedata.category(c) in ("Cc", "Cs", "Cn") for c in name)
    if not name or len(name) > MAX_NAME_LENGTH or unprintable:
        raise MildMLError(f"A name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    return name


def list_people(project: Project) -> list[Person]:
    """Everyone with a face, most pictured first."""
    rows = project.db.execute(
        "SELECT person, sum(status = 'confirmed'), sum(status = 'imported'), sum(status = 'named'),"
        " sum(status = 'suggested') FROM face WHERE person IS NOT NULL AND active"
        " AND photo_id NOT IN (SELECT id FROM photo WHERE missing)"
        " GROUP BY person ORDER BY count(*) DESC, person"
    )
    return [Person(*row) for row in rows]


def proposed_merges(project: Project) -> dict[str, list[str]]:
    """For each person, those whom they may be the same as, likeliest first."""
    doubts: dict[str, list[str]] = {}
    for first, second, _ in project.db.execute("SELECT * FROM proposal ORDER BY probability DESC"):
        doubts.setdefault(first, []).append(second)
    return doubts


def all_names(project: Project) -> list[str]:
    """Everyone the project knows of, pictured or not."""
    rows = project.db.execute(
        "SELECT person FROM face WHERE person IS NOT NULL"
        " UNION SELECT person FROM mention WHERE person IS NOT NULL UNION SELECT name FROM roster"
    )
    return [name for (name,) in rows]


def match_people(project: Project, text: str) -> list[str]:
    """The people whom `text` could mean: by their whole name if possible, else by part of it."""
    names, words = all_names(project), name_words(text)
    if text in names:
        return [text]
    spellings = project.db.execute(
        "SELECT DISTINCT name, person FROM mention WHERE person IS NOT NULL AND name != person"
        " UNION SELECT alias, person FROM alias"
        " UNION SELECT alias.value, name FROM roster, json_each(aliases) AS alias"
    )
    own = [(name_words(name), name) for name in names]
    every = own + [(name_words(spelling), person) for spelling, person in spellings]
    whole = {person for spelled, person in own if spelled == words}
    partial = {person for spelled, person in every if words and set(words) <= set(spelled)}
    return sorted(whole or partial)


def find_person(project: Project, text: str) -> str:
    """The one person with this whole name. Part of a name is too little to change anyone by."""
    matches = match_people(project, text)
    if len(matches) == 1 and name_words(matches[0]) == name_words(text):
        return matches[0]
    hint = f"Did you mean {' or '.join(matches[:5])}?" if matches else "`mildml people` lists them."
    raise MildMLError(f"Nobody in the project is called {text!r}. {hint}")


def former_names(project: Project) -> dict[str, str]:
    """Each name that the user renamed or merged away, with the person whom it means now."""
    return dict(project.db.execute("SELECT alias, person FROM alias").fetchall())


def refuse_former_name(project: Project, name: str, unless_of: str | None = None) -> None:
    """Captions still use a former name, so its photos would go to whoever took it."""
    if (holder := former_names(project).get(name, unless_of)) != unless_of:
        raise MildMLError(f"{name} is a former name of {holder}. Choose another.")


def rename_person(project: Project, old: str, new: str) -> None:
    """Give `old` the name `new` for good, which merges them if `new` is somebody already."""
    if old == new:
        return
    names = {"old": old, "new": new}
    with project.transaction():
        mark_stale(project, photos_involving(project, old))
        for statement in (
            "UPDATE alias SET person = :new WHERE person = :old",
            "REPLACE INTO alias VALUES (:old, :new)",
            "DELETE FROM alias WHERE alias = :new",
            "UPDATE mention SET person = :new WHERE person = :old",
            "UPDATE face SET person = :new WHERE person = :old",
            "UPDATE face SET answer = :new WHERE answer = :old",
            "DELETE FROM proposal WHERE :old IN (first, second)",
            "UPDATE OR REPLACE kept_apart SET first = :new WHERE first = :old",
            "UPDATE OR REPLACE kept_apart SET second = :new WHERE second = :old",
        ):
            project.db.execute(statement, names)
        replace_in_lists(project, old, new)


def photos_involving(project: Project, person: str) -> list[int]:
    rows = project.db.execute(
        "SELECT photo_id FROM mention WHERE person = ?1"
        " UNION SELECT photo_id FROM face WHERE person = ?1",
        (person,),
    )
    return [id for (id,) in rows]


def replace_in_lists(project: Project, old: str, new: str | None) -> None:
    """Rename, or with None remove, a person among the faces' candidates and rejections."""
    rows = project.db.execute(
        "SELECT id, candidates, rejected, answer FROM face"
        " WHERE instr(candidates, ?1) OR instr(rejected, ?1)",
        (to_json(old),),
    ).fetchall()
    for id, candidates, rejected, answer in rows:
        odds = [(new if name == old else name, p) for name, p in json.loads(candidates)]
        refused = {new if name == old else name for name in json.loads(rejected)}
        project.db.execute(
            "UPDATE face SET candidates = ?, rejected = ? WHERE id = ?",
            (
                to_json([pair for pair in odds if pair[0]]),
                to_json(sorted(name for name in refused if name and name != answer)),
                id,
            ),
        )


def load_roster(project: Project) -> list[RosterEntry]:
    rows = project.db.execute("SELECT * FROM roster ORDER BY rowid")
    return [
        RosterEntry(name, tuple(json.loads(aliases)), _day(born), _day(died), json.loads(ids))
        for name, aliases, born, died, ids in rows
    ]


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def by_person(roster: Sequence[RosterEntry]) -> dict[str, RosterEntry]:
    """The entries by the names of their people, in which namesakes are numbered."""
    if not roster:
        return {}
    from mildml.naming.people.known import roster_persons

    return dict(zip(roster_persons([entry.name for entry in roster]), roster, strict=True))


def save_roster(project: Project, roster: Iterable[RosterEntry]) -> None:
    rows = [
        (p.name, to_json(p.aliases), p.born and str(p.born), p.died and str(p.died), to_json(p.ids))
        for p in roster
    ]
    with project.transaction():
        if rows != list(map(tuple, project.db.execute("SELECT * FROM roster ORDER BY rowid"))):
            project.db.execute("DELETE FROM roster")
            project.db.executemany("INSERT INTO roster VALUES (?, ?, ?, ?, ?)", rows)
            mark_stale(project, None)


def authority_ids(project: Project) -> dict[str, dict[str, str]]:
    """Each person's ids from the roster, under the name that the user gave them."""
    roster, renamed = by_person(load_roster(project)), former_names(project)
    return {renamed.get(person, person): entry.ids for person, entry in roster.items() if entry.ids}
