"""Faces whose name is probable enough to train on."""

import numpy as np

from mildml.arrays import Floats, Indices, Vectors
from mildml.bags.marginals import bag_marginals
from mildml.bags.parse import Bags
from mildml.compiling import compiled

CONFIDENT = 0.7
# The metric was fitted to these very bags, so its evidence is overstated.
DISCOUNT = 0.5
PASSES = 10
# Later mentions than this share one prior.
LAST_PLACE = 4


def confident_labels(Z: Floats, bags: Bags) -> Indices:
    """Each row's label number, or -1 where no name is probable enough.

    Z is centred, with uncorrelated columns. People are Gaussian, and a face is compared with its
    name's faces in other bags, each weighted by its own probability. How often a first, second or
    later name is pictured is estimated on the way. `bags` has its rows in order.
    """
    counts = bags.name_counts[bags.bag_of_row]
    face = np.repeat(np.arange(len(Z)), counts)
    place = np.arange(len(face)) - np.repeat(np.cumsum(counts) - counts, counts)
    mention = bags.name_start[bags.bag_of_row[face]] + place
    place = np.minimum(place, LAST_PLACE)
    Z = Z / np.sqrt(np.square(Z).mean(axis=0) + np.finfo(Z.dtype).tiny)

    def marginals(scores: Floats) -> Floats:
        return bag_marginals(scores, bags.sizes, bags.name_counts)

    def won(probability: Floats) -> Floats:
        return np.asarray(np.bincount(place, probability, LAST_PLACE + 1) + 1.0)

    prior = np.full(LAST_PLACE + 1, 1.5)
    probability = marginals(np.log(prior)[place])
    for _ in range(PASSES):
        ratios = _log_ratios(Z, face, mention, bags.names, probability)
        probability = marginals(np.log(prior)[place] + DISCOUNT * ratios)
        # Iterative scaling, at double pace: a place gains if the faces favour it beyond its prior.
        prior *= (won(probability) / won(marginals(np.log(prior)[place]))) ** 2

    labels = np.full(len(Z), -1, np.intp)
    sure = probability > CONFIDENT
    labels[face[sure]] = bags.names[mention[sure]]
    return labels


def _log_ratios(
    Z: Floats, face: Indices, mention: Indices, names: Indices, probability: Floats
) -> Floats:
    """Per pairing, log P(face | that person) - log P(face | anyone), for Z of unit variance."""
    width = Z.shape[1]
    # A row holds the weighted sum of some faces, then their total weight.
    by_name = np.zeros((names.max() + 1, width + 1))
    by_mention = np.zeros((len(names), width + 1), np.float32)
    between, ratios = np.zeros(width), np.empty(len(face))
    _fill_log_ratios(Z, face, mention, names, probability, by_name, by_mention, between, ratios)
    return ratios


@compiled(fastmath=True, nogil=True)
def _fill_log_ratios(
    Z: Floats,
    face: Indices,
    mention: Indices,
    names: Indices,
    probability: Floats,
    by_name: Floats,
    by_mention: Vectors,
    between: Floats,
    ratios: Floats,
) -> None:
    width = Z.shape[1]
    for pair in range(len(face)):
        z, weight = Z[face[pair]], probability[pair]
        total, own = by_name[names[mention[pair]]], by_mention[mention[pair]]
        for k in range(width):
            total[k] += weight * z[k]
            own[k] += weight * z[k]
        total[width] += weight
        own[width] += weight

    evidence = 1e-9
    for pair in range(len(face)):
        z, total, own = Z[face[pair]], by_name[names[mention[pair]]], by_mention[mention[pair]]
        others = max(total[width] - own[width], 0.0)
        weight = probability[pair] / (others + 1)
        for k in range(width):
            between[k] += weight * z[k] * (total[k] - own[k])
        evidence += weight * others
    for k in range(width):
        between[k] = min(max(between[k] / evidence, 0.01), 0.9)

    for pair in range(len(face)):
        z, total, own = Z[face[pair]], by_name[names[mention[pair]]], by_mention[mention[pair]]
        others = max(total[width] - own[width], 0.0)
        squares, volume = 0.0, 1.0
        for k in range(width):
            within = 1 - between[k]
            trust = between[k] / (within + others * between[k])
            variance = within * (1 + trust)
            offset = z[k] - trust * (total[k] - own[k])
            squares += z[k] * z[k] - offset * offset / variance
            volume *= variance
        ratios[pair] = (squares - np.log(volume)) / 2
