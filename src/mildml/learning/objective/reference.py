"""The poster's equations in plain NumPy: slow, and the definition that the fast code must match.

Guillaumin, Verbeek and Schmid, "Multiple Instance Metric Learning from Automatically Labeled Bags
of Faces" (ECCV 2010). A face is a vector, and a bag is a matrix with a row for each face.
"""

from collections.abc import Hashable, Sequence, Set
from itertools import combinations

import numpy as np

from mildml.arrays import Floats


def distance(first: Floats, second: Floats, M: Floats) -> float:
    """Equation 1: the squared Mahalanobis distance between two faces."""
    return float((first - second) @ M @ (first - second))


def pair_probability(d: float, b: float) -> float:
    """Equation 2: the probability that two faces, or bags, at distance d are a positive pair."""
    return float(1 / (1 + np.exp(d - b)))


def naming_objective(X: Floats, labels: Sequence[Hashable | None], M: Floats, b: float) -> float:
    """Equation 3: the sum of ``b - d`` over all i and j that have the same label."""
    named = [(face, label) for face, label in zip(X, labels, strict=True) if label is not None]
    return sum(b - distance(xi, xj, M) for xi, yi in named for xj, yj in named if yi == yj)


def bag_distance(first: Floats, second: Floats, M: Floats) -> float:
    """Equation 4: two bags are as far apart as their closest faces."""
    return min(distance(one, other, M) for one in first for other in second)


def log_likelihood(
    bags: Sequence[Floats], names: Sequence[Set[Hashable]], M: Floats, b: float
) -> float:
    """Equation 5, over each pair of bags once. A pair is positive if the bags share a name."""
    total = 0.0
    for (first, first_names), (second, second_names) in combinations(
        zip(bags, names, strict=True), 2
    ):
        p = pair_probability(bag_distance(first, second, M), b)
        total += np.log(p if first_names & second_names else 1 - p)
    return float(total)
