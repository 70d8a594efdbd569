"""Which way up a photo lies, as its faces show.

A detector seldom sees a small face that is turned, and sees a large one less surely. So a very
sure face settles it. A less sure one is tried alone, both ways up, and only a photo without an
upright face is searched again, small, in each of the other three turns.
"""

from typing import NamedTuple

import cv2
import numpy as np

from mildml.geometry import Box
from mildml.vision.contrast import restored
from mildml.vision.face import Detection, Method, Photo, Pixels
from mildml.vision.search import Search, around, glance, search_again, search_photo

_GLANCE_SIDE = 560
_CAREFUL_GLANCE_SIDE = 1000
_TILE = 96  # for a face and its surroundings
_FACE_IN_TILE = 56


class Upright(NamedTuple):
    turn: int  # degrees clockwise
    search: Search  # in the turned photo


def search_any_way_up(photo: Photo, method: Method, people: int = 0) -> Upright:
    """If fewer faces are found than the photo is said to show `people`, it gets a second look."""

    def search_turned(turn: int) -> tuple[Search, bool]:
        search = search_photo(photo.turned(turn), method)
        again = search.may_hide_faces and len(search.found) < people
        return search_again(photo.turned(turn), search, method) if again else search, again

    as_given, looked_again = search_turned(0)
    if _has_upright_face(photo, as_given, method):
        return Upright(0, as_given)
    if turn := _likeliest_turn(photo, method, careful=looked_again):
        other, _ = search_turned(turn)
        gains = _strength(other, method) > _strength(as_given, method)
        if gains and _has_upright_face(photo.turned(turn), other, method):
            return Upright(turn, other)
    return Upright(0, as_given)


def _has_upright_face(photo: Photo, search: Search, method: Method) -> bool:
    face = _best(search.found)
    if face is None or face.score >= method.upright_score:
        return face is not None
    return _score_alone(photo, face.box, method) >= method.clear_score


def _likeliest_turn(photo: Photo, method: Method, careful: bool) -> int:
    longest = max(photo.width, photo.height)
    side = min(_CAREFUL_GLANCE_SIDE, 2 * longest) if careful else min(_GLANCE_SIDE, longest)
    pixels, zoom = restored(glance(photo, side)), longest / side
    signs = {}
    for turn in (90, 270, 180):
        seen = method.detect(_rotated(pixels, turn))
        if face := _best(seen):
            score = _score_alone(photo.turned(turn), face.box.scaled(zoom, zoom), method)
            if min(score, face.score) >= method.upright_score:
                return turn
            if score >= method.min_score:
                signs[turn] = sum(d.score**4 for d in seen)  # a sure face outweighs many doubts
    return max(signs, key=signs.__getitem__, default=0)


def _score_alone(photo: Photo, box: Box, method: Method) -> float:
    """The score of what is in the box, seen closely and restored; 0 if better upside down."""
    if not box.shared_area(Box(0, 0, photo.width, photo.height)):
        return 0
    tile = restored(around(photo, box, _TILE / _FACE_IN_TILE, _TILE))
    face = _best(method.detect(np.hstack([tile, _rotated(tile, 180)])))
    return face.score if face and face.box.x + face.box.width / 2 < _TILE else 0


def _best(seen: list[Detection]) -> Detection | None:
    return max(seen, key=lambda face: face.score, default=None)


def _strength(search: Search, method: Method) -> float:
    return sum(max(face.score - method.min_score, 0) for face in search.found)


def _rotated(pixels: Pixels, degrees: int) -> Pixels:
    codes = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
    return np.asarray(cv2.rotate(pixels, codes[degrees]), np.uint8) if degrees else pixels
