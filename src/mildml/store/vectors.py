"""Face vectors, the metric, and the points that the one makes of the other."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mildml.arrays import Vectors
from mildml.store.project import Project, among

Ids = Sequence[int] | NDArray[np.int64]

# The value of a row of `point`, in SQL.
POINT = "iif(length(point), point, (SELECT vector FROM vector WHERE face_id = point.face_id))"
_ROWS_AT_ONCE = 1_000


def to_blob(values: ArrayLike) -> bytes:
    return np.asarray(values, dtype="<f4").tobytes()


def from_blob(blob: bytes) -> Vectors:
    return np.frombuffer(blob, dtype="<f4")


def load_vectors(project: Project, face_ids: Ids) -> Vectors:
    return _load(project, "vector FROM vector", face_ids)


def load_points(project: Project, face_ids: Ids) -> Vectors:
    return _load(project, f"{POINT} FROM point", face_ids)


def _load(project: Project, source: str, face_ids: Ids) -> Vectors:
    """One row for each id. A face erased in the meantime leaves zeros."""
    row_of = {int(id): row for row, id in enumerate(face_ids)}
    query = f"SELECT face_id, {source}"
    rows = project.db.execute(f"{query} WHERE {among('face_id', row_of)}")
    some = rows.fetchmany(_ROWS_AT_ONCE)
    sample = some or project.db.execute(f"{query} LIMIT 1").fetchall()
    matrix = np.zeros((len(face_ids), len(from_blob(sample[0][1])) if sample else 1), np.float32)
    while some:
        ids, blobs = zip(*some, strict=True)
        matrix[[row_of[id] for id in ids]] = from_blob(b"".join(blobs)).reshape(len(ids), -1)
        some = rows.fetchmany(_ROWS_AT_ONCE)
    return matrix


def save_vector(project: Project, face_id: int, vector: Vectors) -> None:
    project.db.execute("REPLACE INTO vector VALUES (?, ?)", (face_id, to_blob(vector)))
    for table in ("point", "thumbnail"):
        project.db.execute(f"DELETE FROM {table} WHERE face_id = ?", (face_id,))


def save_points(project: Project, face_ids: Ids, points: Vectors | None) -> None:
    """None says that the vectors serve as they are."""
    project.db.executemany(
        "REPLACE INTO point SELECT face_id, ? FROM vector WHERE face_id = ?",
        (
            (b"" if points is None else to_blob(points[row]), int(face_ids[row]))
            for row in np.argsort(face_ids)
        ),
    )


def faces_without_points(project: Project, photo_ids: Iterable[int] | None) -> list[int]:
    rows = project.db.execute(
        "SELECT face.id FROM face JOIN photo ON photo.id = photo_id"
        f" WHERE {among('photo_id', photo_ids)} AND active AND features = ?"
        " AND NOT EXISTS (SELECT 1 FROM point WHERE face_id = face.id)"
        " AND EXISTS (SELECT 1 FROM vector WHERE face_id = face.id)",
        (project.setting("features"),),
    )
    return [id for (id,) in rows]


def erase_vectors(project: Project, face_ids: Iterable[int]) -> None:
    condition = among("face_id", face_ids)
    for table in ("vector", "point", "thumbnail"):
        project.db.execute(f"DELETE FROM {table} WHERE {condition}")


def load_metric(project: Project) -> Vectors | None:
    """The metric's components, or None where none could be learned."""
    row = project.db.execute("SELECT rank, components FROM metric").fetchone()
    return None if row is None else from_blob(row[1]).reshape(row[0], -1)


def save_metric(project: Project, components: Vectors | None) -> None:
    """Replace the metric, and drop the points that the old one made."""
    project.db.execute("DELETE FROM metric")
    project.db.execute("DELETE FROM point")
    if components is not None:
        row = len(components), to_blob(components)
        project.db.execute("INSERT INTO metric VALUES (?, ?)", row)
