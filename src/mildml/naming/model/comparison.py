"""Each face against a person's other faces: the likelihood of the joint model."""

from typing import NamedTuple

import numpy as np

from mildml.arrays import Floats, Indices, Vectors
from mildml.compiling import compiled
from mildml.naming.model.likeness import Likeness

MOST_EXAMPLES = 48  # of a person's faces, that a face is compared with one by one
LEAST_EXAMPLE = 0.05
COSINES = np.linspace(-1, 1, 1001)


class Match(NamedTuple):
    """Per pairing of a face with a person, from the person's faces in other photos."""

    faces: Floats  # their expected number
    known: Floats  # the chance that there is one at all
    cosine: Floats  # the mean of this face's cosines with them
    by_mean: Floats  # the log likelihood ratio from their average
    by_example: Floats  # and from each on its own, which allows for several ages

    @property
    def log_ratio(self) -> Floats:
        either = np.exp((self.by_mean + self.by_example) / 2)
        return np.asarray(np.log(self.known * either + 1 - self.known))


class Comparison:
    """Pairings of faces with persons. Those with one `source` never vouch for each other."""

    def __init__(self, points: Vectors, face: Indices, person: Indices, source: Indices) -> None:
        keys = person * (source.max(initial=0) + 1) + source
        self._points, self._order = points, np.argsort(keys, kind="stable")
        self._face = face[self._order]
        self._source_start = _changes(keys[self._order])
        self._person_start = _changes(person[self._order][self._source_start[:-1]])

    def __call__(self, weights: Floats, likeness: Likeness) -> Match:
        """`weights` says how far each pairing's face counts as its person's."""
        ratios = np.exp(likeness.at_cosine(COSINES))
        starts = self._source_start, self._person_start
        sums = np.empty((len(weights), 5))
        sums[self._order] = _compare(
            self._points, self._face, weights[self._order], *starts, ratios
        )
        faces, known, product, length, ratio = sums.T
        count = np.maximum(faces, 1e-6)
        by_mean = likeness.at_cosine(product / np.maximum(length, 1e-6), length / count)
        seen = (faces > 1e-4) & (length > 1e-6) & (product != 0)
        return Match(faces, known * seen, product / count, by_mean * seen, np.log(ratio) * seen)


def _changes(values: Indices) -> Indices:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.diff(values, prepend=-1, append=-2)[: len(values) + 1])


@compiled(nogil=True, fastmath=True)
def _compare(
    points: Vectors,
    face: Indices,
    weight: Floats,
    source_start: Indices,
    person_start: Indices,
    ratios: Floats,
) -> Floats:
    width = points.shape[1]
    out = np.empty((len(face), 5))
    total, others = np.empty(width), np.empty(width)
    examples = np.empty(MOST_EXAMPLES, np.intp)
    log_absent = np.empty(len(source_start))
    for person in range(len(person_start) - 1):
        for k in range(width):
            total[k] = 0.0
        count, all_absent, n_examples = 0.0, 0.0, 0
        for source in range(person_start[person], person_start[person + 1]):
            here = 0.0
            for pair in range(source_start[source], source_start[source + 1]):
                here += weight[pair]
                for k in range(width):
                    total[k] += weight[pair] * points[face[pair], k]
                if weight[pair] > LEAST_EXAMPLE and n_examples < MOST_EXAMPLES:
                    examples[n_examples] = pair
                    n_examples += 1
            log_absent[source] = np.log(max(1 - here, 1e-6))
            count += here
            all_absent += log_absent[source]

        for source in range(person_start[person], person_start[person + 1]):
            first, last = source_start[source], source_start[source + 1]
            rest, square = count, 0.0
            for k in range(width):
                others[k] = total[k]
            for pair in range(first, last):
                rest -= weight[pair]
                for k in range(width):
                    others[k] -= weight[pair] * points[face[pair], k]
            for k in range(width):
                square += others[k] * others[k]
            for pair in range(first, last):
                product, ratio, examined = 0.0, 1e-6, 1e-6
                for k in range(width):
                    product += others[k] * points[face[pair], k]
                for e in range(n_examples):
                    other = examples[e]
                    if other < first or other >= last:
                        cosine = np.float32(0)
                        for k in range(width):
                            cosine += points[face[pair], k] * points[face[other], k]
                        step = int((cosine + 1) / 2 * (len(ratios) - 1) + 0.5)
                        ratio += weight[other] * ratios[step]
                        examined += weight[other]
                out[pair, 0] = max(rest, 0.0)
                out[pair, 1] = 1 - np.exp(min(all_absent - log_absent[source], 0.0))
                out[pair, 2] = product
                out[pair, 3] = np.sqrt(square)
                out[pair, 4] = ratio / examined
    return out
