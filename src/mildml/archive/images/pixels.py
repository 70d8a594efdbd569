"""A photo's pixels: upright, 8-bit RGB, and decoded no finer than they are needed."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mildml.archive.images.decoders import open_source
from mildml.archive.images.formats import (
    MAX_PIXELS,
    TOO_MANY_PIXELS,
    one_line_reasons,
    photo_format,
)
from mildml.archive.images.orientation import STEPS, turned_orientation
from mildml.archive.images.raster import Edges, Raster, Samples, Source, shrink
from mildml.errors import UnreadableFile


def open_photo(path: Path, turn: int = 0) -> "Picture":
    """Read a photo's size and orientation. Its pixels are decoded on first use.

    `turn` is in degrees clockwise, beyond what the photo's own orientation asks for.
    """
    format = photo_format(Path(path))
    with one_line_reasons():
        source = open_source(Path(path), format)
        if source.size[0] * source.size[1] > MAX_PIXELS:
            raise UnreadableFile(TOO_MANY_PIXELS)
        if min(source.size) < 1:
            raise UnreadableFile(f"a damaged {format} file")
    return Picture(_Decoding(source), turn)


@dataclass
class _Decoding:
    """The stored pixels, kept as last decoded and as last shrunk whole."""

    source: Source
    raster: Raster | None = None
    raster_reduction: int = 1
    whole: NDArray[np.uint8] | None = None
    whole_reduction: int = 0

    def read(self, reduction: int, edges: Edges) -> NDArray[np.uint8]:
        left, top, right, bottom = edges
        if self.whole is not None and reduction == self.whole_reduction:
            return self.whole[top:bottom, left:right]
        if self.whole is not None and reduction > self.whole_reduction:
            return shrink(Samples(self.whole), reduction // self.whole_reduction, edges)
        with one_line_reasons():
            if self.raster is None or reduction % self.raster_reduction:
                self.raster = None  # or both would be in memory at once
                self.raster, self.raster_reduction = self.source.decode(reduction)
            part = shrink(self.raster, reduction // self.raster_reduction, edges)
        if (right - left, bottom - top) == _reduced(self.source.size, reduction):
            self.whole, self.whole_reduction = part, reduction
        return part


class Picture:
    """One photo. `width` and `height` are upright; `orientation` is the file's own."""

    def __init__(self, decoding: _Decoding, turn: int) -> None:
        self._decoding, source = decoding, decoding.source
        self.orientation, self.turn = source.orientation, turn % 360
        self._steps = STEPS[turned_orientation(source.pending, turn)]
        self.width, self.height = source.size[::-1] if self._steps[2] else source.size

    def turned(self, degrees: int) -> "Picture":
        """The same photo turned further clockwise. Nothing is decoded twice."""
        return Picture(self._decoding, self.turn + degrees)

    def pixels(self, max_side: int | None = None) -> NDArray[np.uint8]:
        """The whole photo, (height, width, 3), shrunk if need be to fit within `max_side`."""
        longest = max(self.width, self.height)
        if max_side is None or longest <= max_side:
            return self.window(1)
        reduced = self.window(1 << (longest // max_side).bit_length() - 1)
        size = [max(round(side * max_side / longest), 1) for side in (self.width, self.height)]
        return np.array(Image.fromarray(reduced).resize(size, Image.Resampling.BICUBIC))

    def reduced_size(self, reduction: int) -> tuple[int, int]:
        return _reduced((self.width, self.height), reduction)

    def window(self, reduction: int, edges: Edges | None = None) -> NDArray[np.uint8]:
        """The photo shrunk by a power of two, or the part of that within `edges`."""
        mirror_columns, mirror_rows, swap = self._steps
        width, height = self.reduced_size(reduction)
        left, top, right, bottom = edges or (0, 0, width, height)
        if swap:
            left, top, right, bottom, width, height = top, left, bottom, right, height, width
        if mirror_columns:
            left, right = width - right, width - left
        if mirror_rows:
            top, bottom = height - bottom, height - top
        part = self._decoding.read(reduction, (left, top, right, bottom))
        part = part[:: -1 if mirror_rows else 1, :: -1 if mirror_columns else 1]
        return np.ascontiguousarray(part.swapaxes(0, 1) if swap else part)


def _reduced(size: tuple[int, int], reduction: int) -> tuple[int, int]:
    return -(-size[0] // reduction), -(-size[1] // reduction)
