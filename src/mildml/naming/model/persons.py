"""Give every face, captioned or not, to a person, who need not have a name.

Person `k` has the label `k` if there is one. The others have no name.
"""

from dataclasses import dataclass, replace

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.naming.model.comparison import Comparison
from mildml.naming.model.habits import count_returns
from mildml.naming.model.listed import Listed, agree, learn_habits, revise_places
from mildml.naming.model.merging import merge_persons
from mildml.naming.model.swaps import name_posterior
from mildml.naming.pairs import best_of_each, distinct, group_sums

MERGES = 4
LEAST_LISTED = 0.3


@dataclass(frozen=True)
class Persons:
    # Per pairing of a face with a person. Those with a listed name come first, as in `Pairs`.
    face: Indices
    person: Indices
    posterior: Floats
    evidence: Floats  # the log likelihood ratio
    odds: Floats  # against a newcomer, captions aside
    # Per face: its likeliest person, and its group by looks alone.
    of_face: Indices
    looks: Indices


def find_persons(listed: Listed) -> tuple[Listed, Persons]:
    """Group the faces by their looks, name the groups, then let persons and faces move."""
    pairs, answered = listed.captions.pairs, listed.captions.stated.answered
    # Looks come first. Starting from the captions can leave two people each split over two names.
    looks = len(pairs.labels) + np.arange(len(listed.points))
    for _ in range(MERGES):
        looks = merge_persons(listed, looks)

    def by_looks() -> Floats:
        names = name_posterior(listed, looks)
        own = looks[pairs.face], pairs.pair_label
        # A group that keeps coming with a name and has no other may be its person at another age.
        _, cell = np.unique(own[0] * len(pairs.labels) + own[1], return_inverse=True)
        recurs = group_sums(listed.share, cell) > 1.5
        another_age = (1 - names.sum(axis=1)[own[0]]) * listed.prior * recurs
        return np.asarray(np.maximum(names[own] + another_age, answered))

    if len(pairs.face):
        listed = learn_habits(listed, by_looks())
        listed = revise_places(agree(listed, by_looks()))
    posterior = listed.posterior
    if not listed.is_part:
        returns = count_returns(looks, 1 - pairs.by_face(posterior))
        listed = replace(listed, habits=replace(listed.habits, returns=returns))
    of_face, weight = _likeliest(listed, pairs.face, pairs.pair_label, posterior)
    for _ in range(MERGES - 1):
        of_face = merge_persons(listed, of_face)
    found = _reassign(listed, of_face, weight, posterior)
    of_face, _ = _likeliest(listed, found.face, found.person, found.posterior)
    return listed, replace(found, of_face=of_face, looks=looks)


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


def _reassign(listed: Listed, of_face: Indices, weight: Floats, of_listed: Floats) -> Persons:
    """Each face's posterior over its listed names and the persons of its nearest faces."""
    captions, habits = listed.captions, listed.habits
    pairs, n_labels, n_faces = captions.pairs, len(captions.pairs.labels), len(of_face)
    n_persons = max(of_face.max() + 1, n_labels)
    near = listed.neighbours.first * n_persons + of_face[listed.neighbours.second]
    codes = distinct(np.append(near, np.arange(n_faces) * n_persons + of_face))
    face, person = np.divmod(codes, n_persons)
    sizes = np.bincount(of_face, minlength=n_persons)
    is_named = person < n_labels
    kept = (is_named | (sizes[person] > 1)) & ~is_listed(listed, face, person)
    kept &= ~(is_named & captions.stated.rules_out(face, person, n_labels))
    face, person = face[kept], person[kept]

    n_listed = len(pairs.face)
    weights = np.append(of_listed * listed.share, weight[face] * (of_face[face] == person))
    every_face, every_person = np.append(pairs.face, face), np.append(pairs.pair_label, person)
    compare = Comparison(listed.points, every_face, every_person, listed.source[every_face])
    match = compare(weights, habits.likeness)
    evidence = match.log_ratio
    every_odds = np.exp(evidence) * habits.odds_of(match.faces)
    odds = every_odds[n_listed:]

    seat = np.unique(pairs.bag_of_face[face] * n_persons + person, return_inverse=True)[1]
    of_listed = captions.probabilities(listed.scores, evidence[:n_listed])
    left = np.maximum(1 - pairs.by_face(of_listed), 0)[face]

    # Nobody is in one photo twice: a face's odds fall by the claims of the others.
    chances = left * odds / (1 + group_sums(odds, face))
    claims = chances / np.maximum(1 - chances, 1e-9)
    odds = odds / (1 + np.maximum(group_sums(claims, seat) - claims, 0))
    chances = left * odds / (1 + group_sums(odds, face))
    chances /= np.maximum(group_sums(chances, seat), 1)
    posterior = np.append(of_listed, chances)
    return Persons(every_face, every_person, posterior, evidence, every_odds, of_face, of_face)


def is_listed(listed: Listed, face: Indices, person: Indices) -> Flags:
    """Whether each face's photo lists the person."""
    pairs = listed.captions.pairs
    width = max(person.max(initial=0) + 1, len(pairs.labels))
    return np.isin(
        pairs.bag_of_face[face] * width + person, pairs.bag_of_mention * width + pairs.label
    )
