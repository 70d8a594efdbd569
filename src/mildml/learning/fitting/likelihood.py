"""The poster's fit: maximum likelihood on every column, from the principal axes."""

from typing import Any

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.bags.parse import Bags
from mildml.bags.space import WIDE, find_space, leading_part
from mildml.learning.fitting.pairs import draw_pairs
from mildml.learning.fitting.problem import DEFAULT_RANK, Fit, Settings, bags_of_one
from mildml.learning.fitting.solvers import SOLVERS

# A fit run to convergence would learn a sample by heart, so all pairs are used for longer.
MOST_EXACT_ROWS = 30_000
MOST_STEPS = 100


class LikelihoodTrainer:
    """Fits `X[rows]`, then mixes in a fixed share of the start."""

    def __init__(self, X: Any, rows: Indices, bags: Bags, settings: Settings) -> None:
        self.bags, self.settings, self.shrinkage = bags, settings, settings.shrinkage or 0.0
        self.rank = settings.n_components or (X.shape[1] if X.shape[1] <= WIDE else DEFAULT_RANK)
        self.space = find_space(X, rows, self.rank, settings.rng())
        self.X = self.space.centred(X, rows)

    def unlearned(self) -> Floats:
        """The rows in the space that learning starts from."""
        return self.X @ self.space.axes[: self.rank].T.astype(self.X.dtype)

    def fit(self, labels: Indices | None = None) -> Fit:
        """From the bags, or from a label number or -1 per row."""
        settings, space = self.settings, self.space
        X, bags = self.X, self.bags
        if labels is not None:
            bags, rows = bags_of_one(bags, labels)
            X = X[rows]
        objective = settings.objective(X, bags, even_names=False, most_exact=MOST_EXACT_ROWS)
        pairs = draw_pairs(bags, np.arange(len(X)), settings.rng())
        start = space.axes[: self.rank]
        slope, bias = pairs.calibrate(pairs.distances(X, start), settings.balanced)
        start = start * slope**0.5
        scales = np.full(X.shape[1], np.linalg.norm(start) / len(start) ** 0.5)
        if settings.solver == "projected":
            # Plain gradient steps crawl unless the columns are in like units.
            variances = np.square(X).mean(axis=0)
            scales = (variances + 1e-3 * variances.mean()) ** -0.5
        solve = SOLVERS[settings.solver]
        L, bias, losses = solve(
            objective, start, bias, scales, settings.max_iter or MOST_STEPS, lambda _: None
        )
        rank = settings.n_components or len(L)
        spread = space.axes.T * np.sqrt(space.variances)
        if self.shrinkage:
            start *= np.linalg.norm(L @ spread) / np.linalg.norm(start @ spread)
            L = np.vstack([(1 - self.shrinkage) ** 0.5 * L, self.shrinkage**0.5 * start])
        L = leading_part(L, spread, rank)
        return Fit(L / space.unit, bias, self.shrinkage, losses)
