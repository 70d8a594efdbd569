"""The coordinates in which learning happens, whatever the scale and origin of X.

X may be a sparse matrix, which is made dense only by `centred`.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import issparse

from mildml.arrays import Floats, Indices
from mildml.bags.blockwise import by_blocks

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

    def coordinates(self, X: Any, rows: Indices) -> Floats:
        axes = (self.axes / self.unit).astype(X.dtype)
        if issparse(X):
            return np.asarray(X[rows] @ axes.T - axes @ self.centre)
        return by_blocks(lambda block: (X[block] - self.centre) @ axes.T, rows)

    def centred(self, X: Any, rows: Indices) -> Floats:
        return by_blocks(lambda block: (dense(X[block]) - self.centre) / self.unit, rows)


def dense(X: Any) -> Floats:
    return np.asarray(X.toarray() if issparse(X) else X)


def find_space(X: Any, rows: Indices, rank: int, rng: np.random.Generator) -> Space:
    """The space of `X[rows]`, with at least `rank` axes if there are that many rows."""
    if len(rows) > MOST_ROWS:
        rows = rng.choice(rows, MOST_ROWS, replace=False)
    sample = X[rows] if X.shape[1] > WIDE else dense(X[rows])
    # Squares of very large or very small values would leave the floating-point range.
    size = float(dense(sample.max(axis=0) - sample.min(axis=0)).max())
    if size == 0:
        raise ValueError("All the named rows of X are equal, so no metric can tell them apart.")
    centre = np.asarray(sample.mean(axis=0, dtype=np.float64), X.dtype).ravel()
    if not issparse(sample):
        sample -= centre
    sample /= size
    if X.shape[1] <= WIDE:
        variances, axes = _all_axes(sample)
    else:
        variances, axes = _leading_axes(sample, max(LEADING_AXES, rank), rng)
    median = np.median(variances[variances > 1e-12 * variances[0]])
    return Space(centre, axes.astype(np.float64), variances / median, size * float(median) ** 0.5)


def _all_axes(centred: Floats) -> tuple[Floats, Floats]:
    precise = centred.astype(np.float64)
    variances, vectors = eigh(precise.T @ precise / len(precise))
    return np.maximum(variances[::-1], 0), vectors.T[::-1]


def _leading_axes(sample: Any, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    from sklearn.utils.extmath import randomized_svd

    _, lengths, axes = randomized_svd(sample, count, n_iter=2, random_state=rng.integers(2**32))
    if not issparse(sample):
        return lengths.astype(np.float64) ** 2 / len(sample), axes
    # Centring would have filled the matrix, so it is done within the axes found.
    projected = sample @ axes.T
    variances, turn = _all_axes(projected - projected.mean(axis=0))
    return variances, turn @ axes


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
