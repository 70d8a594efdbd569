"""Faces and photos as the review page shows them."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mildml.geometry import Box
from mildml.store.project import Project, among
from mildml.store.review.rows import PRESENT, SURE, VISIBLE, at_once

_UNANSWERED = f"verdict IS NULL AND {PRESENT}"


class ShownFace(NamedTuple):
    id: int
    photo_id: int
    path: str
    person: int | None
    status: str
    confidence: float
    verdict: str | None
    said: int
    rejected: list[int]
    candidates: list[tuple[int, float]]
    box: Box


class ShownMention(NamedTuple):
    name: str
    person: int | None
    source: str
    is_hidden: bool
    spans: list[tuple[int, int]]


def shown_faces(project: Project, face_ids: Sequence[int]) -> list[ShownFace]:
    """In the order given."""
    rows = at_once(
        project,
        "SELECT json_array(face.id, photo_id, path, person_id, status, confidence, verdict, said,"
        " json(rejected), json(candidates), x, y, face.width, face.height) AS value"
        f" FROM face JOIN photo ON photo.id = photo_id WHERE {among('face.id', face_ids)}"
        f" AND {VISIBLE}",
    )
    faces = {row[0]: ShownFace._make((*row[:10], Box(*row[10:]))) for row in rows}
    return [faces[id] for id in face_ids if id in faces]


def faces_in_photo(project: Project, photo_id: int) -> list[int]:
    rows = project.db.execute(f"SELECT id FROM face WHERE photo_id = ? AND {VISIBLE}", (photo_id,))
    return [id for (id,) in rows]


def caption_of(project: Project, photo_id: int) -> str:
    row = project.db.execute("SELECT caption FROM photo WHERE id = ?", (photo_id,)).fetchone()
    return str(row[0])


def mentions_in_photo(project: Project, photo_id: int) -> list[ShownMention]:
    """In the caption's order, without those that only hold a place."""
    rows = project.db.execute(
        "SELECT name, person_id, source,"
        " person_id IN (SELECT person_id FROM hidden_person WHERE photo_id = ?1), spans"
        " FROM mention WHERE photo_id = ?1 AND name != '' AND name NOT LIKE '█%' ORDER BY rank",
        (photo_id,),
    )
    return [
        ShownMention(name, person, source, bool(hidden), list(map(tuple, json.loads(spans))))
        for name, person, source, hidden, spans in rows
    ]


def faces_of_person(project: Project, person: int, count: int | None) -> list[int]:
    """Least certain first. The statuses in reverse alphabetical order are that too."""
    rows = project.db.execute(
        f"SELECT id FROM face WHERE person_id = ? AND {PRESENT}"
        " ORDER BY status DESC, confidence, id LIMIT ?",
        (person, -1 if count is None else count),
    )
    return [id for (id,) in rows]


def unknown_groups(project: Project) -> list[list[int]]:
    """The unanswered faces of each group. The largest group comes first, and its clearest face."""
    groups = at_once(
        project,
        "SELECT json_group_array(json_array(-score, id)) AS value FROM face INDEXED BY face_group"
        f" WHERE unknown_group IS NOT NULL AND {_UNANSWERED} GROUP BY unknown_group"
        " HAVING count(*) > 1",
    )
    members = ([id for _, id in sorted(faces)] for faces in groups)
    return sorted(members, key=lambda faces: (-len(faces), faces[0]))


def faces_grouped_with(project: Project, face_id: int) -> list[int]:
    """The unanswered ones, the clearest first."""
    rows = project.db.execute(
        "SELECT id FROM face WHERE unknown_group = (SELECT unknown_group FROM face WHERE id = ?)"
        f" AND {_UNANSWERED} ORDER BY score DESC, id",
        (face_id,),
    )
    return [id for (id,) in rows]


def count_settled(project: Project, photo_ids: Iterable[int]) -> dict[int, tuple[int, int]]:
    """For each photo with a face: how many it has, and how many of them need no review."""
    rows = project.db.execute(
        f"SELECT photo_id, count(*), sum({SURE} OR verdict IS 'nobody') FROM face"
        f" WHERE {among('photo_id', photo_ids)} AND active GROUP BY photo_id"
    )
    return {id: (faces, settled) for id, faces, settled in rows}


def count_left_unknown(project: Project) -> int:
    query = (
        "SELECT count(*) FROM face INDEXED BY face_decided"
        f" WHERE said AND verdict = 'nobody' AND {PRESENT}"
    )
    return int(project.db.execute(query).fetchone()[0])


def supporters(project: Project, person: int, photo_id: int, limit: int) -> list[ShownFace]:
    """The person's surest faces in other photos."""
    rows = project.db.execute(
        f"SELECT id FROM face WHERE person_id = ? AND {PRESENT} AND photo_id != ?"
        " ORDER BY confidence DESC LIMIT ?",
        (person, photo_id, limit),
    )
    return shown_faces(project, [id for (id,) in rows])
