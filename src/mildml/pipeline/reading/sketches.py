"""A photo in 64 grey levels: enough to tell that an edit only turned it, and which way."""

import numpy as np

from mildml.vision.face import Pixels

_SIDE, _SAMPLES = 8, 12  # cells, and samples in each, along one side
_MOST_DIFFERENCE = 3  # grey levels, on average; saving a JPEG again stays well below it


def sketch_of(pixels: Pixels) -> bytes:
    rows, columns = (
        np.linspace(0, size - 1, _SIDE * _SAMPLES).round().astype(int) for size in pixels.shape[:2]
    )
    cells = pixels[rows][:, columns].reshape(_SIDE, _SAMPLES, _SIDE, -1)
    return bytes(cells.mean(axis=(1, 3)).round().astype(np.uint8))


def turn_between(before: bytes, after: bytes) -> int | None:
    """The degrees clockwise that make the one picture of the other, if any do."""
    old, new = (np.frombuffer(s, np.uint8).reshape(_SIDE, -1).astype(int) for s in (before, after))
    differences = [np.abs(np.rot90(old, -quarters) - new).mean() for quarters in range(4)]
    return 90 * int(np.argmin(differences)) if min(differences) <= _MOST_DIFFERENCE else None
