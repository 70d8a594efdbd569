"""The `sface` features: YuNet finds a face and five landmarks, SFace gives it 128 numbers."""

from pathlib import Path

import cv2
import numpy as np

from mildml.geometry import Box
from mildml.vision.face import Detection, Floats, Pixels
from mildml.vision.runtime import Network, fastest_precision

_DOUBTFUL_SCORE = 0.3
_STRIDES = (8, 16, 32)
_SAME_FACE_IOU = 0.3
_VOTING_IOU = 0.5
_VOTING_MARGIN = 0.15


class SFace:
    smallest_face = 20
    largest_face = 240
    min_score = 0.75

    def __init__(self, detector: Path, recogniser: Path, precision: str | None = None) -> None:
        # Always float32: in bfloat16 the landmarks move, and the vector follows them.
        self._detector = Network(detector, "f32", any_size=True)
        self._recogniser = Network(recogniser, precision or fastest_precision())

    def detect(self, pixels: Pixels) -> list[Detection]:
        height, width = pixels.shape[:2]
        below, beside = -height % _STRIDES[-1], -width % _STRIDES[-1]
        bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        padded = cv2.copyMakeBorder(bgr, 0, below, 0, beside, cv2.BORDER_CONSTANT)
        outputs = self._detector(np.asarray(padded, np.uint8))
        proposals = [_decode(outputs, stride, padded.shape[1] // stride) for stride in _STRIDES]
        return _vote(np.concatenate(proposals))

    def describe(self, aligned: Pixels) -> Floats:
        vector = self._recogniser(aligned)["fc1"][0]
        return np.asarray(vector / np.linalg.norm(vector), np.float32)


def _decode(outputs: dict[str, Floats], stride: int, columns: int) -> Floats:
    """One row per grid cell that sees a face: score, centre, size, five landmarks."""
    squared = (outputs[f"cls_{stride}"] * outputs[f"obj_{stride}"]).ravel()
    cells = np.flatnonzero(squared >= _DOUBTFUL_SCORE**2)
    corners = np.stack([cells % columns, cells // columns], axis=1)
    boxes = outputs[f"bbox_{stride}"][0, cells]
    rows = np.empty((len(cells), 15), np.float32)
    rows[:, 0] = np.sqrt(squared[cells])
    rows[:, 1:3] = (corners + boxes[:, :2]) * stride
    rows[:, 3:5] = np.exp(boxes[:, 2:]) * stride
    rows[:, 5:] = (np.tile(corners, 5) + outputs[f"kps_{stride}"][0, cells]) * stride
    return rows


def _vote(proposals: Floats) -> list[Detection]:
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
