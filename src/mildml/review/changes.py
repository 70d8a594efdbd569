"""Requests that change the project. Each is answered only once its change is on disk."""

from typing import Annotated, Literal

from flask import Blueprint
from msgspec import Meta, Struct

from mildml.geometry import Box
from mildml.pipeline import decisions
from mildml.review import asked, shapes
from mildml.review.asked import Id, Pixels, Text
from mildml.review.shapes import Json
from mildml.store.review.checks import erase_checks, record_check

routes = Blueprint("changes", __name__)


class Answer(Struct):
    face: Id
    said: Id  # as the page was shown it
    action: Literal["confirm", "reject", "nobody", "not_a_face", "clear"]
    person: Id | Text | None = None


class Hidden(Struct):
    photo: Id
    person: Id
    hidden: bool = True


class Answers(Struct):
    answers: list[Answer]
    hidden: Hidden | None = None
    checking: Id | None = None  # in a spot check, the person whom the face was named as


class Outline(Struct):
    photo: Id
    box: tuple[Pixels, Pixels, Pixels, Pixels]
    face: Id | None = None  # whose box is moved


class Undoing(Struct):
    decision: Id


class One(Struct):
    person: Id


class Two(One):
    other: Id


class Renaming(One):
    name: Text
    namesake: bool = False


class Part(One):
    faces: Annotated[list[Id], Meta(min_length=1)]
    name: Text | None = None


class Forgetting(One):
    also: list[Id] = []


def _saved(entry: decisions.Entry) -> Json:
    asked.review().follow(entry)
    return {"decision": entry.number, "words": entry.words}


@routes.post("/api/answer")
def answer() -> Json:
    given, project = asked.read(Answers), asked.project()
    answers = [decisions.Answer(a.face, a.action, a.person, a.said) for a in given.answers]
    hidden = [decisions.Hidden(h.photo, h.person, h.hidden) for h in [given.hidden] if h]
    with project.transaction():
        entry = decisions.answer(project, answers, hidden=hidden)
        if given.checking:
            for one in given.answers:
                record_check(project, one.face, given.checking)
        faces = shapes.faces(project, [one.face for one in given.answers])
    after = {face["id"]: {"said": face["said"], "person": face["person"]} for face in faces}
    return _saved(entry) | {"faces": after}


@routes.post("/api/box")
def box() -> Json:
    given, project = asked.read(Outline), asked.project()
    if given.face is None:
        entry = decisions.draw_face(project, given.photo, Box(*given.box))
    else:
        entry = decisions.move_face(project, given.face, Box(*given.box))
    return _saved(entry) | {"face": entry.faces[0]}


@routes.post("/api/undo")
def undo() -> Json:
    return _saved(decisions.undo(asked.project(), asked.read(Undoing).decision))


@routes.post("/api/rename")
def rename() -> Json:
    given = asked.read(Renaming)
    entry = decisions.rename(asked.project(), given.person, given.name, namesake=given.namesake)
    return _saved(entry)


@routes.post("/api/accept-label")
def accept_label() -> Json:
    return _saved(decisions.accept_label(asked.project(), asked.read(One).person))


@routes.post("/api/merge")
def merge() -> Json:
    given = asked.read(Two)
    return _saved(decisions.merge(asked.project(), given.person, given.other))


@routes.post("/api/keep-apart")
def keep_apart() -> Json:
    given = asked.read(Two)
    return _saved(decisions.keep_apart(asked.project(), given.person, given.other))


@routes.post("/api/split")
def split() -> Json:
    given = asked.read(Part)
    return _saved(decisions.split(asked.project(), given.person, given.faces, given.name))


@routes.post("/api/keep-together")
def keep_together() -> Json:
    given = asked.read(Part)
    return _saved(decisions.keep_together(asked.project(), given.person, given.faces))


@routes.post("/api/forget")
def forget() -> Json:
    given = asked.read(Forgetting)
    return _saved(decisions.forget(asked.project(), given.person, also=given.also))


@routes.post("/api/restart-check")
def restart_check() -> Json:
    erase_checks(asked.project())
    return {}
