"""Why a face has its name: the caption's words, the supporting faces, the runner-up."""

from dataclasses import dataclass

import numpy as np

from mildml.errors import MildMLError
from mildml.naming.people.support import supporting_faces
from mildml.store.project import Project
from mildml.store.review import faces as stored
from mildml.store.review.people import labels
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
    person_id: int
    person: str
    probability: float
    support: list[Support]
    # If the photo lists them: as whom, where that name came from, and its places in the caption.
    caption_name: str | None
    source: str | None
    spans: list[tuple[int, int]]


@dataclass(frozen=True)
class Explanation:
    """`candidates` holds the face's person first, then the runners-up, then the others listed."""

    caption: str
    candidates: list[Candidate]


def explain_face(project: Project, face_id: int, most: int) -> Explanation:
    with project.transaction(write=False):
        face = next(iter(stored.shown_faces(project, [face_id])), None)
        if face is None:
            raise MildMLError(f"The project has no face {face_id}.")
        mentions = stored.mentions_in_photo(project, face.photo_id)
        listed = {one.person: (one.name, one.source, one.spans) for one in reversed(mentions)}
        odds = {face.person: face.confidence} if face.person else {}
        for person, probability in *face.candidates, *((one.person, 0.0) for one in mentions):
            if person and person not in face.rejected:
                odds.setdefault(person, probability)
        names = labels(project, odds)
        candidates = [
            Candidate(
                person,
                names[person],
                odds[person],
                _support(project, face, person),
                *listed.get(person, (None, None, [])),
            )
            for person in [person for person in odds if person in names][:most]
        ]
        return Explanation(stored.caption_of(project, face.photo_id), candidates)


def _support(project: Project, face: stored.ShownFace, person: int) -> list[Support]:
    others = stored.supporters(project, person, face.photo_id, _SUREST)
    if not others:
        return []
    points = load_points(project, [face.id, *(other.id for other in others)])
    if not points[0].any():
        return []
    confidence = np.array([other.confidence for other in others])
    return [
        Support(others[row].id, others[row].path, float(similarity))
        for row, similarity in supporting_faces(points[0], points[1:], confidence=confidence)
    ]
