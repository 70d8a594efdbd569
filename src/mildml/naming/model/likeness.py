"""Are these one person? The one measure, for the namer, the people layer and `verify`.

A person is a hidden direction in the space of vectors, and each face is a noisy draw around it.
Averaging faces removes noise, so two averages of one person are expected to be closer than two
single faces are.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.bags.parse import run_starts
from mildml.naming.pairs import Pairs, run_numbers, run_places

STRANGER_TAIL, OWN_TAIL = 14, 5  # degrees of freedom of the two Student distributions
# One person's cosines spread this much more than strangers', or by this share of their level.
OWN_SPREAD, OWN_SHARE = 1.25, 0.22
# About this many of a collection's faces are of a person's close family, who are this much as
# alike as one person is.
KIN_FACES, MOST_KIN, KIN_SHARE_OF_OWN = 3, 0.1, 0.35
# What is assumed of a collection too small to tell, and how many faces that is worth.
USUAL_SPREAD, WEAK_SPREAD, SPREAD_WORTH = 0.13, 0.26, 8
USUAL_OWN, OWN_WORTH = 0.55, 4
MOST_STRANGERS, BLOCK = 8_000, 2048
FEWEST_COLUMNS = 8  # with fewer, a direction alone says too little, so the length is kept too


@dataclass(frozen=True)
class Likeness:
    """A collection's scale of cosines. About `centre`, strangers are at 0."""

    centre: list[float]
    spread: float  # of strangers' cosines, stretched
    own: float = USUAL_OWN  # the usual cosine of two faces of one person
    kin: float = 0.0  # the chance that two different people are close relatives
    lift: float = 0.0  # if not 0, a further column

    def points(self, X: Vectors, rows: Indices | None = None) -> Vectors:
        """Unit vectors whose inner products are the cosines. A zero row resembles nothing."""
        if X.shape[1] != len(self.centre):
            raise ValueError(
                f"X has {X.shape[1]} columns, but the habits are for {len(self.centre)}."
            )
        points = np.array(X, np.float32) if rows is None else X[rows]
        is_blank = ~points.any(axis=1)
        points -= np.array(self.centre, np.float32)
        if self.lift:
            return _onto_sphere(points / self.lift)
        lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
        points /= np.where(is_blank | (lengths == 0), np.inf, lengths)[:, None]
        return points

    def log_ratio(
        self, sum_a: Vectors, n_a: ArrayLike, sum_b: Vectors, n_b: ArrayLike, kin: float = 0.0
    ) -> Floats:
        """How much likelier two sets of faces are for one person than for two, as a logarithm.

        Each row of a sum is a weighted sum of `points`, and `n` is the sum of its weights. Give
        `kin` where close relatives are likelier than among any two of the collection's people.
        """
        a, b = (np.sqrt(np.einsum("...i,...i", sums, sums)) for sums in (sum_a, sum_b))
        cosine = np.einsum("...i,...i", sum_a, sum_b) / np.maximum(a * b, 1e-30)
        lengths = a / np.maximum(n_a, 1e-30), b / np.maximum(n_b, 1e-30)
        return np.where(a * b > 0, self.at_cosine(cosine, *lengths, kin=kin), 0.0)

    def between(self, sums: Vectors, n: ArrayLike, one: Indices, other: Indices) -> Floats:
        """`log_ratio` for couples of rows of `sums`, without copying them all."""
        norms = np.maximum(np.sqrt(np.einsum("ij,ij->i", sums, sums)), 1e-15)
        lengths, ratios = norms / np.maximum(n, 1e-30), np.empty(len(one))
        for start in range(0, len(one), BLOCK):
            a, b = one[start : start + BLOCK], other[start : start + BLOCK]
            cosine = np.einsum("ij,ij->i", sums[a], sums[b]) / (norms[a] * norms[b])
            ratios[start : start + BLOCK] = self.at_cosine(cosine, lengths[a], lengths[b])
        return ratios

    def at_cosine(
        self, cosine: ArrayLike, length: ArrayLike = 1, other_length: ArrayLike = 1, kin: float = 0
    ) -> Floats:
        """`log_ratio` for two averages of those lengths: 1 for a single face, less for several."""
        shortest = np.sqrt(self.own)
        lengths = np.maximum(length, shortest) * np.maximum(other_length, shortest)
        seen = np.maximum(_stretched(cosine), -self.spread)
        expected = _stretched(np.minimum(self.own / lengths, (1 + self.own) / 2))
        own_spread = max(OWN_SPREAD * self.spread, OWN_SHARE * float(_stretched(self.own)))
        own = _student(seen - expected, own_spread, OWN_TAIL)
        stranger = _student(seen, self.spread, STRANGER_TAIL)
        relative = _student(seen - KIN_SHARE_OF_OWN * expected, own_spread, STRANGER_TAIL)
        kin = max(kin, self.kin)
        return np.asarray(np.log(own / ((1 - kin) * stranger + kin * relative + 1e-300)))


def measure_strangers(X: Vectors, pairs: Pairs, weak_features: bool = False) -> Likeness:
    """The centre and the spread, from faces that the photos and captions show to be two people."""
    kin = min(KIN_FACES / max(len(X), 1), MOST_KIN)
    usual = max(WEAK_SPREAD if weak_features else USUAL_SPREAD, min(X.shape[1] ** -0.5, 0.4))
    first, second = (pairs.source_row[faces] for faces in strangers(pairs))
    is_narrow = X.shape[1] < FEWEST_COLUMNS
    if len(first) == 0 and (weak_features or is_narrow):
        # These vectors are nowhere near 0 for strangers, so any two faces have to stand in.
        first = pairs.source_row[:MOST_STRANGERS]
        second = np.roll(first, 1)
    if len(first) == 0:
        return Likeness([0.0] * X.shape[1], usual, kin=kin)

    rows, numbers = np.unique(np.append(first, second), return_inverse=True)
    sample, (first, second) = X[rows], numbers.reshape(2, -1)
    centre = np.bincount(numbers) @ sample.astype(float) / len(numbers)
    lift = 0.0
    if is_narrow:
        lift = float(np.sqrt(np.square(sample - centre).sum(axis=1).mean())) or 1.0
    else:
        # The mean of a few people would push them to opposite sides, so go only as far towards
        # it as brings their median inner product to 0.
        centred = sample - centre.astype(np.float32)
        overshoot = -np.median(products(centred, first, centred, second))
        centre *= 1 - np.sqrt(np.clip(overshoot / max(centre @ centre, 1e-60), 0, 1))
    points = Likeness(centre.tolist(), usual, lift=lift).points(sample)
    seen = _stretched(products(points, first, points, second))
    spread = max(np.quantile(seen, 0.95) / 1.7, np.quantile(seen, 0.84), usual / 2)
    spread = np.sqrt((len(rows) * spread**2 + SPREAD_WORTH * usual**2) / (len(rows) + SPREAD_WORTH))
    return Likeness(centre.tolist(), float(min(spread, 0.5)), kin=kin, lift=lift)


def usual_cosine(cosines: Floats, chances: Floats, weights: Floats) -> float:
    """`Likeness.own`, from the cosines of faces that are one person with those chances."""
    total = weights @ (chances * cosines) + OWN_WORTH * USUAL_OWN
    return float(np.clip(total / (weights @ chances**2 + OWN_WORTH), 0.05, 0.98))


def products(first: Vectors, rows: Indices, second: Vectors, other_rows: Indices) -> Floats:
    """The inner product of each `first[rows]` with its `second[other_rows]`."""
    result = np.empty(len(rows))
    for start in range(0, len(rows), 1024):
        part = slice(start, start + 1024)
        result[part] = np.einsum("ij,ij->i", first[rows[part]], second[other_rows[part]])
    return result


def strangers(pairs: Pairs) -> tuple[Indices, Indices]:
    """A sample of couples of faces from one photo, or from two whose captions share no name."""
    listed = np.flatnonzero(pairs.mention_counts[pairs.bag_of_face] > 0)[:MOST_STRANGERS]
    steps = range(1, min(MOST_STRANGERS // max(len(listed), 1), len(listed) // 2) + 1)
    first = np.tile(listed, len(steps))
    second = np.concatenate([listed[:0], *(np.roll(listed, 7 * step) for step in steps)])
    apart = _share_no_name(pairs, pairs.bag_of_face[first], pairs.bag_of_face[second])
    beside = np.flatnonzero(run_places(pairs.face_start) > 0)[: MOST_STRANGERS // 4]
    return np.append(first[apart], beside), np.append(second[apart], beside - 1)


def _share_no_name(pairs: Pairs, bags: Indices, others: Indices) -> Flags:
    def keys(chosen: Indices) -> Indices:
        start = run_starts(pairs.mention_counts[chosen])
        couple = run_numbers(start)
        mentions = pairs.mention_start[chosen][couple] + run_places(start)
        return np.asarray(couple * len(pairs.labels) + pairs.label[mentions])

    apart = np.ones(len(bags), bool)
    shared = np.intersect1d(keys(bags), keys(others), assume_unique=True)
    apart[shared // max(len(pairs.labels), 1)] = False
    return apart


def _onto_sphere(vectors: Vectors) -> Vectors:
    """The inverse stereographic projection, which keeps near points near."""
    squares = np.square(vectors).sum(axis=1, keepdims=True)
    return np.asarray(np.hstack([2 * vectors, squares - 1]) / (squares + 1), np.float32)


def _stretched(cosine: ArrayLike) -> Floats:
    """Fisher's transform, under which cosines are about normal however few the dimensions."""
    return np.asarray(np.arctanh(np.clip(cosine, -0.999, 0.999), dtype=np.float64))


def _student(distance: Floats, spread: float, tail: int) -> Floats:
    """But for a factor that is the same for every spread and tail."""
    falloff = (1 + (distance / spread) ** 2 / tail) ** (-(tail + 1) / 2)
    return np.asarray(falloff * np.exp(-1 / (4 * tail)) / spread)
