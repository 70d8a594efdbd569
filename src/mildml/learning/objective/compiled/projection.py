"""Faces through the metric, and the gradient back, without a copy of X."""

from collections.abc import Callable

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.compiling import compiled
from mildml.learning.objective.compiled.multiply import (
    PATCH_COLUMNS,
    PATCH_ROWS,
    SKEW,
    aligned_zeros,
    multiply,
    round_up,
)
from mildml.learning.objective.compiled.threads import run_in_order

PADDING = -1
_CHUNK_ROWS = 128
_CHUNK_COLUMNS = 512


class Projection:
    """The chosen rows of X, centred so that an offset costs no precision.

    ``rows`` may hold PADDING, which projects to zero. Projected vectors are padded with zeros to
    whole patches, in number and in length.
    """

    def __init__(self, X: Floats, centre: Floats, rows: Indices) -> None:
        self._X, self._centre = X, centre
        self._rows = np.pad(rows, (0, -len(rows) % PATCH_ROWS), constant_values=PADDING)
        step = min(round_up(len(rows) // 8 + 1, _CHUNK_ROWS), 8192)
        self._spans = [slice(start, start + step) for start in range(0, len(self._rows), step)]

    def forward(self, L: Floats) -> Floats:
        """``(X - centre) @ L.T``."""
        rank, dimensions = L.shape
        width = round_up(rank, PATCH_COLUMNS)
        metric = aligned_zeros(dimensions, width, L.dtype)
        metric[:, :rank] = L.T
        Z = aligned_zeros(len(self._rows), width, L.dtype)

        def project(span: slice) -> None:
            _project(self._faces(), self._rows[span], self._chunk(), metric, Z[span], False)

        list(run_in_order(project, self._spans, cost=Z.size * dimensions))
        return Z

    def backward(self, gradient_of_span: Callable[[slice], Floats], rank: int) -> Floats:
        """The gradient in L, given that in the projected vectors for any span of them."""
        dimensions = self._X.shape[1]
        shape = round_up(dimensions, PATCH_ROWS), round_up(rank, PATCH_COLUMNS)

        def project_back(span: slice) -> Floats:
            part = aligned_zeros(*shape, self._X.dtype)
            gradient = gradient_of_span(span)
            _project(self._faces(), self._rows[span], self._chunk(), part, gradient, True)
            return part

        cost = len(self._rows) * shape[0] * shape[1]
        parts = run_in_order(project_back, self._spans, cost=cost)
        total = next(parts)
        for part in parts:
            total += part
        return np.ascontiguousarray(total[:dimensions, :rank].T)

    def _faces(self) -> tuple[Floats, Floats]:
        X = self._X.view()
        X.flags.writeable = False  # one compiled version then serves memory-mapped input too
        return X, self._centre

    def _chunk(self) -> Floats:
        columns = min(round_up(self._X.shape[1], PATCH_COLUMNS), _CHUNK_COLUMNS)
        return aligned_zeros(_CHUNK_ROWS, columns + SKEW, self._X.dtype)


@compiled(nogil=True)
def _project(
    faces: tuple[Floats, Floats],
    rows: Indices,
    chunk: Floats,
    metric: Floats,
    Z: Floats,
    back: bool,
) -> None:
    """``Z += centred @ metric`` or, going back, ``metric += centred.T @ Z``."""
    X, centre = faces
    for left in range(0, X.shape[1], _CHUNK_COLUMNS):
        right = left + _CHUNK_COLUMNS
        origin, metric_rows = centre[left:right], metric[left:right]
        for top in range(0, len(rows), _CHUNK_ROWS):
            Z_rows = Z[top : top + _CHUNK_ROWS]
            for i in range(len(Z_rows)):
                row = rows[top + i]
                source = X[max(row, 0), left:right]
                for j in range(len(origin)):
                    chunk[i, j] = source[j] - origin[j] if row != PADDING else chunk.dtype.type(0)
            if back:
                multiply(chunk.T, Z_rows, metric_rows, True)
            else:
                multiply(chunk, metric_rows, Z_rows, True)
