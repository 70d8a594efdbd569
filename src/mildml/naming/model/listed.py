"""The first stage: name the faces of captioned photos, by how well each name's photos agree."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mildml.arrays import Floats, Indices, Vectors
from mildml.naming.model.comparison import Comparison, Match
from mildml.naming.model.copies import find_originals
from mildml.naming.model.habits import TERMS, USUAL_WEIGHTS, Habits, fit_weights
from mildml.naming.model.likeness import Likeness, usual_cosine
from mildml.naming.neighbours import nearest
from mildml.naming.pairs import Pairs
from mildml.naming.photo.caption import BATCH_PAIRS, Captions

N_NEIGHBOURS = 10
HABIT_ROUNDS, ROUNDS = 2, 3
# In the first round a guess weighs this much beside a face that someone has stated.
GUESS_WEIGHT = 0.02


class Neighbours(NamedTuple):
    """Couples of near faces from different photos."""

    first: Indices
    second: Indices
    cosine: Floats


@dataclass(frozen=True)
class Listed:
    captions: Captions
    points: Vectors
    habits: Habits
    neighbours: Neighbours
    source: Indices  # per face: its photo, the same for all copies
    # Per pair.
    share: Floats  # 1 over the number of copies that make this claim
    scores: Floats
    prior: Floats
    posterior: Floats


def name_listed(
    points: Vectors, captions: Captions, likeness: Likeness, habits: Habits | None, rough: bool
) -> Listed:
    pairs, stated = captions.pairs, captions.stated
    scores = captions.scores(habits.weight_vector if habits else USUAL_WEIGHTS)
    prior = captions.probabilities(scores)
    bag = pairs.bag_of_face[pairs.face]
    if not habits:
        # Copies have the same list, so photos with different lists show what is usual.
        company = np.unique(pairs.name_set, return_inverse=True)[1][bag]
        match = Comparison(points, pairs.face, pairs.pair_label, company)(prior, likeness)
        likeness = _with_own(likeness, pairs, match, prior)

    neighbours = _find_neighbours(points, pairs, 0 if rough else N_NEIGHBOURS)
    original = find_originals(pairs, *neighbours, likeness.own)
    claims = original[pairs.bag_of_mention] * len(pairs.labels) + pairs.label
    _, claim, copies = np.unique(claims, return_inverse=True, return_counts=True)
    share = np.where(stated.answered, 1, 1 / copies[claim][pairs.mention])
    # An answer is new evidence, so it does reach the copies of its photo.
    source = np.where(stated.closed, pairs.n_bags + np.arange(len(points)), 0)
    source += original[pairs.bag_of_face] * ~stated.closed
    compare = Comparison(points, pairs.face, pairs.pair_label, source[pairs.face])

    if not habits:
        weights, sample = USUAL_WEIGHTS, next(pairs.batches(BATCH_PAIRS))
        span = pairs.span(sample)
        for _ in range(HABIT_ROUNDS):
            evidence = compare(prior * share, likeness).log_ratio[span]
            fixed = scores[span] - captions.terms[span] @ weights
            weights = fit_weights(pairs, sample, fixed, captions.terms[span], evidence, weights)
            scores = captions.scores(weights)
            prior = captions.probabilities(scores)

        captioned = pairs.mention_counts > 0
        complete = np.count_nonzero(pairs.mention_counts == pairs.face_counts)
        habits = Habits(
            likeness,
            dict(zip(TERMS, weights.tolist(), strict=True)),
            captions.sorted_share,
            captions.full_name_share,
            float((complete + 4) / (np.count_nonzero(captioned) + 10)),
            len(points),
        )
    return Listed(captions, points, habits, neighbours, source, share, scores, prior, prior)


def agree(listed: Listed, start: Floats, learn: bool) -> Listed:
    """Revise each listed pair by the faces that its name has in other photos, round by round."""
    captions, likeness = listed.captions, listed.habits.likeness
    pairs, stated = captions.pairs, captions.stated
    compare = Comparison(listed.points, pairs.face, pairs.pair_label, listed.source[pairs.face])
    # What was stated speaks first, or many guesses that agree with each other would drown it.
    is_stated = stated.answered | stated.backed
    has_stated = np.bincount(pairs.pair_label, listed.prior * is_stated) > 0.9
    posterior = start * np.where(has_stated[pairs.pair_label] & ~is_stated, GUESS_WEIGHT, 1)
    for _ in range(ROUNDS):
        match = compare(posterior * listed.share, likeness)
        posterior = captions.probabilities(listed.scores, match.log_ratio)
        if learn:
            likeness = _with_own(likeness, pairs, match, posterior * listed.share)
    return replace(listed, habits=replace(listed.habits, likeness=likeness), posterior=posterior)


def _with_own(likeness: Likeness, pairs: Pairs, match: Match, chances: Floats) -> Likeness:
    label = pairs.pair_label
    faces = np.bincount(label, chances) + 1e-9
    purity = (np.bincount(label, chances**2) / faces)[label]
    # Likely pairs count most, and a much photographed person must not set the scale alone.
    weights = chances**3 * match.known / np.sqrt(1 + match.faces)
    return replace(likeness, own=usual_cosine(match.cosine, purity, weights))


def _find_neighbours(points: Vectors, pairs: Pairs, count: int) -> Neighbours:
    if count == 0:
        return Neighbours(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0))
    found, cosine = nearest(points, points, count + 1)
    kept = (pairs.bag_of_face[found] != pairs.bag_of_face[:, None]) & (cosine > 0)
    return Neighbours(np.nonzero(kept)[0], found[kept], cosine[kept].astype(np.float64))
