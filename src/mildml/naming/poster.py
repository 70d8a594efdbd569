"""The poster's graph method behind the same inputs and results as the default one."""

from dataclasses import asdict

import numpy as np

from mildml.arrays import Floats
from mildml.bags.graph import name_by_graph
from mildml.bags.parse import Bags
from mildml.naming.assign import FaceNames, class_numbers
from mildml.naming.clues import Clues
from mildml.naming.model.likeness import measure_strangers, strangers
from mildml.naming.pairs import arrange_pairs, run_places

# By default, two faces attract each other if they are closer than this share of strangers are.
STRANGERS_WITHIN_BIAS = 0.05


def name_as_poster(
    X: Floats, bags: Bags, clues: Clues, bias: float | None
) -> tuple[FaceNames, float]:
    """The naming, and the bias used. Equation 3 has no probabilities, so no face is sure."""
    single = X.astype(np.float32, copy=False)
    pairs = arrange_pairs(single, bags, clues)
    if bias is None:
        first, second = (X[pairs.source_row[faces]] for faces in strangers(pairs))
        distances = np.square(first - second).sum(axis=1) if len(first) else [1.0]
        bias = float(np.quantile(distances, STRANGERS_WITHIN_BIAS))

    start = None
    if clues.boxes is not None:
        # Equation 3 cannot place a name seen once: that stays as it starts, first name to largest.
        area = clues.boxes[pairs.source_row, 2:].prod(axis=1)
        rank = np.empty(len(X), np.intp)
        rank[np.lexsort((-area, pairs.bag_of_face))] = run_places(pairs.face_start)
        mention = pairs.mention_start[pairs.bag_of_face] + rank
        mention[rank >= pairs.mention_counts[pairs.bag_of_face]] = -1
        start = np.append(pairs.label, -1)[mention]
    rows = np.arange(len(X))
    arranged = Bags(
        pairs.bag_of_face, rows, pairs.face_start, pairs.label, pairs.mention_start, pairs.labels
    )
    found = name_by_graph(X[pairs.source_row], arranged, bias, start=start).labels

    classes, numbers = class_numbers(pairs, bags)
    labels = np.append(numbers, -1)[found][pairs.face_of_row]
    named = np.flatnonzero(labels >= 0)
    habits = {"likeness": asdict(measure_strangers(single, pairs))}
    ones, sure = np.ones(len(X)), np.zeros(len(X), bool)
    by_pair = named, labels[named], ones[named]
    return FaceNames(classes, labels, ones, sure, *by_pair, habits, np.full(len(X), -1)), bias
