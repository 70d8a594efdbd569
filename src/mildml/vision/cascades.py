"""Viola-Jones cascades, and a search for faces that runs one in full only where it may fire."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
from cv2.data import haarcascades

from mildml.errors import MildMLError
from mildml.geometry import Box
from mildml.vision.face import Pixels

SIZE_STEP = 1.1

_FACE_CASCADE = "frontalface_alt2"
_WINDOW = 20  # its side, in pixels
# Its first stages alone pass windows that miss a face a little, so a sparse grid will do for them.
_SKETCH_STAGES = 13
_SKETCH_SIZE_STEP = 1.2
_SAME_PLACE = 0.2
_SIZE_DOUBT = 1.45  # a sketched face may be this much larger or smaller
_REACH = 0.85  # from its centre, in its sides


class FaceCascade:
    def __init__(self) -> None:
        self._full = load_cascade(_FACE_CASCADE)
        self._sketch = load_cascade(_FACE_CASCADE, _SKETCH_STAGES)

    def search(self, grey: Pixels, smallest: int, least_hits: int) -> list[tuple[int, Box]]:
        """Squares with the number of windows that fired around each, the most first."""
        found: list[tuple[int, Box]] = []
        for sketch in self._sketches(grey, smallest):
            if not any(_covers(square, sketch) for _, square in found):
                found += self._search_near(grey, sketch, smallest, least_hits)
        return sorted(found, reverse=True)

    def _sketches(self, grey: Pixels, smallest: int) -> list[Box]:
        hits, side = [], smallest * _SKETCH_SIZE_STEP**0.3
        while side <= min(grey.shape):
            zoom, only = _WINDOW / side, (_WINDOW, _WINDOW)
            level = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_LINEAR)
            squares = self._sketch.detectMultiScale(level, 2, 0, 0, only, only)
            hits += (np.reshape(squares, (-1, 4)) / zoom).round().astype(int).tolist()
            side *= _SKETCH_SIZE_STEP
        # OpenCV drops a group of one, so each hit counts twice.
        groups, counts = cv2.groupRectangles(hits * 2, 1, _SAME_PLACE)
        ranked = sorted(zip(counts, map(tuple, groups), strict=True), reverse=True)
        return [Box(*map(int, square)) for _, square in ranked]

    def _search_near(
        self, grey: Pixels, sketch: Box, smallest: int, least_hits: int
    ) -> Iterator[tuple[int, Box]]:
        side = sketch.width
        centre = np.add(sketch[:2], side / 2)
        left, top = (centre - _REACH * side).clip(0).astype(int).tolist()
        right, bottom = (centre + _REACH * side).astype(int).tolist()
        squares, hits = self._full.detectMultiScale2(
            grey[top:bottom, left:right],
            scaleFactor=SIZE_STEP,
            minNeighbors=least_hits - 1,
            minSize=(max(int(side / _SIZE_DOUBT), smallest),) * 2,
            maxSize=(int(side * _SIZE_DOUBT),) * 2,
        )
        for count, (x, y, found_side, _) in zip(hits, squares, strict=True):
            yield int(count), Box(int(x) + left, int(y) + top, int(found_side), int(found_side))


def load_cascade(name: str, stages: int | None = None) -> "cv2.CascadeClassifier":
    """One of OpenCV's own, or only its first stages."""
    path = Path(haarcascades, f"haarcascade_{name}.xml")
    if not (path.is_file() and hasattr(cv2, "CascadeClassifier")):
        raise MildMLError(
            "This OpenCV lacks the face cascades that sift needs. Uninstall every opencv-* "
            "package, then install opencv-contrib-python-headless alone."
        )
    text = path.read_text(encoding="utf-8")  # OpenCV cannot open every path on Windows
    if stages:
        root = ElementTree.fromstring(text)
        del next(root.iter("stages"))[stages:]
        text = ElementTree.tostring(root, "unicode", xml_declaration=True)
    storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    cascade = cv2.CascadeClassifier()
    cascade.read(storage.getFirstTopLevelNode())
    return cascade


def _covers(square: Box, sketch: Box) -> bool:
    return square.shared_area(sketch) > 0.5 * max(square.area, sketch.area)
