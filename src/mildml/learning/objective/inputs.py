"""What every form of the objective checks and derives before it computes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mildml.arrays import Floats, Indices
from mildml.bags.parse import Bags, parse_bags


class NoPairsError(ValueError):
    """The labels give no positive pair of bags, or no negative one: there is nothing to learn."""


def checked_faces(X: ArrayLike) -> tuple[Floats, Floats]:
    """X as a contiguous matrix of float32 or float64, and its mean row."""
    faces = np.asarray(X)
    if faces.ndim != 2 or 0 in faces.shape:
        raise ValueError(f"X must be a dense matrix with a row per face, got shape {faces.shape}.")
    if faces.dtype.kind == "c":
        raise ValueError(f"X must be real, got {faces.dtype}.")
    single = faces.dtype.kind == "f" and faces.dtype.itemsize <= 4
    faces = np.ascontiguousarray(faces, np.float32 if single else np.float64)
    with np.errstate(invalid="ignore"):
        centre = faces.mean(axis=0, dtype=np.float64)
    if not np.isfinite(centre).all():
        raise ValueError(f"X has NaN or infinity in column {np.argmin(np.isfinite(centre))}.")
    return faces, centre.astype(faces.dtype)


def named_bags(y: Any, groups: Any, n_rows: int) -> tuple[Bags, Indices]:
    """The bags that have a name, and their rows in X."""
    bags = parse_bags(y, groups)
    if len(bags.rows) != n_rows:
        raise ValueError(f"X has {n_rows} rows but y has {len(bags.rows)}: give one entry per row.")
    return bags.take(bags.name_counts > 0)


def require_shared_name(bags: Bags) -> None:
    if np.bincount(bags.names).max(initial=0) < 2:
        raise NoPairsError(
            f"There is no positive pair: no two of the {bags.n_bags} bags with names share one."
        )


def name_weights(bags: Bags, even_names: bool) -> Floats:
    """Each label's weight. A positive pair weighs as much as the heaviest name that it shares."""
    bags_of_name = np.bincount(bags.names)
    return 1 / np.maximum(bags_of_name - 1, 1) if even_names else np.ones(len(bags_of_name))


def require_negative_pair(negative_pairs: float) -> None:
    if negative_pairs == 0:
        raise NoPairsError("There is no negative pair: every two bags with names share one.")


def pair_factors(
    positive_pairs: float, shared_weight: float, negative_pairs: float, balanced: bool
) -> tuple[float, float]:
    """The factor on positive pairs, whose weights sum to ``shared_weight``, and on negatives."""
    total = positive_pairs + negative_pairs
    positive, negative = (1, 1) if balanced else (positive_pairs / total, negative_pairs / total)
    return positive / (shared_weight or 1), negative / (negative_pairs or 1)


def checked_metric(L: ArrayLike, centre: Floats) -> Floats:
    metric = np.asarray(L, centre.dtype)
    if metric.ndim != 2 or len(metric) == 0 or metric.shape[1] != len(centre):
        raise ValueError(f"L must have shape (rank, {len(centre)}), got {metric.shape}.")
    return metric
