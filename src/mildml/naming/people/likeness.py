"""How alike two sets of faces are, as evidence that they show one person.

The namer compares single faces within a name. Merging, suggesting and grouping compare averages of
faces across thousands of people, so they depend on how rare a close stranger is.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from mildml.bags.parse import Indices
from mildml.naming.neighbours import unit_length
from mildml.naming.pairs import Flags, Floats

Vectors = NDArray[np.float32]

COPY_COSINE = 0.93  # closer faces are one picture saved twice, or as good as
STRANGER_TAIL, OWN_TAIL = 40, 4  # degrees of freedom of the two Student distributions
# One person's cosines spread this much more than strangers', or by this share of their level.
OWN_SPREAD, OWN_SHARE = 1.25, 0.2
# Of two people with related names this share are close family, who are this much as alike as one.
KIN, KIN_SHARE_OF_OWN = 0.03, 0.35
SAMPLED_PAIRS = 20_000
MANY_NAMES = 100
# What is assumed of a collection too small to tell, and how many faces that is worth. The spread
# errs on the wide side: too wide a guess costs suggestions, too narrow a one gives wrong names.
USUAL_SPREAD, SPREAD_WORTH = 0.26, 8
USUAL_OWN, OWN_WORTH = 0.55, 3
# Tiny, blurred and half hidden faces resemble each other, whoever they are.
CLEAR_SIZE, CLEAR_SHARE_OF_USUAL_SIZE = 32, 0.6  # either is enough
CLEAR_SHARE_OF_USUAL_SCORE = 0.94


class FaceSets(NamedTuple):
    """Weighted averages of faces."""

    direction: Vectors  # unit length, or zero for an empty set
    length: Floats  # of the average: 1 for a single face, less as the faces differ
    weight: Floats  # the sum of the weights
    trust: Floats  # the largest weight


def gather(faces: Vectors, rows: Indices, sets: Indices, weights: Floats, count: int) -> FaceSets:
    """Average `faces[rows]` into `count` sets, given each row's set and weight."""
    membership = csr_array((weights.astype(np.float32), (sets, rows)), (count, len(faces)))
    sums = membership @ faces
    total, trust = np.bincount(sets, weights, count).astype(float), np.zeros(count)
    np.maximum.at(trust, sets, weights)
    length = np.sqrt(np.einsum("ij,ij->i", sums, sums)) / np.maximum(total, 1e-9)
    return FaceSets(unit_length(sums), length, total, trust)


def cosines(first: Vectors, rows: Indices, second: Vectors, other_rows: Indices) -> Floats:
    """The inner product of each `first[rows]` with its `second[other_rows]`."""
    products = np.empty(len(rows))
    for start in range(0, len(rows), 2048):
        part = slice(start, start + 2048)
        products[part] = np.einsum("ij,ij->i", first[rows[part]], second[other_rows[part]])
    return products


@dataclass(frozen=True)
class Likeness:
    """The collection's own scale of cosines. About `centre`, strangers are at 0."""

    centre: list[float]
    spread: float  # of strangers' cosines, stretched
    own: float  # the usual cosine of two faces of one person
    clear_size: float  # the least of a clear face, in pixels
    clear_score: float  # and its least detector score
    weak: bool = False  # the features are weak, and the names too few to measure how weak

    def prepare(self, vectors: Vectors) -> Vectors:
        return _centred(vectors, np.array(self.centre, np.float32))

    def is_clear(self, boxes: Floats, detector_scores: Floats) -> Flags:
        large = boxes[:, 2:].min(axis=1) >= self.clear_size
        return np.asarray(large & (detector_scores >= self.clear_score))

    def log_ratio(
        self,
        cosine: Floats,
        length: Floats | float = 1.0,
        other_length: Floats | float = 1.0,
        kin: float = 0.0,
    ) -> Floats:
        """How much likelier a cosine is for one person than for two, as a logarithm.

        The lengths are those of the two `FaceSets`: averaging removes noise, so more is expected.
        `kin` is the chance that the two, if they are two, are close relatives.
        """
        shortest = np.sqrt(self.own)
        lengths = np.maximum(length, shortest) * np.maximum(other_length, shortest)
        expected = np.minimum(self.own / lengths, (1 + self.own) / 2)
        seen, expected = _stretched(cosine), _stretched(expected)
        own_spread = max(OWN_SPREAD * self.spread, OWN_SHARE * float(_stretched(self.own)))
        # Each density is held flat beyond its peak, so that the ratio never falls.
        own = _log_student(np.maximum(expected - seen, 0), own_spread, OWN_TAIL)
        other = _log_student(np.maximum(seen, 0), self.spread, STRANGER_TAIL)
        if kin:
            excess = np.maximum(seen - KIN_SHARE_OF_OWN * expected, 0)
            relative = _log_student(excess, own_spread, STRANGER_TAIL)
            other = np.log((1 - kin) * np.exp(other) + kin * np.exp(relative))
        return own - other

    def compare(self, sets: FaceSets, first: Indices, second: Indices, kin: float = 0.0) -> Floats:
        """`log_ratio` for pairs of sets."""
        cosine = cosines(sets.direction, first, sets.direction, second)
        return self.log_ratio(cosine, sets.length[first], sets.length[second], kin)


def measure_likeness(
    vectors: Vectors, name_of_face: Indices, boxes: Floats, detector_scores: Floats, weak: bool
) -> Likeness:
    """Fit the scale. `name_of_face` is -1 unless the face very probably has that name."""
    if len(vectors) == 0:
        return Likeness([0.0] * vectors.shape[1], USUAL_SPREAD, USUAL_OWN, 0.0, 0.0)
    random = np.random.default_rng(0)
    first, second, reliable = _strangers(name_of_face, random)
    centre = _centre(vectors, first, second)

    def centred_cosines(rows: Indices, other_rows: Indices) -> Floats:
        used, numbers = np.unique(np.append(rows, other_rows), return_inverse=True)
        faces = _centred(vectors[used], centre)
        return cosines(faces, numbers[: len(rows)], faces, numbers[len(rows) :])

    spread = USUAL_SPREAD
    if len(first):
        quantiles = np.quantile(_stretched(centred_cosines(first, second)), [0.025, 0.5, 0.995])
        # Pairs that are not surely strangers hide one person's faces in their upper tail.
        below, above = np.diff(quantiles) / [1.96, 2.58]
        seen = len(np.unique(first))
        variance = max(below, above * reliable) ** 2
        spread = _blend(variance, seen, USUAL_SPREAD**2, SPREAD_WORTH) ** 0.5
    weak = weak and not reliable
    if weak:
        # Strangers in one pose are much more alike, and few names cannot show by how much.
        spread = max(spread, USUAL_SPREAD)

    own = centred_cosines(*_sharing_a_name(name_of_face, random))
    own = own[own < COPY_COSINE] if 2 * np.count_nonzero(own < COPY_COSINE) > len(own) else own
    usual = USUAL_OWN
    if len(own):
        # Above the median, as wrong names and namesakes pull it down, and the more among few.
        level = 0.55 + 0.4 / len(own) ** 0.25
        usual = _blend(np.quantile(own, level), len(own), USUAL_OWN, OWN_WORTH)
    clear_size = min(CLEAR_SIZE, CLEAR_SHARE_OF_USUAL_SIZE * float(np.median(boxes[:, 2:])))
    clear_score = CLEAR_SHARE_OF_USUAL_SCORE * float(np.median(detector_scores))
    return Likeness(
        centre.tolist(), spread, float(np.clip(usual, 0.05, 1)), clear_size, clear_score, weak
    )


def _strangers(name_of_face: Indices, random: np.random.Generator) -> tuple[Indices, Indices, bool]:
    """Pairs of faces that are mostly of two people, and whether nearly all are."""
    named = name_of_face >= 0
    counts = np.bincount(name_of_face[named])
    reliable = len(counts) >= MANY_NAMES
    # Every name counts alike, or one much photographed person would be the centre. With few names
    # the other faces count too, or they would all lie to one side of it.
    weights = np.full(len(named), 0.0 if reliable else max(len(counts), 1) / max(counts.sum(), 1))
    weights[named] = 1 / counts[name_of_face[named]]
    size = min(SAMPLED_PAIRS, 10 * len(named) ** 2)
    first, second = random.choice(len(named), (2, size), p=weights / weights.sum())
    apart = (first != second) & ((name_of_face[first] != name_of_face[second]) | ~named[first])
    return first[apart], second[apart], reliable


def _sharing_a_name(name_of_face: Indices, random: np.random.Generator) -> Indices:
    """Pairs of faces with one name, as two rows: a few for each face."""
    named = random.permutation(np.flatnonzero(name_of_face >= 0))
    named = named[np.argsort(name_of_face[named], kind="stable")]
    pairs = np.hstack([[named[step:], named[:-step]] for step in (1, 2, 3)])
    pairs = pairs[:, name_of_face[pairs[0]] == name_of_face[pairs[1]]]
    return random.permutation(pairs, axis=1)[:, :SAMPLED_PAIRS]


def _centre(vectors: Vectors, first: Indices, second: Indices) -> Vectors:
    """The multiple of the strangers' mean about which their median inner product is 0.

    The mean itself would push a few people to opposite sides.
    """
    if len(first) == 0:
        return np.zeros(vectors.shape[1], np.float32)
    mean = vectors[np.append(first, second)].mean(axis=0)
    shared = np.median(cosines(vectors, first, vectors, second)) / max(mean @ mean, 1e-30)
    return np.asarray(mean * (1 - np.sqrt(1 - np.clip(shared, 0, 1))), np.float32)


def _centred(vectors: Vectors, centre: Vectors) -> Vectors:
    """Zero vectors say nothing about their faces, so they must not come to resemble each other."""
    faces = unit_length(vectors - centre)
    faces[~vectors.any(axis=1)] = 0
    return faces


def _stretched(cosine: Floats | float) -> Floats:
    """Fisher's transform, under which cosines are about normal however few the dimensions."""
    return np.asarray(np.arctanh(np.clip(cosine, -0.999, 0.999)))


def _blend(measured: float, count: int, usual: float, worth: int) -> float:
    return float((count * measured + worth * usual) / (count + worth))


def _log_student(distance: Floats, spread: float, tail: int) -> Floats:
    """But for a constant that is the same for every spread and tail."""
    falloff = (tail + 1) / 2 * np.log1p((distance / spread) ** 2 / tail)
    return np.asarray(-falloff - np.log(spread) - 1 / (4 * tail))
