"""Doubts that agreement between faces cannot remove, as a ceiling on each pair's probability."""

import numpy as np

from mildml.naming.inference import Belief, Inference
from mildml.naming.pairs import Floats

DOUBTFUL = 0.85
TWIN_LOG_RATIO = 4.5


def ceilings(inference: Inference, belief: Belief) -> Floats:
    pairs, stated, prior = inference.pairs, inference.stated, inference.prior.probabilities
    inseparable = inference.photos.inseparable[pairs.mention]
    ceiling = np.where(inseparable, np.maximum(prior, DOUBTFUL), 1.0)

    settled = stated.answered | (stated.backed & (prior > 0.9))
    ceiling[(inference.look_alikes > TWIN_LOG_RATIO)[pairs.face] & ~settled] = DOUBTFUL

    # A word is only as sure as it is a name, unless this face bears it where it surely is one.
    weight = np.zeros(len(pairs.labels))
    np.maximum.at(weight, pairs.label, stated.weights)
    vouched = weight[pairs.label][pairs.mention] * (belief.support > 0.4)
    return np.asarray(np.minimum(ceiling, np.maximum(stated.weights[pairs.mention], vouched)))
