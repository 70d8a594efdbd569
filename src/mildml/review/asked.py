"""What a request asks for, checked, and the project and review that it is about."""

from typing import Annotated, TypeVar

import msgspec
from flask import abort, current_app, g, request

from mildml.pipeline.reviewing.questions import Questions
from mildml.pipeline.reviewing.review import Review
from mildml.store.project import Project

LARGEST_ID = 2**53  # that JavaScript counts to
ID = f"int(max={LARGEST_ID})"  # in a route

Id = Annotated[int, msgspec.Meta(ge=0, le=LARGEST_ID)]
Text = Annotated[str, msgspec.Meta(max_length=50_000)]
Pixels = Annotated[float, msgspec.Meta(ge=-LARGEST_ID, le=LARGEST_ID)]
Fields = TypeVar("Fields", bound=msgspec.Struct)


def read(fields: type[Fields]) -> Fields:
    """The request's JSON, or else its query string."""
    try:
        if request.method == "POST":
            return msgspec.json.decode(request.get_data(), type=fields)
        return msgspec.convert(request.args.to_dict(), fields, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(400, f"The request is not understood: {error}.")


def project() -> Project:
    """This request's own connection."""
    if "project" not in g:
        g.project = Project(current_app.config["PROJECT"])
    opened: Project = g.project
    return opened


def review() -> Review:
    ongoing: Review = current_app.config["REVIEW"]
    return ongoing


def questions() -> Questions:
    waiting: Questions = current_app.config["QUESTIONS"]
    return waiting
