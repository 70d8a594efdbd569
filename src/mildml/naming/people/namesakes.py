"""Tell apart the people who share one spelling."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from mildml.bags.parse import Indices
from mildml.naming.pairs import Flags, Floats
from mildml.naming.people.likeness import (
    COPY_COSINE,
    KIN,
    FaceSets,
    Likeness,
    Vectors,
    cosines,
    gather,
)

MOST_LOOKS = 8
# A look founds a person if its faces' probabilities add up to this: more than one photo's worth.
LEAST_WEIGHT = 1.2
LEAST_SURNAME_WEIGHT = 0.9  # two people share a bare surname far more often than a whole name
# Some face must have the name this probably: a couple only listed together get theirs by coin toss.
LEAST_TRUST = 0.7
APART_LOG_RATIO, SAME_LOG_RATIO = -3.5, 3.5
BRIDGE_LOG_RATIO = 2.0
BRIDGE_SHARE = 0.05
CLEAR_LEAD = 3.0  # in log ratio, of one person over the other


def best_of_each(groups: Indices, scores: Floats) -> Indices:
    """The index of the highest score in each group that occurs, by ascending group."""
    order = np.lexsort((-scores, groups))
    return np.asarray(order[np.diff(groups[order], prepend=-1) != 0])


def split_namesakes(
    faces: Vectors,
    weights: Floats,
    answered: Flags,
    spelling: Indices,
    is_surname: Flags,
    likeness: Likeness,
) -> tuple[Indices, Flags]:
    """Number the people within each spelling from 0, given one face and weight per mention.

    Also returns the mentions that may be a namesake's, as their face does not settle it.
    """
    person, doubtful = np.zeros(len(spelling), np.intp), np.zeros(len(spelling), bool)
    least = np.where(is_surname, LEAST_SURNAME_WEIGHT, LEAST_WEIGHT)
    look = _find_looks(faces, weights, spelling, least, likeness)
    rows = np.flatnonzero(look >= 0)
    codes, sets_of_rows = np.unique(spelling[rows] * MOST_LOOKS + look[rows], return_inverse=True)
    looks = gather(faces, rows, sets_of_rows, weights[rows], len(codes))
    owner = codes // MOST_LOOKS
    copies = looks.length**2 > (1 + max(COPY_COSINE, (1 + likeness.own) / 2)) / 2
    founding = (looks.weight >= least[owner]) & (is_surname[owner] | ~copies)
    founding &= np.isin(owner, owner[looks.trust >= LEAST_TRUST])

    order = np.argsort(spelling, kind="stable")
    start = np.searchsorted(spelling[order], np.arange(len(least) + 1))
    for shared in np.flatnonzero(np.bincount(owner[founding]) > 1).tolist():
        own = np.arange(*np.searchsorted(owner, [shared, shared + 1]))
        own = own[founding[own]]
        own = own[np.argsort(-looks.weight[own], kind="stable")]
        members = order[start[shared] : start[shared + 1]]
        ratios = likeness.log_ratio(faces[members] @ looks.direction[own].T, looks.length[own])
        belongs = look[members, None] == codes[own] % MOST_LOOKS
        people, surely = _join_looks(looks, own, ratios, belongs, likeness)
        if not surely.any():
            continue
        if likeness.weak:
            people[:] = 0  # one person in two poses would be split as readily as two people
        best, match = ratios.argmax(axis=1), ratios.max(axis=1)
        matched = (match > 0) & (weights[members] > 0)
        person[members] = np.where(matched, people[best], 0)
        # Each person's largest look is safe, as are those that the user has spoken for.
        largest = np.unique(people, return_index=True)[1]
        safe = np.isin(surely, surely[np.append(largest, best[matched & answered[members]])])
        rival = np.where(people == people[best, None], -np.inf, ratios).max(axis=1)
        doubtful[members] = ~(matched & safe[best] & (match - rival >= CLEAR_LEAD))
    return person, doubtful


def _find_looks(
    faces: Vectors, weights: Floats, spelling: Indices, least: Floats, likeness: Likeness
) -> Indices:
    """Peel off, for all spellings at once, the faces around the most typical one that is left."""
    look = np.full(len(spelling), -1)
    left = np.flatnonzero(weights > 0)
    for number in range(MOST_LOOKS):
        remaining = np.bincount(spelling[left], weights[left], len(least))
        left = left[(remaining >= least * (1 if number else 2))[spelling[left]]]
        if len(left) == 0:
            break
        used, sets = np.unique(spelling[left], return_inverse=True)
        whole = gather(faces, left, sets, weights[left], len(used))
        seeds = best_of_each(sets, cosines(faces, left, whole.direction, sets))
        inside = seeds
        for _ in range(2):
            found = gather(faces, left[inside], sets[inside], weights[left[inside]], len(used))
            cosine = cosines(faces, left, found.direction, sets)
            inside = np.union1d(
                seeds, np.flatnonzero(likeness.log_ratio(cosine, found.length[sets]) > 0)
            )
        look[left[inside]] = number
        left = np.delete(left, inside)
    return look


def _join_looks(
    looks: FaceSets, own: Indices, ratios: Floats, belongs: Flags, likeness: Likeness
) -> tuple[Indices, Indices]:
    """Number the looks so that those which may be one person share a number, and those which are.

    Age or a turned head leaves some likeness, or faces in between.
    """
    bridging = belongs.T.astype(float) @ (ratios > BRIDGE_LOG_RATIO)
    bridged = bridging > BRIDGE_SHARE * belongs.sum(axis=0)[:, None]
    first, second = (own[side].ravel() for side in np.indices(bridged.shape))
    alike = likeness.compare(looks, first, second, KIN).reshape(bridged.shape)
    maybe, surely = bridged | (alike > APART_LOG_RATIO), alike > SAME_LOG_RATIO
    return connected_components(maybe)[1], connected_components(surely)[1]
