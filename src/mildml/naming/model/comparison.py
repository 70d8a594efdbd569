"""Each face against a person's other faces: the likelihood of the joint model."""

from functools import partial
from typing import NamedTuple

import numpy as np

from mildml.arrays import Floats, Indices, Vectors
from mildml.compiling import compiled, in_threads
from mildml.naming.model.likeness import Likeness

MOST_EXAMPLES = 32  # of a person's faces, that a face is compared with one by one
LEAST_EXAMPLE = 0.05
BLOCK, PERSONS = 50_000, 1_000  # pairings, and persons, to work on at a time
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
        self._points, self._face, self._order = points, face, np.argsort(keys, kind="stable")
        self._source_start = _changes(keys[self._order])
        self._person_start = _changes(person[self._order][self._source_start[:-1]])

    def __call__(self, weights: Floats, likeness: Likeness) -> Match:
        """`weights` says how far each pairing's face counts as its person's."""
        ratios = np.exp(likeness.at_cosine(COSINES))
        columns, persons = np.empty((5, len(weights))), self._person_start
        fixed = self._points, self._face, self._order, weights, self._source_start, ratios, columns
        shares = [persons[start : start + PERSONS + 1] for start in range(0, len(persons), PERSONS)]
        in_threads(partial(_compare, *fixed), shares)
        for start in range(0, len(weights), BLOCK):
            faces, known, product, length, ratio = block = columns[:, start : start + BLOCK]
            count = np.maximum(faces, 1e-6)
            by_mean = likeness.at_cosine(product / np.maximum(length, 1e-6), length / count)
            is_seen = (faces > 1e-4) & (length > 1e-5) & (product != 0)
            block[1:] = np.array([known, product / count, by_mean, np.log(ratio)]) * is_seen
        return Match(*columns)


def _changes(values: Indices) -> Indices:
    """Where each run of equal values starts, and where the last one ends."""
    return np.flatnonzero(np.diff(values, prepend=-1, append=-2)[: len(values) + 1])


@compiled(nogil=True, fastmath=True)
def _compare(
    points: Vectors,
    face: Indices,
    order: Indices,
    weight: Floats,
    source_start: Indices,
    ratios: Floats,
    out: Floats,
    person_start: Indices,
) -> None:
    """Fill in a `Match`, but with the product and length of the others' sum, and a ratio."""
    width = points.shape[1]
    total, others = np.empty(width), np.empty(width, np.float32)
    examples = np.empty(MOST_EXAMPLES, np.intp)
    log_absent = np.empty(len(source_start))
    for person in range(len(person_start) - 1):
        for k in range(width):
            total[k] = 0.0
        count, all_absent, n_examples = 0.0, 0.0, 0
        for source in range(person_start[person], person_start[person + 1]):
            here = 0.0
            for place in range(source_start[source], source_start[source + 1]):
                share, point = weight[order[place]], points[face[order[place]]]
                here += share
                for k in range(width):
                    total[k] += share * point[k]
                if share > LEAST_EXAMPLE and n_examples < MOST_EXAMPLES:
                    examples[n_examples] = place
                    n_examples += 1
            log_absent[source] = np.log(max(1 - here, 1e-6))
            count += here
            all_absent += log_absent[source]

        for source in range(person_start[person], person_start[person + 1]):
            first, last = source_start[source], source_start[source + 1]
            rest, square = count, np.float32(0)
            for k in range(width):
                others[k] = total[k]
            for place in range(first, last):
                share, point = weight[order[place]], points[face[order[place]]]
                rest -= share
                for k in range(width):
                    others[k] -= np.float32(share) * point[k]
            for k in range(width):
                square += others[k] * others[k]
            for place in range(first, last):
                pair, point = order[place], points[face[order[place]]]
                product, ratio, examined = np.float32(0), 1e-6, 1e-6
                for k in range(width):
                    product += others[k] * point[k]
                for e in range(n_examples):
                    if examples[e] < first or examples[e] >= last:
                        other = order[examples[e]]
                        example, cosine = points[face[other]], np.float32(0)
                        for k in range(width):
                            cosine += point[k] * example[k]
                        ratio += (
                            weight[other] * ratios[int((cosine + 1) / 2 * (len(ratios) - 1) + 0.5)]
                        )
                        examined += weight[other]
                out[0, pair] = max(rest, 0.0)
                out[1, pair] = 1 - np.exp(min(all_absent - log_absent[source], 0.0))
                out[2, pair] = product
                out[3, pair] = np.sqrt(square)
                out[4, pair] = ratio / examined
