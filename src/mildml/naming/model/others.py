"""Evidence from a face's look-alikes anywhere in the collection, whatever their photos list."""

import numpy as np

from mildml.bags.parse import Indices
from mildml.compiling import compiled
from mildml.naming.model.evidence import Comparison
from mildml.naming.model.prior import Matrix
from mildml.naming.model.witnesses import Spelled
from mildml.naming.pairs import Flags, Floats

# Faces are compared with all others while that is cheap, and then with a random sample of them.
MOST_COUPLES, LEAST_SAMPLE = 200_000_000, 4096
USUAL_DIMENSIONS = 128
N_NEAREST = 8
BLOCK = 256
FAR = 1e30
KNOWN_LOG_RATIO, SEEN_LOG_RATIO = 4.6, 5.5  # at which two faces count as half a match


class Others:
    def __init__(self, comparison: Comparison, spelled: Spelled) -> None:
        pairs, resemblance = comparison.pairs, comparison.resemblance
        self._pairs, self._spelled = pairs, spelled
        self._nearest, distances = _nearest_elsewhere(comparison.vectors, pairs.bag_of_face)
        closeness = resemblance.closeness(distances) / max(resemblance.same_mean, 2)
        self._closeness = np.clip(closeness, 0, 3, dtype=np.float32)
        self._ratios = np.exp(resemblance.log_ratio(distances), dtype=np.float32) * (
            distances < FAR
        )
        self.sightings = self._count_sightings(distances > resemblance.copy_distance)

    def known_otherwise(self, probabilities: Floats) -> Matrix:
        """Two rows: per pair, the closeness and match of the best face with an unrelated name."""
        pairs = self._pairs
        named = np.flatnonzero(probabilities > 0.5)
        mention, chance = np.zeros(len(self._nearest), np.intp), np.zeros(len(self._nearest))
        mention[pairs.face[named]] = pairs.mention[named]
        chance[pairs.face[named]] = probabilities[named]
        is_other = ~self._have_name(mention, mention + 1)
        chances = chance.astype(np.float32)[self._nearest]
        values = self._closeness * (chances > 0), self._match(KNOWN_LOG_RATIO) * chances
        return np.stack([(value[pairs.face] * is_other).max(axis=1) for value in values])

    def _count_sightings(self, is_distinct: Flags) -> Matrix:
        """Per pair, rows that say how often the face is seen with this name, and without it."""
        pairs = self._pairs
        first, stop = (pairs.mention_start[pairs.bag_of_face + step] for step in (0, 1))
        is_listed = self._have_name(first, stop)
        # A photo without names, or a copy of this one, says nothing either way.
        telling = is_distinct & (first < stop)[self._nearest]
        match = (self._match(SEEN_LOG_RATIO) * telling)[pairs.face]
        listed, unlisted = ((match * flags).sum(axis=1) for flags in (is_listed, ~is_listed))
        total = listed + unlisted + 0.3
        closest = ((self._closeness * telling)[pairs.face] * ~is_listed).max(axis=1)
        rows = np.log1p(listed), np.log1p(unlisted), listed / total, unlisted / total, closest
        return np.stack(rows)

    def _match(self, even_log_ratio: float) -> Matrix:
        return np.asarray(self._ratios / (self._ratios + np.float32(np.exp(even_log_ratio))))

    def _have_name(self, first: Indices, stop: Indices) -> Flags:
        """Per pair and look-alike: whether one of that face's run of mentions may be this name."""
        pairs, spelled = self._pairs, self._spelled
        labels = pairs.label[pairs.mention]
        related_start = np.searchsorted(spelled.label, np.arange(len(pairs.labels) + 1))
        return _find_labels(
            (pairs.face, labels, np.argsort(labels)),
            (related_start, spelled.related),
            (first, stop, pairs.label),
            self._nearest,
        )


def _nearest_elsewhere(vectors: Matrix, bags: Indices) -> tuple[Indices, Matrix]:
    """Per face, the nearest sampled faces of other bags, and their squared distances."""
    size = max(LEAST_SAMPLE, MOST_COUPLES // len(vectors))
    size = min(len(vectors), size, size * USUAL_DIMENSIONS // vectors.shape[1] + 1)
    squares = np.einsum("ij,ij->i", vectors, vectors)
    sample = -2 * vectors[:size]  # bags are in random order
    nearest = np.zeros((len(vectors), N_NEAREST), np.intp)
    distances = np.full(nearest.shape, FAR, np.float32)
    for start in range(0, len(vectors), BLOCK):
        products = vectors[start : start + BLOCK] @ sample[: start + BLOCK].T
        _keep_nearest(products, start, size, squares, bags, nearest, distances)
    return nearest, distances


@compiled(nogil=True)
def _keep_nearest(
    products: Matrix,
    start: int,
    size: int,
    squares: Matrix,
    bags: Indices,
    nearest: Indices,
    distances: Matrix,
) -> None:
    """Each couple is met once, from its later face, and counts for both if both are sampled."""
    worst = distances[: products.shape[1], -1].copy()
    for i in range(start, start + len(products)):
        row, square, own_worst = products[i - start], squares[i], distances[i, -1]
        for k in range(min(i, size)):
            distance = row[k] + squares[k] + square
            if distance < own_worst and bags[k] != bags[i]:
                own_worst = _insert(nearest, distances, i, k, distance)
            if i < size and distance < worst[k] and bags[k] != bags[i]:
                worst[k] = _insert(nearest, distances, k, i, distance)


@compiled(inline="always")
def _insert(nearest: Indices, distances: Matrix, face: int, other: int, distance: float) -> float:
    """Put `other` in its place among the face's nearest, and return the farthest's distance."""
    place = N_NEAREST - 1
    if distance < distances[face, place]:
        while place and distance < distances[face, place - 1]:
            distances[face, place] = distances[face, place - 1]
            nearest[face, place] = nearest[face, place - 1]
            place -= 1
        distances[face, place], nearest[face, place] = distance, other
    return distances[face, -1]  # type: ignore[no-any-return]


@compiled(nogil=True)
def _find_labels(
    asked: tuple[Indices, Indices, Indices],
    spellings: tuple[Indices, Indices],
    mentions: tuple[Indices, Indices, Indices],
    nearest: Indices,
) -> Flags:
    faces, labels, by_label = asked
    related_start, related = spellings
    first, stop, label_of_mention = mentions
    found = np.zeros((len(faces), N_NEAREST), np.bool_)
    may_be = np.full(len(related_start), -1)  # per label, the last asked label that it may be
    label = -1
    for pair in by_label:
        if labels[pair] != label:
            label = labels[pair]
            may_be[label] = label
            for k in range(related_start[label], related_start[label + 1]):
                may_be[related[k]] = label
        for place in range(N_NEAREST):
            other = nearest[faces[pair], place]
            for mention in range(first[other], stop[other]):
                found[pair, place] |= may_be[label_of_mention[mention]] == label
    return found
