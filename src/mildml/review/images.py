"""Images, by the id of a face or a photo and never by path."""

from flask import Blueprint, Response, abort

from mildml.pipeline.reviewing.pictures import back_jpeg, face_jpeg, photo_jpeg
from mildml.review import asked

routes = Blueprint("images", __name__)
# The largest is as much as browsers decode.
_SIDES = {"preview": 400, "photo": 2048, "large": 5000, "full": 16000}


@routes.get(f"/face/<{asked.ID}:id>")
def face(id: int) -> Response:
    return _image(face_jpeg(asked.project(), id))


@routes.get(f"/<any({', '.join(_SIDES)}):size>/<{asked.ID}:id>")
def photo(size: str, id: int) -> Response:
    return _image(photo_jpeg(asked.project(), id, _SIDES[size]))


@routes.get(f"/back/<{asked.ID}:id>")
def back(id: int) -> Response:
    return _image(back_jpeg(asked.project(), id, _SIDES["photo"]))


def _image(jpeg: bytes | None) -> Response:
    if jpeg is None:
        abort(404, "The project has no such image.")
    return Response(jpeg, mimetype="image/jpeg")
