"""The faces of captioned photos, named by how well each name's photos agree."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Floats, Indices, Vectors
from mildml.naming.model.comparison import COSINES, Comparison, Match
from mildml.naming.model.copies import find_originals
from mildml.naming.model.habits import TERMS, Habits, count_returns, fit_weights
from mildml.naming.model.likeness import Likeness, usual_cosine
from mildml.naming.neighbours import nearest
from mildml.naming.pairs import Pairs
from mildml.naming.photo.caption import BATCH_PAIRS, Captions

N_NEIGHBOURS, MANY_FACES = 10, 8_000
ROUNDS = 3
MATCH_ODDS = 6  # a look-alike is a match if its ratio is above the number of faces over this
# In the first round a guess weighs this much beside a face that someone has stated.
GUESS_WEIGHT = 0.02


class Neighbours(NamedTuple):
    """Couples of near faces from different photos. There are many, so the types are narrow."""

    first: NDArray[np.int32]
    second: NDArray[np.int32]
    cosine: Vectors


@dataclass(frozen=True)
class Listed:
    """A collection, and what is believed of each face and each name that its photo lists."""

    captions: Captions
    points: Vectors
    habits: Habits
    is_part: bool  # of a larger collection, whose habits stay as they are
    neighbours: Neighbours
    original: Indices  # per bag: the one that stands for all its copies
    source: Indices  # per face: its photo, the same for all copies
    compare: Comparison
    # Per pair.
    share: Floats  # 1 over the number of copies that make this claim
    scores: Floats
    prior: Floats
    posterior: Floats


def list_pairs(
    points: Vectors, captions: Captions, habits: Habits, is_part: bool, rough: bool
) -> Listed:
    """What the captions alone say. A `rough` naming looks for no neighbours, and so no copies."""
    pairs, stated = captions.pairs, captions.stated
    scores = captions.scores(habits.weight_vector)
    prior = captions.probabilities(scores)
    if not is_part:
        # Copies have the same list, so photos with different lists show what is usual.
        company = np.unique(pairs.name_set, return_inverse=True)[1][pairs.bag_of_face[pairs.face]]
        match = Comparison(points, pairs.face, pairs.pair_label, company)(prior, habits.likeness)
        habits = replace(habits, likeness=_with_own(habits.likeness, pairs, match, prior))

    neighbours = _find_neighbours(points, pairs, habits, 0 if rough else N_NEIGHBOURS)
    told = np.append(np.flatnonzero(stated.closed), stated.rejected // max(len(pairs.labels), 1))
    is_told = np.bincount(pairs.bag_of_face[told], minlength=pairs.n_bags) > 0
    original = find_originals(captions.layout, *neighbours, habits.likeness.own, is_told)
    if not is_part:
        is_original = original == np.arange(pairs.n_bags)
        habits = replace(habits, n_faces=int(pairs.face_counts @ is_original))
    claims = original[pairs.bag_of_mention] * len(pairs.labels) + pairs.label
    _, claim, copies = np.unique(claims, return_inverse=True, return_counts=True)
    share = np.where(stated.answered, 1, 1 / copies[claim][pairs.mention])
    # An answer is new evidence, so it does reach the copies of its photo.
    source = original[pairs.bag_of_face]
    source[stated.closed] = pairs.n_bags + np.flatnonzero(stated.closed)
    compare = Comparison(points, pairs.face, pairs.pair_label, source[pairs.face])
    setting = captions, points, habits, is_part, neighbours, original, source, compare
    return Listed(*setting, share, scores, prior, prior)


def learn_habits(listed: Listed, start: Floats) -> Listed:
    """Weigh the layout's terms for this collection, if names have their faces as in `start`."""
    captions, habits = listed.captions, listed.habits
    if listed.is_part or len(start) == 0:
        return listed
    sample = next(captions.pairs.batches(BATCH_PAIRS))
    span, weights = captions.pairs.span(sample), habits.weight_vector
    evidence = listed.compare(start * listed.share, habits.likeness).log_ratio[span]
    terms = captions.terms[span]
    fixed = listed.scores[span] - terms @ weights
    weights = fit_weights(
        captions.pairs, sample, fixed, terms, evidence, listed.share[span], weights
    )
    scores = captions.scores(weights)
    habits = replace(habits, weights=dict(zip(TERMS, weights.tolist(), strict=True)))
    return replace(listed, habits=habits, scores=scores, prior=captions.probabilities(scores))


def agree(listed: Listed) -> Listed:
    """Revise each pair by the faces that its name has in other photos, round by round."""
    listed = learn_habits(listed, listed.prior)
    captions, likeness = listed.captions, listed.habits.likeness
    pairs, stated = captions.pairs, captions.stated
    # What was stated speaks first, or many guesses that agree with each other would drown it.
    is_stated = stated.answered | stated.backed
    has_stated = np.bincount(pairs.pair_label, listed.prior * is_stated) > 0.9
    posterior = listed.prior * np.where(has_stated[pairs.pair_label] & ~is_stated, GUESS_WEIGHT, 1)
    for _ in range(ROUNDS):
        match = listed.compare(posterior * listed.share, likeness)
        posterior = captions.probabilities(listed.scores, match.log_ratio)
        if not listed.is_part:
            likeness = _with_own(likeness, pairs, match, posterior * listed.share)
    return replace(listed, habits=replace(listed.habits, likeness=likeness), posterior=posterior)


def learn_returns(listed: Listed) -> Listed:
    """Find how often a face that its caption does not name is seen in other photos."""
    if listed.is_part:
        return listed
    habits, near = listed.habits, listed.neighbours
    pairs, is_telling = (
        listed.captions.pairs,
        habits.likeness.at_cosine(COSINES) > np.log(habits.n_faces / MATCH_ODDS),
    )
    is_match = near.cosine > COSINES[~is_telling].max(initial=-1)
    is_match &= listed.source[near.first] != listed.source[near.second]
    recurs = np.bincount(near.first, is_match, len(listed.points)) > 0
    is_original = (listed.original == np.arange(pairs.n_bags))[pairs.bag_of_face]
    returns = count_returns(recurs, is_original * (1 - pairs.by_face(listed.posterior)))
    return replace(listed, habits=replace(habits, returns=returns))


def revise_places(listed: Listed) -> Listed:
    """Let the faces that are known by now shift or turn the rows that they stand in."""
    captions, habits = listed.captions, listed.habits
    if not captions.is_placed.any():
        return listed
    evidence = listed.compare(listed.posterior * listed.share, habits.likeness).log_ratio
    trust = captions.revise_places(evidence, np.array(habits.row_order) if listed.is_part else None)
    scores = captions.scores(habits.weight_vector)
    habits = replace(habits, row_order=trust.tolist())
    return replace(
        listed, habits=habits, scores=scores, posterior=captions.probabilities(scores, evidence)
    )


def _with_own(likeness: Likeness, pairs: Pairs, match: Match, chances: Floats) -> Likeness:
    label = pairs.pair_label
    faces = np.bincount(label, chances) + 1e-9
    purity = (np.bincount(label, chances**2) / faces)[label]
    # Likely pairs count most, and a much photographed person must not set the scale alone.
    weights = chances**3 * match.known / np.sqrt(1 + match.faces)
    return replace(likeness, own=usual_cosine(match.cosine, purity, weights))


def _find_neighbours(points: Vectors, pairs: Pairs, habits: Habits, count: int) -> Neighbours:
    if count == 0:
        return Neighbours(np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32))
    found, cosine = nearest(points, points, count + 1)
    # Among very many faces, the nearest ones are mostly strangers.
    is_telling = habits.likeness.at_cosine(COSINES) > np.log((1 + habits.n_faces) / MANY_FACES)
    least = np.clip(COSINES[np.argmax(is_telling)], 0, habits.likeness.own / 1.5)
    kept = (pairs.bag_of_face[found] != pairs.bag_of_face[:, None]) & (cosine > least)
    first = np.nonzero(kept)[0].astype(np.int32)
    return Neighbours(first, found[kept].astype(np.int32), cosine[kept].astype(np.float32))
