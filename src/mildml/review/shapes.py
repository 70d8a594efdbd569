"""Faces, photos and questions as the page's JSON."""

import math
from collections.abc import Sequence
from typing import Any

from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.reviewing.answers import said
from mildml.pipeline.reviewing.explaining import explain_face
from mildml.pipeline.reviewing.pictures import open_stored_photo
from mildml.store.photos import load_caption, stored_photos
from mildml.store.project import Project
from mildml.store.review import faces as stored
from mildml.store.review.answers import count_checks
from mildml.store.review.people import best_faces, open_proposals

Json = dict[str, Any]

_MOST_CHOICES = 9  # one for each digit key
_FACES_PER_PERSON = 4
_NORMAL_QUANTILE = 1.96  # for 95%


def faces(project: Project, face_ids: Sequence[int]) -> list[Json]:
    return [
        face._asdict() | {"said": said(face.verdict, face.answer)}
        for face in stored.shown_faces(project, face_ids)
    ]


def photo(project: Project, photo_id: int) -> Json:
    found = stored_photos(project, [photo_id])
    if not found:
        raise MildMLError("This photo is no longer in the project.")
    problem = None
    try:
        open_stored_photo(project, found[0])
    except UnreadableFile as error:
        problem = str(error)
    caption, names = load_caption(project, photo_id), stored.names_in_photo(project, photo_id)
    return {
        "id": photo_id,
        "path": found[0].path,
        "width": found[0].width,
        "height": found[0].height,
        "problem": problem,
        "caption": _marked(caption.text, names),
        "names": [name._asdict() for name in names],
        "faces": faces(project, stored.faces_in_photo(project, photo_id)),
    }


def _marked(caption: str, names: Sequence[stored.ShownName]) -> list[tuple[str, str | None]]:
    """The caption in pieces, each with the person that it names. JavaScript counts otherwise."""
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for (start, end), person in sorted((s, n.person or n.name) for n in names for s in n.spans):
        if start >= done:
            pieces += [(caption[done:start], None), (caption[start:end], person)]
            done = end
    return [piece for piece in [*pieces, (caption[done:], None)] if piece[0]]


def question(project: Project, face_id: int) -> Json:
    """The face, its photo, and its candidates, followed by the others whom the caption names."""
    explanation = explain_face(project, face_id)
    (face,) = faces(project, [face_id])
    shown = photo(project, face["photo_id"])
    choices = {
        candidate.person: {
            "probability": candidate.probability,
            "listed_as": candidate.caption_name,
            "support": [support.face_id for support in candidate.support],
        }
        for candidate in explanation.candidates
    }
    for name in shown["names"]:
        person = name["person"]
        if person and person not in (*choices, *face["rejected"]) and len(choices) < _MOST_CHOICES:
            support = best_faces(project, person, _FACES_PER_PERSON)
            here = {other["id"] for other in shown["faces"]}
            elsewhere = [id for id in support if id not in here]
            choices[person] = {"probability": 0, "listed_as": name["name"], "support": elsewhere}
    candidates = [{"person": person} | choice for person, choice in choices.items()]
    return {"face": face, "photo": shown, "candidates": candidates}


def proposals(project: Project, count: int, person: str | None = None) -> Json:
    merges = open_proposals(project, person)
    shown = [
        merge._asdict() | {"faces": [best_faces(project, p, _FACES_PER_PERSON) for p in merge[:2]]}
        for merge in merges[:count]
    ]
    return {"total": len(merges), "merges": shown}


def spot_check(project: Project) -> Json:
    """The share of checked names that were right, with Wilson's 95% interval."""
    checked, right = count_checks(project)
    z = _NORMAL_QUANTILE
    centre = (right + z**2 / 2) / (checked + z**2)
    half = z * math.sqrt(right * (checked - right) / max(checked, 1) + z**2 / 4) / (checked + z**2)
    return {"checked": checked, "right": right, "low": centre - half, "high": centre + half}
