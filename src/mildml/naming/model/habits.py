"""How a collection's captions relate to its photos, as far as its recurring faces show."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from mildml.arrays import Flags, Floats, Vectors
from mildml.naming.model.likeness import Likeness
from mildml.naming.pairs import Pairs
from mildml.naming.photo.caption import Captions
from mildml.naming.photo.marginals import pair_probabilities
from mildml.naming.photo.places import ASSUMED_ORDER

# The weight of each of the layout's terms in news photos, and how far other collections stray:
# listed people are pictured; large, central faces are the listed ones; the first name is the main
# face; names run from left to right.
TERMS = ("pictured", "prominence", "mention_order", "left_to_right")
USUAL_WEIGHTS = np.array([0.0, 1.0, 1.0, 0.0])
SPREADS = np.array([1.0, 0.25, 0.35, 0.45])
USUAL_RETURNS, RETURNS_LIMITS = 3.0, (0.4, 18.0)
RETURNS_WORTH = 4  # faces that the usual value counts as
UNNOTICED = 3.0  # most of those who seem new are poor pictures of someone known
LIMITS = np.array([[-3.0, 0.0, 0.0, 0.0], [4.0, 1.1, 1.1, 4.0]])


@dataclass(frozen=True)
class Habits:
    """All that a fit learns about its collection as a whole."""

    likeness: Likeness
    weights: dict[str, float]  # of the layout's terms
    sorted_share: float  # of lists of names
    full_name_share: float  # of names: those of more than one word
    n_faces: int  # copies aside
    # The odds that a face which its caption does not name is of someone seen in other photos.
    returns: float = UNNOTICED * USUAL_RETURNS
    # How rows that state no direction run: from the left, from the right, or in no order.
    row_order: list[float] = field(default_factory=ASSUMED_ORDER.tolist)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def usual(cls, likeness: Likeness, captions: Captions) -> "Habits":
        """Before any faces are compared."""
        return cls(
            likeness,
            dict(zip(TERMS, USUAL_WEIGHTS.tolist(), strict=True)),
            captions.sorted_share,
            captions.full_name_share,
            len(captions.pairs.source_row),
        )

    @property
    def weight_vector(self) -> Floats:
        return np.array([self.weights[term] for term in TERMS])

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Habits":
        try:
            weights = {term: fields["weights"][term] for term in TERMS}
            read: dict[str, Any] = {"likeness": Likeness(**fields["likeness"]), "weights": weights}
            return cls(**fields | read)
        except (KeyError, TypeError) as error:
            raise ValueError(f"habits must be the habits_ of an earlier fit ({error!r}).") from None


def count_returns(recurs: Flags, unlisted: Floats) -> float:
    """`Habits.returns`, from which faces recur and their chances of having no listed name."""
    newcomers = RETURNS_WORTH / (1 + USUAL_RETURNS)
    odds = (unlisted @ recurs + USUAL_RETURNS * newcomers) / (unlisted @ ~recurs + newcomers)
    return float(np.clip(UNNOTICED * odds, *RETURNS_LIMITS))


def fit_weights(
    pairs: Pairs,
    bags: range,
    fixed: Floats,
    terms: Vectors,
    evidence: Floats,
    share: Floats,
    start: Floats,
) -> Floats:
    """The weights under which the faces' evidence is most likely, by Newton's method.

    The log likelihood is the log partition function with the evidence minus that without it, so
    a bag with no evidence adds nothing, and the weights of such a collection stay as usual.
    """
    weights = start
    bag = pairs.bag_of_face[pairs.face[pairs.span(bags)]]
    # Photos of the same company repeat its order and its heights, so they count as a few.
    _, company, counts = np.unique(
        pairs.name_set[: bags.stop], return_inverse=True, return_counts=True
    )
    worth = np.minimum(3 / counts[company], 1)[bag] * share
    for _ in range(6):
        scores = fixed + terms @ weights
        surprise = pair_probabilities(pairs, scores + evidence, bags)
        surprise -= pair_probabilities(pairs, scores, bags)
        gradients = np.stack([np.bincount(bag, worth * surprise * term) for term in terms.T])
        gradient = gradients.sum(axis=1) - (weights - USUAL_WEIGHTS) / SPREADS**2
        curvature = gradients @ gradients.T + np.diag(SPREADS**-2)
        free = np.where(gradient < 0, weights > LIMITS[0], weights < LIMITS[1])
        step = np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        weights = np.clip(weights + np.clip(step, -SPREADS, SPREADS), *LIMITS)
    return weights
