"""Faces, photos and people as the page's JSON."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mildml.errors import MildMLError, UnreadableFile
from mildml.naming.photo.rows import likeliest_rows
from mildml.pipeline.reviewing.pictures import open_stored_photo
from mildml.store.photos import stored_photos
from mildml.store.project import Project
from mildml.store.review import faces as stored
from mildml.store.review.checks import count_checks
from mildml.store.review.doubts import doubts_in
from mildml.store.review.people import Pair, best_faces, labels

Json = dict[str, Any]

FACES_PER_PERSON = 4
_NORMAL_QUANTILE = 1.96  # for 95%


def person(id: int | None, names: Mapping[int, str]) -> Json | None:
    return {"id": id, "name": names[id]} if id is not None and id in names else None


def faces(project: Project, face_ids: Sequence[int]) -> list[Json]:
    shown = stored.shown_faces(project, face_ids)
    names = labels(project, (id for face in shown for id in (face.person, *face.rejected)))
    return [
        face._asdict()
        | {
            "person": person(face.person, names),
            "rejected": [person(id, names) for id in face.rejected if id in names],
        }
        for face in shown
    ]


def photo(project: Project, photo_id: int) -> Json:
    found = next(iter(stored_photos(project, [photo_id])), None)
    if not found:
        raise MildMLError("This photo is no longer in the project.")
    problem = None
    try:
        open_stored_photo(project, found)
    except UnreadableFile as error:
        problem = str(error)
    mentions = stored.mentions_in_photo(project, photo_id)
    names = labels(project, (mention.person for mention in mentions))
    return {
        "id": photo_id,
        "path": found.path,
        "width": found.width,
        "height": found.height,
        "has_back": found.back is not None,
        "problem": problem,
        "caption": _marked(stored.caption_of(project, photo_id), mentions, names),
        "mentions": [
            one._asdict() | {"person": person(one.person, names), "is_in_caption": bool(one.spans)}
            for one in mentions
        ],
        "faces": _in_rows(_with_proposals(project, photo_id)),
    }


def _with_proposals(project: Project, photo_id: int) -> list[Json]:
    """Each face with the name to show on it, which in doubt need not be its likeliest."""
    doubts = {doubt.face: doubt for doubt in doubts_in(project, [photo_id]) if doubt.person}
    names = labels(project, (doubt.person for doubt in doubts.values()))
    shown = faces(project, stored.faces_in_photo(project, photo_id))
    for face in shown:
        face["proposed"] = None
        if doubt := doubts.get(face["id"]):
            face["proposed"] = {"person": person(doubt.person, names), "p": doubt.probability}
        elif face["person"] and face["status"] != "suggested":
            face["proposed"] = {"person": face["person"], "p": face["confidence"]}
    return shown


def _in_rows(shown: list[Json]) -> list[Json]:
    """Row by row from the back, each from the left. What is not a face comes last."""
    real = [face for face in shown if face["verdict"] != "not_a_face"]
    rows = likeliest_rows(np.array([face["box"] for face in real], float).reshape(-1, 4))
    row_of = dict(zip((face["id"] for face in real), rows.tolist(), strict=True))
    placed = [face | {"row": row_of.get(face["id"], len(real))} for face in shown]
    return sorted(placed, key=lambda face: (face["row"], face["box"].x + face["box"].width / 2))


def _marked(
    caption: str, mentions: Sequence[stored.ShownMention], names: Mapping[int, str]
) -> list[tuple[str, Json | None]]:
    """The caption in pieces, each with the person that it names. JavaScript counts otherwise."""
    pieces: list[tuple[str, Json | None]] = []
    done = 0
    for (start, end), id in sorted((s, m.person) for m in mentions if m.person for s in m.spans):
        if start >= done:
            pieces += [(caption[done:start], None), (caption[start:end], person(id, names))]
            done = end
    return [piece for piece in [*pieces, (caption[done:], None)] if piece[0]]


def pair(project: Project, doubt: Pair) -> Json:
    names = labels(project, doubt[:2])
    own = best_faces(project, doubt.person, FACES_PER_PERSON + len(doubt.faces))
    others = best_faces(project, doubt.other, FACES_PER_PERSON) if doubt.other else doubt.faces
    return {
        "kind": "merge" if doubt.other else "split",
        "person": person(doubt.person, names),
        "other": person(doubt.other, names),
        "faces": doubt.faces,
        "sides": [
            [id for id in own if id not in doubt.faces][:FACES_PER_PERSON],
            others[:FACES_PER_PERSON],
        ],
        "probability": doubt.probability,
    }


def spot_check(project: Project) -> Json:
    """The share of checked names that were right, with Wilson's 95% interval."""
    checked, right = count_checks(project)
    z = _NORMAL_QUANTILE
    centre = (right + z**2 / 2) / (checked + z**2)
    half = z * math.sqrt(right * (checked - right) / max(checked, 1) + z**2 / 4) / (checked + z**2)
    return {"checked": checked, "right": right, "low": centre - half, "high": centre + half}
