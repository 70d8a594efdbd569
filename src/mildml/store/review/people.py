"""People as the review page lists them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from mildml.store.people import name_words
from mildml.store.project import Project
from mildml.store.review.rows import PRESENT, at_once


@lru_cache(maxsize=1 << 18)
def _searchable(name: str) -> str:
    return " ".join(name_words(name)) or name


Row = list[Any]  # a name, the number of its faces, and of those the suggested

PEOPLE_ORDERS: dict[str, Callable[[Row], Any]] = {
    "faces": lambda row: -row[1],
    "suggested": lambda row: (-row[2], -row[1]),
    "name": lambda row: _searchable(row[0]),
}
_MOST_WORDS = 8


class Card(NamedTuple):
    name: str
    faces: int
    suggested: int
    cover: int | None  # a face that is surely theirs


class Proposal(NamedTuple):
    person: str
    into: str
    probability: float


def _matching(text: str, rows: list[Row]) -> list[Row]:
    """The rows whose name holds every word of the text."""
    for word in _searchable(text).split()[:_MOST_WORDS]:
        rows = [row for row in rows if word in _searchable(row[0])]
    return rows


def people_page(
    project: Project, text: str, order: str, start: int, count: int
) -> tuple[int, list[Card]]:
    """How many pictured people match the text, and some of them."""
    everyone = at_once(
        project,
        "SELECT json_array(person, count(*), sum(status = 'suggested')) AS value FROM face"
        f" WHERE person IS NOT NULL AND {PRESENT} GROUP BY person",
    )
    rows = sorted(_matching(text, everyone), key=PEOPLE_ORDERS[order])
    shown = rows[start : start + count]
    return len(rows), [Card._make([*row, _cover(project, row[0])]) for row in shown]


def complete_name(project: Project, text: str, count: int) -> list[Card]:
    """People who match the text: the one with that very name, the pictured by faces, the rest."""
    pictured = "SELECT json_array(person, count(*)) AS value FROM face WHERE person IS NOT NULL"
    rows = _matching(text, at_once(project, f"{pictured} GROUP BY person"))
    if len(rows) < count:
        others = (
            "SELECT json_array(person, 0) AS value FROM mention WHERE person IS NOT NULL"
            " GROUP BY person UNION ALL SELECT json_array(name, 0) FROM roster"
            " WHERE name NOT IN (SELECT alias FROM alias)"
        )
        rows += _matching(text, at_once(project, others))
    typed = _searchable(text)
    rows.sort(key=lambda row: (row[0] != text, _searchable(row[0]) != typed, -row[1]))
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
        "SELECT first, second, probability FROM proposal"
        " WHERE (?1 IS NULL OR ?1 IN (first, second))"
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
