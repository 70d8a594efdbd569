"""The default fit: every choice is made on held-out people, and the start wins any doubt."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mildml.bags.parse import Bags, Indices
from mildml.learning._candidates import choose_candidates, is_closed_set
from mildml.learning._confident import confident_labels
from mildml.learning._discriminant import Scatter, measure_scatter
from mildml.learning._kernels.multiply import Floats
from mildml.learning._pairs import PairSet, draw_pairs
from mildml.learning._problem import DEFAULT_RANK, Fit, Settings, bags_of_one
from mildml.learning._solvers import SOLVERS, Observer, Solution
from mildml.learning._space import LEADING_AXES, WIDE, find_space, leading_part, square_root
from mildml.learning._validation import split_names

RIDGES = (0.001, 0.3, 1.0, 3.0, 10.0, 30.0)
FLOORS = (0.003, 0.1, 3.0)
SHRINKAGES = (0.0, 0.1, 0.25, 0.5, 0.75, 0.9)
# The least share of the start where validation cannot see the effect of dropping it.
LEAST_BLIND_SHRINKAGE = 0.25
# Among a few people, a metric that harms everyone else still gains about the first ROC area.
BLIND_GAINS = (0.10, 0.18)
# Standard errors of gain that count as proof, for the best of so many recipes.
SURE = 3.0
MOST_STEPS = 8
MOST_EXACT_ROWS = 1500
NAMING_DIRECTIONS = 64
NAMING_RIDGE = 2.0
# Past this many columns a square matrix of components is too large to hand back unasked.
MOST_KEPT_COLUMNS = 4096


@dataclass(frozen=True)
class Recipe:
    ridge: float
    floor: float
    steps: int = 0
    shrinkage: float = 0.0
    keeps_columns: bool = False


@dataclass(frozen=True)
class Lesson:
    """Bags to learn from."""

    bags: Bags
    rows: Indices
    pairs: PairSet
    scatter: Scatter


class GuardedTrainer:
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
        lesson = self._lesson(None)
        # Naming people who were trained on takes less smoothing than telling new ones apart.
        ridge = min(self._choose_start(lesson, self._fold_lessons(None)).ridge, NAMING_RIDGE)

        def name(lesson: Lesson) -> Indices:
            directions = lesson.scatter.discriminant(ridge).directions[:NAMING_DIRECTIONS]
            return confident_labels(self.X @ directions.T.astype(self.X.dtype), self.bags)

        return name(self._lesson(name(lesson)))

    def fit(self, labels: Indices | None = None) -> Fit:
        """From the bags, or from a label number or -1 per row."""
        lesson, lessons = self._lesson(labels), self._fold_lessons(labels)
        recipe = self._choose_start(lesson, lessons)
        if lessons:
            recipe = self._choose_shrinkage(*self._choose_steps(recipe, lessons))
        else:
            recipe = self._shrink_blindly(recipe, lesson)
        L, _, losses = self._descend(lesson, recipe, lambda _: None)
        L = self._shrink(L, recipe)
        if recipe.keeps_columns:
            components, distances = self._with_every_column(L, lesson.pairs)
        else:
            components, distances = L @ self.space.axes, lesson.pairs.distances(self.X, L)
        slope, bias = lesson.pairs.calibrate(distances, self.settings.balanced)
        components *= slope**0.5 / self.space.unit
        return Fit(components, bias, recipe.shrinkage, losses)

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

    def _lesson(self, labels: Indices | None, chosen: NDArray[np.bool_] | None = None) -> Lesson:
        """From the chosen bags; by their own names if the labels give no pairs to learn from."""
        if chosen is None:
            chosen = np.ones(self.bags.n_bags, bool)
        if labels is None:
            bags, rows = self.bags.take(chosen)
        else:
            bags, rows = bags_of_one(self.bags, np.where(chosen[self.bags.bag_of_row], labels, -1))
        pairs = draw_pairs(bags, rows, self.settings.rng())
        if labels is not None and not pairs.has_both_kinds:
            return self._lesson(None, chosen)
        return Lesson(bags, rows, pairs, measure_scatter(self.X, self.space.variances, pairs))

    def _fold_lessons(self, labels: Indices | None) -> list[Lesson]:
        return [self._lesson(labels, fold.trains) for fold in self.validation.folds]

    def _choose_start(self, whole: Lesson, lessons: list[Lesson]) -> Recipe:
        repeats = len(whole.bags.names) - len(np.unique(whole.bags.names))
        scarcity = self.X.shape[1] / repeats
        if not lessons:
            return Recipe(2 * scarcity, 1.0, 0, scarcity / (1 + scarcity), self.may_keep_columns)
        errors = {}
        # With few repeats a direction can look free of noise by chance, and must not be trusted.
        for ridge in sorted({max(ridge, min(scarcity, 1) ** 4) for ridge in RIDGES}):
            discriminants = [lesson.scatter.discriminant(ridge) for lesson in lessons]
            for floor in FLOORS:
                metrics = [discriminant.metric(self.rank, floor) for discriminant in discriminants]
                errors[Recipe(ridge, floor)] = self._error(metrics)
        return min(errors, key=errors.__getitem__)

    def _choose_steps(self, start: Recipe, lessons: list[Lesson]) -> tuple[Recipe, list[Floats]]:
        """The recipe with the best number of steps, and each fold's metric after that many."""
        stages = {}
        # Steps fit the data more closely, so they may end best from a smoother start.
        for ridge in start.ridge, 4 * start.ridge:
            longest = Recipe(ridge, start.floor, min(self.settings.max_iter, MOST_STEPS))
            paths = [[self._start(lesson, longest)] for lesson in lessons]
            for lesson, path in zip(lessons, paths, strict=True):
                self._descend(lesson, longest, path.append)
            for steps in range(longest.steps + 1):
                stages[replace(longest, steps=steps)] = [path[: steps + 1][-1] for path in paths]
        return min(stages.items(), key=lambda stage: self._error(stage[1]))

    def _choose_shrinkage(self, recipe: Recipe, metrics: list[Floats]) -> Recipe:
        validation = self.validation

        def rates_of(recipe: Recipe) -> Floats:
            return validation.rates(self.X, [self._shrink(L, recipe) for L in metrics])

        unlearned = replace(recipe, steps=0, shrinkage=1.0)
        rival = rates_of(unlearned)
        rates = {r: rates_of(r) for r in (replace(recipe, shrinkage=s) for s in SHRINKAGES)}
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

    def _shrink_blindly(self, recipe: Recipe, lesson: Lesson) -> Recipe:
        """With nobody to hold out, only a large gain on the training pairs earns any trust."""
        L, pairs = self._start(lesson, recipe), lesson.pairs

        def error(shrinkage: float) -> float:
            distances = pairs.distances(
                self.X, self._shrink(L, replace(recipe, shrinkage=shrinkage))
            )
            return float(pairs.positive_weights @ pairs.false_accept_rates(distances))

        gain = error(1.0) - error(LEAST_BLIND_SHRINKAGE)
        least = float(np.interp(gain, BLIND_GAINS, (SHRINKAGES[-1], LEAST_BLIND_SHRINKAGE)))
        return replace(recipe, shrinkage=max(recipe.shrinkage, least))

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

    def _start(self, lesson: Lesson, recipe: Recipe) -> Floats:
        return lesson.scatter.discriminant(recipe.ridge).metric(self.rank, recipe.floor)

    def _descend(self, lesson: Lesson, recipe: Recipe, observe: Observer) -> Solution:
        settings, start = self.settings, self._start(lesson, recipe)
        if recipe.steps == 0:
            return Solution(start, 0.0, [])
        slope, bias = lesson.pairs.calibrate(
            lesson.pairs.distances(self.X, start), settings.balanced
        )
        objective = settings.objective(
            self.X[lesson.rows], lesson.bags, even_names=True, most_exact=MOST_EXACT_ROWS
        )
        scales = (self.space.variances + recipe.ridge / 2) ** -0.5
        solve = SOLVERS[settings.solver]
        return solve(objective, start * slope**0.5, bias, scales, recipe.steps, observe)

    def _shrink(self, L: Floats, recipe: Recipe) -> Floats:
        """Mix L's matrix with the identity, the two spreading the data equally."""
        variances = self.space.variances
        M = L.T @ L * (variances.sum() / (np.square(L) @ variances).sum())
        mixed = square_root((1 - recipe.shrinkage) * M + recipe.shrinkage * np.eye(len(M)))
        rank = len(mixed) if recipe.keeps_columns else self.rank
        return leading_part(mixed, np.diag(np.sqrt(variances)), rank)
