"""A metric in closed form, from how one person's faces differ and how all faces do."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from mildml.arrays import Flags, Floats
from mildml.bags.blockwise import BLOCK_ROWS
from mildml.learning.fitting.pairs import PairSet


@dataclass(frozen=True)
class Discriminant:
    """Directions that whiten one person's differences, the most telling first."""

    directions: Floats
    between: Floats  # per direction, the share of its variance that lies between people

    def metric(self, rank: int, floor: float) -> Floats:
        """The Gaussian likelihood ratio of a pair (KISSME), each weight raised by `floor`.

        The floor keeps directions along which only people not yet seen may differ.
        """
        return np.asarray(self.directions[:rank] * np.sqrt(self.between[:rank, None] + floor))


@dataclass(frozen=True)
class Scatter:
    """Second moments of the difference between the closest faces of two bags."""

    positive: Floats
    negative: Floats

    def discriminant(self, ridge: float) -> Discriminant:
        padding = ridge * np.eye(len(self.positive))
        ratios, vectors = eigh(self.negative + padding, self.positive + padding)
        return Discriminant(vectors.T[::-1], np.maximum(1 - 1 / ratios[::-1], 0))


def measure_scatter(X: Floats, variances: Floats, pairs: PairSet) -> Scatter:
    """For X on its principal axes, along which it has the given variances."""
    faces = pairs.closest(X)
    # Unit variances keep one huge axis from drowning the others' float32 sums.
    sizes = np.sqrt(variances + 1e-6)

    def moments(chosen: Flags) -> Floats:
        (left, right), roots = faces[chosen].T, np.sqrt(pairs.weights[chosen, None]).astype(X.dtype)
        total = 1e-5 * np.eye(len(sizes))
        for start in range(0, len(left), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            differences = (X[left[block]] - X[right[block]]) / sizes.astype(X.dtype) * roots[block]
            total += differences.T @ differences
        return np.asarray(total * np.outer(sizes, sizes))

    return Scatter(moments(pairs.positive), moments(~pairs.positive))
