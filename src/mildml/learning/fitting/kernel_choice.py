"""Whether a kernel is safe to use.

A kernel model sees a new row only through the training rows. Where those are few, or unlike the new
classes, it loses what X itself knows. So it is tried on held-out rows, with none as a landmark.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.bags.parse import Bags
from mildml.bags.space import dense
from mildml.learning.fitting.problem import Settings, order_by_content
from mildml.learning.fitting.validated import ValidatedTrainer
from mildml.learning.fitting.validation import Fold, split_bags, split_names
from mildml.learning.kernels import Landmarks

MOST_BAGS = 3000
# A gain in ROC area over a linear metric that shows the classes not to be linearly separable.
NONLINEAR_GAIN = 0.1


def classes_for_kernel(
    X: Any,
    rows: Indices,
    bags: Bags,
    settings: Settings,
    landmarks_among: Callable[[Indices], tuple[Landmarks, Floats]],
) -> Literal["seen", "unseen"] | None:
    """Whom the kernel can serve, or None if X does better without it."""
    bags, rows = order_by_content(X, bags, rows)
    bags, places = bags.take(settings.rng().permutation(bags.n_bags)[:MOST_BAGS])
    X, rows = X[rows[places]], rows[places]

    def distances(fold: Fold, classes: Literal["seen", "unseen"], kernel: bool) -> Floats:
        training, trained = bags.take(fold.trains)
        features = X
        if kernel:
            landmarks, weights = landmarks_among(rows[trained])
            features = landmarks.project(X, weights)
        quick = replace(settings, for_classes=classes, max_iter=1, device="cpu")
        L = ValidatedTrainer(features, trained, training, quick).fit().components
        return fold.held_out.distances_within(dense(features[fold.held_out.rows]) @ L.T)

    def missed_area(fold: Fold, distances: Floats) -> float:
        return float(fold.held_out.positive_weights @ fold.held_out.false_accept_rates(distances))

    if settings.serves_seen(bags, X.shape[1] + len(rows)):
        return "seen"
    validation = split_names(bags, settings.rng())
    if folds := validation.folds[:3]:
        validation = replace(validation, folds=folds)
        given = [fold.held_out.distances_within(dense(X[fold.held_out.rows])) for fold in folds]
        learned = [distances(fold, "unseen", True) for fold in folds]
        errors = [validation.error(validation.rates_of(values)) for values in (learned, given)]
        return "unseen" if errors[0] < errors[1] else None
    # With too few classes to hold any out, only a need among the seen ones justifies the risk.
    folds = split_bags(bags, settings.rng()).folds if settings.for_classes == "auto" else []
    gains = [
        missed_area(fold, distances(fold, "seen", False))
        - missed_area(fold, distances(fold, "seen", True))
        for fold in folds
    ]
    return "seen" if gains and np.mean(gains) > NONLINEAR_GAIN else None
