"""A fixed set of positive and negative pairs of bags, to measure metrics on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.blockwise import by_blocks
from mildml.bags.parse import Bags
from mildml.learning.sampling import closest_faces, sample_negative_pairs, sample_positive_pairs

PAIRS_PER_BAG = 4
FEWEST_PAIRS = 2000
MOST_PAIRS = 40_000


@dataclass(frozen=True)
class PairSet:
    """Positive pairs, then negative ones. Each name counts in proportion to its bags.

    Only the bags drawn are kept, so the cost of a measurement is bounded.
    """

    bags: Bags
    rows: Indices  # where the rows of `bags` are in X
    pairs: Indices
    names: Indices  # per positive pair
    weights: Floats  # per pair; each kind's sum to 1
    positive_share: float  # among all pairs of the collection

    @cached_property
    def positive(self) -> Flags:
        return np.arange(len(self.pairs)) < len(self.names)

    @property
    def has_both_kinds(self) -> bool:
        return 0 < len(self.names) < len(self.pairs)

    @property
    def positive_weights(self) -> Floats:
        return self.weights[self.positive]

    def closest(self, X: Floats) -> Indices:
        """Per pair, its two closest rows of X."""
        return self.rows[closest_faces(X[self.rows], self.bags, self.pairs)[0]]

    def distances(self, X: Floats, L: Floats) -> Floats:
        """Per pair, the least squared distance under L."""
        projection = L.T.astype(X.dtype)
        return self.distances_within(by_blocks(lambda block: X[block] @ projection, self.rows))

    def distances_within(self, Z: Floats) -> Floats:
        """Per pair, the least squared distance; Z has a row for each of `rows`."""
        return closest_faces(Z, self.bags, self.pairs)[1].astype(np.float64)

    def false_accept_rates(self, distances: Floats) -> Floats:
        return false_accept_rates(distances[self.positive], distances[~self.positive])

    def calibrate(self, distances: Floats, balanced: bool) -> tuple[float, float]:
        """The a > 0 and b for which ``sigmoid(b - a * distance)`` fits the pairs best."""
        typical = float(distances.mean()) or 1.0
        design = np.column_stack([-distances / typical, np.ones(len(distances))])
        weights = self.weights
        # A slight ridge keeps the slope finite when the pairs can be separated.
        ridge = np.diag([0.01 / self.bags.n_bags, 1e-12])
        fit = np.zeros(2)
        for _ in range(25):
            p = expit(design @ fit)
            gradient = design.T @ (weights * (p - self.positive)) + ridge @ fit
            step = np.linalg.solve((design.T * (weights * p * (1 - p))) @ design + ridge, gradient)
            fit -= step
            if np.abs(step).max() < 1e-6:
                break
        # Distances that say nothing, or the opposite, still have to remain a metric.
        slope, bias = fit if fit[0] > 0.1 else (0.1, 0.1)
        odds = 1 if balanced else self.positive_share / (1 - self.positive_share)
        return float(slope / typical), float(bias + np.log(odds))


def false_accept_rates(positives: Floats, negatives: Floats) -> Floats:
    """Per positive pair's distance, the share of the negative ones below it; ties count half."""
    negatives = np.sort(negatives)
    below, through = (np.searchsorted(negatives, positives, side) for side in ("left", "right"))
    return (below + through) / (2 * len(negatives))


def draw_pairs(bags: Bags, rows: Indices, rng: np.random.Generator) -> PairSet:
    """Pairs of `bags`, whose rows are `rows` of X. Either kind may be missing."""
    if np.bincount(bags.names).max(initial=0) < 2:
        none = rows[:0]
        return PairSet(bags, rows, none.reshape(0, 2), none, np.zeros(0), 0.0)
    count = int(np.clip(PAIRS_PER_BAG * bags.n_bags, FEWEST_PAIRS, MOST_PAIRS))
    positives = sample_positive_pairs(bags, count, rng, even_names=True)
    negatives = sample_negative_pairs(bags, count, rng)
    drawn, pairs = np.unique(np.vstack([positives.pairs, negatives.pairs]), return_inverse=True)
    kept, kept_rows = bags.take(drawn)
    share = positives.population / (positives.population + negatives.population)
    weights = np.append(positives.weights, negatives.weights)
    return PairSet(kept, rows[kept_rows], pairs, positives.names, weights, share)
