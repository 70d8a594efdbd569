"""The `sift` features: Viola-Jones finds a face and its eyes; SIFT describes 9 points at 3 scales.

The descriptor is that of Guillaumin, Verbeek and Schmid (ECCV 2010), with points at fixed places
in the aligned face and each histogram's square root taken (Arandjelović and Zisserman, CVPR 2012).
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Vectors
from mildml.geometry import Box
from mildml.vision.align import typical_landmarks
from mildml.vision.cascades import SIZE_STEP, FaceCascade, load_cascade
from mildml.vision.face import Detection, Pixels

# The corners of both eyes, the nostrils and nose tip, and the corners of the mouth.
_POINTS = ((30, 52), (46, 52), (66, 52), (82, 52), (47, 74), (56, 72), (65, 74), (42, 92), (70, 92))
_SCALES = (4, 6, 9)

# A real face sets the cascade off at many nearby places and sizes, and a false one at few.
_DOUBTFUL_HITS = 2
_HITS_PER_EYE = 2
_HITS_FOR_EVEN_SCORE = 4
_SMALLEST_SQUARE = 29
# The cascade's square, narrowed to the outline of the face as other detectors draw it.
_FACE_IN_SQUARE = np.array([0.08, -0.04, 0.84, 1.11])

# Eyes are sought in a face of this height. Each cascade centres its window this far above the eye.
_EYE_SEARCH_HEIGHT = 111
_EYE_CASCADES = {"eye": 0, "lefteye_2splits": 3, "righteye_2splits": 3}
_EYE_WINDOW = 48
_EYE_SIZES = (20, 20), (34, 34)
_VOTES_FOR_TYPICAL_PLACE = 2


class Sift:
    smallest_face = 32
    largest_face = 400
    min_score = 0.6  # six hits
    clear_score = 0.75
    upright_score = 0.85

    def __init__(self) -> None:
        self._faces = FaceCascade()
        self._eyes = [(load_cascade(name), drop) for name, drop in _EYE_CASCADES.items()]
        self._sift = cv2.SIFT.create()
        self._keypoints = [cv2.KeyPoint(x, y, size, 0) for x, y in _POINTS for size in _SCALES]

    def detect(self, pixels: Pixels) -> list[Detection]:
        grey = _grey(pixels)
        detections: list[Detection] = []
        for count, (x, y, side, _) in self._faces.search(grey, _SMALLEST_SQUARE, _DOUBTFUL_HITS):
            box = Box(*(_FACE_IN_SQUARE * side + (x, y, 0, 0)).tolist())
            if all(box.shared_area(d.box) < min(box.area, d.box.area) / 2 for d in detections):
                landmarks, eyes_seen = self._landmarks(grey, box)
                evidence = count + _HITS_PER_EYE * eyes_seen
                score = evidence / (evidence + _HITS_FOR_EVEN_SCORE)
                detections.append(Detection(box, score, landmarks))
        return detections

    def describe(self, aligned: Pixels) -> Vectors:
        # The small constant gives a blank patch a direction, and so every vector unit length.
        histograms = np.asarray(self._sift.compute(_grey(aligned), self._keypoints)[1]) + 1e-6
        shares = histograms / histograms.sum(axis=1, keepdims=True)
        return np.asarray(np.sqrt(shares / len(shares)).ravel(), np.float32)

    def _landmarks(self, grey: Pixels, box: Box) -> tuple[Vectors, int]:
        """The typical landmarks, moved and turned to follow the eyes; and how many were seen."""
        typical = typical_landmarks(box) @ np.array([1, 1j])
        step = box.height / _EYE_SEARCH_HEIGHT
        offsets = [self._eye_offsets(grey, place, step) for place in typical[:2]]
        shifts = [sum(eye) / (len(eye) + _VOTES_FOR_TYPICAL_PLACE) for eye in offsets]
        left, right = typical[:2] + step * np.array(shifts)
        turn = (right - left) / (typical[1] - typical[0])
        # The eyes' distance and the box's size are about equally good measures of scale.
        points = (left + right) / 2 + (typical - typical[:2].mean()) * turn / abs(turn) ** 0.5
        landmarks = np.stack([points.real, points.imag], axis=1).astype(np.float32)
        return landmarks, sum(map(bool, offsets))

    def _eye_offsets(self, grey: Pixels, typical: complex, step: float) -> list[complex]:
        """Every cascade's hits, in steps from the eye's typical place."""
        side = round(_EYE_WINDOW * step)
        around = cv2.getRectSubPix(grey, (side, side), (typical.real, typical.imag))
        window = cv2.resize(around, (_EYE_WINDOW, _EYE_WINDOW), interpolation=cv2.INTER_AREA)
        middle = _EYE_WINDOW / 2
        votes = []
        for cascade, drop in self._eyes:
            hits = cascade.detectMultiScale(window, SIZE_STEP, 0, 0, *_EYE_SIZES)
            votes += [complex(x + w / 2 - middle, y + h / 2 + drop - middle) for x, y, w, h in hits]
        return votes


def _grey(pixels: Pixels) -> NDArray[np.uint8]:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
