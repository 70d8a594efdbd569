"""HEIF files. libheif turns their pixels itself, and does not say how: that is read here."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
import pillow_heif

from mildml.archive.images.orientation import mirrored_orientation, turned_orientation
from mildml.archive.images.raster import Raster, Samples, Source

# Each worker has one core, where libheif's threads only cost time.
pillow_heif.options.DECODE_THREADS = 0
pillow_heif.options.THUMBNAILS = False
pillow_heif.options.DEPTH_IMAGES = False
pillow_heif.options.AUX_IMAGES = False


def open_heif(path: Path) -> Source:
    file = pillow_heif.open_heif(path)

    def decode(_: int) -> tuple[Raster, int]:
        return Samples(np.atleast_3d(np.asarray(file))), 1

    orientation = 1
    for kind, body in _primary_properties(path):
        if kind == b"irot":
            orientation = turned_orientation(orientation, -90 * (body[0] & 3))
        elif kind == b"imir":  # bit 0 exchanges left and right, or else top and bottom
            half_turn = 0 if body[0] & 1 else 180
            orientation = turned_orientation(mirrored_orientation(orientation), half_turn)
    return Source(file.size, orientation, 1, decode)


def _primary_properties(path: Path) -> list[tuple[bytes, bytes]]:
    """The main image's properties, in the order in which they apply (ISO/IEC 23008-12, 9.3)."""
    with path.open("rb") as file:
        meta = next((file.read(size) for kind, size in _boxes(file) if kind == b"meta"), b"")
    inside = dict(_children(meta[4:]))
    primary = int.from_bytes(inside.get(b"pitm", b"")[4:])
    tables = _children(inside.get(b"iprp", b""))
    properties = _children(dict(tables).get(b"ipco", b""))
    for links in (io.BytesIO(body) for kind, body in tables if kind == b"ipma"):
        version, _, _, flags = links.read(4)
        width = 2 if flags & 1 else 1
        links.read(4)
        while item := links.read(4 if version else 2):
            # The top bit of each number says whether a reader may ignore the property.
            numbers = [
                int.from_bytes(links.read(width)) % (1 << 8 * width - 1)
                for _ in range(int.from_bytes(links.read(1)))
            ]
            if int.from_bytes(item) == primary:
                return [properties[number - 1] for number in numbers if number]
    return []


def _children(content: bytes) -> list[tuple[bytes, bytes]]:
    stream = io.BytesIO(content)
    return [(kind, stream.read(size)) for kind, size in _boxes(stream)]


def _boxes(file: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Each box's type and the size of its content, with the file at the start of that."""
    while len(header := file.read(8)) == 8:
        size = int.from_bytes(header[:4])
        size = int.from_bytes(file.read(8)) - 16 if size == 1 else size - 8
        if size < 0:
            return
        start = file.tell()
        yield header[4:], size
        file.seek(start + size)
