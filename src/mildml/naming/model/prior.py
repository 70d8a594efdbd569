"""The small fitted models that ship with the namer. `benchmarks/fit_prior.py` makes them."""

from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mildml.compiling import compiled

PRIOR_FILE = Path(__file__).with_name("prior.npz")
STRONG_CLOSENESS = 6.5  # of one person's faces, in standard deviations of strangers'

Matrix = NDArray[np.float32]


class Network(NamedTuple):
    """A perceptron with one hidden layer."""

    weights: Matrix  # (features, hidden)
    biases: Matrix  # (hidden,)
    readout: Matrix  # (hidden + 1,), the last being a bias

    def __call__(self, features: Matrix) -> Matrix:
        hidden = features @ self.weights
        hidden += self.biases
        np.maximum(hidden, 0, out=hidden)
        return np.asarray(hidden @ self.readout[:-1] + self.readout[-1])


class Trees(NamedTuple):
    """A sum of decision trees, each of which asks one question per level."""

    columns: NDArray[np.intp]  # (trees, depth)
    thresholds: Matrix  # (trees, depth)
    leaves: Matrix  # (trees, 2 ** depth)

    def __call__(self, features: Matrix) -> Matrix:
        return np.asarray(_sum_trees(np.ascontiguousarray(features.T), *self))


class Judge(NamedTuple):
    """The models that weigh resemblance."""

    rounds: list[Network]  # each corrects a pair's score from the other photos
    calibration: Trees  # corrects the last round's probabilities


@dataclass(frozen=True)
class Prior:
    layout: Network  # scores a pair from its own photo
    weak: Judge
    strong: Judge

    def judge(self, same_mean: float) -> Judge:
        """The one fitted on vectors that tell people apart about as well as a collection's."""
        return self.strong if same_mean > STRONG_CLOSENESS else self.weak

    def save(self, path: Path) -> None:
        arrays: list[NDArray[Any]] = [*self.layout]
        for judge in self.weak, self.strong:
            arrays += [*chain(*judge.rounds), *judge.calibration]
        np.savez_compressed(path, *arrays, allow_pickle=False)


@cache
def load_prior(path: Path = PRIOR_FILE) -> Prior:
    with np.load(path, allow_pickle=False) as file:
        arrays = list(file.values())
    layout, *models = (arrays[start : start + 3] for start in range(0, len(arrays), 3))
    weak, strong = (
        Judge([Network(*part) for part in rounds], Trees(*trees))
        for *rounds, trees in (models[: len(models) // 2], models[len(models) // 2 :])
    )
    return Prior(Network(*layout), weak, strong)


@compiled(nogil=True)
def _sum_trees(
    by_column: Matrix, columns: NDArray[np.intp], thresholds: Matrix, leaves: Matrix
) -> Matrix:
    n_rows = by_column.shape[1]
    total, leaf = np.zeros(n_rows, np.float32), np.zeros(n_rows, np.uint8)
    for tree in range(len(leaves)):
        for level in range(columns.shape[1]):
            values, threshold = by_column[columns[tree, level]], thresholds[tree, level]
            for row in range(n_rows):
                leaf[row] = 2 * leaf[row] + (values[row] > threshold)
        for row in range(n_rows):
            total[row] += leaves[tree, leaf[row]]
            leaf[row] = 0
    return total
