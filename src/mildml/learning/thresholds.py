"""Thresholds for deciding whether two faces are one person."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import precision_recall_curve, roc_curve

from mildml.arrays import Floats


def distance_threshold(
    distances: Floats, same: ArrayLike, precision: float | None, false_accept_rate: float | None
) -> float:
    """The largest of the distances up to which accepting pairs meets the one stated goal."""
    goals = [goal for goal in (precision, false_accept_rate) if goal is not None]
    if len(goals) != 1 or not 0 <= goals[0] <= 1:
        raise ValueError(
            "Give one of precision and false_accept_rate, between 0 and 1; "
            f"got precision={precision!r}, false_accept_rate={false_accept_rate!r}."
        )
    same = np.asarray(same)
    if same.shape != distances.shape or not np.isin(same, (-1, 0, 1)).all():
        raise ValueError(
            f"same must be true or false (1, and 0 or -1) for each of the {len(distances)} pairs, "
            f"got shape {same.shape} starting {same.ravel()[:3].tolist()}."
        )
    same = same > 0
    if same.all() or not same.any():
        raise ValueError("A threshold needs both pairs of one person and pairs of two people.")
    if precision is not None:
        precisions, _, scores = precision_recall_curve(same, -distances)
        meets = precisions[:-1] >= precision
    else:
        rates, _, scores = roc_curve(same, -distances, drop_intermediate=False)
        meets = (rates <= false_accept_rate) & np.isfinite(scores)
    if not meets.any():
        goal = "precision" if precision is not None else "false_accept_rate"
        raise ValueError(f"No threshold reaches {goal}={goals[0]} on these pairs.")
    return float(-scores[meets].min())
