"""Scores on people whom a metric was not trained on, from bag labels alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtrit

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.parse import Bags
from mildml.learning.fitting.pairs import PairSet, draw_pairs

# Into how many parts the names are dealt, again and again while too few could be held out.
DEALS = (3, 2, 2, 2)
FEWEST_NAMES = 6
ENOUGH_NAMES = 30
# From this many bags on, one fold may be enough.
MANY_BAGS = 20_000


@dataclass(frozen=True)
class Fold:
    trains: Flags  # per bag
    held_out: PairSet


@dataclass(frozen=True)
class Validation:
    """Folds with nobody on both sides; none if there is too little data."""

    folds: Sequence[Fold]

    @cached_property
    def names(self) -> Indices:
        return np.concatenate([fold.held_out.names for fold in self.folds])

    @cached_property
    def weights(self) -> Floats:
        held_out = [fold.held_out for fold in self.folds]
        weights = np.concatenate([pairs.positive_weights * pairs.bags.n_bags for pairs in held_out])
        return np.asarray(weights / weights.sum())

    def rates(self, X: Floats, metrics: Sequence[Floats]) -> Floats:
        """`rates_of` one metric per fold."""
        return self.rates_of(
            [fold.held_out.distances(X, L) for fold, L in zip(self.folds, metrics, strict=True)]
        )

    def rates_of(self, distances: Sequence[Floats]) -> Floats:
        """Per held-out positive pair, the false-accept rate at which it is accepted; never 0."""
        rates = [
            fold.held_out.false_accept_rates(values) + 3 / (~fold.held_out.positive).sum()
            for fold, values in zip(self.folds, distances, strict=True)
        ]
        return np.concatenate(rates)

    def error(self, rates: Floats) -> float:
        """Lower is better. The root favours the closest pairs, as average precision does."""
        return float(self.weights @ np.sqrt(rates))

    def surely_better(self, rates: Floats, rivals: Floats, errors: float) -> bool:
        """Whether the rates are lower by that many standard errors.

        On a log scale, which still tells metrics apart when nearly every pair is right.
        """
        gains = np.log(rivals / rates)
        mean = self.weights @ gains
        # One name's pairs vary together.
        deviations = np.bincount(self.names, self.weights * (gains - mean))
        # Student's allowance, since a few names give a poor estimate of the error itself.
        errors = stdtrit(len(np.unique(self.names)) / 2, ndtr(errors))
        return bool(mean > errors * np.linalg.norm(deviations))


def split_names(bags: Bags, rng: np.random.Generator) -> Validation:
    """Shared names chain most bags together, so split the names and set aside what straddles."""
    frequency = np.bincount(bags.names)
    folds: list[Fold] = []
    names: set[int] = set()
    for parts in DEALS:
        # From the most frequent down, so that each fold gets its share of positive pairs.
        noisy = frequency * rng.uniform(1, 1.5, len(frequency))
        part_of_mention = (np.argsort(np.argsort(-noisy)) % parts)[bags.names]
        for part in reversed(range(parts)):
            held = np.add.reduceat(part_of_mention == part, bags.name_start[:-1], dtype=int)
            pairs = draw_pairs(*bags.take(held == bags.name_counts), rng)
            if pairs.has_both_kinds and draw_pairs(*bags.take(held == 0), rng).has_both_kinds:
                folds.append(Fold(held == 0, pairs))
                names.update(pairs.names.tolist())
            if bags.n_bags >= MANY_BAGS and len(names) >= ENOUGH_NAMES:
                return Validation(folds)
        if len(names) >= min(ENOUGH_NAMES, int((frequency > 1).sum())):
            break
    return Validation(folds if len(names) >= FEWEST_NAMES else [])
