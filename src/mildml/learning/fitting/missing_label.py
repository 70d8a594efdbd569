"""The poster's missing-label approach: name the faces, learn from the names, and repeat."""

from typing import Any

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.bags.blockwise import by_blocks
from mildml.bags.graph import name_by_graph
from mildml.bags.space import dense
from mildml.learning.fitting.likelihood import LikelihoodTrainer
from mildml.learning.fitting.pairs import draw_pairs
from mildml.learning.fitting.problem import Fit, bags_of_one
from mildml.learning.fitting.validated import ValidatedTrainer

MOST_ROUNDS = 10
# The labels have settled once fewer than this share of them change in a round.
SETTLED = 0.005


def alternate(
    trainer: ValidatedTrainer | LikelihoodTrainer, X: Any, rows: Indices
) -> tuple[Fit, Indices, int]:
    """The last fit, the label number or -1 that it gives each of `rows`, and the rounds run."""
    bags, rng = trainer.bags, trainer.settings.rng
    pairs = draw_pairs(bags, np.arange(len(rows)), rng())

    def name(Z: Floats, start: Indices | None) -> Indices:
        # Equation 3 takes the b of even odds. Under an unbalanced b, w is negative for nearly
        # every pair, nobody is named and nothing is left to learn from.
        slope, bias = pairs.calibrate(pairs.distances_within(Z[pairs.rows]), balanced=True)
        return name_by_graph(Z, bags, bias / slope, start=start).labels

    labels = name(trainer.unlearned(), None)
    fit, rounds = None, 0
    while rounds < MOST_ROUNDS:
        pairs = draw_pairs(*bags_of_one(bags, labels), rng())
        if not pairs.has_both_kinds:
            break
        fit, rounds = trainer.fit(labels), rounds + 1
        previous, labels = labels, name(_project(X, rows, fit), labels)
        if np.mean(labels != previous) < SETTLED:
            break
    return fit or trainer.fit(), labels, rounds


def _project(X: Any, rows: Indices, fit: Fit) -> Floats:
    origin, projection = dense(X[rows[:1]]), fit.components.T
    if isinstance(projection, np.ndarray):
        projection = projection.astype(X.dtype)
    return by_blocks(lambda block: (dense(X[block]) - origin) @ projection, rows)
