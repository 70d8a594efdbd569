"""Correct the joint model's probabilities by how often such ones have been right."""

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.naming.model.candidates import PLAUSIBLE, Candidates
from mildml.naming.model.features import describe
from mildml.naming.network import Network
from mildml.naming.pairs import group_sums

BATCH = 20_000
BOLDNESS = 0.7  # the network adds to this share of the joint model's log odds
# Each other photo of a word that shows the same face multiplies the odds that it is a name.
RECURRENCE_RATIO, MOST_RECURRENCES = 6.0, 4


def calibrate(found: Candidates, network: Network) -> Floats:
    """The final probability of each candidate."""
    chances = found.swapped.copy()
    is_corrected, columns = examples(found)
    log_odds = np.zeros(np.count_nonzero(is_corrected))
    for start in range(0, len(log_odds), BATCH):
        part = np.array(
            [values[start : start + BATCH] for values in columns.values()], np.float32
        ).T
        log_odds[start : start + BATCH] = starting_odds(part) + network(list(columns), part)
    chances[is_corrected] = (1 + np.tanh(log_odds / 2)) / 2
    chances = np.minimum(chances, _personhood(found)[found.label])
    chances = _at_most_one(_at_most_one(chances, found.face), found.seat)
    return np.maximum(chances, found.padded(found.listed.captions.stated.answered))


def examples(found: Candidates) -> tuple[Flags, dict[str, NDArray[np.float16]]]:
    """The candidates to correct, and their features by name.

    What someone has stated keeps the weight that it was given.
    """
    listed, stated = found.listed, found.listed.captions.stated
    is_open = found.is_possible & (found.padded(stated.replaces_layout | stated.backed) == 0)
    best = np.maximum(np.maximum(found.swapped, found.unswapped), found.padded(listed.prior / 20))
    chosen = is_open & (best > PLAUSIBLE)
    return chosen, {name: values[chosen].astype(np.float16) for name, values in describe(found)}


def starting_odds(features: Vectors) -> Vectors:
    return np.asarray(BOLDNESS * features[:, 0])


def _personhood(found: Candidates) -> Floats:
    """Per label, the chance that it is a person's name and not a place's or a brand's.

    A doubtful word gains from each further photo that shows the same face, unless that face is
    known by another name, and loses that gain by each of its photos that lack the face.
    """
    listed, persons = found.listed, found.persons
    pairs = listed.captions.pairs
    n_labels, n_listed = len(pairs.labels), len(pairs.face)
    weights = np.zeros(n_labels)
    np.maximum.at(weights, pairs.label, listed.captions.stated.weights)
    is_rival = (np.arange(len(persons.face)) >= n_listed) & (persons.person < n_labels)
    has_name = np.bincount(persons.face, is_rival * persons.odds, len(listed.points)) > 1
    matches = (persons.evidence[:n_listed] > 2) & ~has_name[pairs.face]
    claims = persons.posterior[:n_listed] * listed.share * matches
    photos = np.bincount(pairs.pair_label, claims, n_labels)
    mentions = listed.share / pairs.face_counts[pairs.bag_of_face[pairs.face]]
    misses = np.bincount(pairs.pair_label, mentions, n_labels) - photos
    odds = weights * RECURRENCE_RATIO ** np.clip(photos - 1 - misses, 0, MOST_RECURRENCES)
    return np.asarray(odds / (odds + 1 - weights))


def _at_most_one(chances: Floats, groups: Indices) -> Floats:
    """Restore a constraint, taking most of a group's excess from its least certain pairs."""
    doubt = chances * (1 - chances) + 1e-12
    excess = np.maximum(group_sums(chances, groups) - 1, 0)
    chances = np.maximum(chances - excess * doubt / group_sums(doubt, groups), 0)
    return np.asarray(chances / np.maximum(group_sums(chances, groups), 1))
