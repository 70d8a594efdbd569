"""What a request asks for, checked, and the project and review that it is about."""

import math
from typing import Any, NoReturn

from flask import abort, current_app, g, request

from mildml.pipeline.reviewing.review import Review
from mildml.store.project import Project

LARGEST_ID = 2**53  # that JavaScript counts to
ID = f"int(max={LARGEST_ID})"  # in a route
_LONGEST_TEXT = 50_000


def project() -> Project:
    """This request's own connection."""
    if "project" not in g:
        g.project = Project(current_app.config["PROJECT"])
    opened: Project = g.project
    return opened


def review() -> Review:
    ongoing: Review = current_app.config["REVIEW"]
    return ongoing


def text(key: str, default: str | None = None) -> str:
    value = _given(key, default)
    if not isinstance(value, str) or len(value) > _LONGEST_TEXT:
        _refuse(key, f"text of at most {_LONGEST_TEXT:,} characters")
    return value.encode(errors="replace").decode()  # JSON can spell half a character.


def choice(key: str, options: Any, default: str | None = None) -> Any:
    value = text(key, default)
    if value not in options:
        _refuse(key, f"one of {', '.join(options)}")
    return value


def whole_number(key: str, default: int | None = None) -> int:
    return _whole(key, _given(key, default))


def flag(key: str) -> bool:
    return _given(key, False) is True


def ids(key: str) -> list[int]:
    values = _given(key, [])
    if not isinstance(values, list):
        _refuse(key, "a list of ids")
    return [_whole(key, value) for value in values]


def texts_by_id(key: str) -> dict[int, str]:
    values = _given(key, None)
    if not isinstance(values, dict) or not all(isinstance(v, str) for v in values.values()):
        _refuse(key, "an object from ids to text")
    return {_whole(key, id): value for id, value in values.items()}


def number(key: str) -> float:
    value = _given(key, None)
    if type(value) not in (int, float) or abs(value) > LARGEST_ID or math.isnan(value):
        _refuse(key, "a number")
    return float(value)


def _given(key: str, default: object) -> Any:
    try:
        fields = request.get_json() if request.method == "POST" else request.args
    except RecursionError:
        fields = None
    if not isinstance(fields, dict):
        _refuse("The request", "a JSON object")
    return fields.get(key, default)


def _whole(key: str, value: object) -> int:
    digits = str(value)
    if not (digits.isascii() and digits.isdigit() and len(digits) < len(str(LARGEST_ID))):
        _refuse(key, "a whole number")
    return int(digits)


def _refuse(key: str, wanted: str) -> NoReturn:
    abort(400, f"{key} must be {wanted}.")
