"""What an answer touches besides its decisions, and the tally of the spot check."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mildml.store.project import Project, among
from mildml.store.review.rows import PRESENT, SURE

# A second picture of someone in one photo is not asked about: confirming it would only take the
# name from the first.
_OPEN = (
    f"{PRESENT} AND verdict IS NULL AND status IN ('suggested', 'unknown') AND candidates != '[]'"
    " AND NOT EXISTS (SELECT 1 FROM face AS other"
    "  WHERE other.photo_id = face.photo_id AND other.answer = face.person)"
)
# With no likelier candidate than this, there is nothing to ask about a face.
LEAST_ASKED = 0.1

ListedPerson = tuple[str | None, int, int, str]  # person, photo, rank, name


class Standing(NamedTuple):
    photo_id: int
    person: str | None
    group: int | None


class Doubt(NamedTuple):
    """A face that awaits review, with the probabilities of those whom its caption names."""

    photo_id: int
    listed: dict[str, float]
    best: float


def standing_of(project: Project, face_ids: Iterable[int]) -> dict[int, Standing]:
    rows = project.db.execute(
        f"SELECT id, photo_id, person, unknown_group FROM face WHERE {among('id', face_ids)}"
    )
    return {row[0]: Standing(*row[1:]) for row in rows}


def present_name(project: Project, person: str) -> str:
    """The name that a renamed or merged person has now."""
    row = project.db.execute("SELECT person FROM alias WHERE alias = ?", (person,)).fetchone()
    return str(row[0]) if row else person


def is_known(project: Project, person: str, *, pictured: bool = False) -> bool:
    """Whether a face has this person or, unless only the `pictured` count, a caption has."""
    row = project.db.execute(
        "SELECT EXISTS (SELECT 1 FROM face WHERE person = ?1)"
        " OR NOT ?2 AND EXISTS (SELECT 1 FROM mention WHERE person = ?1)",
        (person, pictured),
    ).fetchone()
    return bool(row[0])


def count_forgotten(project: Project) -> int:
    return int(project.db.execute("SELECT count(*) FROM forgotten").fetchone()[0])


def listed_people(project: Project, photo_ids: Iterable[int]) -> list[ListedPerson]:
    rows = project.db.execute(
        f"SELECT person, photo_id, rank, name FROM mention WHERE {among('photo_id', photo_ids)}"
    )
    return [tuple(row) for row in rows]


def restore_listed_people(project: Project, listed: Sequence[ListedPerson]) -> None:
    project.db.executemany(
        "UPDATE mention SET person = ? WHERE photo_id = ? AND rank = ? AND name = ?", listed
    )


def doubts_in(project: Project, photo_ids: Iterable[int] | None) -> dict[int, Doubt]:
    rows = project.db.execute(
        f"SELECT id, photo_id, candidates FROM face WHERE {_OPEN}"
        f" AND {among('photo_id', photo_ids)}"
    ).fetchall()
    listed = defaultdict(set)
    for person, photo_id, _, _ in listed_people(project, {row[1] for row in rows}):
        listed[photo_id].add(person)
    doubts = {}
    for id, photo_id, text in rows:
        candidates = dict(json.loads(text))
        if (best := max(candidates.values())) >= LEAST_ASKED:
            named = {name: p for name, p in candidates.items() if name in listed[photo_id]}
            doubts[id] = Doubt(photo_id, named, best)
    return doubts


def awaits_review(project: Project, face_id: int) -> bool:
    query = f"SELECT 1 FROM face WHERE id = ? AND {_OPEN}"
    return project.db.execute(query, (face_id,)).fetchone() is not None


def surest_faces(project: Project, person: str, limit: int) -> list[int]:
    """Some faces whose name needs no review, the confirmed ones first."""
    rows = project.db.execute(
        f"SELECT id FROM face WHERE person = ? AND {SURE} AND active ORDER BY status LIMIT ?",
        (person, limit),
    )
    return [id for (id,) in rows]


def random_named_face(project: Project, but: Iterable[int]) -> int | None:
    row = project.db.execute(
        f"SELECT id FROM face WHERE status = 'named' AND {PRESENT} AND NOT {among('id', but)}"
        " AND id NOT IN (SELECT face_id FROM spot_check) ORDER BY random() LIMIT 1"
    ).fetchone()
    return int(row[0]) if row else None


def record_check(project: Project, face_id: int, is_right: bool) -> None:
    project.db.execute("REPLACE INTO spot_check VALUES (?, ?)", (face_id, is_right))


def erase_checks(project: Project, face_ids: Iterable[int] | None) -> None:
    project.db.execute(f"DELETE FROM spot_check WHERE {among('face_id', face_ids)}")


def count_checks(project: Project) -> tuple[int, int]:
    """How many named faces were checked, and how many of them were right."""
    checked, right = project.db.execute(
        "SELECT count(*), total(is_right) FROM spot_check"
    ).fetchone()
    return checked, int(right)
