"""Faces: where they are in their photos."""

from collections.abc import Iterable
from typing import NamedTuple

from mildml.geometry import Box
from mildml.store.project import Project, among
from mildml.store.vectors import Floats, save_vector, to_blob


class StoredFace(NamedTuple):
    id: int
    box: Box
    score: float
    imported: str | None
    lost: bool
    decided: bool
    forgotten: bool
    described: bool


def faces_of(project: Project, photo_id: int) -> list[StoredFace]:
    rows = project.db.execute(
        "SELECT id, x, y, width, height, score, imported, lost,"
        " drawn OR verdict IS NOT NULL OR rejected != '[]', verdict IS 'forgotten',"
        " EXISTS (SELECT 1 FROM vector WHERE face_id = id)"
        " FROM face WHERE photo_id = ? ORDER BY id",
        (photo_id,),
    )
    return [StoredFace(row[0], Box(*row[1:5]), *row[5:]) for row in rows]


def add_face(project: Project, photo_id: int, box: Box, *, drawn: bool = False) -> int:
    (row,) = project.db.execute(
        "INSERT INTO face (photo_id, x, y, width, height, drawn) VALUES (?, ?, ?, ?, ?, ?)"
        " RETURNING id",
        (photo_id, *map(float, box), drawn),
    ).fetchall()
    return int(row[0])


def place_face(project: Project, face_id: int, box: Box) -> None:
    project.db.execute(
        "UPDATE face SET x = ?, y = ?, width = ?, height = ?, lost = 0 WHERE id = ?",
        (*map(float, box), face_id),
    )


def describe_face(
    project: Project, face_id: int, score: float, landmarks: Floats, vector: Floats
) -> None:
    project.db.execute(
        "UPDATE face SET score = ?, landmarks = ? WHERE id = ?",
        (float(score), to_blob(landmarks), face_id),
    )
    save_vector(project, face_id, vector)


def set_imported(project: Project, face_id: int, name: str | None) -> None:
    project.db.execute("UPDATE face SET imported = ? WHERE id = ?", (name, face_id))


def mark_lost(project: Project, face_ids: Iterable[int]) -> None:
    project.db.execute(f"UPDATE face SET lost = 1 WHERE {among('id', face_ids)}")


def remove_faces(project: Project, face_ids: Iterable[int]) -> None:
    project.db.execute(f"DELETE FROM face WHERE {among('id', face_ids)}")


def photos_with_undescribed_faces(project: Project) -> list[int]:
    rows = project.db.execute(
        "SELECT DISTINCT photo_id FROM face WHERE active AND id NOT IN (SELECT face_id FROM vector)"
    )
    return [id for (id,) in rows]
