"""Decoded pixels of any depth and colour model, shrunk and made 8-bit RGB.

Stored fingerprints are digests of these pixels, so even their rounding must never change.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mildml.arrays import Vectors

Edges = tuple[int, int, int, int]  # left, top, right, bottom

_STRIP_PIXELS = 1_000_000
_LARGEST_SUMMED_FACTOR = 16  # the sum of a larger block passes 16 bits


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
        if part.shape[2] == 3:
            return _averaged(part, factor)
        if part.shape[2] == 1:
            return np.atleast_3d(np.asarray(Image.fromarray(part[..., 0]).reduce(factor)))
        return _shrunk(Image.fromarray(part), factor)

    def _as_bytes(self, part: NDArray[Any]) -> NDArray[np.uint8]:
        if part.dtype == np.uint8:
            return part
        sixteen_bits = part.dtype.kind == "u" and part.itemsize == 2
        if sixteen_bits and part.shape[2] > 1:
            return np.asarray(part >> 8, np.uint8)
        if sixteen_bits:
            return np.asarray((part.astype(np.uint32) + 128) // 257, np.uint8)
        black, white = self._range
        scaled = (part.astype(np.float32) - black) * (255 / ((white - black) or 1))
        return np.asarray(np.nan_to_num(scaled).clip(0, 255).round(), np.uint8)

    @cached_property
    def _range(self) -> Vectors:
        """Floats and wide integers have no agreed white, so the values present set the range."""
        strips = np.array_split(self.values, self.values.size // _STRIP_PIXELS + 1)
        finite = (strip[np.isfinite(strip)] for strip in strips)
        ends = [end for values in finite if values.size for end in (values.min(), values.max())]
        return np.array([min(ends, default=0), max(ends, default=1)], np.float32)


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


def _averaged(part: NDArray[np.uint8], factor: int) -> NDArray[np.uint8]:
    """Exactly Pillow's `reduce` of RGB, without its copy of every pixel."""
    import cv2

    if factor == 1:
        return part
    rows, columns = (side // factor for side in part.shape[:2])
    if factor > _LARGEST_SUMMED_FACTOR or not (rows and columns):
        return _shrunk(Image.fromarray(part), factor)
    blocks, beside = np.hsplit(part[: rows * factor], [columns * factor])
    sums: NDArray[Any] = blocks
    for count in (rows, columns):  # NumPy adds whole rows far faster than neighbours in a row
        sums = cv2.transpose(sums.reshape(count, factor, -1, 3).sum(axis=1, dtype=np.uint16))
    means = ((sums + factor**2 // 2) // factor**2).astype(np.uint8)
    if beside.size:
        means = np.hstack([means, _averaged(beside, factor)])
    below = part[rows * factor :]
    return np.vstack([means, _averaged(below, factor)]) if below.size else means
