"""Kernels through Nyström landmarks: a point is described by its kernel values at a few others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from sklearn.metrics.pairwise import additive_chi2_kernel, manhattan_distances, pairwise_kernels

from mildml.arrays import Floats, Indices
from mildml.bags.blockwise import by_blocks
from mildml.bags.space import dense

Kernel = str | Callable[..., Any]
_SPARSE_KERNELS = ("cosine", "poly", "polynomial", "rbf", "sigmoid")


@dataclass(frozen=True)
class Landmarks:
    """A kernel and the training points at which it is evaluated.

    For a precomputed kernel, ``points`` holds their column numbers.
    """

    kernel: Kernel
    parameters: dict[str, Any]
    points: NDArray[Any]

    def kernel_values(self, X: Any) -> Floats:
        """Shape (n_rows, n_landmarks), in float64: a flat kernel's signal is in its last digits."""
        if self.kernel == "precomputed":
            return dense(X[:, self.points]).astype(np.float64)
        X = X.astype(np.float64)
        if self.kernel not in _SPARSE_KERNELS:
            X = dense(X)
        if callable(self.kernel) and _takes_matrices(self.kernel, self.parameters, self.points):
            return np.asarray(self.kernel(X, self.points, **self.parameters), dtype=np.float64)
        return np.asarray(pairwise_kernels(X, self.points, metric=self.kernel, **self.parameters))

    def project(self, X: Any, weights: Floats) -> Floats:
        return by_blocks(
            lambda rows: (self.kernel_values(X[rows]) @ weights.T).astype(X.dtype),
            np.arange(X.shape[0]),
        )


def choose_landmarks(
    X: Any,
    rows: Indices,
    kernel: Kernel,
    parameters: Mapping[str, Any] | None,
    count: int,
    rng: np.random.Generator,
) -> tuple[Landmarks, Floats]:
    """Landmarks, and the weights that turn their kernel values into feature-space coordinates."""
    if kernel == "precomputed" and X.shape[0] != X.shape[1]:
        raise ValueError(f"A precomputed kernel must be square to fit, got shape {X.shape}.")
    rows = np.sort(rng.choice(rows, min(count, len(rows)), replace=False))
    points: NDArray[Any] = rows if kernel == "precomputed" else dense(X[rows]).astype(np.float64)
    parameters = dict(parameters or {})
    if parameters.get("gamma") is None and (spread := _spread(kernel, points)):
        parameters["gamma"] = 1 / spread
    landmarks = Landmarks(kernel, parameters, points)

    # Distances ignore the origin, and centring admits kernels that are positive only without it.
    gram = landmarks.kernel_values(X[rows])
    gram = gram - gram.mean(axis=0)
    variances, axes = eigh(gram - gram.mean(axis=1, keepdims=True))
    resolution = np.finfo(X.dtype if kernel == "precomputed" else np.float64).eps * len(rows)
    kept = variances > max(variances[-1], 0) * max(resolution, 1e-10)
    if not kept.any():
        raise ValueError(f"The kernel {kernel!r} cannot tell any two rows of X apart.")
    weights = (axes[:, kept] / np.sqrt(variances[kept])).T[::-1]
    return landmarks, weights - weights.mean(axis=1, keepdims=True)


def _spread(kernel: Kernel, points: Floats) -> float:
    """The typical size of what the kernel multiplies by gamma, or 0 if it has no gamma."""
    match kernel:
        case "rbf":
            return float(2 * points.var(axis=0).sum())
        case "laplacian":
            return float(manhattan_distances(points[:100], points).mean())
        case "chi2":
            return float(-additive_chi2_kernel(points[:100], points).mean())
        case "poly" | "polynomial" | "sigmoid":
            return float(np.square(points).sum(axis=1).mean())
    return 0.0


def _takes_matrices(kernel: Callable[..., Any], parameters: dict[str, Any], points: Floats) -> bool:
    """scikit-learn has both conventions: SVC passes two matrices, KernelPCA two rows."""
    try:
        values = kernel(points[[0, -1]], points[[0, -1, 0]], **parameters)
        return bool(np.shape(values) == (2, 3))
    except (TypeError, ValueError):
        return False
