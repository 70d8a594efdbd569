"""Marginals and best assignments for the pairs of a collection."""

import numpy as np
from numpy.typing import NDArray

from mildml.bags.assignment import best_assignment
from mildml.bags.marginals import IMPOSSIBLE as IMPOSSIBLE
from mildml.bags.marginals import bag_marginals as bag_marginals
from mildml.bags.parse import Indices
from mildml.compiling import compiled
from mildml.naming.pairs import Floats, Pairs

Table = NDArray[np.float64]


def pair_probabilities(pairs: Pairs, scores: Floats, bags: range | None = None) -> Table:
    """Marginals for the pairs of `bags` (by default, all), whose scores are given."""
    chosen = slice(None) if bags is None else slice(bags.start, bags.stop)
    return bag_marginals(scores, pairs.face_counts[chosen], pairs.mention_counts[chosen])


def choose_pairs(pairs: Pairs, gains: Floats) -> Indices:
    """Each face's pair, or -1, in the assignment with the largest total gain."""
    columns = _choose(gains.astype(np.float64), pairs.face_counts, pairs.mention_counts)
    return np.where(columns >= 0, pairs.first_pair[:-1] + columns, -1)


@compiled
def _choose(gains: Table, face_counts: Indices, name_counts: Indices) -> Indices:
    columns = np.empty(face_counts.sum(), np.intp)
    pair = face = 0
    for bag in range(len(face_counts)):
        n, m = face_counts[bag], name_counts[bag]
        for column in best_assignment(gains[pair : pair + n * m].reshape(n, m)):
            columns[face] = column
            face += 1
        pair += n * m
    return columns
