"""Scores on held-out names, or on held-out rows of the same names, from bag labels alone."""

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
N_FOLDS = 3
N_NEIGHBOURS = 5
MOST_TESTED_ROWS, MOST_VOTING_ROWS = 500, 3000


@dataclass(frozen=True)
class Fold:
    trains: Flags  # per bag
    held_out: PairSet


@dataclass(frozen=True)
class PairValidation:
    """Scores pairs of held-out bags. There are no folds if there is too little data."""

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


def split_names(bags: Bags, rng: np.random.Generator) -> PairValidation:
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
                return PairValidation(folds)
        if len(names) >= min(ENOUGH_NAMES, int((frequency > 1).sum())):
            break
    return PairValidation(folds if len(names) >= FEWEST_NAMES else [])


def split_bags(bags: Bags, rng: np.random.Generator) -> PairValidation:
    """Folds that hold out bags of the same names."""
    folds = []
    for held in _deal(bags, rng):
        pairs = draw_pairs(*bags.take(held), rng)
        if pairs.has_both_kinds and draw_pairs(*bags.take(~held), rng).has_both_kinds:
            folds.append(Fold(~held, pairs))
    return PairValidation(folds)


@dataclass(frozen=True)
class RowFold:
    trains: Flags
    voters: Indices
    tested: Indices


@dataclass(frozen=True)
class NeighbourValidation:
    """Scores held-out rows by the labels of their nearest training rows."""

    labels: Indices
    folds: Sequence[RowFold]

    def rates(self, X: Floats, metrics: Sequence[Floats]) -> Floats:
        """Per held-out row, the share of its neighbours' votes that are wrong."""
        rates = []
        for fold, L in zip(self.folds, metrics, strict=True):
            voters, tested = (X[rows] @ L.T for rows in (fold.voters, fold.tested))
            distances = np.square(voters).sum(axis=1) - 2 * tested @ voters.T
            ranks = np.arange(min(N_NEIGHBOURS, len(voters)))
            nearest = np.argpartition(distances, ranks[-1], axis=1)[:, ranks]
            order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1)
            votes = self.labels[fold.voters][np.take_along_axis(nearest, order, axis=1)]
            wrong = votes != self.labels[fold.tested, None]
            rates.append(np.average(wrong, axis=1, weights=1 / (ranks + 1)))
        return np.concatenate(rates)

    def error(self, rates: Floats) -> float:
        return float(rates.mean())


def split_rows(bags: Bags, rng: np.random.Generator) -> NeighbourValidation:
    """For bags of one row and one label."""
    folds = [
        RowFold(
            ~held,
            rng.permutation(np.flatnonzero(~held))[:MOST_VOTING_ROWS],
            rng.permutation(np.flatnonzero(held))[:MOST_TESTED_ROWS],
        )
        for held in _deal(bags, rng)
        if draw_pairs(*bags.take(~held), rng).has_both_kinds
    ]
    return NeighbourValidation(bags.names, folds)


def _deal(bags: Bags, rng: np.random.Generator) -> list[Flags]:
    """The bags that each fold holds out: an even share of those with each first name."""
    order = np.lexsort((rng.random(bags.n_bags), bags.names[bags.name_start[:-1]]))
    part = np.argsort(order) % N_FOLDS
    return [part == number for number in range(1 if bags.n_bags >= MANY_BAGS else N_FOLDS)]
