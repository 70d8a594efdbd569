"""The `sface` features: YuNet finds a face and five landmarks, SFace gives it 128 numbers."""

from pathlib import Path

import cv2
import numpy as np

from mildml.arrays import Vectors
from mildml.geometry import Box
from mildml.vision.contrast import revived
from mildml.vision.face import Detection, Pixels
from mildml.vision.networks import STRIDES, load_sface, load_yunet
from mildml.vision.runtime import has_fast_bytes

_DOUBTFUL_SCORE = 0.3
_SAME_FACE_IOU = 0.3
_VOTING_IOU = 0.5
_VOTING_MARGIN = 0.15


class SFace:
    smallest_face = 20
    largest_face = 240
    min_score = 0.75
    clear_score = 0.85
    upright_score = 0.91

    def __init__(self, detector: Path, recogniser: Path, in_bytes: bool | None = None) -> None:
        self._detector = load_yunet(detector)
        self._recogniser = load_sface(
            recogniser, has_fast_bytes() if in_bytes is None else in_bytes
        )

    def detect(self, pixels: Pixels) -> list[Detection]:
        below, beside = (-side % STRIDES[-1] for side in pixels.shape[:2])
        padded = cv2.copyMakeBorder(pixels, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        grids = self._detector(np.asarray(padded, np.uint8))
        proposals = [_decode(grid[0], stride) for grid, stride in zip(grids, STRIDES, strict=True)]
        return _vote(np.concatenate(proposals))

    def describe(self, aligned: Pixels) -> Vectors:
        # To SFace, all faded faces look somewhat alike.
        vector = self._recogniser(revived(aligned))[0].ravel()
        return np.asarray(vector / np.linalg.norm(vector), np.float32)


def _decode(grid: Vectors, stride: int) -> Vectors:
    """One row per grid cell that sees a face: score, centre, size, five landmarks."""
    odds_against = np.exp(-grid[..., :2].clip(-30))
    scores = ((1 + odds_against[..., 0]) * (1 + odds_against[..., 1])) ** -0.5
    rows, columns = np.nonzero(scores >= _DOUBTFUL_SCORE)
    cells, corners = grid[rows, columns], np.stack([columns, rows], axis=1)
    proposals = np.empty((len(cells), 15), np.float32)
    proposals[:, 0] = scores[rows, columns]
    proposals[:, 1:3] = (corners + cells[:, 2:4]) * stride
    proposals[:, 3:5] = np.exp(cells[:, 4:6]) * stride
    proposals[:, 5:] = (np.tile(corners, 5) + cells[:, 6:]) * stride
    return proposals


def _vote(proposals: Vectors) -> list[Detection]:
    """Average the proposals for each face, which is steadier than keeping the best one."""
    proposals = proposals[np.argsort(-proposals[:, 0], kind="stable")]
    detections = []
    while len(proposals):
        scores, centres, sizes = proposals[:, 0], proposals[:, 1:3], proposals[:, 3:5]
        low, high = centres - sizes / 2, centres + sizes / 2
        shared = (np.minimum(high, high[0]) - np.maximum(low, low[0])).clip(0).prod(axis=1)
        areas = sizes.prod(axis=1)
        overlap = shared / (areas + areas[0] - shared)
        # Weights fade to zero, so rounding never makes a proposal count all at once.
        weights = (scores - scores[0] + _VOTING_MARGIN).clip(0) * (overlap - _VOTING_IOU).clip(0)
        mean = weights @ proposals / weights.sum()
        x, y, width, height = mean[1:5].tolist()
        box = Box(x - width / 2, y - height / 2, width, height)
        detections.append(Detection(box, float(scores[0]), mean[5:].reshape(5, 2)))
        proposals = proposals[overlap < _SAME_FACE_IOU]
    return detections
