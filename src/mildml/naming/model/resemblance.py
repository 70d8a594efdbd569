"""What a distance between two faces means in this collection, found without any labelled face.

Faces in one photo, or in photos that share no name, show different people. Faces in photos that
share a name are a mixture of the same person and different ones, which EM separates.
"""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mildml.bags.parse import Indices, run_starts
from mildml.naming.model.prior import Matrix
from mildml.naming.pairs import Floats, Pairs, run_numbers, run_places

# Closeness is minus the log of a squared distance, in standard deviations of strangers' closeness.
CLOSENESS = np.linspace(-4, 28, 1601)
STRANGER_TAIL, SAME_TAIL = 12, 6  # degrees of freedom of the two Student distributions
# However close, two faces may be one person who goes by neither photo's names.
HIGHEST_RATIO = 1000.0
COPY_SHARE = 0.08  # of the squared distance between strangers
MOST_STRANGERS, MOST_COUPLES = 6_000, 12_000

Couples = tuple[Indices, Indices]


@dataclass(frozen=True)
class Resemblance:
    """The defaults are what is assumed of a collection too small to tell."""

    centre: list[float]
    scale: float = 0.0  # vectors are divided by this, or by their own lengths if it is 0
    stranger_mean: float = -0.7
    stranger_spread: float = 0.3
    same_mean: float = 1.5
    same_spread: float = 1.4
    copy_distance: float = 0.1  # squared; anything closer is the same picture again
    axes: list[list[float]] | None = None  # if any, vectors are projected on these first

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Resemblance":
        return cls(**fields)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def prepare(self, X: Matrix, rows: Indices | None = None) -> Matrix:
        """The vectors (of `rows`) whose squared distances the other methods take."""
        width = len(self.axes or self.centre)
        if X.shape[1] != width:
            raise ValueError(f"X has {X.shape[1]} columns, but the habits are for {width}.")
        if self.axes:
            X = X @ np.array(self.axes, np.float32)
        vectors = X.astype(np.float32) if rows is None else X[rows].astype(np.float32, copy=False)
        vectors -= np.array(self.centre, np.float32)
        lengths = self.scale or np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        vectors /= np.maximum(lengths, 1e-30)
        return vectors

    def closeness(self, squared_distances: Floats) -> Floats:
        raw = -np.log(np.maximum(squared_distances, 1e-12))
        scaled = (raw - self.stranger_mean) / self.stranger_spread
        return np.asarray(np.clip(scaled, CLOSENESS[0], CLOSENESS[-1]))

    def log_ratio(self, squared_distances: Floats) -> Floats:
        """How much likelier a distance is for one person than for two, as a logarithm."""
        return np.asarray(np.interp(self.closeness(squared_distances), CLOSENESS, self.table))

    @cached_property
    def table(self) -> Floats:
        """`log_ratio` at each of `CLOSENESS`, made to never fall."""
        same = _student(CLOSENESS, self.same_mean, self.same_spread, SAME_TAIL)
        ratio = 1 / (_student(CLOSENESS, 0, 1, STRANGER_TAIL) / same + 1 / HIGHEST_RATIO)
        typical = np.searchsorted(CLOSENESS, 0)
        ratio[: typical + 1] = np.minimum.accumulate(ratio[typical::-1])[::-1]
        return np.asarray(np.log(np.maximum.accumulate(ratio)))


def fit_resemblance(X: Matrix, pairs: Pairs, probabilities: Floats) -> Resemblance:
    """Calibrate by direction and by distance, and keep whichever tells people apart better."""
    (first, second), chance = _sharing_a_name(pairs, probabilities)
    unrelated = strangers(pairs)
    faces, numbers = np.unique(np.concatenate([*unrelated, first, second]), return_inverse=True)
    apart, together = (part.reshape(2, -1) for part in np.split(numbers, [2 * len(unrelated[0])]))
    sample = X[pairs.source_row[faces]]
    if apart.size == 0:
        return Resemblance([0.0] * X.shape[1])
    # Strangers give a centre that one much photographed person cannot pull onto themselves.
    weights = np.bincount(apart.ravel(), minlength=len(faces)) / apart.size
    centre = np.einsum("i,ij->j", weights, sample)
    radius = np.sqrt(np.square(sample - centre.astype(np.float32)).sum(axis=1) @ weights) or 1.0
    other_names = (
        pairs.name_set[pairs.bag_of_face[first]] != pairs.name_set[pairs.bag_of_face[second]]
    )

    fits = []
    for scale in 0.0, float(radius):
        start = Resemblance(centre.tolist(), scale)
        vectors = start.prepare(sample)
        distances = _squared_distances(vectors, *apart), _squared_distances(vectors, *together)
        fits.append(_fit_distributions(start, *distances, chance, other_names))
    (by_direction, gain), (by_distance, other_gain) = fits
    return by_distance if X.shape[1] < 4 or other_gain > 1.1 * abs(gain) + 5 else by_direction


def _fit_distributions(
    start: Resemblance, apart: Floats, together: Floats, chance: Floats, other_names: NDArray[Any]
) -> tuple[Resemblance, float]:
    """The fit, and the log likelihood that it gains over all faces being strangers."""
    low, middle, high = np.percentile(-np.log(np.maximum(apart, 1e-12)), [16, 50, 84])
    trust = len(apart) / (len(apart) + 2)
    spread = np.sqrt(trust * ((high - low) / 2) ** 2 + (1 - trust) ** 2 * start.stranger_spread**2)
    copy_distance = COPY_SHARE * np.exp(-middle)
    close = together < copy_distance
    # Copies keep their names. If close faces do not, these features are just that good.
    if np.count_nonzero(close & other_names) > 0.3 * (chance @ other_names) + 2:
        copy_distance = COPY_SHARE * np.median(together[close & other_names])
    fit = replace(
        start,
        stranger_mean=float(middle),
        stranger_spread=float(max(spread, 1e-3)),
        copy_distance=float(copy_distance),
    )
    distinct = together > copy_distance
    closeness, chance = fit.closeness(together[distinct]), chance[distinct]
    stranger = (1 - chance) * _student(closeness, 0, 1, STRANGER_TAIL)
    mean, spread = 3.0, 3.0
    for _ in range(25):
        same = chance * _student(closeness, mean, spread, SAME_TAIL)
        share = same / (same + stranger)
        weights = share * (SAME_TAIL + 1) / (SAME_TAIL + ((closeness - mean) / spread) ** 2)
        mean = max((weights @ closeness + start.same_mean) / (weights.sum() + 1), 0.0)
        scatter = weights @ (closeness - mean) ** 2 + 3 * (1 + mean / 4) ** 2
        spread = max(np.sqrt(scatter / (share.sum() + 3)), 1.0)
    gain = np.log((same + stranger) * (1 - chance) / stranger).sum()
    return replace(fit, same_mean=float(mean), same_spread=float(spread)), float(gain)


def _student(values: Floats, mean: float, spread: float, tail: int) -> Floats:
    height = np.exp(-1 / (4 * tail)) / np.sqrt(2 * np.pi) / spread  # within 0.02% of the exact
    return np.asarray(height * (1 + ((values - mean) / spread) ** 2 / tail) ** (-(tail + 1) / 2))


def _squared_distances(vectors: Matrix, first: Indices, second: Indices) -> Floats:
    squares = np.empty(len(first))
    for start in range(0, len(first), 512):
        part = slice(start, start + 512)
        differences = vectors[first[part]] - vectors[second[part]]
        squares[part] = np.einsum("ij,ij->i", differences, differences)
    return squares


def strangers(pairs: Pairs) -> Couples:
    """A sample of couples of faces that show two different people."""
    n_faces = len(pairs.source_row)
    drawn = np.random.default_rng(0).integers(n_faces, size=(2, min(MOST_STRANGERS, n_faces**2)))
    first, second = np.divmod(np.unique(drawn.min(axis=0) * n_faces + drawn.max(axis=0)), n_faces)
    first, second = first[first != second], second[first != second]
    bag, other_bag = pairs.bag_of_face[first], pairs.bag_of_face[second]
    unrelated = _share_no_name(pairs, bag, other_bag)
    if np.count_nonzero(unrelated) > max(len(first) / 2, 50):
        return first[unrelated], second[unrelated]
    beside = np.flatnonzero(run_places(pairs.face_start) > 0)[:MOST_STRANGERS]
    if len(beside) + np.count_nonzero(unrelated) < 3:
        return first, second
    return np.append(first[unrelated], beside), np.append(second[unrelated], beside - 1)


def _share_no_name(pairs: Pairs, bags: Indices, others: Indices) -> NDArray[np.bool_]:
    def keys(chosen: Indices) -> Indices:
        start = run_starts(pairs.mention_counts[chosen])
        couple = run_numbers(start)
        mentions = pairs.mention_start[chosen][couple] + run_places(start)
        return np.asarray(couple * len(pairs.labels) + pairs.label[mentions])

    unrelated = (pairs.mention_counts[bags] > 0) & (pairs.mention_counts[others] > 0)
    shared = np.intersect1d(keys(bags), keys(others), assume_unique=True)
    unrelated[shared // max(len(pairs.labels), 1)] = False
    return np.asarray(unrelated)


def _sharing_a_name(pairs: Pairs, probabilities: Floats) -> tuple[Couples, Floats]:
    """Faces from two photos of one name, and the prior chance that both are its person."""
    by_label = np.argsort(pairs.label, kind="stable")
    steps = (1, 2, 3) if len(by_label) < 3000 else (1,)
    mentions = np.hstack([[by_label[step:], by_label[:-step]] for step in steps])
    mentions = mentions[:, pairs.label[mentions[0]] == pairs.label[mentions[1]]]
    # Mentions are in random order: the first ones are a fair sample.
    mentions = mentions[:, np.argsort(mentions[0], kind="stable")[:MOST_COUPLES]]
    bags = pairs.bag_of_mention[mentions]
    sizes = pairs.face_counts[bags]
    start = run_starts(sizes[0] * sizes[1])
    start = start[: np.searchsorted(start, 20 * MOST_COUPLES) + 1]
    couple = run_numbers(start)
    faces = pairs.face_start[bags[:, couple]] + np.divmod(run_places(start), sizes[1, couple])
    column = (mentions - pairs.mention_start[bags])[:, couple]
    chance = 0.97 * probabilities[pairs.first_pair[faces] + column].prod(axis=0)
    kept = np.flatnonzero(chance > 0.05 / (sizes[0] * sizes[1])[couple])[:MOST_COUPLES]
    return (faces[0, kept], faces[1, kept]), chance[kept]
