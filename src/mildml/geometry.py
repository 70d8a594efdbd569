"""Boxes around faces."""

from collections.abc import Sequence
from typing import NamedTuple

# Detectors and photo tools draw one face tighter or looser, so boxes are compared by how much of
# the smaller one is shared.
SAME_FACE_OVERLAP = 0.6
SAME_FACE_AREA_RATIO = 9.0


class Box(NamedTuple):
    """Pixels from the top left of the upright photo."""

    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    def scaled(self, across: float, down: float) -> "Box":
        return Box(self.x * across, self.y * down, self.width * across, self.height * down)

    def turned(self, degrees: int, width: float, height: float) -> "Box":
        """This box in a photo of that size, once the photo is turned clockwise by right angles."""
        box = self
        for _ in range(degrees // 90 % 4):
            box = Box(height - box.y - box.height, box.x, box.height, box.width)
            width, height = height, width
        return box

    def shared_area(self, other: "Box") -> float:
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0)


def pair_boxes(first: Sequence[Box], second: Sequence[Box]) -> dict[int, int]:
    """Map indices of `first` to those of `second` that frame the same face, one to one."""
    candidates = []
    for i, a in enumerate(first):
        for j, b in enumerate(second):
            shared = a.shared_area(b)
            small, large = sorted((a.area, b.area))
            if shared > SAME_FACE_OVERLAP * small and large <= SAME_FACE_AREA_RATIO * small:
                candidates.append((-shared / (small + large - shared), i, j))
    pairs: dict[int, int] = {}
    taken = set()
    for _, i, j in sorted(candidates):
        if i not in pairs and j not in taken:
            pairs[i] = j
            taken.add(j)
    return pairs
