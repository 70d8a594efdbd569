"""Why a face has its name: the caption's words, the supporting faces, the runner-up."""

import json
from dataclasses import dataclass

import numpy as np

from mildml.errors import MildMLError
from mildml.naming.people.support import supporting_faces
from mildml.store.project import Project
from mildml.store.vectors import load_points

# Support is sought among this many of a person's surest faces.
_SUREST = 300


@dataclass(frozen=True)
class Support:
    face_id: int
    photo: str
    similarity: float


@dataclass(frozen=True)
class Candidate:
    person: str
    probability: float
    caption_name: str | None
    spans: list[tuple[int, int]]  # where the caption mentions them
    support: list[Support]


@dataclass(frozen=True)
class Explanation:
    """`candidates` holds the face's person first, then the runners-up."""

    caption: str
    candidates: list[Candidate]


def explain_face(project: Project, face_id: int) -> Explanation:
    with project.transaction(write=False):
        face = project.db.execute(
            "SELECT photo_id, caption, person, confidence, candidates"
            " FROM face JOIN photo ON photo.id = photo_id WHERE face.id = ? AND active",
            (face_id,),
        ).fetchone()
        if face is None:
            raise MildMLError(f"The project has no face {face_id}.")
        mentions = {
            person: (name, [(start, end) for start, end in json.loads(spans)])
            for person, name, spans in project.db.execute(
                "SELECT person, name, spans FROM mention WHERE photo_id = ?", (face["photo_id"],)
            )
        }
        odds = {face["person"]: face["confidence"]} if face["person"] else {}
        odds |= {name: p for name, p in json.loads(face["candidates"]) if name not in odds}
        candidates = [
            Candidate(
                person,
                probability,
                *mentions.get(person, (None, [])),
                _support(project, face_id, face["photo_id"], person),
            )
            for person, probability in odds.items()
        ]
    return Explanation(face["caption"], candidates)


def _support(project: Project, face_id: int, photo_id: int, person: str) -> list[Support]:
    others = project.db.execute(
        "SELECT best.id, path, confidence FROM (SELECT id, photo_id, confidence FROM face"
        "  WHERE person = ? AND active AND photo_id != ? ORDER BY confidence DESC LIMIT ?) AS best"
        " JOIN photo ON photo.id = photo_id WHERE NOT missing",
        (person, photo_id, _SUREST),
    ).fetchall()
    if not others:
        return []
    points = load_points(project, [face_id, *(row["id"] for row in others)])
    if not points[0].any():
        return []
    confidence = np.array([row["confidence"] for row in others])
    return [
        Support(others[row]["id"], others[row]["path"], float(similarity))
        for row, similarity in supporting_faces(points[0], points[1:], confidence=confidence)
    ]
