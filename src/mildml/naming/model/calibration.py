"""The last step: correct the probabilities by how often pairs like these have been right.

Summed scores grow more certain than captions deserve. A name can be consistently on the wrong
face, so the correction starts from half of each pair's log odds.
"""

import numpy as np

from mildml.bags.parse import Indices
from mildml.naming.model.features import best_rival, group_sums
from mildml.naming.model.inference import Belief, Inference, in_batches
from mildml.naming.model.prior import Matrix, Trees
from mildml.naming.pairs import Flags, Floats

PLAUSIBLE = 0.05  # less likely pairs keep their probability


class Calibration:
    def __init__(self, inference: Inference, belief: Belief) -> None:
        self.inference, self.probabilities = inference, belief.probabilities
        self.testimony = inference.testimony(belief)
        self.others = inference.others.known_otherwise(belief.probabilities)

    def describe(self, bags: range) -> tuple[Flags, Matrix, Floats]:
        """Which pairs of `bags` to correct; their features, and their starting log odds."""
        inference, pairs, stated = self.inference, self.inference.pairs, self.inference.stated
        span = pairs.span(bags)
        chances = self.probabilities[span]
        own, related = inference.comparison.sums(bags, self.testimony)
        columns = [
            inference.features(bags, own, related).T,
            self.others[:, span],
            chances,
            np.full(len(chances), inference.habits.weights[0]),
            inference.photos.ordered[pairs.bag_of_face[pairs.face[span]]],
            *(best_rival(chances, by[span]) for by in (pairs.face, pairs.mention)),
            *(group_sums(chances, by[span]) for by in (pairs.face, pairs.mention)),
        ]
        # What was stated, here or of a matching face, keeps its weight: the news has none.
        is_stated = stated.answered[span] | stated.backed[span] | (own.backed_match > 0.8)
        chosen = (chances > PLAUSIBLE) & ~is_stated & ~inference.toss_ups(span, own)
        kept = np.minimum(chances[chosen], 0.9999)
        features = np.vstack(columns, dtype=np.float32).compress(chosen, axis=1).T
        return chosen, features, np.log(kept / (1 - kept)) / 2

    def apply(self, trees: Trees) -> Floats:
        pairs, answered = self.inference.pairs, self.inference.stated.answered
        result = self.probabilities * ~answered

        def correct(bags: range) -> None:
            chosen, features, start = self.describe(bags)
            result[pairs.span(bags)][chosen] = 1 / (1 + np.exp(-start - trees(features)))

        in_batches(pairs, correct)
        return np.maximum(_at_most_one(_at_most_one(result, pairs.face), pairs.mention), answered)


def _at_most_one(chances: Floats, groups: Indices) -> Floats:
    """Restore a constraint, taking most of a group's excess from its least certain pairs."""
    doubt = chances * (1 - chances) + 1e-12
    excess = np.maximum(group_sums(chances, groups) - 1, 0)
    chances = np.maximum(chances - excess * doubt / group_sums(doubt, groups), 0)
    return np.asarray(chances / np.maximum(group_sums(chances, groups), 1))
