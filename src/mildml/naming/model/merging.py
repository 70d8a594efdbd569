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
    sizes = np.bincount(of_face, minlength=n_persons)
    one, other = _near_persons(listed, of_face, sizes)
    present, member = np.unique(of_face, return_inverse=True)
    members = csr_array((np.ones(n_faces, np.float32), (member, np.arange(n_faces))))
    places = (np.searchsorted(present, persons) for persons in (one, other))
    gain = habits.likeness.between(members @ listed.points, sizes[present], *places)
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


def _near_persons(listed: Listed, of_face: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Couples with near faces, the one who would move first: the smaller, and never a named one."""
    rank = sizes + np.linspace(0.5, 0, len(sizes))
    rank[: len(listed.captions.pairs.labels)] = np.inf
    one, other = of_face[listed.neighbours.first], of_face[listed.neighbours.second]
    is_apart = rank[one] != rank[other]
    one, other = one[is_apart], other[is_apart]
    codes = np.where(rank[one] < rank[other], one * len(sizes) + other, other * len(sizes) + one)
    return np.divmod(distinct(codes), len(sizes))


def _shared(photos: csr_array, one: Indices, other: Indices) -> Floats:
    """The number of photos that hold both persons, looked up from those of `one`."""
    own = photos[one].tocoo()
    if own.nnz == 0:
        return np.zeros(len(one))
    return np.bincount(own.row, photos[other[own.row], own.col] > 0, len(one)).astype(np.float64)
