"""Faces and photos as the review page shows them."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from mildml.geometry import Box
from mildml.store.project import Project, among
from mildml.store.review.rows import PRESENT, SURE, VISIBLE, at_once


class ShownFace(NamedTuple):
    id: int
    photo_id: int
    path: str
    person: str | None
    status: str
    confidence: float
    verdict: str | None
    answer: str | None
    rejected: list[str]
    box: Box


class ShownName(NamedTuple):
    name: str
    person: str | None
    spans: list[list[int]]


class PhotoLine(NamedTuple):
    id: int
    path: str
    faces: int
    settled: int


def shown_faces(project: Project, face_ids: Sequence[int]) -> list[ShownFace]:
    """In the order given."""
    rows = project.db.execute(
        "SELECT face.id, photo_id, path, person, status, confidence, verdict, answer, rejected,"
        " x, y, face.width, face.height FROM face JOIN photo ON photo.id = photo_id"
        f" WHERE {among('face.id', face_ids)} AND {VISIBLE}"
    )
    faces = {row[0]: ShownFace._make((*row[:8], json.loads(row[8]), Box(*row[9:]))) for row in rows}
    return [faces[id] for id in face_ids if id in faces]


def faces_in_photo(project: Project, photo_id: int) -> list[int]:
    """From the left, with those that the user said are not faces last."""
    rows = project.db.execute(
        f"SELECT id FROM face WHERE photo_id = ? AND {VISIBLE} ORDER BY NOT active, x", (photo_id,)
    )
    return [id for (id,) in rows]


def names_in_photo(project: Project, photo_id: int) -> list[ShownName]:
    rows = project.db.execute(
        "SELECT name, person, spans FROM mention WHERE photo_id = ? ORDER BY rank", (photo_id,)
    )
    return [ShownName(name, person, json.loads(spans)) for name, person, spans in rows]


def faces_of_person(project: Project, person: str, start: int, count: int) -> list[int]:
    """Least certain first. The statuses in reverse alphabetical order are that too."""
    rows = project.db.execute(
        f"SELECT id FROM face WHERE person = ? AND {PRESENT}"
        " ORDER BY status DESC, confidence, id LIMIT ? OFFSET ?",
        (person, count, start),
    )
    return [id for (id,) in rows]


def unknown_groups(project: Project) -> list[int]:
    """Largest first. A group is left out once the user has called all its faces nobody."""
    groups = at_once(
        project,
        "SELECT json_array(-count(*), unknown_group) AS value FROM face INDEXED BY face_group"
        f" WHERE unknown_group IS NOT NULL AND {PRESENT} GROUP BY unknown_group"
        " HAVING count(*) > 1 AND count(verdict) < count(*)",
    )
    return [group for _, group in sorted(groups)]


def faces_in_group(project: Project, group: int) -> list[int]:
    """The clearest first."""
    query = "SELECT json_array(-score, id) AS value FROM face WHERE unknown_group = ?"
    return [id for _, id in sorted(at_once(project, f"{query} AND {PRESENT}", group))]


def photos_page(project: Project, text: str, start: int, count: int) -> tuple[int, list[PhotoLine]]:
    """How many photos have the text in their path or caption, and some of them, by path."""
    chosen = (
        "FROM photo WHERE NOT missing"
        " AND (?1 = '' OR instr(lower(path), lower(?1)) OR instr(lower(caption), lower(?1)))"
    )
    (total,) = project.db.execute(f"SELECT count(*) {chosen}", (text,)).fetchone()
    rows = project.db.execute(
        f"SELECT page.id, path, count(face.id), count(nullif({SURE}, 0))"
        f" FROM (SELECT id, path {chosen} ORDER BY path LIMIT ?2 OFFSET ?3) AS page"
        " LEFT JOIN face ON photo_id = page.id AND active GROUP BY page.id ORDER BY path",
        (text, count, start),
    )
    return total, list(map(PhotoLine._make, rows))
