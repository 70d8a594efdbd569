"""Faces through the metric, and the gradient back, without a copy of X."""

from collections.abc import Callable, Iterator

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.learning.objective.threads import run_in_order

_CHUNK_VALUES = 1 << 19
_MOST_SPAN_ROWS = 8192


class Projection:
    """The chosen rows of X, centred so that an offset costs no precision."""

    def __init__(self, X: Floats, centre: Floats, rows: Indices) -> None:
        self._X, self._centre, self._rows = X, centre, rows
        step = min(max(len(rows) // 8 + 1, 256), _MOST_SPAN_ROWS)
        self._spans = [slice(start, start + step) for start in range(0, len(rows), step)]

    def forward(self, L: Floats) -> Floats:
        """``(X - centre) @ L.T``."""
        Z = np.empty((len(self._rows), len(L)), L.dtype)

        def project(span: slice) -> None:
            for part, faces in self._chunks(span):
                np.matmul(faces, L.T, out=Z[span][part])

        list(run_in_order(project, self._spans, cost=len(Z) * L.size))
        return Z

    def backward(self, gradient_of_span: Callable[[slice], Floats], rank: int) -> Floats:
        """The gradient in L, given that in the projected vectors for any span of them."""
        total = np.zeros((rank, self._X.shape[1]), self._X.dtype)

        def project_back(span: slice) -> Floats:
            gradient, result = gradient_of_span(span), np.zeros_like(total)
            for part, faces in self._chunks(span):
                result += gradient[part].T @ faces
            return result

        for result in run_in_order(project_back, self._spans, cost=len(self._rows) * total.size):
            total += result
        return total

    def _chunks(self, span: slice) -> Iterator[tuple[slice, Floats]]:
        rows, step = self._rows[span], max(_CHUNK_VALUES // self._X.shape[1], 256)
        for start in range(0, len(rows), step):
            faces = self._X[rows[start : start + step]]
            faces -= self._centre
            yield slice(start, start + step), faces
