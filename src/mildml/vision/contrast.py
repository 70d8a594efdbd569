"""Faded prints, with their contrast restored."""

import cv2
import numpy as np

from mildml.arrays import Floats
from mildml.vision.face import Pixels

_SHARE_CLIPPED = 0.005  # at each end, for specks and scratches
_MOST_GAIN = 6  # more would make faces out of the grain of a blank page
_FADED_BELOW = 150  # levels from darkest to lightest
_SAMPLED_SIDE = 64


def is_faded(pixels: Pixels) -> bool:
    darkest, lightest = _tones(pixels)
    return bool((lightest - darkest).max() < _FADED_BELOW)


def restored(pixels: Pixels) -> Pixels:
    """Each channel stretched from black to white, which also removes a colour cast."""
    darkest, lightest = _tones(pixels)
    gain = 255 / np.maximum(lightest - darkest, 255 / _MOST_GAIN)
    table = (np.arange(256)[:, None] - (darkest + lightest) / 2) * gain + 128
    return np.asarray(cv2.LUT(pixels, table.clip(0, 255).astype(np.uint8)[None]), np.uint8)


def revived(face: Pixels) -> Pixels:
    """A faded face with just enough contrast, and its colour kept. Any other is left as it is."""
    darkest, lightest = _tones(face)
    gain = _FADED_BELOW / max((lightest - darkest).max(), _FADED_BELOW / _MOST_GAIN)
    if gain <= 1:
        return face
    middle = (darkest + lightest).mean() / 2
    table = (np.arange(256) - middle) * gain + 128 + (middle - 128) / gain
    table[0] = 0  # what lies past the photo's edge
    return np.asarray(cv2.LUT(face, table.clip(0, 255).astype(np.uint8)), np.uint8)


def _tones(pixels: Pixels) -> tuple[Floats, Floats]:
    """Those of the middle: a print's border and the scanner's lid do not fade with it."""
    height, width = pixels.shape[:2]
    step = max(min(height, width) // _SAMPLED_SIDE, 1)
    middle = pixels[height // 8 : height - height // 8, width // 8 : width - width // 8]
    ordered = np.sort(middle[::step, ::step].reshape(-1, 3), axis=0, kind="stable")
    clipped = int(_SHARE_CLIPPED * len(ordered))
    return ordered[clipped].astype(float), ordered[-1 - clipped].astype(float)
