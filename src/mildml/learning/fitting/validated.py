"""The default fit. Each choice is cross-validated, and X is left as given unless that is worse."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.parse import Bags
from mildml.bags.space import LEADING_AXES, WIDE, find_space, leading_part, square_root
from mildml.learning.fitting import wide
from mildml.learning.fitting.confident import confident_labels
from mildml.learning.fitting.discriminant import Scatter, measure_scatter
from mildml.learning.fitting.few_classes import safe_whitenings
from mildml.learning.fitting.pairs import PairSet, draw_pairs
from mildml.learning.fitting.problem import DEFAULT_RANK, Fit, Settings, bags_of_one, count_classes
from mildml.learning.fitting.solvers import SOLVERS, Objective, Observer, Solution
from mildml.learning.fitting.validation import (
    NeighbourValidation,
    PairValidation,
    split_bags,
    split_names,
    split_rows,
)
from mildml.learning.objective.neighbours import NeighbourObjective

RIDGES = (0.001, 0.3, 1.0, 3.0, 10.0, 30.0)
FLOORS = (0.003, 0.1, 3.0)
SHRINKAGES = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9)
# The least share of X's own metric where validation cannot see the effect of dropping it.
LEAST_BLIND_SHRINKAGE = 0.25
# Standard errors of gain that count as proof, for the best of so many choices.
SURE = 3.0
MOST_STEPS = 8
# A loss of nearest-neighbour accuracy that is too small to give up anything for.
NEGLIGIBLE_ERROR = 0.003
NAMING_DIRECTIONS = 64
NAMING_RIDGE = 2.0


@dataclass(frozen=True)
class Hyperparameters:
    ridge: float
    floor: float | None  # None whitens, and favours no direction
    steps: int = 0
    shrinkage: float = 0.0
    keeps_columns: bool = False


@dataclass(frozen=True)
class TrainingSet:
    bags: Bags
    rows: Indices
    pairs: PairSet
    scatter: Scatter


class ValidatedTrainer:
    """Starts in closed form, takes a few steps on the objective, and shrinks towards X as given."""

    def __init__(self, X: Any, rows: Indices, bags: Bags, settings: Settings) -> None:
        self.given, self.given_rows, self.bags, self.settings = X, rows, bags, settings
        self.space = find_space(X, rows, settings.n_components or 0, settings.rng())
        self.X = self.space.coordinates(X, rows)
        n_axes, n_features = self.space.axes.shape
        self.may_keep_columns = not settings.n_components and n_features > WIDE
        # The axes are found with the held-out people among the rows. That flatters them, unless
        # there are far more people than axes.
        self.may_reduce = len(bags.labels) >= 2 * LEADING_AXES and settings.solver != "projected"
        reduces = n_features > WIDE and self.may_reduce
        self.rank = min(settings.n_components or (DEFAULT_RANK if reduces else n_axes), n_axes)
        self.serves_seen = settings.serves_seen(bags, n_features)

    @cached_property
    def validation(self) -> PairValidation | NeighbourValidation:
        if not self.serves_seen:
            return split_names(self.bags, self.settings.rng())
        split = split_rows if count_classes(self.bags) else split_bags
        return split(self.bags, self.settings.rng())

    def unlearned(self) -> Floats:
        """The rows in the space that learning starts from."""
        return self.X

    def name_confidently(self) -> Indices:
        """A label number or -1 per row: name, learn from those names, and name again."""
        training = self._training_set(None)
        # Naming people who were trained on takes less smoothing than telling new ones apart.
        ridge = min(self._choose_start(training, self._fold_sets(None)).ridge, NAMING_RIDGE)

        def name(training: TrainingSet) -> Indices:
            directions = training.scatter.discriminant(ridge).directions[:NAMING_DIRECTIONS]
            return confident_labels(self.X @ directions.T.astype(self.X.dtype), self.bags)

        return name(self._training_set(name(training)))

    def fit(self, labels: Indices | None = None) -> Fit:
        """From the bags, or from a label number or -1 per row."""
        training = self._training_set(labels)
        choices = self._rank_choices(training, self._fold_sets(labels))
        serves_both = self.settings.for_classes == "auto" and not self.serves_seen
        choice = self._first_for_seen(choices) if serves_both else choices[0]
        if choice.keeps_columns or (self.settings.n_components or 0) > self.rank:
            choice = replace(choice, shrinkage=max(choice.shrinkage, LEAST_BLIND_SHRINKAGE))
        if self.settings.shrinkage is not None:
            choice = replace(choice, shrinkage=self.settings.shrinkage)
        L, _, losses = self._descend(training, choice, lambda _: None)
        L = self._shrink(L, choice)
        slope, bias = training.pairs.calibrate(
            self._distances(L, choice, training.pairs), self.settings.balanced
        )
        components = self._components(L * slope**0.5 / self.space.unit, choice)
        return Fit(components, bias, choice.shrinkage, losses)

    def _rank_choices(
        self, training: TrainingSet, fold_sets: list[TrainingSet]
    ) -> list[Hyperparameters]:
        """Those that are safe for the classes served, the best first."""
        start = self._choose_start(training, fold_sets)
        if fold_sets:
            return self._rank_shrinkages(*self._choose_steps(start, fold_sets))
        if self.serves_seen:
            return [start]
        safe = safe_whitenings(self.X, self.space.variances, training.pairs, self._ridges(training))
        return [replace(start, ridge=ridge, floor=None, shrinkage=share) for ridge, share in safe]

    def _first_for_seen(self, choices: list[Hyperparameters]) -> Hyperparameters:
        """The first that classifies new rows of the training classes about as well as any."""
        if len(choices) == 1 or not count_classes(self.bags):
            return choices[0]
        validation = split_rows(self.bags, self.settings.rng())
        fold_sets = [self._training_set(None, fold.trains) for fold in validation.folds]
        if not fold_sets:
            return choices[0]

        @cache
        def learned(choice: Hyperparameters) -> list[Floats]:
            return [self._descend(training, choice, lambda _: None).L for training in fold_sets]

        errors = {}
        for choice in dict.fromkeys(choices):
            metrics = [self._shrink(L, choice) for L in learned(replace(choice, shrinkage=0.0))]
            errors[choice] = validation.error(validation.rates(self.X, metrics))
        return next(c for c in errors if errors[c] <= min(errors.values()) + NEGLIGIBLE_ERROR)

    def _distances(self, L: Floats, choice: Hyperparameters, pairs: PairSet) -> Floats:
        """Under the components that L will become."""
        n_axes, n_features = self.space.axes.shape
        rank = n_features if choice.keeps_columns else self.settings.n_components or 0
        if rank <= n_axes:
            return pairs.distances(self.X, L)
        first, second = pairs.closest(self.X @ L.T.astype(self.X.dtype)).T
        differences = self.X[first] - self.X[second]
        off_axes = wide.given_distances(self.given, self.space, *self.given_rows[[first, second]])
        off_axes = np.maximum(off_axes - np.square(differences).sum(axis=1), 0)
        weight = wide.off_axis_weight(L) ** 2 * (rank - n_axes) / (n_features - n_axes)
        return np.asarray(np.square(differences @ L.T).sum(axis=1) + weight * off_axes)

    def _components(self, L: Floats, choice: Hyperparameters) -> Floats | wide.UpdatedIdentity:
        rank = self.settings.n_components or 0
        if choice.keeps_columns:
            return wide.with_every_column(L, self.space)
        if rank > len(L) and self.space.axes.shape[1] >= rank:
            return wide.with_random_directions(L, self.space, rank, self.settings.rng())
        return L @ self.space.axes

    def _training_set(self, labels: Indices | None, chosen: Flags | None = None) -> TrainingSet:
        """From the chosen bags; by their own names if the labels give no pairs to learn from."""
        if chosen is None:
            chosen = np.ones(self.bags.n_bags, bool)
        if labels is None:
            bags, rows = self.bags.take(chosen)
        else:
            bags, rows = bags_of_one(self.bags, np.where(chosen[self.bags.bag_of_row], labels, -1))
        pairs = draw_pairs(bags, rows, self.settings.rng())
        if labels is not None and not pairs.has_both_kinds:
            return self._training_set(None, chosen)
        return TrainingSet(bags, rows, pairs, measure_scatter(self.X, self.space.variances, pairs))

    def _fold_sets(self, labels: Indices | None) -> list[TrainingSet]:
        return [self._training_set(labels, fold.trains) for fold in self.validation.folds]

    def _scarcity(self, training: TrainingSet) -> float:
        """Dimensions for each repeat of a name."""
        names = training.bags.names
        return float(self.X.shape[1] / (len(names) - len(np.unique(names))))

    def _ridges(self, training: TrainingSet) -> list[float]:
        # With few repeats a direction can look free of noise by chance, and must not be trusted.
        return sorted({max(ridge, min(self._scarcity(training), 1) ** 4) for ridge in RIDGES})

    def _choose_start(self, whole: TrainingSet, fold_sets: list[TrainingSet]) -> Hyperparameters:
        if not fold_sets:
            scarcity = self._scarcity(whole)
            shrinkage = scarcity / (1 + scarcity)
            return Hyperparameters(2 * scarcity, 1.0, 0, shrinkage, self.may_keep_columns)
        errors = {}
        for ridge in self._ridges(whole):
            discriminants = [training.scatter.discriminant(ridge) for training in fold_sets]
            for floor in FLOORS:
                metrics = [discriminant.metric(self.rank, floor) for discriminant in discriminants]
                errors[Hyperparameters(ridge, floor)] = self._error(metrics)
        return min(errors, key=errors.__getitem__)

    def _choose_steps(
        self, start: Hyperparameters, fold_sets: list[TrainingSet]
    ) -> tuple[Hyperparameters, list[Floats]]:
        """The best number of steps, and each fold's metric after that many."""
        stages = {}
        # Steps fit the data more closely, so they may end best from a smoother start.
        for ridge in start.ridge, 4 * start.ridge:
            longest = Hyperparameters(ridge, start.floor, self.settings.max_iter or MOST_STEPS)
            paths = [[self._start(training, longest)] for training in fold_sets]
            for training, path in zip(fold_sets, paths, strict=True):
                self._descend(training, longest, path.append)
            for steps in range(max(map(len, paths))):
                stages[replace(longest, steps=steps)] = [path[: steps + 1][-1] for path in paths]
        return min(stages.items(), key=lambda stage: self._error(stage[1]))

    def _rank_shrinkages(
        self, learned: Hyperparameters, metrics: list[Floats]
    ) -> list[Hyperparameters]:
        """For unseen classes, only those that surely gain come before X as given."""
        validation, unlearned = self.validation, replace(learned, steps=0, shrinkage=1.0)
        rates = {
            choice: validation.rates(self.X, [self._shrink(L, choice) for L in metrics])
            for choice in (*(replace(learned, shrinkage=share) for share in SHRINKAGES), unlearned)
        }
        ranked = sorted(rates, key=lambda choice: validation.error(rates[choice]))
        if isinstance(validation, PairValidation) and not self.serves_seen:
            # The further a metric strays from X's own, the more proof it needs.
            sure = [
                c
                for c in ranked
                if validation.surely_better(
                    rates[c], rates[unlearned], SURE * (1 - c.shrinkage / 2)
                )
            ]
            ranked = [*sure, unlearned]
        keeps_columns = self.may_keep_columns and not self._beats_every_column(rates[ranked[0]])
        return [replace(choice, keeps_columns=keeps_columns) for choice in ranked]

    def _beats_every_column(self, rates: Floats) -> bool:
        if not (self.may_reduce and isinstance(self.validation, PairValidation)):
            return False
        distances = [
            wide.least_given_distances(self.given, self.given_rows, self.space, self.X, f.held_out)
            for f in self.validation.folds
        ]
        return self.validation.surely_better(rates, self.validation.rates_of(distances), SURE)

    def _error(self, metrics: list[Floats]) -> float:
        return self.validation.error(self.validation.rates(self.X, metrics))

    def _start(self, training: TrainingSet, choice: Hyperparameters) -> Floats:
        discriminant = training.scatter.discriminant(choice.ridge)
        if choice.floor is None:
            return discriminant.directions
        return discriminant.metric(self.rank, choice.floor)

    def _objective(self, training: TrainingSet) -> Objective:
        X, bags = self.X[training.rows], training.bags
        if isinstance(self.validation, NeighbourValidation):
            return NeighbourObjective(X, bags.names, self.settings.rng())
        return self.settings.objective(X, bags, even_names=True, most_exact=0)

    def _descend(
        self, training: TrainingSet, choice: Hyperparameters, observe: Observer
    ) -> Solution:
        settings, pairs, start = self.settings, training.pairs, self._start(training, choice)
        if choice.steps == 0:
            return Solution(start, 0.0, [])
        slope, bias = pairs.calibrate(pairs.distances(self.X, start), settings.balanced)
        scales = (self.space.variances + choice.ridge / 2) ** -0.5
        solve, objective = SOLVERS[settings.solver], self._objective(training)
        return solve(objective, start * slope**0.5, bias, scales, choice.steps, observe)

    def _shrink(self, L: Floats, choice: Hyperparameters) -> Floats:
        """Mix L's matrix with the identity, the two spreading the data equally."""
        variances = self.space.variances
        M = L.T @ L * (variances.sum() / (np.square(L) @ variances).sum())
        mixed = square_root((1 - choice.shrinkage) * M + choice.shrinkage * np.eye(len(M)))
        rank = len(mixed) if choice.keeps_columns else self.rank
        return leading_part(mixed, np.diag(np.sqrt(variances)), rank)
