"""Whole persons join each other, which no move of a single face could bring about.

Person `k` has the label `k` if there is one. The others have no name.
"""

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Floats, Indices
from mildml.naming.model.listed import Listed
from mildml.naming.pairs import best_of_each, distinct

CONFLICT = 4.0  # log odds against two sets of faces being one, for each photo that holds both


def merge_persons(listed: Listed, of_face: Indices) -> Indices:
    """Let each person without a name join the one whom they most probably are."""
    pairs, stated, habits = listed.captions.pairs, listed.captions.stated, listed.habits
    n_labels, n_faces = len(pairs.labels), len(of_face)
    n_persons = max(of_face.max() + 1, n_labels)
    ends = of_face[listed.neighbours.first], of_face[listed.neighbours.second]
    links = np.append(ends[0] * n_persons + ends[1], ends[1] * n_persons + ends[0])
    one, other = np.divmod(distinct(links), n_persons)
    sizes = np.bincount(of_face, minlength=n_persons)
    # Named people stay where they are, and of two others the smaller moves.
    rank = np.where(np.arange(n_persons) < n_labels, np.inf, sizes + np.linspace(0.5, 0, n_persons))
    one, other = (end[rank[one] < rank[other]] for end in (one, other))

    members = csr_array((np.ones(n_faces, np.float32), (of_face, np.arange(n_faces))))
    members.resize(n_persons, n_faces)
    gain = habits.likeness.between(members @ listed.points, sizes, one, other)
    gain += np.log(habits.odds_of(np.maximum(sizes[one], sizes[other])))
    one, other, gain = one[gain > 0], other[gain > 0], gain[gain > 0]

    photos = csr_array((np.ones(n_faces), (of_face, pairs.bag_of_face)), (n_persons, pairs.n_bags))
    gain -= CONFLICT * _shared(photos, one, other)
    face, label = np.divmod(stated.rejected, max(n_labels, 1))
    refused = np.isin(one * n_persons + other, of_face[face] * n_persons + label)
    refused |= np.isin(one, of_face[stated.closed]) & (other < n_labels)
    kept = np.flatnonzero((gain > 0) & ~refused)
    kept = kept[best_of_each(gain[kept], one[kept])]
    one, other, gain = one[kept], other[kept], gain[kept]

    # Nobody joins a person who has a better move to make; those who are joined wait a round.
    own_gain = np.zeros(n_persons)
    own_gain[one] = gain
    moves = gain >= own_gain[other]
    moves &= ~np.isin(one, other[moves])
    target = np.arange(n_persons)
    target[one[moves]] = other[moves]
    return np.asarray(target[of_face])


def _shared(photos: csr_array, one: Indices, other: Indices) -> Floats:
    """The number of photos that hold both persons, looked up from those of `one`."""
    own = photos[one].tocoo()
    if own.nnz == 0:
        return np.zeros(len(one))
    return np.bincount(own.row, photos[other[own.row], own.col] > 0, len(one)).astype(np.float64)
