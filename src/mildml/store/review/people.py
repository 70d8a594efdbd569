"""People as the review page lists them."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from mildml.names import name_key
from mildml.store.project import Project, among
from mildml.store.review.rows import PRESENT, SURE, at_once

Order = Literal["faces", "suggested", "name"]

_ORDERS: dict[Order, str] = {
    "faces": "faces DESC, key",
    "suggested": "suggested DESC, faces DESC, key",
    "name": "key",
}


class Card(NamedTuple):
    id: int
    name: str
    faces: int
    suggested: int
    cover: int | None  # their surest face


class Pair(NamedTuple):
    """Two people who may be one or, with no `other`, faces that may be a namesake's."""

    person: int
    other: int | None
    faces: list[int]
    probability: float


def labels(project: Project, ids: Iterable[int | None]) -> dict[int, str]:
    """Of those who are still somebody."""
    wanted = among("id", {id for id in ids if id is not None})
    query = f"SELECT json_array(id, label) AS value FROM person WHERE {wanted}"
    return dict(at_once(project, f"{query} AND merged_into IS NULL"))


def people_page(
    project: Project, ids: Sequence[int] | None, order: Order, shown: slice
) -> tuple[int, list[Card]]:
    """How many of these people there are, or else how many have a face, and some of them."""
    counts = (
        "SELECT person_id AS id, count(*) AS faces, sum(status = 'suggested') AS suggested"
        f" FROM face WHERE person_id IS NOT NULL AND {among('person_id', ids)} AND {PRESENT}"
        " GROUP BY person_id"
    )
    chosen = f"({counts}) JOIN person" if ids is None else f"person LEFT JOIN ({counts})"
    start, stop, _ = shown.indices(sys.maxsize)
    rows = project.db.execute(
        "WITH found AS MATERIALIZED (SELECT id, label, key, coalesce(faces, 0) AS faces,"
        f" coalesce(suggested, 0) AS suggested FROM {chosen} USING (id)"
        f" WHERE {among('id', ids)} AND merged_into IS NULL)"
        " SELECT id, label, faces, suggested, (SELECT count(*) FROM found) FROM found"
        f" ORDER BY {_ORDERS[order]}, id LIMIT ? OFFSET ?",
        (stop - start, start),
    ).fetchall()
    covers = (next(iter(best_faces(project, row[0], 1)), None) for row in rows)
    page = [Card._make((*row[:4], cover)) for row, cover in zip(rows, covers, strict=True)]
    return rows[0][4] if rows else 0, page


def cards(project: Project, ids: Sequence[int]) -> list[Card]:
    """The most pictured first."""
    return people_page(project, ids, "faces", slice(None))[1]


class FaceCounts(NamedTuple):
    all: int = 0
    sure: int = 0  # those that need no review
    confirmed: int = 0


def count_faces(project: Project, people: Iterable[int]) -> dict[int, FaceCounts]:
    """By person."""
    counts = dict.fromkeys(people, FaceCounts())
    rows = at_once(
        project,
        f"SELECT json_array(person_id, count(*), sum({SURE}), sum(status = 'confirmed')) AS value"
        f" FROM face WHERE {among('person_id', counts)} AND active GROUP BY person_id",
    )
    return counts | {person: FaceCounts(*numbers) for person, *numbers in rows}


def best_faces(project: Project, person: int, count: int, *, sure: bool = False) -> list[int]:
    """The surest faces, and of those the clearest. With `sure`, only those that need no review."""
    rows = project.db.execute(
        "SELECT id FROM face WHERE id IN (SELECT id FROM face WHERE person_id = ?"
        f"  AND {PRESENT} AND {SURE if sure else 1} ORDER BY confidence DESC LIMIT 20)"
        " ORDER BY confidence < 0.95, score * confidence DESC, id LIMIT ?",
        (person, count),
    )
    return [id for (id,) in rows]


def other_spellings(project: Project, person: int, label: str) -> list[str]:
    """As captions have them, the commonest first."""
    rows = project.db.execute(
        "SELECT name FROM mention WHERE person_id = ?"
        " GROUP BY name ORDER BY count(*) DESC LIMIT 12",
        (person,),
    )
    return [name for (name,) in rows if name_key(name) != name_key(label)]


def open_pairs(project: Project, person: int | None = None) -> list[Pair]:
    """The proposed merges of pictured people, and the proposed splits, likeliest first."""
    rows = at_once(
        project,
        "SELECT json_array(person_id, into_id, '[]', probability) AS value FROM proposed_merge AS m"
        " WHERE (?1 IS NULL OR ?1 IN (person_id, into_id))"
        f" AND EXISTS (SELECT 1 FROM face WHERE person_id = m.person_id AND {PRESENT})"
        f" AND EXISTS (SELECT 1 FROM face WHERE person_id = into_id AND {PRESENT})"
        " UNION ALL SELECT json_array(person_id, NULL, faces, probability) FROM proposed_split AS s"
        " WHERE (?1 IS NULL OR ?1 = person_id) AND NOT EXISTS (SELECT 1 FROM json_each(faces) AS f"
        "  LEFT JOIN face ON face.id = f.value WHERE face.person_id IS NOT s.person_id)",
        person,
    )
    pairs = (Pair(one, other, json.loads(faces), p) for one, other, faces, p in rows)
    return sorted(pairs, key=lambda pair: (-pair.probability, pair.person))
