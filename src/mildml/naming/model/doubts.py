"""Doubts that agreement between faces cannot remove, as a ceiling on each pair's probability."""

import numpy as np

from mildml.naming.model.inference import Belief, Inference
from mildml.naming.model.prior import STRONG_CLOSENESS
from mildml.naming.pairs import Floats
from mildml.naming.photo.stated import personhood

DOUBTFUL, UNDECIDED = 0.85, 0.7
UNSUPPORTED = 0.98  # however clear a layout, some captions name a person who is not there
RECURRING = 2.5  # other photos of a name that show the face, if most do
MANY_MATCHES = 5  # faces of a name that match, however many do not
TWIN_LOG_RATIO = 4.5
SURELY_A_NAME = 0.97


def ceilings(inference: Inference, belief: Belief, known_otherwise: Floats) -> Floats:
    pairs, stated, prior = inference.pairs, inference.stated, inference.prior.probabilities
    inseparable = inference.photos.inseparable[pairs.mention]
    ceiling = np.where(inseparable, np.maximum(prior, UNDECIDED), 1.0)

    is_alone = belief.support < 0.05
    if inference.habits.resemblance.same_mean <= STRONG_CLOSENESS:
        # Weak vectors match a few faces by chance.
        label = pairs.label[pairs.mention]
        matches = belief.support * np.bincount(label, belief.probabilities)[label]
        is_alone |= (belief.recurrences <= RECURRING) & (matches < MANY_MATCHES)
    is_alone &= ~(stated.answered | stated.backed)
    ceiling[is_alone] = np.minimum(ceiling[is_alone], UNSUPPORTED)

    settled = stated.answered | (stated.backed & (prior > 0.9))
    ceiling[(inference.look_alikes > TWIN_LOG_RATIO)[pairs.face] & ~settled] = DOUBTFUL
    return np.asarray(np.minimum(ceiling, _word_ceiling(inference, belief, known_otherwise)))


def _word_ceiling(inference: Inference, belief: Belief, known_otherwise: Floats) -> Floats:
    """A doubtful word is taken for a name once it keeps coming with a face that has no other."""
    pairs, weights = inference.pairs, inference.stated.weights
    highest = np.zeros(len(pairs.labels))
    np.maximum.at(highest, pairs.label, weights)
    own = weights[pairs.mention]
    weight = np.where(belief.support > 0.4, highest[pairs.label][pairs.mention], own)
    chance = personhood(weight, belief.recurrences * (known_otherwise < 0.7))
    return np.where(chance > SURELY_A_NAME, 1, np.minimum(chance, DOUBTFUL))
