"""Evidence against a pair: the face is known elsewhere in the collection under another name."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from mildml.bags.parse import Indices, run_starts
from mildml.naming.evidence import Comparison
from mildml.naming.pairs import Floats, run_places
from mildml.naming.prior import Matrix
from mildml.naming.witnesses import Spelled

# Every face is compared with this many named ones, of the people most often pictured.
MOST_KNOWN = 4096
MOST_KNOWN_VALUES = 128 * MOST_KNOWN
N_NEAREST = 4
BLOCK = 256
EVEN_LOG_RATIO = 4.6


def known_as_others(comparison: Comparison, spelled: Spelled, probabilities: Floats) -> Matrix:
    """Two rows: per pair, the closeness and the match of the best face with an unrelated name."""
    pairs, vectors, resemblance = comparison.pairs, comparison.vectors, comparison.resemblance
    label = pairs.label[pairs.mention]
    named = np.flatnonzero(probabilities > 0.5)
    named = named[np.lexsort((-probabilities[named], label[named]))]
    rank = run_places(run_starts(np.bincount(label[named])))
    worth = np.bincount(label, probabilities)[label[named]] / (rank + 1) ** 2
    most = min(MOST_KNOWN, MOST_KNOWN_VALUES // vectors.shape[1] + 1)
    known = named[np.argsort(-worth, kind="stable")[:most]]
    result = np.zeros((2, len(label)), np.float32)
    if len(known) == 0:
        return result

    faces = pairs.face[known]
    squares = np.einsum("ij,ij->i", vectors, vectors)
    known_vectors = np.ascontiguousarray(-2 * vectors[faces].T)
    known_squares, known_bags = squares[faces], pairs.bag_of_face[faces]
    nearest = np.zeros((len(vectors), N_NEAREST), np.intp)
    distances = np.full(nearest.shape, 1e30, np.float32)
    for start in range(0, len(vectors), BLOCK):
        block = slice(start, start + BLOCK)
        products, bags = vectors[block] @ known_vectors, pairs.bag_of_face[block]
        _keep_nearest(products, known_squares, bags, known_bags, nearest[block], distances[block])
    distances += squares[:, None]

    n_labels = len(pairs.labels)
    related = np.append(np.sort(spelled.label * n_labels + spelled.related), n_labels**2)
    for neighbours, squared in zip(known[nearest.T], distances.T, strict=True):
        other = label[neighbours][pairs.face]
        key = label * n_labels + other
        is_other = (other != label) & (related[np.searchsorted(related, key)] != key)
        closeness = resemblance.closeness(squared) / max(resemblance.same_mean, 2)
        match = 1 / (1 + np.exp(EVEN_LOG_RATIO - resemblance.log_ratio(squared)))
        for row, values in zip(result, (closeness, match * probabilities[neighbours]), strict=True):
            np.maximum(row, values[pairs.face] * is_other, out=row)
    return result


@njit(cache=True, nogil=True)
def _keep_nearest(
    products: Matrix,
    squares: NDArray[np.float32],
    bags: Indices,
    known_bags: Indices,
    nearest: Indices,
    distances: Matrix,
) -> None:
    for i in range(len(products)):
        worst = distances[i, -1]
        for k in range(len(squares)):
            distance = products[i, k] + squares[k]
            if distance < worst and known_bags[k] != bags[i]:
                place = N_NEAREST - 1
                while place and distance < distances[i, place - 1]:
                    distances[i, place] = distances[i, place - 1]
                    nearest[i, place] = nearest[i, place - 1]
                    place -= 1
                distances[i, place], nearest[i, place] = distance, k
                worst = distances[i, -1]
