"""The spot check. A face's name was right if it is what the user says of that face today."""

import random
from collections.abc import Collection

from mildml.store.project import Project, among
from mildml.store.review.rows import PRESENT

_TRIED_FIRST = 100


def random_named_face(project: Project, but: Collection[int]) -> int | None:
    """A few random ids nearly always hold one, which saves going through all the faces."""
    (last,) = project.db.execute("SELECT coalesce(max(id), 1) FROM face").fetchone()
    for ids in random.choices(range(1, last + 1), k=_TRIED_FIRST), None:
        row = project.db.execute(
            f"SELECT id FROM face WHERE {among('id', ids)} AND status = 'named' AND {PRESENT}"
            f" AND NOT {among('id', but)} AND NOT (said AND id IN (SELECT face_id FROM spot_check))"
            " ORDER BY random() LIMIT 1"
        ).fetchone()
        if row:
            return int(row[0])
    return None


def record_check(project: Project, face_id: int, person: int) -> None:
    project.db.execute(
        "REPLACE INTO spot_check SELECT ?, id FROM person WHERE id = ?", (face_id, person)
    )


def erase_checks(project: Project) -> None:
    project.db.execute("DELETE FROM spot_check")


def count_checks(project: Project) -> tuple[int, int]:
    """How many of the faces that were drawn have an answer, and how many of those were right."""
    checked, right = project.db.execute(
        "SELECT count(*), total(verdict IS 'person' AND face.person_id = tested) FROM face JOIN"
        " (SELECT face_id, coalesce(merged_into, id) AS tested"
        "  FROM spot_check LEFT JOIN person ON id = person_id) ON face_id = id"
        " WHERE verdict IS NOT NULL OR rejected != '[]'"
    ).fetchone()
    return checked, int(right)
