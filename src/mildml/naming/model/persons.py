"""The second stage: give every face, captioned or not, to a person, who need not have a name.

Person `k` has the label `k` if there is one. The others have no name.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Flags, Floats, Indices
from mildml.naming.model.comparison import Comparison, Match
from mildml.naming.model.listed import Listed, agree
from mildml.naming.model.swaps import name_posterior
from mildml.naming.pairs import best_of_each, group_sums

ROUNDS, FIRST_MERGES, MERGES = 3, 4, 1
# A face is someone's with odds of this, times their share of all faces, against a newcomer's.
RETURNS = 10.0
UNLISTED = 0.15  # the chance that a caption leaves out a person whom others name
MOST_RIVALRY = 300.0  # a person may have two names, so looking like another never rules one out
CONFLICT = 4.0  # log odds against two sets of faces being one, for each photo that holds both
LEAST_LISTED = 0.15


@dataclass(frozen=True)
class Persons:
    of_face: Indices  # the likeliest
    # Per pairing of a face with a person. Those with a listed name come first, as in `Pairs`.
    face: Indices
    person: Indices
    posterior: Floats
    weights: Floats  # how far the face counted as that person's
    match: Match
    odds: Floats  # against a newcomer, captions aside


def find_persons(listed: Listed, learn: bool = True) -> tuple[Listed, Persons]:
    """With `learn`, the likeness is measured again once the faces have names."""
    pairs = listed.captions.pairs
    # Looks come first. Starting from the captions can leave two people each split over two names.
    looks = len(pairs.labels) + np.arange(len(listed.points))
    for _ in range(FIRST_MERGES):
        looks = _merge(listed, looks)
    if len(pairs.face):
        start = name_posterior(listed, looks)[looks[pairs.face], pairs.pair_label]
        listed = agree(listed, np.maximum(start, listed.captions.stated.answered), learn)

    posterior = listed.posterior
    of_face, weight = _likeliest(listed, pairs.face, pairs.pair_label, posterior)
    for number in range(ROUNDS):
        for _ in range(MERGES if number else FIRST_MERGES - 1):
            of_face = _merge(listed, of_face)
        found = _reassign(listed, of_face, weight, posterior)
        posterior = found.posterior[: len(pairs.face)]
        of_face, weight = _likeliest(listed, found.face, found.person, found.posterior)
    return listed, replace(found, of_face=of_face)


def _likeliest(
    listed: Listed, face: Indices, person: Indices, posterior: Floats
) -> tuple[Indices, Floats]:
    """Each face's person and its chance of being theirs. A face that has none is a new person."""
    pairs, n_faces = listed.captions.pairs, len(listed.points)
    is_listed = np.arange(len(face)) < len(pairs.face)
    newcomer = 1 - np.bincount(face, posterior, n_faces)
    # A listed name goes to some face even in doubt, so that its person can gather look-alikes.
    likely = np.flatnonzero(posterior > np.where(is_listed, LEAST_LISTED, newcomer[face]))
    seat = pairs.bag_of_face[face] * (person.max(initial=0) + 1) + person
    chosen = likely[best_of_each(posterior[likely], face[likely], seat[likely])]
    of_face, weight = np.full(n_faces, -1), np.ones(n_faces)
    of_face[face[chosen]], weight[face[chosen]] = person[chosen], posterior[chosen]
    alone = of_face < 0
    of_face[alone] = max(of_face.max() + 1, len(pairs.labels)) + np.arange(np.count_nonzero(alone))
    nameless = of_face >= len(pairs.labels)
    of_face[nameless] = len(pairs.labels) + np.unique(of_face[nameless], return_inverse=True)[1]
    return of_face, weight


def _merge(listed: Listed, of_face: Indices) -> Indices:
    """Let each person without a name join the one whom they most probably are."""
    pairs, stated, habits = listed.captions.pairs, listed.captions.stated, listed.habits
    n_labels, n_faces = len(pairs.labels), len(of_face)
    n_persons = max(of_face.max() + 1, n_labels)
    ends = of_face[listed.neighbours.first], of_face[listed.neighbours.second]
    links = np.append(ends[0] * n_persons + ends[1], ends[1] * n_persons + ends[0])
    one, other = np.divmod(_distinct(links), n_persons)
    sizes = np.bincount(of_face, minlength=n_persons)
    # Named people stay where they are, and of two others the smaller moves.
    rank = np.where(np.arange(n_persons) < n_labels, np.inf, sizes + np.linspace(0.5, 0, n_persons))
    one, other = (end[rank[one] < rank[other]] for end in (one, other))

    members = csr_array((np.ones(n_faces, np.float32), (of_face, np.arange(n_faces))))
    members.resize(n_persons, n_faces)
    gain = habits.likeness.between(members @ listed.points, sizes, one, other)
    gain += np.log(RETURNS * np.maximum(sizes[one], sizes[other]) / habits.n_faces)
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
    return np.bincount(own.row, photos[other[own.row], own.col] > 0, len(one))


def _distinct(values: Indices) -> Indices:
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) != 0]


def _reassign(listed: Listed, of_face: Indices, weight: Floats, of_listed: Floats) -> Persons:
    """Each face's posterior over its listed names and the persons of its nearest faces."""
    captions, habits = listed.captions, listed.habits
    pairs, n_labels, n_faces = captions.pairs, len(captions.pairs.labels), len(of_face)
    n_persons = max(of_face.max() + 1, n_labels)
    near = listed.neighbours.first * n_persons + of_face[listed.neighbours.second]
    codes = _distinct(np.append(near, np.arange(n_faces) * n_persons + of_face))
    face, person = np.divmod(codes, n_persons)
    sizes = np.bincount(of_face, minlength=n_persons)
    is_named = person < n_labels
    kept = (is_named | (sizes[person] > 1)) & ~is_listed(listed, face, person)
    kept &= ~(is_named & captions.stated.rules_out(face, person, n_labels))
    face, person, is_named = face[kept], person[kept], is_named[kept]

    n_listed = len(pairs.face)
    weights = np.append(of_listed * listed.share, weight[face] * (of_face[face] == person))
    every_face, every_person = np.append(pairs.face, face), np.append(pairs.pair_label, person)
    compare = Comparison(listed.points, every_face, every_person, listed.source[every_face])
    match = compare(weights, habits.likeness)
    evidence = match.log_ratio
    every_odds = np.exp(evidence) * RETURNS * match.faces / habits.n_faces
    odds = every_odds[n_listed:]

    seat = np.unique(pairs.bag_of_face[face] * n_persons + person, return_inverse=True)[1]
    rivals = np.bincount(face, UNLISTED * odds * is_named, n_faces)
    rivalry = np.log1p(np.minimum(rivals, MOST_RIVALRY))
    of_listed = captions.probabilities(listed.scores, evidence[:n_listed] - rivalry[pairs.face])
    left = np.maximum(1 - pairs.by_face(of_listed), 0)[face]

    # Nobody is in one photo twice: a face's odds fall by the claims of the others.
    chances = left * odds / (1 + group_sums(odds, face))
    claims = chances / np.maximum(1 - chances, 1e-9)
    odds = odds / (1 + np.maximum(group_sums(claims, seat) - claims, 0))
    chances = left * odds / (1 + group_sums(odds, face))
    chances /= np.maximum(group_sums(chances, seat), 1)
    posterior = np.append(of_listed, chances)
    return Persons(of_face, every_face, every_person, posterior, weights, match, every_odds)


def is_listed(listed: Listed, face: Indices, person: Indices) -> Flags:
    """Whether each face's photo lists the person."""
    pairs = listed.captions.pairs
    width = max(person.max(initial=0) + 1, len(pairs.labels))
    return np.isin(
        pairs.bag_of_face[face] * width + person, pairs.bag_of_mention * width + pairs.label
    )
