"""Sharpen weak vectors for a small cast of people who keep recurring, as in a film.

A learned metric must suit people it has never seen. Here it is enough to tell these few apart.
"""

from dataclasses import dataclass

import numpy as np

from mildml.bags.parse import Indices
from mildml.naming.model.prior import Matrix
from mildml.naming.pairs import Floats, Pairs

WEAK_CLOSENESS = 4.0
LEAST_FACES_PER_NAME, LEAST_FACES_PER_COLUMN, MOST_NAMES = 20, 2, 200
N_FOLDS = 10
TEMPERATURE = 1.3  # chosen on simulated casts
RIDGE = 0.02  # of the columns' mean variance


@dataclass(frozen=True)
class Sharpened:
    vectors: Matrix  # per row of X: its score for each name, from a fit that left its company out
    axes: Floats  # gives the same scores for new rows


def has_small_cast(X: Matrix, pairs: Pairs) -> bool:
    """Whether these are single faces, each with candidates from a few names."""
    n_names, n_faces = len(pairs.labels), np.count_nonzero(pairs.mention_counts)
    enough = max(LEAST_FACES_PER_NAME * n_names, LEAST_FACES_PER_COLUMN * X.shape[1])
    return pairs.n_bags == len(X) and 2 < n_names <= MOST_NAMES and bool(n_faces >= enough)


def sharpen(X: Matrix, pairs: Pairs, probabilities: Floats) -> Sharpened:
    """Ridge regression from vectors to the names' probabilities, which is discriminant analysis.

    Bags with the same names tend to be one scene, so they are left out together: otherwise the
    regression would learn the scene, and hand each face its own guess back.
    """
    targets = np.zeros((len(X), len(pairs.labels)), np.float32)
    targets[pairs.face, pairs.label[pairs.mention]] = probabilities
    shares = targets.mean(axis=0)
    targets = (targets - shares) / np.sqrt(shares + 1 / len(X))
    faces = X[pairs.source_row]
    mean = faces.mean(axis=0, dtype=np.float64)
    fold = (pairs.name_set % N_FOLDS)[pairs.bag_of_face]
    members = [np.flatnonzero(fold == number) for number in range(N_FOLDS)]

    def moments(rows: Indices) -> Floats:
        centred = faces[rows] - mean
        return np.asarray(centred.T @ np.hstack([centred, targets[rows]]))

    def solve(sums: Floats) -> Floats:
        scatter, pull = np.hsplit(sums, [len(mean)])
        ridge = RIDGE * np.trace(scatter) / len(mean) + 1e-300
        return np.asarray(np.linalg.solve(scatter + ridge * np.eye(len(mean)), pull))

    total = np.asarray(sum(map(moments, members)))
    axes = solve(total)
    vectors = np.zeros(targets.shape, np.float32)
    for rows in members:
        scores = (faces[rows] - mean) @ solve(total - moments(rows))
        vectors[pairs.source_row[rows]] = scores + mean @ axes
    return Sharpened(vectors, axes)


def temper(pairs: Pairs, probabilities: Floats) -> Floats:
    """Soften the result of sharpening, in which other faces' mistakes look like evidence."""
    nobody = np.maximum(1 - pairs.by_face(probabilities), 0) ** (1 / TEMPERATURE)
    softer = probabilities ** (1 / TEMPERATURE)
    return np.asarray(softer / (nobody + pairs.by_face(softer))[pairs.face])
