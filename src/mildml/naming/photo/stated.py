"""What people have stated, turned into scores: answers, imported names, positions, doubts."""

from dataclasses import dataclass

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.marginals import IMPOSSIBLE
from mildml.naming.clues import Clues
from mildml.naming.pairs import Pairs
from mildml.naming.photo.placed import Placed

IMPORTED_SCORE, HINT_SCORE = 8.0, 2.0
ADDED_SCORE = -4.0  # a name that only an import gives starts below one that the caption lists
ADDED_HINT_SCORE = 1.4  # four hints in five are right
NOT_PICTURED_SCORE = -25.0
USUAL_WEIGHT = 0.9  # the fitted prior already allows for this many names that are no person


@dataclass(frozen=True)
class Stated:
    # Per pair.
    scores: Floats  # added to those of the layout
    replaces_layout: Flags
    backed: Flags  # has a position or an import behind its score
    answered: Flags  # the user's answer: outside the assignment, which only sees it as taken
    # Per mention.
    pictured: Flags
    weights: Floats
    # What the user ruled out, listed or not.
    closed: Flags  # per face: it has an answer, so it takes no other name
    rejected: Indices  # sorted: face * number of labels + label


def read_stated(pairs: Pairs, clues: Clues, places: Placed) -> Stated:
    n_pairs = len(pairs.face)
    is_listed = pairs.source_name >= 0
    pictured, weights = is_listed.copy(), np.ones(len(is_listed))
    scores, placed = places.scores.copy(), places.flags.copy()
    if clues.name_weights is not None:
        weights[is_listed] = np.asarray(clues.name_weights)[pairs.source_name[is_listed]]
        weights[weights >= USUAL_WEIGHT] = 1
    if clues.positions is not None:
        absent = [position is not None and not position.pictured for position in clues.positions]
        pictured &= ~np.array([*absent, False])[pairs.source_name]
    scores[~pictured[pairs.mention]] = NOT_PICTURED_SCORE
    scores[~is_listed[pairs.mention]] = IMPOSSIBLE

    number_of = {label: number for number, label in enumerate(pairs.labels)}

    def pairs_of(row: int) -> Indices:
        face = pairs.face_of_row[row]
        return np.arange(pairs.first_pair[face], pairs.first_pair[face + 1])

    def pair_of(row: int, label: object) -> Indices:
        own = pairs_of(row)
        return own.compress(pairs.label[pairs.mention[own]] == number_of.get(label, -1))

    backed, answered, denied = placed.copy(), np.zeros(n_pairs, bool), np.zeros(n_pairs, bool)
    for row, label in clues.hints.items():
        pair = pair_of(row, label)
        is_added = ~is_listed[pairs.mention[pair]]
        scores[pair] = np.where(is_added, ADDED_HINT_SCORE, scores[pair] + HINT_SCORE)
        placed[pair] |= is_added
    for row, label in clues.imported.items():
        pair = pair_of(row, label)
        scores[pair] = np.maximum(scores[pair], ADDED_SCORE) + IMPORTED_SCORE
        backed[pair] = True
        weights[pairs.mention[pair]] = 1
    rejected = []
    for row, labels in clues.rejections.items():
        for label in number_of.keys() & set(labels):
            denied[pair_of(row, label)] = True
            rejected.append(pairs.face_of_row[row] * len(number_of) + number_of[label])
    for row, label in clues.answers.items():
        denied[pairs_of(row)] = True
        pair = pair_of(row, label)
        denied[pair], answered[pair] = False, True
    taken = pairs.by_mention(answered * 1.0) > 0
    weights[taken] = 1
    scores[denied | taken[pairs.mention]] = IMPOSSIBLE
    replaces_layout = placed | ~pictured[pairs.mention]
    closed = np.isin(pairs.source_row, list(clues.answers))
    codes = np.array(sorted(rejected), np.intp)
    return Stated(scores, replaces_layout, backed, answered, pictured, weights, closed, codes)
