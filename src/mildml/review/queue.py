"""The next question of the queue or of the spot check."""

from itertools import groupby

from flask import Blueprint
from msgspec import Struct

from mildml.pipeline.reviewing.explaining import explain_face
from mildml.pipeline.reviewing.questions import Kind, Question
from mildml.review import asked, shapes
from mildml.review.asked import Id, Text
from mildml.review.shapes import Json
from mildml.store.project import Project
from mildml.store.review.checks import random_named_face
from mildml.store.review.people import best_faces, labels

routes = Blueprint("queue", __name__)

_MOST_CHOICES = 9  # one for each digit key


class Wishes(Struct):
    skipped: set[Id | Text] = set()
    kind: Kind | None = None


@routes.post("/api/question")
def question() -> Json:
    wishes, project, review = asked.read(Wishes), asked.project(), asked.review()
    is_spreading, unsettled = review.is_spreading, review.pending_photos
    with project.transaction(write=False):
        best = asked.questions().next(project, wishes.skipped, unsettled, wishes.kind)
        shown = best and {"kind": best.kind, "topics": best.topics} | _about(project, best)
    return {"question": shown, "is_spreading": is_spreading}


@routes.post("/api/check")
def check() -> Json:
    skipped, project = asked.read(Wishes).skipped, asked.project()
    with project.transaction(write=False):
        face = random_named_face(project, [id for id in skipped if isinstance(id, int)])
        shown = face and {"kind": "face", "topics": [face]} | _about_face(project, face)
        return {"question": shown, "check": shapes.spot_check(project)}


def _about(project: Project, question: Question) -> Json:
    if question.pair:
        return shapes.pair(project, question.pair)
    match question.kind:
        case "group":
            return {"faces": shapes.faces(project, question.faces)}
        case "photo":
            return {"photo": shapes.photo(project, question.doubts[0].photo)}
        case "people":
            return {"rows": _rows(project, question)}
    return _about_face(project, question.doubts[0].face)


def _rows(project: Project, question: Question) -> list[Json]:
    names = labels(project, (doubt.person for doubt in question.doubts))
    return [
        {
            "person": shapes.person(id, names),
            "known": best_faces(project, id, shapes.FACES_PER_PERSON, sure=True),
            "faces": shapes.faces(project, [doubt.face for doubt in doubts]),
        }
        for id, doubts in groupby(question.doubts, lambda doubt: doubt.person)
        if id
    ]


def _about_face(project: Project, face_id: int) -> Json:
    (face,) = shapes.faces(project, [face_id])
    photo = shapes.photo(project, face["photo_id"])
    # Choosing someone who is confirmed on another face would take the name from that one.
    taken = {one["person"]["id"] for one in photo["faces"] if one["verdict"] == "person"}
    candidates = [
        {
            "person": {"id": one.person_id, "name": one.person},
            "probability": one.probability,
            "listed_as": one.caption_name,
            "source": one.source,
            "support": [support.face_id for support in one.support],
        }
        for one in explain_face(project, face_id, _MOST_CHOICES).candidates
        if one.person_id not in taken or face["status"] == "named"
    ]
    return {"face": face, "photo": photo, "candidates": candidates}
