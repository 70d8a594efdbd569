"""The coordinates in which learning happens, whatever the scale and origin of X."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_svd

from mildml.arrays import Floats, Indices
from mildml.learning.blockwise import by_blocks

# Past this many columns, only the leading principal axes are found.
WIDE = 512
LEADING_AXES = 256
# Enough rows to estimate the axes of a collection of any size.
MOST_ROWS = 20_000


@dataclass(frozen=True)
class Space:
    """Principal axes, in a unit that makes the median axis's variance 1."""

    centre: Floats  # (n_features,)
    axes: Floats  # (n_axes, n_features), orthonormal rows
    variances: Floats  # (n_axes,), falling
    unit: float

    def coordinates(self, X: Floats, rows: Indices) -> Floats:
        axes = (self.axes / self.unit).astype(X.dtype)
        return by_blocks(lambda block: (X[block] - self.centre) @ axes.T, rows)

    def centred(self, X: Floats, rows: Indices) -> Floats:
        return by_blocks(lambda block: (X[block] - self.centre) / self.unit, rows)


def find_space(X: Floats, rows: Indices, rank: int, rng: np.random.Generator) -> Space:
    """The space of `X[rows]`, with at least `rank` axes if there are that many rows."""
    if len(rows) > MOST_ROWS:
        rows = rng.choice(rows, MOST_ROWS, replace=False)
    sample = X[rows]
    if (sample == sample[0]).all():
        raise ValueError("All the named rows of X are equal, so no metric can tell them apart.")
    centre = sample.mean(axis=0, dtype=np.float64).astype(X.dtype)
    sample -= centre
    # Squares of very large or very small values would leave the floating-point range.
    size = float(max(sample.max(), -sample.min()))
    sample /= size
    if X.shape[1] > WIDE:
        count, seed = max(LEADING_AXES, rank), int(rng.integers(2**32))
        _, lengths, axes = randomized_svd(sample, count, n_iter=2, random_state=seed)
        variances = lengths.astype(np.float64) ** 2 / len(rows)
    else:
        precise = sample.astype(np.float64)
        variances, vectors = eigh(precise.T @ precise / len(rows))
        variances, axes = np.maximum(variances[::-1], 0), vectors.T[::-1]
    median = np.median(variances[variances > 1e-12 * variances[0]])
    return Space(centre, axes.astype(np.float64), variances / median, size * float(median) ** 0.5)


def leading_part(L: Floats, spread: Floats, rank: int) -> Floats:
    """The `rank` directions of L along which data of covariance ``spread @ spread.T`` vary most."""
    if rank >= len(L):
        return L
    projected = L @ spread
    _, vectors = eigh(projected @ projected.T)
    return np.asarray(vectors.T[::-1][:rank] @ L)


def square_root(M: Floats) -> Floats:
    """The symmetric L with ``L.T @ L == M``, for a positive semi-definite M."""
    values, vectors = eigh(M)
    return np.asarray((vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T)
