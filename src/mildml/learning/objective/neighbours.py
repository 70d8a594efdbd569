"""The likelihood of a soft nearest-neighbour classifier, for a metric that serves seen classes."""

import numpy as np

from mildml.arrays import Floats, Indices

MOST_ROWS = 2000
# Added to each row's probability, so that a mislabelled row costs a bounded amount.
LABEL_NOISE = 0.1
_LEAST_EXPONENT = -40  # below it, exp gives slow subnormal numbers


class NeighbourObjective:
    """Each row picks another with odds ``exp(-d)``, and should pick one of its own class.

    This is the logarithmic form of neighbourhood components analysis (Goldberger, Roweis, Hinton
    and Salakhutdinov, NIPS 2004). It is called as `PairObjective` is, and ignores the bias.
    """

    def __init__(self, X: Floats, labels: Indices, rng: np.random.Generator) -> None:
        rows = rng.permutation(len(X))[:MOST_ROWS]
        self._X, self._same = X[rows], labels[rows, None] == labels[rows]

    def __call__(self, L: Floats, b: float) -> tuple[float, Floats, float]:
        Z = self._X @ L.T.astype(self._X.dtype)
        picks = Z @ (2 * Z.T)
        picks -= np.square(Z).sum(axis=1)
        np.fill_diagonal(picks, -np.inf)
        picks -= picks.max(axis=1, keepdims=True)
        np.exp(np.maximum(picks, _LEAST_EXPONENT, out=picks), out=picks)
        picks /= picks.sum(axis=1, keepdims=True)
        slopes = picks * self._same
        right = slopes.sum(axis=1, keepdims=True)
        picks *= right
        slopes -= picks
        slopes /= len(Z) * (right + LABEL_NOISE)
        half = slopes.sum(axis=0)[:, None] * Z - slopes @ Z - slopes.T @ Z
        loss = np.log1p(LABEL_NOISE) - np.log(right + LABEL_NOISE).mean(dtype=np.float64)
        return float(loss), 2 * half.T @ self._X, 0.0
