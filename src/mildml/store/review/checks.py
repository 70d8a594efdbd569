"""The spot check. A face's name was right if it is what the user says of that face today."""

from collections.abc import Iterable

from mildml.store.project import Project, among
from mildml.store.review.rows import PRESENT


def random_named_face(project: Project, but: Iterable[int]) -> int | None:
    row = project.db.execute(
        f"SELECT id FROM face WHERE status = 'named' AND {PRESENT} AND NOT {among('id', but)}"
        " AND NOT (said AND id IN (SELECT face_id FROM spot_check)) ORDER BY random() LIMIT 1"
    ).fetchone()
    return int(row[0]) if row else None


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
