"""Correct the joint model's probabilities by how often such ones have been right."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.bags.marginals import IMPOSSIBLE
from mildml.naming.model.candidates import PLAUSIBLE, Candidates
from mildml.naming.model.ceilings import ceilings
from mildml.naming.model.features import describe
from mildml.naming.model.sightings import Sightings, count_sightings
from mildml.naming.network import Network
from mildml.naming.pairs import group_sums

BATCH = 20_000
BOLDNESS = 0.7  # the network adds to this share of the joint model's log odds
# A name with no face elsewhere rests on the prior's idea of layout, which a collection may not
# share. This is that chance, which halves by the time that it has so many faces to show its habits.
OTHER_HABITS, TELLING_FACES, ALONE = 0.02, 200, 0.2


def calibrate(found: Candidates, network: Network) -> Floats:
    """The final probability of each candidate."""
    chances, sightings = found.by_all.copy(), count_sightings(found)
    is_corrected, columns = examples(found, sightings)
    log_odds = np.zeros(np.count_nonzero(is_corrected))
    for start in range(0, len(log_odds), BATCH):
        part = [values[start : start + BATCH] for values in columns.values()]
        features = np.array(part, np.float32).T
        log_odds[start : start + BATCH] = starting_odds(features) + network(list(columns), features)
    doubt = OTHER_HABITS * TELLING_FACES / (TELLING_FACES + found.listed.habits.n_faces)
    chances[is_corrected] = expit(log_odds) * (1 - doubt * (columns["likely_faces"] < ALONE))
    chances = np.minimum(chances, ceilings(found, sightings))
    chances = _at_most_one(_at_most_one(chances, found.face), found.seat)
    chances = np.maximum(chances, found.padded(found.listed.captions.stated.answered))
    # A name reaches other photos through the faces that it is listed with, and is no surer.
    surest = np.zeros(len(found.listed.captions.pairs.labels))
    np.maximum.at(surest, found.label, chances * found.is_listed)
    return np.asarray(np.minimum(chances, surest[found.label]))


def examples(found: Candidates, seen: Sightings) -> tuple[Flags, dict[str, NDArray[np.float16]]]:
    """The candidates to correct, and their features by name.

    What someone has stated keeps the weight that it was given.
    """
    listed, stated = found.listed, found.listed.captions.stated
    is_fixed = stated.replaces_layout | stated.backed | (listed.scores < IMPOSSIBLE / 2)
    best = np.maximum(np.maximum(found.by_lists, found.by_all), found.padded(listed.prior / 20))
    chosen = (found.padded(is_fixed) == 0) & (best > PLAUSIBLE)
    columns = describe(found, seen)
    return chosen, {name: values[chosen].astype(np.float16) for name, values in columns}


def starting_odds(features: Vectors) -> Vectors:
    return np.asarray(BOLDNESS * features[:, :2].mean(axis=1))


def _at_most_one(chances: Floats, groups: Indices) -> Floats:
    """Restore a constraint, taking most of a group's excess from its least certain pairs."""
    doubt = chances * (1 - chances) + 1e-12
    excess = np.maximum(group_sums(chances, groups) - 1, 0)
    chances = np.maximum(chances - excess * doubt / group_sums(doubt, groups), 0)
    return np.asarray(chances / np.maximum(group_sums(chances, groups), 1))
