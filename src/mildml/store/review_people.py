"""People as the review page lists them."""

from functools import lru_cache
from typing import NamedTuple

from mildml.store.people import name_words
from mildml.store.project import Project
from mildml.store.review_answers import PRESENT

PEOPLE_ORDERS = {
    "faces": "faces DESC, person",
    "suggested": "suggested DESC, faces DESC, person",
    "name": "searchable(person), person",
}


class Card(NamedTuple):
    name: str
    faces: int
    suggested: int
    cover: int | None  # a face that is surely theirs


class Proposal(NamedTuple):
    person: str
    into: str
    probability: float


@lru_cache(maxsize=1 << 18)
def _searchable(name: str) -> str:
    return " ".join(name_words(name)) or name


def _matching(project: Project, text: str) -> tuple[str, list[str]]:
    """An SQL condition on `person` and its parameters: it holds every word of the text."""
    project.db.create_function("searchable", 1, _searchable, deterministic=True)
    words = _searchable(text).split()[:8]
    return " AND ".join(["1", *["instr(searchable(person), ?)"] * len(words)]), words


def people_page(
    project: Project, text: str, order: str, start: int, count: int
) -> tuple[int, list[Card]]:
    """How many pictured people match the text, and some of them."""
    matches, words = _matching(project, text)
    rows = project.db.execute(
        "SELECT person, count(*) AS faces, sum(status = 'suggested') AS suggested FROM face"
        f" WHERE person IS NOT NULL AND {PRESENT} GROUP BY person HAVING faces AND {matches}"
        f" ORDER BY {PEOPLE_ORDERS[order]}",
        words,
    ).fetchall()
    return len(rows), [Card(*row, _cover(project, row[0])) for row in rows[start : start + count]]


def complete_name(project: Project, text: str, count: int) -> list[Card]:
    """People who match the text, pictured or not: the one with that very name, then by faces."""
    matches, words = _matching(project, text)
    rows = project.db.execute(
        "SELECT person FROM (SELECT person, count(*) AS faces FROM face WHERE person IS NOT NULL"
        "  GROUP BY person UNION ALL SELECT DISTINCT person, 0 FROM mention WHERE person IS NOT NULL"
        "  UNION ALL SELECT name, 0 FROM roster WHERE name NOT IN (SELECT alias FROM alias))"
        f" WHERE {matches} ORDER BY searchable(person) != ?, faces DESC, person LIMIT ?",
        (*words, _searchable(text), 3 * count),
    )
    return [card(project, name) for name in list(dict.fromkeys(row[0] for row in rows))[:count]]


def card(project: Project, person: str) -> Card:
    faces, suggested = project.db.execute(
        f"SELECT count(*), total(status = 'suggested') FROM face WHERE person = ? AND {PRESENT}",
        (person,),
    ).fetchone()
    return Card(person, faces, int(suggested), _cover(project, person))


def best_faces(project: Project, person: str, count: int) -> list[int]:
    """The surest faces, and of those the clearest."""
    rows = project.db.execute(
        "SELECT id FROM (SELECT id, confidence, score FROM face WHERE id IN (SELECT id FROM face"
        f"  WHERE person = ? AND {PRESENT} ORDER BY confidence DESC LIMIT 20))"
        " ORDER BY confidence < 0.95, score * confidence DESC, id LIMIT ?",
        (person, count),
    )
    return [id for (id,) in rows]


def _cover(project: Project, person: str) -> int | None:
    return next(iter(best_faces(project, person, 1)), None)


def other_spellings(project: Project, person: str) -> list[str]:
    rows = project.db.execute(
        "SELECT name FROM mention WHERE person = ?1 AND name != ?1"
        " GROUP BY name ORDER BY count(*) DESC LIMIT 12",
        (person,),
    )
    return [name for (name,) in rows]


def open_proposals(project: Project, person: str | None = None) -> list[Proposal]:
    """Doubtful merges of pictured people that the user has not declined, likeliest first."""
    rows = project.db.execute(
        "SELECT first, second, probability FROM proposal WHERE (?1 IS NULL OR ?1 IN (first, second))"
        f" AND EXISTS (SELECT 1 FROM face WHERE person = first AND {PRESENT})"
        f" AND EXISTS (SELECT 1 FROM face WHERE person = second AND {PRESENT})"
        " ORDER BY probability DESC",
        (person,),
    )
    apart = {frozenset(pair) for pair in project.db.execute("SELECT * FROM kept_apart")}
    return [Proposal(*row) for row in rows if frozenset(row[:2]) not in apart]


def keep_apart(project: Project, person: str, into: str) -> None:
    project.db.execute(
        "REPLACE INTO kept_apart SELECT first, second FROM proposal WHERE first = ? AND second = ?",
        (person, into),
    )
