"""Doubts that no number of agreeing faces removes, as the faces all rest on the same words."""

import numpy as np

from mildml.arrays import Flags, Floats
from mildml.naming.model.candidates import Candidates
from mildml.naming.model.sightings import Sightings
from mildml.naming.pairs import group_sums, scramble

IN_DOUBT = 0.9
# Each other photo of a word that shows the same face multiplies the odds that it is a name.
RECURRENCE_RATIO, MOST_RECURRENCES = 6.0, 4


def ceilings(found: Candidates, sightings: Sightings) -> Floats:
    """The most that each candidate can be sure."""
    stated = found.listed.captions.stated
    is_stated = found.padded(stated.answered | stated.backed) * found.chances > 0.5
    in_doubt = _inseparable(found, is_stated) | _is_odd_look(found, is_stated)
    return np.minimum(_personhood(found, sightings)[found.label], np.where(in_doubt, IN_DOUBT, 1))


def _inseparable(found: Candidates, is_stated: Flags) -> Flags:
    """Two names that always come together. Saying "Mum and Dad" again does not say who is who."""
    captions = found.listed.captions
    pairs, stated, n_labels = captions.pairs, captions.stated, len(captions.pairs.labels)
    counted = stated.pictured & (captions.label_weights[pairs.label] == 1)
    label, photos = pairs.label[counted], np.zeros(n_labels, np.uint64)
    np.add.at(photos, label, scramble(pairs.bag_of_mention[counted] + 1))
    company = np.unique(photos, return_inverse=True)[1]
    is_open = np.bincount(found.label, is_stated, n_labels) == 0
    is_open &= np.bincount(label, minlength=n_labels) > 1
    return np.asarray((is_open & (group_sums(is_open * 1.0, company) > 1))[found.label])


def _is_odd_look(found: Candidates, is_stated: Flags) -> Flags:
    """One caption gives a known name to an unlike face: a childhood photo, or a slip of the pen."""
    is_odd = np.ones(len(found.face), bool)
    claimed = (found.by_all > 0.5) * found.padded(found.listed.share)
    for look in found.looks:
        keys = (look[found.face] + 1) * len(found.listed.captions.pairs.labels) + found.label
        captions = group_sums(claimed + 2 * is_stated, np.unique(keys, return_inverse=True)[1])
        most = np.zeros(len(found.listed.captions.pairs.labels))
        np.maximum.at(most, found.label, captions)
        is_odd &= (captions < 1.5) & (most[found.label] >= 1.5) & (look[found.face] >= 0)
    return is_odd


def _personhood(found: Candidates, sightings: Sightings) -> Floats:
    """Per label, the chance that it is a person's name and not a place's or a brand's.

    A doubtful word gains from each further photo that shows the same face, unless that face is
    known by another name, and loses that gain by each of its photos that lack the face.
    """
    listed, pairs = found.listed, found.listed.captions.pairs
    n_labels, share = len(pairs.labels), found.padded(listed.share)
    weights = listed.captions.label_weights
    recurs = (sightings.named > 0.3) & (sightings.named_otherwise < sightings.named / 4)
    photos = np.bincount(found.label, found.by_all * share * recurs, n_labels)
    mentions = share / pairs.face_counts[pairs.bag_of_face[found.face]]
    misses = np.bincount(found.label, mentions, n_labels) - photos
    odds = weights * RECURRENCE_RATIO ** np.clip(photos - 1 - misses, 0, MOST_RECURRENCES)
    return np.asarray(odds / (odds + 1 - weights))
