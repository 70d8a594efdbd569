"""The exact objective of LDML and MildML."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mildml.arrays import Floats
from mildml.learning.objective.compiled.blocks import Blocks, lay_out
from mildml.learning.objective.compiled.sharing import count_positive_pairs
from mildml.learning.objective.compiled.tiles import all_pairs
from mildml.learning.objective.inputs import (
    checked_faces,
    checked_metric,
    name_weights,
    named_bags,
    pair_factors,
    require_negative_pair,
    require_shared_name,
)
from mildml.learning.objective.projection import Projection
from mildml.learning.objective.threads import one_blas_thread

Evaluation = tuple[float, Floats, float]


class PairObjective:
    """The logistic loss over all pairs of bags, and its gradient.

    Two bags are at the least distance ``d = |L (x - x')|**2`` between their faces, and share a name
    with probability ``p = sigmoid(b - d)`` (Guillaumin, Verbeek and Schmid, ECCV 2010). The loss is
    the mean of ``-log p`` over the pairs that do, plus the mean of ``-log(1 - p)`` over the rest.

    Parameters
    ----------
    X : array of shape (n_faces, n_features)
        Computed on in its own precision, float32 or float64. It is not copied: leave it unchanged.
    y : one entry per face
        A label, a list of labels or a row of an indicator matrix. Bags without names are left out.
    groups : array of shape (n_faces,), optional
        Each face's bag. By default each face is its own.
    balanced : bool
        If False, take one mean over all pairs.
    even_names : bool
        If True, weigh a positive pair by ``1 / (c - 1)``, where its rarest shared name is in ``c``
        bags. A name then counts in proportion to its bags, not to their square.
    device : str
        "cpu", or a PyTorch device such as "cuda".

    Attributes
    ----------
    positive_pairs, negative_pairs : int
    """

    def __init__(
        self,
        X: ArrayLike,
        y: Any,
        groups: Any = None,
        *,
        balanced: bool = True,
        even_names: bool = False,
        device: str = "cpu",
    ) -> None:
        faces, self._centre = checked_faces(X)
        bags, rows = named_bags(y, groups, len(faces))
        require_shared_name(bags)
        weights = name_weights(bags, even_names).astype(faces.dtype)
        blocks, places = lay_out(bags, rows, weights)
        self.positive_pairs, shared_weight = count_positive_pairs(blocks)
        self.negative_pairs = bags.n_bags * (bags.n_bags - 1) // 2 - self.positive_pairs
        require_negative_pair(self.negative_pairs)
        self._factors = pair_factors(
            self.positive_pairs, shared_weight, self.negative_pairs, balanced
        )

        self._evaluate: Callable[[Floats, float, tuple[float, float]], Evaluation]
        if device == "cpu":
            self._evaluate = partial(_evaluate, Projection(faces, self._centre, places), blocks)
        else:
            from mildml.learning.objective.torch_tiles import TorchEvaluator

            self._evaluate = TorchEvaluator(faces[rows] - self._centre, bags, weights, device)

    def __call__(self, L: ArrayLike, b: float) -> Evaluation:
        """The loss, its gradient in L, of shape (rank, n_features), and its gradient in b."""
        return self._evaluate(checked_metric(L, self._centre), b, self._factors)


def _evaluate(
    projection: Projection, blocks: Blocks, L: Floats, b: float, factors: tuple[float, float]
) -> Evaluation:
    terms = np.array([b, *factors], L.dtype)
    with one_blas_thread:
        loss, gradient_b, half = all_pairs(blocks, projection.forward(L), terms)
        return loss, 2 * projection.backward(half.__getitem__, len(L)), gradient_b
