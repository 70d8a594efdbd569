"""Where to point a detector that sees faces of only a certain range of sizes."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from mildml.errors import UnreadableFile
from mildml.geometry import Box, pair_boxes
from mildml.vision.align import typical_landmarks
from mildml.vision.face import Detection, Method, Photo, Pixels

MAX_FACES = 1000
# The first look is at the photo halved as often as leaves its longer side this many pixels.
_FIRST_LOOK_SIDE = 1280
_ZOOM_OUT = 4
_CLOSE_UP_MARGIN = 16
_TILE = 1536
_TILE_OVERLAP = 128
_DRAWN_FACE_SIDE = 80


def first_reduction(photo: Photo) -> int:
    return 1 << max(max(photo.width, photo.height) // _FIRST_LOOK_SIDE, 1).bit_length() - 1


def search_photo(photo: Photo, method: Method) -> list[Detection]:
    """Every face that can be found, from left to right."""
    reduction = first_reduction(photo)
    pixels = photo.window(reduction)
    found = _in_photo(method.detect(pixels), photo, _size(pixels))
    found = _add_close_ups(found, pixels, photo, method)
    # Faces near the detector's limit hint at smaller ones, as in a crowd or a class photo.
    while reduction > 1 and any(_side(d) < 2 * method.smallest_face * reduction for d in found):
        reduction //= 2
        for small in _search_tiles(photo, reduction, method):
            found = _merge(small, found)
    return sorted((_clipped(d, photo) for d in _limited(found)), key=lambda d: d.box)


def search_box(photo: Photo, box: Box, method: Method) -> Detection:
    """The face in a box that someone drew. Its score is 0 if the detector sees none there."""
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
        seen = [d.moved(0, 0, across, down) for d in method.detect(zoomed, lenient=True)]
        seen = _in_photo(seen, photo, size, left, top)
        if pairs := pair_boxes([box], [d.box for d in seen]):
            return seen[pairs[0]]._replace(box=box)
    return Detection(box, 0.0, typical_landmarks(box))


def _add_close_ups(
    found: list[Detection], pixels: Pixels, photo: Photo, method: Method
) -> list[Detection]:
    while max(pixels.shape[:2]) > method.largest_face / 2:
        too_large = method.largest_face * photo.width / pixels.shape[1]
        pixels = _resized(pixels, [-(-n // _ZOOM_OUT) for n in _size(pixels)])
        # A detector needs to see past the edges of a face that fills the frame.
        framed = cv2.copyMakeBorder(pixels, *[_CLOSE_UP_MARGIN] * 4, cv2.BORDER_REPLICATE)
        seen = method.detect(np.asarray(framed, np.uint8))
        seen = _in_photo(seen, photo, _size(pixels), -_CLOSE_UP_MARGIN, -_CLOSE_UP_MARGIN)
        found = _merge([d for d in seen if _side(d) > too_large], found)
        found = _merge(found, [d for d in seen if too_large / 2 < _side(d) <= too_large])
    return found


def _search_tiles(photo: Photo, reduction: int, method: Method) -> Iterator[list[Detection]]:
    """The small faces of each tile. The overlap holds any of them whole in one tile at least."""
    width, height = size = photo.reduced_size(reduction)
    starts = [range(0, max(n - _TILE_OVERLAP, 1), _TILE - _TILE_OVERLAP) for n in size]
    for left, top in product(*starts):
        right, bottom = min(left + _TILE, width), min(top + _TILE, height)
        margin = _TILE_OVERLAP / 8
        inside_low = (margin if left else -np.inf, margin if top else -np.inf)
        inside_high = (
            _TILE - margin if right < width else np.inf,
            _TILE - margin if bottom < height else np.inf,
        )
        whole = [
            d
            for d in method.detect(photo.window(reduction, (left, top, right, bottom)))
            if _side(d) <= _TILE_OVERLAP - 2 * margin
            and np.greater_equal(d.box[:2], inside_low).all()
            and np.less_equal(np.add(d.box[:2], d.box[2:]), inside_high).all()
        ]
        yield _in_photo(whole, photo, size, left, top)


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


def _clipped(detection: Detection, photo: Photo) -> Detection:
    x, y, width, height = detection.box
    left, top = max(x, 0.0), max(y, 0.0)
    right, bottom = min(x + width, photo.width), min(y + height, photo.height)
    return detection._replace(box=Box(left, top, right - left, bottom - top))


def _resized(pixels: Pixels, size: list[int]) -> Pixels:
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)


def _size(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def _side(detection: Detection) -> float:
    return max(detection.box.width, detection.box.height)
