"""What export reads from a project, and its log of what it wrote."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mildml.archive.metadata.written import ProjectLog, Written
from mildml.geometry import Box
from mildml.store.project import Project, among

# The statuses of names that need no review.
SETTLED = ("confirmed", "imported", "named")


class Result(NamedTuple):
    face_id: int
    photo_id: int
    path: str
    catalogue_id: str
    person: str | None
    caption_name: str | None
    confidence: float
    status: str
    landmarks: bytes | None
    person_id: int | None
    awaits_label: bool  # we numbered the person, and the user has not accepted that label
    box: Box


def results(
    project: Project, *, person: int | None = None, face_ids: Iterable[int] | None = None
) -> Iterator[Result]:
    """The faces in the photos that are present, or some of them, by photo and from the left."""
    rows = project.db.execute(
        "SELECT face.id, photo_id, path, catalogue_id, label, caption_name, confidence, status,"
        " landmarks, person_id, number IS NOT NULL AND NOT accepted, x, y, face.width, face.height"
        " FROM photo JOIN face ON photo_id = photo.id LEFT JOIN person ON person.id = person_id"
        f" WHERE active AND NOT missing AND {'?1 IS NULL' if person is None else 'person_id = ?1'}"
        f" AND {among('face.id', face_ids)} ORDER BY path, x, y",
        (person,),
    )
    return (Result._make((*row[:11], Box(*row[11:]))) for row in rows)


def name_sources(project: Project) -> dict[int, str]:
    """For each face that takes a mention, where that mention came from."""
    rows = project.db.execute(
        "SELECT id, source FROM face JOIN mention USING (photo_id) WHERE name = caption_name"
    )
    return dict(rows.fetchall())


def load_written(project: Project, photo_id: int | None) -> Written:
    row = project.db.execute("SELECT written FROM photo WHERE id = ?", (photo_id,)).fetchone()
    return Written.from_json(row[0]) if row and row[0] else Written()


def log_written(project: Project, written: Iterable[tuple[int, Written]]) -> None:
    """Add to the log. It never shrinks: another tool may bring back an older file."""
    with project.transaction():
        for photo_id, new in written:
            if (log := (old := load_written(project, photo_id)) | new) != old:
                row = log.to_json(), photo_id
                project.db.execute("UPDATE photo SET written = ? WHERE id = ?", row)


def load_project_log(project: Project) -> ProjectLog:
    rows = project.db.execute(
        "SELECT written FROM photo WHERE written IS NOT NULL"
        " UNION SELECT written FROM removed_written"
    )
    return ProjectLog(Written.from_json(text) for (text,) in rows)
