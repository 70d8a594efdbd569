"""Requests that change the project. Each is answered only once its change is on disk."""

from typing import get_args

from flask import Blueprint

from mildml.geometry import Box
from mildml.pipeline.reviewing.answers import Action, Answer
from mildml.review import asked
from mildml.review.shapes import Json
from mildml.store.review.answers import erase_checks
from mildml.store.review.people import keep_apart

routes = Blueprint("changes", __name__)


@routes.post("/api/answer")
def answer() -> Json:
    given = Answer(
        asked.choice("action", get_args(Action)),
        asked.texts_by_id("faces"),
        person=asked.text("person", ""),
        apart_from=asked.text("apart_from", ""),
        checking=asked.text("checking", ""),
    )
    number, receipt = asked.review().answer(asked.project(), given)
    return {
        "undo": number,
        "saved": receipt.saved,
        "refused": receipt.refused,
        "displaced": len(receipt.displaced),
    }


@routes.post("/api/undo")
def undo() -> Json:
    asked.review().undo(asked.project(), asked.whole_number("undo"))
    return {}


@routes.post("/api/draw")
def draw() -> Json:
    box = Box(*map(asked.number, Box._fields))
    return {"face": asked.review().draw(asked.project(), asked.whole_number("photo"), box)}


@routes.post("/api/rename")
def rename() -> Json:
    person, name = asked.text("person"), asked.text("name")
    return {"name": asked.review().rename(asked.project(), person, name, merge=asked.flag("merge"))}


@routes.post("/api/keep-apart")
def decline_merge() -> Json:
    keep_apart(asked.project(), asked.text("person"), asked.text("into"))
    return {}


@routes.post("/api/forget")
def forget() -> Json:
    return {"faces": asked.review().forget(asked.project(), asked.text("person"))}


@routes.post("/api/restart-check")
def restart_check() -> Json:
    erase_checks(asked.project(), None)
    return {}
