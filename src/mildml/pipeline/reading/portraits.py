"""The faces of one photo, for commands that do not read a whole folder. Each runs in a worker."""

import io
from collections.abc import Sequence
from pathlib import Path

from mildml.archive.images.view import View
from mildml.arrays import Vectors
from mildml.errors import MildMLError, UnreadableFile
from mildml.geometry import Box
from mildml.pipeline.reading.isolation import in_worker
from mildml.vision.face import Face
from mildml.vision.models import Features


def find_faces_in(path: Path, features: Features) -> list[Face]:
    """The faces of a photo that is said to show somebody, whichever way up it lies."""
    return in_worker(_find_faces, View(Path(path).absolute()), features)


def portrait_vector(photo: Path, features: Features) -> Vectors:
    """The vector of the largest face."""
    try:
        faces = find_faces_in(photo, features)
    except UnreadableFile as error:
        raise MildMLError(f"{photo}: {error}") from error
    if not faces:
        raise MildMLError(f"No face was found in {photo}.")
    return max(faces, key=lambda face: face.box.area).vector


def describe_box(view: View, box: Box, features: Features) -> Face:
    return in_worker(_describe_box, view, box, features)


def aligned_pngs(view: View, landmarks: Sequence[Vectors]) -> list[bytes]:
    """Each face as the descriptor sees it, 112 pixels square."""
    return in_worker(_aligned_pngs, view, landmarks)


def _find_faces(view: View, features: Features) -> list[Face]:
    from mildml.vision.faces import describe_faces, load_method
    from mildml.vision.turns import search_any_way_up

    picture, method = view.open(), load_method(features)
    turn, search = search_any_way_up(picture, method, people=1)
    return describe_faces(picture.turned(turn), search.found, method)


def _describe_box(view: View, box: Box, features: Features) -> Face:
    from mildml.vision.faces import face_in_box, load_method

    return face_in_box(view.open(), box, load_method(features))


def _aligned_pngs(view: View, landmarks: Sequence[Vectors]) -> list[bytes]:
    from PIL import Image

    from mildml.vision.align import aligned_crop

    picture, files = view.open(), [io.BytesIO() for _ in landmarks]
    for points, file in zip(landmarks, files, strict=True):
        Image.fromarray(aligned_crop(picture, points)).save(file, "PNG", compress_level=1)
    return [file.getvalue() for file in files]
