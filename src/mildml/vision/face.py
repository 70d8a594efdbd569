"""What is known of a face from pixels alone."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Vectors
from mildml.geometry import Box

Pixels = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Face:
    box: Box
    score: float  # the detector's, 0 to 1
    landmarks: (
        Vectors  # (5, 2): eyes, nose tip, mouth corners; of a pair, the left one as seen first
    )
    vector: Vectors  # unit length


class Detection(NamedTuple):
    """A face that has no vector yet."""

    box: Box
    score: float
    landmarks: Vectors

    def moved(self, left: float, top: float, across: float, down: float) -> "Detection":
        """From a window whose corner is at (left, top) of a scaled photo, to the photo itself."""
        box = Box(self.box.x + left, self.box.y + top, self.box.width, self.box.height)
        landmarks = (self.landmarks + np.array([left, top])) * (across, down)
        return Detection(box.scaled(across, down), self.score, landmarks.astype(np.float32))


class Photo(Protocol):
    """Upright RGB pixels that can be read in parts, at whole-number reductions."""

    width: int
    height: int

    def turned(self, degrees: int) -> "Photo": ...

    def reduced_size(self, reduction: int) -> tuple[int, int]: ...

    def window(self, reduction: int, edges: tuple[int, int, int, int] | None = None) -> Pixels: ...


class Method(Protocol):
    """A detector and a descriptor that belong together."""

    smallest_face: int  # the detector is dependable between these two box sides, in pixels
    largest_face: int
    min_score: float
    clear_score: float  # what is no face never scores as much, seen closely
    upright_score: float  # a face that lies sideways or upside down never scores as much

    def detect(self, pixels: Pixels) -> list[Detection]:
        """Faces, and also what scores under `min_score` and only might be one."""

    def describe(self, aligned: Pixels) -> Vectors: ...
