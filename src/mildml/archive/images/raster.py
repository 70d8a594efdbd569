"""Decoded pixels of any depth and colour model, shrunk and made 8-bit RGB."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Edges = tuple[int, int, int, int]  # left, top, right, bottom

_STRIP_PIXELS = 1_000_000
_PIXELS_FOR_RANGE = 1_000_000


@dataclass
class Samples:
    """(height, width, channels) numbers: grey or RGB, then perhaps alpha."""

    values: NDArray[Any]
    white_is_zero: bool = False

    @property
    def size(self) -> tuple[int, int]:
        return self.values.shape[1], self.values.shape[0]

    def shrunk(self, factor: int, edges: Edges) -> NDArray[np.uint8]:
        left, top, right, bottom = edges
        part = self._as_bytes(self.values[top:bottom, left:right])
        if self.white_is_zero:
            part = np.dstack([255 - part[..., :1], part[..., 1:]])
        if part.shape[2] in (2, 4):
            return _shrunk(Image.fromarray(part), factor)
        for _ in range(factor.bit_length() - 1):
            part = _halved(part)
        return part

    def _as_bytes(self, part: NDArray[Any]) -> NDArray[np.uint8]:
        if part.dtype == np.uint8:
            return part
        if part.dtype.kind == "u" and part.itemsize == 2:
            return np.asarray(part >> 8, np.uint8)
        black, white = self._range
        scaled = (part.astype(np.float32) - black) * (255 / ((white - black) or 1))
        return np.asarray(np.nan_to_num(scaled).clip(0, 255).round(), np.uint8)

    @cached_property
    def _range(self) -> tuple[float, float]:
        """Floats and wide integers have no agreed white, so the values present set the range."""
        rows = self.values[:: max(self.size[0] * self.size[1] // _PIXELS_FOR_RANGE, 1)]
        finite = rows[np.isfinite(rows)]
        return (float(finite.min()), float(finite.max())) if finite.size else (0, 1)


Raster = Image.Image | Samples


class Source(NamedTuple):
    """A photo whose header has been read.

    `decode(reduction)` gives pixels, and the part of that reduction which the decoder has done.
    `size` is theirs in full, and `pending` is the orientation that they still need.
    """

    size: tuple[int, int]
    orientation: int
    pending: int
    decode: Callable[[int], tuple[Raster, int]]


def loaded(image: Image.Image) -> Raster:
    image.load()
    if image.mode.startswith(("I", "F")):
        # Pillow's `convert` clips deep grey at 255, which turns a 16-bit scan white.
        return Samples(np.asarray(image)[..., None])
    return image


def shrink(raster: Raster, factor: int, edges: Edges) -> NDArray[np.uint8]:
    """The part within `edges` of the shrunk raster, by strips, so that no scan is copied whole."""
    left, top, right, bottom = edges
    width, height = raster.size
    whole = factor == 1 and (right - left, bottom - top) == raster.size
    if whole and isinstance(raster, Image.Image) and raster.mode == "RGB":
        return np.asarray(raster)
    rows = max(_STRIP_PIXELS // ((right - left) * factor**2), 1)
    part = np.empty((bottom - top, right - left, 3), np.uint8)
    for start in range(top, bottom, rows):
        stop = min(start + rows, bottom)
        far_corner = min(right * factor, width), min(stop * factor, height)
        strip = left * factor, start * factor, *far_corner
        if isinstance(raster, Samples):
            part[start - top : stop - top] = raster.shrunk(factor, strip)
        elif raster.mode in ("RGB", "L") and not raster.has_transparency_data:
            reduced = np.asarray(raster.reduce(factor, strip))
            part[start - top : stop - top] = np.atleast_3d(reduced)
        else:
            part[start - top : stop - top] = _shrunk(raster.crop(strip), factor)
    return part


def _shrunk(image: Image.Image, factor: int) -> NDArray[np.uint8]:
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return np.asarray(image.convert("RGB").reduce(factor))


def _halved(part: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """OpenCV halves several times as fast as it, or Pillow, shrinks by any other factor."""
    import cv2

    height, width = part.shape[:2]
    even = part
    if height % 2 or width % 2:
        even = np.pad(part, [(0, height % 2), (0, width % 2), (0, 0)], "edge")
    half = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.atleast_3d(np.asarray(half, np.uint8))
