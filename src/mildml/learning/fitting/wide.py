"""A metric learned on the leading axes of wide X, extended to the directions off those axes."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.sparse.linalg import LinearOperator

from mildml.arrays import Floats, Indices
from mildml.bags.blockwise import by_blocks
from mildml.bags.space import Space, dense
from mildml.learning.fitting.pairs import PairSet


class UpdatedIdentity(LinearOperator):
    """The symmetric matrix ``scale * I + axes.T @ change``, in memory linear in its width."""

    def __init__(self, scale: float, axes: Floats, change: Floats) -> None:
        super().__init__(axes.dtype, (axes.shape[1],) * 2)
        self.scale, self.axes, self.change = float(scale), axes, change

    def project(self, X: Any) -> Floats:
        """``X @ self``, in the precision of X."""
        axes, change = (factor.astype(X.dtype, copy=False) for factor in (self.axes, self.change))
        return by_blocks(
            lambda rows: self.scale * dense(X[rows]) + X[rows] @ axes.T @ change,
            np.arange(X.shape[0]),
        )

    def _matmat(self, columns: Floats) -> Floats:
        return self.scale * columns + self.axes.T @ (self.change @ columns)

    def _adjoint(self) -> "UpdatedIdentity":
        return self

    _transpose = _adjoint

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        matrix = self.axes.T @ self.change
        matrix[np.diag_indices_from(matrix)] += self.scale
        return np.asarray(matrix, dtype)


def off_axis_weight(L: Floats) -> float:
    """Directions that no training row has tested get the weight of a typical one."""
    return float(np.median(np.linalg.svd(L, compute_uv=False)))


def with_every_column(L: Floats, space: Space) -> UpdatedIdentity:
    """For a symmetric L on the space's axes."""
    scale, dtype = off_axis_weight(L), space.centre.dtype
    change = (L - scale * np.eye(len(L))) @ space.axes
    return UpdatedIdentity(scale, space.axes.astype(dtype), change.astype(dtype))


def with_random_directions(L: Floats, space: Space, rank: int, rng: np.random.Generator) -> Floats:
    """Components of this rank, for rows too few to span it."""
    directions = rng.standard_normal((rank - len(L), space.axes.shape[1]))
    directions -= directions @ space.axes.T @ space.axes
    return np.vstack([L @ space.axes, off_axis_weight(L) * np.linalg.qr(directions.T)[0].T])


def given_distances(X: Any, space: Space, first: Indices, second: Indices) -> Floats:
    """The squared distances between these rows on all of X's columns, in the space's unit."""

    def distances(rows: Indices) -> Floats:
        differences = (X[rows[:, 0]] - X[rows[:, 1]]) / space.unit
        return np.asarray((differences * differences).sum(axis=1), np.float64)

    return by_blocks(distances, np.column_stack([first, second]))


def least_given_distances(
    X: Any, rows: Indices, space: Space, coordinates: Floats, pairs: PairSet
) -> Floats:
    """Equation 4 on all of X's columns. Sparse rows are paired by their `coordinates`."""
    if issparse(X):
        return given_distances(X, space, *rows[pairs.closest(coordinates)].T)
    return pairs.distances_within(space.centred(X, rows[pairs.rows]))
