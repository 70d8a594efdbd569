"""Doubts that agreement between faces cannot remove, as a ceiling on each pair's probability."""

import numpy as np

from mildml.naming.inference import Belief, Inference
from mildml.naming.pairs import Flags, Floats, scramble

DOUBTFUL = 0.85
TWIN_LOG_RATIO = 5.0


def ceilings(inference: Inference, belief: Belief) -> Floats:
    pairs, stated, prior = inference.pairs, inference.stated, inference.prior.probabilities
    settled = stated.answered | (stated.backed & (prior > 0.9))
    ceiling = np.ones(len(prior))

    inseparable = _inseparable(inference, pairs.by_mention(settled * 1.0) > 0)[pairs.mention]
    ceiling[inseparable] = np.maximum(prior[inseparable], DOUBTFUL)
    ceiling[_twins(inference)[pairs.face] & ~settled] = DOUBTFUL

    # A word is only as sure as it is a name, unless this face bears it where it surely is one.
    weight = np.zeros(len(pairs.labels))
    np.maximum.at(weight, pairs.label, stated.weights)
    vouched = weight[pairs.label][pairs.mention] * (belief.support > 0.4)
    return np.minimum(ceiling, np.maximum(stated.weights[pairs.mention], vouched))


def _inseparable(inference: Inference, settled: Flags) -> Flags:
    """The mentions of names that are only ever listed together, so that no face tells which is which."""
    pairs, pictured = inference.pairs, inference.stated.pictured
    company = np.zeros(len(pairs.labels), np.uint64)
    np.add.at(company, pairs.label[pictured], scramble(pairs.bag_of_mention[pictured]))
    is_open = np.bincount(pairs.label[pictured], minlength=len(company)) > 1
    is_open[pairs.label[settled]] = False
    _, group = np.unique(company, return_inverse=True)
    has_rival = np.bincount(group, is_open)[group] > 1
    return np.asarray((is_open & has_rival)[pairs.label])


def _twins(inference: Inference) -> Flags:
    return inference.look_alikes > TWIN_LOG_RATIO
