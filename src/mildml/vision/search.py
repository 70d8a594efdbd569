"""Where to point a detector that sees faces of only a certain range of sizes.

A first look at the whole photo, shrunk, finds most faces. Wider looks find close-ups, and closer
ones, tile by tile, are taken when there is a sign of small faces.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from mildml.errors import UnreadableFile
from mildml.geometry import Box, pair_boxes
from mildml.vision.align import typical_landmarks
from mildml.vision.contrast import is_faded, restored
from mildml.vision.face import Detection, Method, Photo, Pixels

MAX_FACES = 1000

# The first look's longer side is the first of these, or up to the second to shrink by no more
# than the factor below.
_FIRST_LOOK_SIDES = 1000, 1600
_FIRST_LOOK_SHRINK = 6

_ZOOM_OUT = 4
_CLOSE_UP_MARGIN = 16  # a detector needs to see past the edges of a face that fills the frame

_CLOSER_REDUCTIONS = (4, 2, 1)
_CLOSER_LOOKS = 2
_NEAR_THE_LIMIT = 1.5
_ENOUGH_DOUBTS = 0.5  # their scores, summed
_SEEN_TWICE_DISCOUNT = 0.85
_FACE_WORTH_A_LOOK = 80  # pixels: with no face in sight, look until one this size would be seen
_TILE = 1024
_TILE_OVERLAP = 128
_TILE_EDGE = 16  # a face this near to a cut may be incomplete

_SECOND_LOOK_ZOOM = 2
_LEAST_USEFUL_FACE = 12  # pixels: a smaller one cannot be told from any other
_DRAWN_FACE_SIDE = 80


class Search(NamedTuple):
    found: list[Detection]  # from left to right
    may_hide_faces: bool  # whether a second look could find more


def first_reduction(photo: Photo) -> int:
    """The reduction at which every photo is decoded; some are decoded again, finer."""
    return 1 << int(_first_shrink(photo)).bit_length() - 1


def search_photo(photo: Photo, method: Method) -> Search:
    shrink = _first_shrink(photo)
    pixels = _shrunk(photo, shrink)
    may_fill_frame = max(_size(pixels)) <= method.largest_face / 2
    seen = _search_whole(pixels, photo, method, _CLOSE_UP_MARGIN if may_fill_frame else 0)
    found = _add_close_ups(_sure(seen, method), pixels, photo, method)
    for closer in [r for r in _CLOSER_REDUCTIONS if r < shrink][:_CLOSER_LOOKS]:
        limit = method.smallest_face * shrink
        close_enough = shrink <= _FIRST_LOOK_SHRINK and (found or limit <= _FACE_WORTH_A_LOOK)
        if close_enough and not _signs_of_small_faces(seen, limit, method):
            break
        before, seen, shrink = seen, [], closer
        for small in _search_tiles(photo, closer, method):
            seen += small
            found = _merge(_sure(small, method, before), found)
    hidden = _signs_of_small_faces(seen, method.smallest_face * shrink, method)
    return Search(_in_order(found, photo), not found or hidden or is_faded(pixels))


def search_again(photo: Photo, first: Search, method: Method) -> Search:
    """Add the faces that show once the photo is enlarged and its contrast restored."""
    shrink = _first_shrink(photo)
    pixels = restored(_shrunk(photo, shrink))
    seen = _search_whole(pixels, photo, method, 0)
    found = _merge(first.found, _add_close_ups(_sure(seen, method), pixels, photo, method))
    shrink = max(shrink, max(photo.width, photo.height) / _FIRST_LOOK_SIDES[0]) / _SECOND_LOOK_ZOOM
    closer = _search_whole(restored(_shrunk(photo, shrink)), photo, method, 0)
    largest = method.largest_face * shrink / 2
    fitting = [d for d in _sure(closer, method, seen) if _LEAST_USEFUL_FACE <= _side(d) <= largest]
    return Search(_in_order(_merge(found, fitting), photo), may_hide_faces=False)


def glance(photo: Photo, side: int) -> Pixels:
    """The whole photo with this longer side, from no other decoding than the first look's."""
    zoom = side / max(photo.width, photo.height)
    size = [max(round(n * zoom), 1) for n in (photo.width, photo.height)]
    return _resized(photo.window(first_reduction(photo)), size)


def around(photo: Photo, box: Box, margin: float, side: int) -> Pixels:
    """A square of `side` pixels that is `margin` times as large as the box."""
    reduction = first_reduction(photo)
    extent = margin * max(box.width, box.height) / reduction
    while extent > 2 * side:
        reduction, extent = reduction * 2, extent / 2
    while reduction > 1 and extent < side / 4:  # only then is another decoding worth its time
        reduction, extent = reduction // 2, extent * 2
    x, y = (box.x + box.width / 2) / reduction, (box.y + box.height / 2) / reduction
    width, height = photo.reduced_size(reduction)
    left, top = max(int(x - extent / 2), 0), max(int(y - extent / 2), 0)
    edges = left, top, min(ceil(x + extent / 2), width), min(ceil(y + extent / 2), height)
    window = photo.window(reduction, edges)
    square = cv2.getRectSubPix(window, (ceil(extent),) * 2, (x - left, y - top))
    return _resized(np.asarray(square, np.uint8), [side, side])


def search_box(photo: Photo, box: Box, method: Method) -> Detection:
    """The face in a box that someone drew. Its score is 0, whatever a closer look finds."""
    side = max(box.width, box.height, 1)
    reduction = 1 << max(int(side / _DRAWN_FACE_SIDE), 1).bit_length() - 1
    size = photo.reduced_size(reduction)
    centre = np.array([box.x + box.width / 2, box.y + box.height / 2]) / reduction
    left, top = (centre - side / reduction).clip(0, size).astype(int).tolist()
    right, bottom = (centre + side / reduction).clip(0, size).astype(int).tolist()
    if left < right and top < bottom:
        window = photo.window(reduction, (left, top, right, bottom))
        zoom = _DRAWN_FACE_SIDE * reduction / side
        zoomed = _resized(window, [max(round(n * zoom), 1) for n in _size(window)])
        across, down = np.divide(_size(window), _size(zoomed)).tolist()
        seen = [d.moved(0, 0, across, down) for d in method.detect(zoomed)]
        seen = _in_photo(seen, photo, size, left, top)
        if pairs := pair_boxes([box], [d.box for d in seen]):
            return Detection(box, 0.0, seen[pairs[0]].landmarks)
    return Detection(box, 0.0, typical_landmarks(box))


def _first_shrink(photo: Photo) -> float:
    most, least = (max(photo.width, photo.height) / side for side in _FIRST_LOOK_SIDES)
    return max(min(most, _FIRST_LOOK_SHRINK), least, 1)


def _shrunk(photo: Photo, shrink: float) -> Pixels:
    """The whole photo; enlarged, if `shrink` is under 1."""
    reduction = 1 << max(int(shrink), 1).bit_length() - 1
    pixels = photo.window(reduction)
    if shrink == reduction:
        return pixels
    return _resized(pixels, [ceil(side / shrink) for side in (photo.width, photo.height)])


def _signs_of_small_faces(seen: list[Detection], limit: float, method: Method) -> bool:
    """A face near the detector's limit, or enough doubtful ones that are under it."""
    near = any(_side(d) < _NEAR_THE_LIMIT * limit for d in _sure(seen, method))
    return near or sum(d.score for d in seen if _side(d) < limit) >= _ENOUGH_DOUBTS


def _search_whole(pixels: Pixels, photo: Photo, method: Method, margin: int) -> list[Detection]:
    framed = np.pad(pixels, [(margin,) * 2, (margin,) * 2, (0, 0)], "edge") if margin else pixels
    return _in_photo(method.detect(framed), photo, _size(pixels), -margin, -margin)


def _add_close_ups(
    found: list[Detection], pixels: Pixels, photo: Photo, method: Method
) -> list[Detection]:
    while max(_size(pixels)) > method.largest_face / 2:
        too_large = method.largest_face * photo.width / pixels.shape[1]
        cramped = max(_size(pixels)) < 2 * method.largest_face
        if cramped and found and max(map(_side, found)) < too_large:
            break  # a close-up would leave no room for the faces already found
        pixels = _resized(pixels, [ceil(n / _ZOOM_OUT) for n in _size(pixels)])
        wide = _sure(_search_whole(pixels, photo, method, _CLOSE_UP_MARGIN), method)
        found = _merge([d for d in wide if _side(d) > too_large], found)
        found = _merge(found, [d for d in wide if too_large / 2 < _side(d) <= too_large])
    return found


def _search_tiles(photo: Photo, reduction: int, method: Method) -> Iterator[list[Detection]]:
    """The small faces of each tile. The overlap holds any of them whole in one tile at least."""
    width, height = size = photo.reduced_size(reduction)
    starts = [range(0, max(n - _TILE_OVERLAP, 1), _TILE - _TILE_OVERLAP) for n in size]
    for left, top in product(*starts):
        right, bottom = min(left + _TILE, width), min(top + _TILE, height)
        low = np.where([left > 0, top > 0], _TILE_EDGE, -np.inf)
        high = np.where([right < width, bottom < height], _TILE - _TILE_EDGE, np.inf)
        whole = [
            d
            for d in method.detect(photo.window(reduction, (left, top, right, bottom)))
            if _side(d) <= _TILE_OVERLAP - 2 * _TILE_EDGE
            and (low <= d.box[:2]).all()
            and (high >= np.add(d.box[:2], d.box[2:])).all()
        ]
        yield _in_photo(whole, photo, size, left, top)


def _sure(
    seen: list[Detection], method: Method, before: Sequence[Detection] = ()
) -> list[Detection]:
    """Those that score well, or nearly so after being seen in the look `before` too."""
    again = pair_boxes([d.box for d in seen], [d.box for d in before])
    return [
        d
        for i, d in enumerate(seen)
        if d.score >= method.min_score * (_SEEN_TWICE_DISCOUNT if i in again else 1)
    ]


def _merge(better: list[Detection], others: list[Detection]) -> list[Detection]:
    repeated = pair_boxes([d.box for d in _limited(others)], [d.box for d in better])
    return better + [d for i, d in enumerate(others) if i not in repeated]


def _limited(found: list[Detection]) -> list[Detection]:
    if len(found) > MAX_FACES:
        raise UnreadableFile(f"more than the limit of {MAX_FACES} faces; cut it into parts")
    return found


def _in_photo(
    seen: list[Detection], photo: Photo, size: tuple[int, int], left: int = 0, top: int = 0
) -> list[Detection]:
    """From a window at (left, top) of the photo resized to `size`. Faces outside it are dropped."""
    moved = [d.moved(left, top, photo.width / size[0], photo.height / size[1]) for d in seen]
    frame = Box(0, 0, photo.width, photo.height)
    return [d for d in moved if d.box.shared_area(frame) > d.box.area / 4]


def _in_order(found: list[Detection], photo: Photo) -> list[Detection]:
    return sorted((_clipped(d, photo) for d in _limited(found)), key=lambda d: d.box)


def _clipped(detection: Detection, photo: Photo) -> Detection:
    x, y, width, height = detection.box
    left, top = max(x, 0.0), max(y, 0.0)
    right, bottom = min(x + width, photo.width), min(y + height, photo.height)
    return detection._replace(box=Box(left, top, right - left, bottom - top))


def _resized(pixels: Pixels, size: list[int]) -> Pixels:
    # Interpolation alone would skip pixels, and halving is far quicker than any other averaging.
    while pixels.shape[1] > 2 * size[0]:
        pixels = np.asarray(cv2.resize(pixels, [ceil(n / 2) for n in _size(pixels)]), np.uint8)
    return np.asarray(cv2.resize(pixels, size), np.uint8)


def _size(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def _side(detection: Detection) -> float:
    return max(detection.box.width, detection.box.height)
