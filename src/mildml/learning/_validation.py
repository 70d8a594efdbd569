"""Scores on people whom a metric was not trained on, from bag labels alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mildml.bags.parse import Bags
from mildml.learning._arrays import Floats, Indices
from mildml.learning._pairs import PairSet, draw_pairs

FOLDS = 3
FEWEST_NAMES = 6
# With this many bags, and held-out names that recur, no further fold is needed.
MANY_BAGS = 20_000
MANY_NAMES = 30


@dataclass(frozen=True)
class Fold:
    trains: NDArray[np.bool_]  # per bag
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
        return np.concatenate([fold.held_out.positive_weights for fold in self.folds]) / len(
            self.folds
        )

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

    def surely_better(self, rates: Floats, rivals: Floats) -> bool:
        """Whether the rates are lower by two standard errors.

        On a log scale, which still tells metrics apart when nearly every pair is right.
        """
        gains = np.log(rivals / rates)
        mean = self.weights @ gains
        # One name's pairs vary together.
        deviations = np.bincount(self.names, self.weights * (gains - mean))
        return bool(mean > 2 * np.linalg.norm(deviations))


def split_names(bags: Bags, rng: np.random.Generator) -> Validation:
    """Shared names chain most bags together, so split the names and set aside bags that straddle."""
    frequency = np.bincount(bags.names)
    # Dealt out from the most frequent down, so that each fold gets its share of positive pairs.
    fold_of_name = np.argsort(np.lexsort((rng.random(len(frequency)), -frequency))) % FOLDS
    folds, n_names = [], 0
    for number in reversed(range(FOLDS)):
        held = np.add.reduceat(fold_of_name[bags.names] == number, bags.name_start[:-1], dtype=int)
        pairs = draw_pairs(*bags.take(held == bags.name_counts), rng)
        if pairs.has_both_kinds and draw_pairs(*bags.take(held == 0), rng).has_both_kinds:
            folds.append(Fold(held == 0, pairs))
            n_names += len(np.unique(pairs.names))
        if bags.n_bags >= MANY_BAGS and n_names >= MANY_NAMES:
            break
    return Validation(folds if n_names >= FEWEST_NAMES else [])
