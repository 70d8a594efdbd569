"""Marginals for the pairs of a collection."""

from mildml.arrays import Floats
from mildml.bags.marginals import bag_marginals
from mildml.naming.pairs import Pairs


def pair_probabilities(pairs: Pairs, scores: Floats, bags: range | None = None) -> Floats:
    """Marginals for the pairs of `bags` (by default, all), whose scores are given."""
    chosen = slice(None) if bags is None else slice(bags.start, bags.stop)
    return bag_marginals(scores, pairs.face_counts[chosen], pairs.mention_counts[chosen])
