"""The default fit: every choice is made on held-out people, and the start wins any doubt."""

from dataclasses import dataclass, replace

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.parse import Bags
from mildml.learning.fitting.candidates import choose_candidates, is_closed_set
from mildml.learning.fitting.confident import confident_labels
from mildml.learning.fitting.discriminant import Scatter, measure_scatter
from mildml.learning.fitting.pairs import PairSet, draw_pairs
from mildml.learning.fitting.problem import DEFAULT_RANK, Fit, Settings, bags_of_one
from mildml.learning.fitting.solvers import SOLVERS, Observer, Solution
from mildml.learning.fitting.space import LEADING_AXES, WIDE, find_space, leading_part, square_root
from mildml.learning.fitting.validation import split_names

RIDGES = (0.001, 0.3, 1.0, 3.0, 10.0, 30.0)
FLOORS = (0.003, 0.1, 3.0)
SHRINKAGES = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9)
# The least share of the start where validation cannot see the effect of dropping it.
LEAST_BLIND_SHRINKAGE = 0.25
# Among a few people, a metric that harms everyone else still gains about the first ROC area.
BLIND_GAINS = (0.10, 0.18)
# Standard errors of gain that count as proof, for the best of so many settings.
SURE = 3.0
MOST_STEPS = 8
MOST_EXACT_ROWS = 1500
NAMING_DIRECTIONS = 64
NAMING_RIDGE = 2.0
# Past this many columns a square matrix of components is too large to hand back unasked.
MOST_KEPT_COLUMNS = 4096


@dataclass(frozen=True)
class Hyperparameters:
    ridge: float
    floor: float
    steps: int = 0
    shrinkage: float = 0.0
    keeps_columns: bool = False


@dataclass(frozen=True)
class TrainingSet:
    """Bags to learn from."""

    bags: Bags
    rows: Indices
    pairs: PairSet
    scatter: Scatter


class ValidatedTrainer:
    """Starts in closed form, takes a few steps on the objective, and shrinks towards X as given."""

    def __init__(self, X: Floats, rows: Indices, bags: Bags, settings: Settings) -> None:
        self.given, self.given_rows, self.bags, self.settings = X, rows, bags, settings
        self.space = find_space(X, rows, settings.n_components or 0, settings.rng())
        self.X = self.space.coordinates(X, rows)
        self.validation = split_names(bags, settings.rng())
        n_axes, n_features = self.space.axes.shape
        self.may_keep_columns = not settings.n_components and WIDE < n_features <= MOST_KEPT_COLUMNS
        # The axes are found with the held-out people among the rows. That flatters them, unless
        # there are far more people than axes.
        self.may_reduce = len(bags.labels) >= 2 * LEADING_AXES and settings.solver != "projected"
        reduces = n_features > WIDE and self.may_reduce
        self.rank = min(settings.n_components or (DEFAULT_RANK if reduces else n_axes), n_axes)

    def unlearned(self) -> Floats:
        """The rows in the space that learning starts from."""
        return self.X

    def retrain(self) -> tuple[Fit, Indices]:
        """Name the faces and learn from the names: the fit, and a label number or -1 per row."""
        if not is_closed_set(self.bags):
            labels = self._name_confidently()
            return self.fit(labels), labels
        # Among few people most bags straddle any split of the names, so the labels are split.
        labels = choose_candidates(self.X, self.bags)
        chosen, rows = bags_of_one(self.bags, labels)
        if draw_pairs(chosen, rows, self.settings.rng()).has_both_kinds:
            self.bags, self.validation = chosen, split_names(chosen, self.settings.rng())
        return self.fit(), labels

    def _name_confidently(self) -> Indices:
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
        training, fold_sets = self._training_set(labels), self._fold_sets(labels)
        choice = self._choose_start(training, fold_sets)
        if fold_sets:
            choice = self._choose_shrinkage(*self._choose_steps(choice, fold_sets))
        else:
            choice = self._shrink_blindly(choice, training)
        L, _, losses = self._descend(training, choice, lambda _: None)
        L = self._shrink(L, choice)
        if choice.keeps_columns:
            components, distances = self._with_every_column(L, training.pairs)
        else:
            components, distances = L @ self.space.axes, training.pairs.distances(self.X, L)
        slope, bias = training.pairs.calibrate(distances, self.settings.balanced)
        components *= slope**0.5 / self.space.unit
        return Fit(components, bias, choice.shrinkage, losses)

    def _with_every_column(self, L: Floats, pairs: PairSet) -> tuple[Floats, Floats]:
        """Square components, of L's median weight off the axes, and the pairs' distances."""
        axes, outside = self.space.axes, float(np.median(np.linalg.eigvalsh(L)))
        change = (L - outside * np.eye(len(L))) @ axes
        components = (axes.T @ change).astype(self.X.dtype)
        components[np.diag_indices_from(components)] += outside
        Z = self.space.centred(self.given, self.given_rows[pairs.rows])
        Z *= outside
        Z += self.X[pairs.rows] @ change.astype(Z.dtype)
        return components, pairs.distances_within(Z)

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

    def _choose_start(self, whole: TrainingSet, fold_sets: list[TrainingSet]) -> Hyperparameters:
        repeats = len(whole.bags.names) - len(np.unique(whole.bags.names))
        scarcity = self.X.shape[1] / repeats
        if not fold_sets:
            return Hyperparameters(
                2 * scarcity, 1.0, 0, scarcity / (1 + scarcity), self.may_keep_columns
            )
        errors = {}
        # With few repeats a direction can look free of noise by chance, and must not be trusted.
        for ridge in sorted({max(ridge, min(scarcity, 1) ** 4) for ridge in RIDGES}):
            discriminants = [training.scatter.discriminant(ridge) for training in fold_sets]
            for floor in FLOORS:
                metrics = [discriminant.metric(self.rank, floor) for discriminant in discriminants]
                errors[Hyperparameters(ridge, floor)] = self._error(metrics)
        return min(errors, key=errors.__getitem__)

    def _choose_steps(
        self, start: Hyperparameters, fold_sets: list[TrainingSet]
    ) -> tuple[Hyperparameters, list[Floats]]:
        """The choice with the best number of steps, and each fold's metric after that many."""
        stages = {}
        # Steps fit the data more closely, so they may end best from a smoother start.
        for ridge in start.ridge, 4 * start.ridge:
            longest = Hyperparameters(ridge, start.floor, min(self.settings.max_iter, MOST_STEPS))
            paths = [[self._start(training, longest)] for training in fold_sets]
            for training, path in zip(fold_sets, paths, strict=True):
                self._descend(training, longest, path.append)
            for steps in range(longest.steps + 1):
                stages[replace(longest, steps=steps)] = [path[: steps + 1][-1] for path in paths]
        return min(stages.items(), key=lambda stage: self._error(stage[1]))

    def _choose_shrinkage(self, choice: Hyperparameters, metrics: list[Floats]) -> Hyperparameters:
        validation = self.validation

        def rates_of(choice: Hyperparameters) -> Floats:
            return validation.rates(self.X, [self._shrink(L, choice) for L in metrics])

        unlearned = replace(choice, steps=0, shrinkage=1.0)
        rival = rates_of(unlearned)
        rates = {r: rates_of(r) for r in (replace(choice, shrinkage=s) for s in SHRINKAGES)}
        # The further a metric strays from the start, the more proof it needs.
        sure = [
            shrunk
            for shrunk in rates
            if validation.surely_better(rates[shrunk], rival, SURE * (1 - shrunk.shrinkage / 2))
        ]
        best = min(sure, key=lambda shrunk: validation.error(rates[shrunk]), default=unlearned)
        if self.may_keep_columns and not self._beats_every_column(rates.get(best, rival)):
            return replace(
                best, shrinkage=max(best.shrinkage, LEAST_BLIND_SHRINKAGE), keeps_columns=True
            )
        return best

    def _shrink_blindly(self, choice: Hyperparameters, training: TrainingSet) -> Hyperparameters:
        """With nobody to hold out, only a large gain on the training pairs earns any trust."""
        L, pairs = self._start(training, choice), training.pairs

        def error(shrinkage: float) -> float:
            distances = pairs.distances(
                self.X, self._shrink(L, replace(choice, shrinkage=shrinkage))
            )
            return float(pairs.positive_weights @ pairs.false_accept_rates(distances))

        gain = error(1.0) - error(LEAST_BLIND_SHRINKAGE)
        least = float(np.interp(gain, BLIND_GAINS, (SHRINKAGES[-1], LEAST_BLIND_SHRINKAGE)))
        return replace(choice, shrinkage=max(choice.shrinkage, least))

    def _beats_every_column(self, rates: Floats) -> bool:
        if not self.may_reduce:
            return False
        distances = [
            pairs.distances_within(self.space.centred(self.given, self.given_rows[pairs.rows]))
            for pairs in (fold.held_out for fold in self.validation.folds)
        ]
        return self.validation.surely_better(rates, self.validation.rates_of(distances), SURE)

    def _error(self, metrics: list[Floats]) -> float:
        return self.validation.error(self.validation.rates(self.X, metrics))

    def _start(self, training: TrainingSet, choice: Hyperparameters) -> Floats:
        return training.scatter.discriminant(choice.ridge).metric(self.rank, choice.floor)

    def _descend(
        self, training: TrainingSet, choice: Hyperparameters, observe: Observer
    ) -> Solution:
        settings, start = self.settings, self._start(training, choice)
        if choice.steps == 0:
            return Solution(start, 0.0, [])
        slope, bias = training.pairs.calibrate(
            training.pairs.distances(self.X, start), settings.balanced
        )
        objective = settings.objective(
            self.X[training.rows], training.bags, even_names=True, most_exact=MOST_EXACT_ROWS
        )
        scales = (self.space.variances + choice.ridge / 2) ** -0.5
        solve = SOLVERS[settings.solver]
        return solve(objective, start * slope**0.5, bias, scales, choice.steps, observe)

    def _shrink(self, L: Floats, choice: Hyperparameters) -> Floats:
        """Mix L's matrix with the identity, the two spreading the data equally."""
        variances = self.space.variances
        M = L.T @ L * (variances.sum() / (np.square(L) @ variances).sum())
        mixed = square_root((1 - choice.shrinkage) * M + choice.shrinkage * np.eye(len(M)))
        rank = len(mixed) if choice.keeps_columns else self.rank
        return leading_part(mixed, np.diag(np.sqrt(variances)), rank)
