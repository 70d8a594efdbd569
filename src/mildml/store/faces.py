"""Faces: where they are in their photos."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mildml.arrays import Vectors
from mildml.geometry import Box
from mildml.store.project import Project, among, to_json
from mildml.store.vectors import save_vector, to_blob


class StoredFace(NamedTuple):
    id: int
    box: Box
    score: float
    imported: str | None
    hint: str | None
    lost: bool
    decided: bool
    forgotten: bool
    described: bool
    photo_id: int
    drawn: bool
    found: Box | None  # the detector's box, where the user has moved it


def faces_of(project: Project, photo_id: int) -> list[StoredFace]:
    return _load(project, f"photo_id = {photo_id:d}")


def load_faces(project: Project, face_ids: Iterable[int]) -> list[StoredFace]:
    return _load(project, among("id", face_ids))


def _load(project: Project, condition: str) -> list[StoredFace]:
    rows = project.db.execute(
        "SELECT id, x, y, width, height, score, imported, hint, lost,"
        " said OR verdict IS NOT NULL, verdict IS 'forgotten',"
        " EXISTS (SELECT 1 FROM vector WHERE face_id = id), photo_id, drawn, found"
        f" FROM face WHERE {condition} ORDER BY id"
    )
    return [StoredFace._make((r[0], Box(*r[1:5]), *r[5:-1], read_box(r[-1]))) for r in rows]


def read_box(text: str | None) -> Box | None:
    return Box(*json.loads(text)) if text else None


def add_face(project: Project, photo_id: int, box: Box) -> int:
    (row,) = project.db.execute(
        "INSERT INTO face (photo_id, x, y, width, height) VALUES (?, ?, ?, ?, ?) RETURNING id",
        (photo_id, *map(float, box)),
    ).fetchall()
    return int(row[0])


def place_face(project: Project, face_id: int, box: Box, found: Box | None = None) -> None:
    project.db.execute(
        "UPDATE face SET x = ?, y = ?, width = ?, height = ?, found = ?, lost = 0 WHERE id = ?",
        (*map(float, box), found and to_json([*map(float, found)]), face_id),
    )
    project.db.execute("DELETE FROM thumbnail WHERE face_id = ?", (face_id,))


def carry_face(project: Project, face: StoredFace, carry: Callable[[Box], Box]) -> None:
    """Take a face into its photo's new frame, with every box that the user gave it."""
    place_face(project, face.id, carry(face.box), face.found and carry(face.found))
    given = project.db.execute(
        "SELECT rowid, box FROM answer WHERE face_id = ? AND box IS NOT NULL", (face.id,)
    )
    project.db.executemany(
        "UPDATE answer SET box = ? WHERE rowid = ?",
        [(to_json([*map(float, carry(Box(*json.loads(box))))]), row) for row, box in given],
    )


def describe_face(
    project: Project, face_id: int, score: float, landmarks: Vectors, vector: Vectors
) -> None:
    project.db.execute(
        "UPDATE face SET score = ?, landmarks = ? WHERE id = ?",
        (float(score), to_blob(landmarks), face_id),
    )
    save_vector(project, face_id, vector)


def set_imported(project: Project, face_id: int, name: str | None, hint: str | None = None) -> None:
    project.db.execute("UPDATE face SET imported = ?, hint = ? WHERE id = ?", (name, hint, face_id))


def mark_lost(project: Project, face_ids: Iterable[int]) -> None:
    project.db.execute(f"UPDATE face SET lost = 1 WHERE {among('id', face_ids)}")


def remove_faces(project: Project, face_ids: Iterable[int]) -> None:
    project.db.execute(f"DELETE FROM face WHERE {among('id', face_ids)}")


def photos_with_undescribed_faces(project: Project) -> list[int]:
    rows = project.db.execute(
        "SELECT DISTINCT photo_id FROM face WHERE active AND id NOT IN (SELECT face_id FROM vector)"
    )
    return [id for (id,) in rows]


def answered_faces_of_missing_photos(project: Project, features: str) -> list[StoredFace]:
    """Those that the detector found, and that these features described."""
    rows = project.db.execute(
        "SELECT face.id FROM photo JOIN face ON photo_id = photo.id"
        " WHERE missing AND features = ? AND said AND score AND NOT lost",
        (features,),
    )
    return [face for face in load_faces(project, [id for (id,) in rows]) if face.described]


def photos_with_lost_answers(project: Project) -> list[str]:
    """Photos that were edited so that a face with an answer is no longer found in them."""
    rows = project.db.execute(
        "SELECT DISTINCT path FROM face JOIN photo ON photo.id = photo_id"
        " WHERE said AND lost AND NOT missing ORDER BY path"
    )
    return [path for (path,) in rows]


def erased_faces(project: Project) -> list[int]:
    return [id for (id,) in project.db.execute("SELECT id FROM face WHERE verdict = 'forgotten'")]


def caption_names(project: Project, face_ids: Iterable[int]) -> tuple[str, ...]:
    """The names of the mentions that these faces take."""
    rows = project.db.execute(f"SELECT caption_name FROM face WHERE {among('id', face_ids)}")
    return tuple(sorted({name for (name,) in rows if name}))
