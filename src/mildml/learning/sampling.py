"""An unbiased sample of the objective's pairs, in time and memory linear in the collection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from mildml.arrays import Floats, Indices
from mildml.bags.parse import Bags, run_starts
from mildml.learning.objective.compiled.logistic import weigh_pairs
from mildml.learning.objective.compiled.pairs import gather_gradient, select_faces
from mildml.learning.objective.inputs import (
    checked_faces,
    checked_metric,
    name_weights,
    named_bags,
    pair_factors,
    require_negative_pair,
    require_shared_name,
)
from mildml.learning.objective.projection import Projection
from mildml.learning.objective.threads import one_blas_thread, run_in_order

_CHUNK_PAIRS = 16_384
_PILOT_PAIRS = 4096
_MOST_DRAWS_PER_PAIR = 20


@dataclass(frozen=True)
class PairSample:
    """Pairs of bags, in ascending order.

    Attributes
    ----------
    pairs : array of shape (n, 2)
        Bag numbers, the smaller first.
    names : array of shape (n,)
        The label number of each pair's rarest shared name; -1 for a negative pair.
    weights : array of shape (n,)
        They sum to 1, and a mean under them estimates that over all such pairs.
    population : float
        An unbiased estimate of how many such pairs there are.
    """

    pairs: Indices
    names: Indices
    weights: Floats
    population: float


def sample_positive_pairs(
    bags: Bags, n_pairs: int, random_state: Any = None, *, even_names: bool = False
) -> PairSample:
    """About ``n_pairs`` pairs that share a name, or all of them if there are no more.

    A draw takes a name, then two of its bags. It is kept if no rarer name joins the two, so that a
    pair with several shared names is no likelier than another (Karp and Luby's method).
    """
    by_name = _name_matrix(bags).tocsc()
    bag_lists = by_name.indices.astype(np.intp), by_name.indptr.astype(np.intp)
    return _sample(bags, *bag_lists, True, even_names, n_pairs, random_state)


def sample_negative_pairs(bags: Bags, n_pairs: int, random_state: Any = None) -> PairSample:
    """About ``n_pairs`` pairs that have names but share none, or all if there are no more."""
    named = np.flatnonzero(bags.name_counts)
    return _sample(bags, named, run_starts([len(named)]), False, False, n_pairs, random_state)


def closest_faces(Z: Floats, bags: Bags, pairs: Indices) -> tuple[Indices, Floats]:
    """For each pair of bags, its two closest rows of Z and their squared distance."""
    Z, pairs = np.require(Z, requirements=["C", "W"]), np.ascontiguousarray(pairs, np.intp)
    faces, distances = np.empty_like(pairs), np.empty(len(pairs), Z.dtype)

    def select(part: slice) -> None:
        select_faces(Z, bags.rows, bags.row_start, pairs[part], faces[part], distances[part])

    list(run_in_order(select, _chunks(len(pairs)), cost=32 * pairs.size * Z.shape[1]))
    return faces, distances


class SampledPairObjective:
    """`PairObjective` on a fixed sample of pairs: its loss and gradient are right on average.

    Parameters
    ----------
    X, y, groups, balanced, even_names
        As for `PairObjective`.
    n_pairs : int
        About half are positive. A class with no more pairs than that is taken whole.
        There are at most 20 draws for each pair wanted, so fewer negative pairs are kept when over
        95% of pairs are positive. ``balanced=False`` leaves a bias of the order of ``1 / n_pairs``.
    random_state : int, Generator, RandomState or None

    Attributes
    ----------
    positive_pairs, negative_pairs : int
        Estimates for the whole collection.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: Any,
        groups: Any = None,
        *,
        balanced: bool = True,
        even_names: bool = False,
        n_pairs: int = 2_000_000,
        random_state: Any = None,
    ) -> None:
        if n_pairs < 2:
            raise ValueError(f"n_pairs must be at least 2, got {n_pairs}.")
        faces, self._centre = checked_faces(X)
        bags, rows = named_bags(y, groups, len(faces))
        require_shared_name(bags)
        random = _generator(random_state)
        positives = sample_positive_pairs(bags, n_pairs // 2, random, even_names=even_names)
        negatives = sample_negative_pairs(bags, n_pairs // 2, random)
        self.positive_pairs = round(positives.population)
        self.negative_pairs = round(negatives.population)
        require_negative_pair(negatives.population)
        positive, negative = pair_factors(positives.population, 1, negatives.population, balanced)
        self._factors = positive, negative * negatives.population / len(negatives.pairs)
        self._sharing = np.pad(positives.weights, (0, len(negatives.pairs))).astype(faces.dtype)

        # Only the bags in the sample are projected.
        pairs = np.concatenate([positives.pairs, negatives.pairs])
        ends_of_bag = np.bincount(pairs.ravel(), minlength=bags.n_bags)
        sampled = ends_of_bag > 0
        self._bags, sampled_rows = bags.take(sampled)
        self._pairs = (np.cumsum(sampled, dtype=np.intp) - 1)[pairs]
        self._ends = np.argsort(pairs.ravel(), kind="stable")
        self._end_start = run_starts(ends_of_bag[sampled])
        self._projection = Projection(faces, self._centre, rows[sampled_rows])

    def __call__(self, L: ArrayLike, b: float) -> tuple[float, Floats, float]:
        """The loss, its gradient in L, of shape (rank, n_features), and its gradient in b."""
        with one_blas_thread:
            return self._evaluate(checked_metric(L, self._centre), b)

    def _evaluate(self, metric: Floats, b: float) -> tuple[float, Floats, float]:
        terms = np.array([b, *self._factors], metric.dtype)
        Z = self._projection.forward(metric)
        faces, slopes = closest_faces(Z, self._bags, self._pairs)
        loss = weigh_pairs(slopes, self._sharing, terms)

        def half_gradient(span: slice) -> Floats:
            bags = self._bags.bag_of_row[span]
            ends = self._ends[self._end_start[bags[0]] : self._end_start[bags[-1] + 1]]
            gradient = np.zeros_like(Z[span])
            gather_gradient(Z, faces, slopes, ends, span.start, gradient)
            return gradient

        gradient_L = 2 * self._projection.backward(half_gradient, len(metric))
        return loss, gradient_L, -float(slopes.sum(dtype=np.float64))


def _sample(
    bags: Bags,
    members: Indices,
    start: Indices,
    positive: bool,
    even_names: bool,
    n_pairs: int,
    random_state: Any,
) -> PairSample:
    """Draw two bags from one of some lists: each name's bags if positive, else one list of all."""
    random = _generator(random_state)
    lengths = np.diff(start).astype(np.int64)
    available = lengths * (lengths - 1) // 2
    first_pair = np.cumsum(available) - available
    weights = name_weights(bags, even_names) if positive else np.ones(1)
    mass = available * weights
    rarest_shared = _RarestShared(bags)

    def kept(numbers: NDArray[np.int64]) -> tuple[Indices, Indices]:
        """The pairs with these numbers among all the lists' pairs, if they count; their lists."""
        source = np.searchsorted(first_pair, numbers, side="right") - 1
        # Number the pairs of a ring of members by their first member and the gap to the second.
        gap, one = np.divmod(numbers - first_pair[source], lengths[source])
        places = np.column_stack([one, (one + gap + 1) % lengths[source]])
        pairs = np.sort(members[start[source, None] + places], axis=1)
        keep = rarest_shared(pairs) == (source if positive else -1)
        return pairs[keep], source[keep]

    def draw(count: int) -> NDArray[np.int64]:
        source = np.repeat(np.arange(len(mass)), random.multinomial(count, mass / mass.sum()))
        return np.asarray(first_pair[source] + random.integers(available[source]))

    # A separate pilot sets the number of draws: stopping once there are enough would be a bias.
    draws = n_pairs
    if available.sum() > n_pairs:
        share = max(len(kept(draw(_PILOT_PAIRS))[0]) / _PILOT_PAIRS, 1 / _MOST_DRAWS_PER_PAIR)
        draws = max(int(n_pairs / share), int(32 / share))
    whole = available.sum() <= draws
    numbers = np.arange(available.sum()) if whole else draw(draws)
    found = [kept(numbers[part]) for part in _chunks(max(len(numbers), 1), 1 << 18)]
    pairs, source = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(pairs[:, 0].astype(np.int64) * bags.n_bags + pairs[:, 1], kind="stable")
    pairs, source = pairs[order], source[order]

    pair_weights = weights[source] if whole else np.ones(len(pairs))
    return PairSample(
        pairs,
        source if positive else np.full(len(pairs), -1),
        pair_weights / pair_weights.sum(),
        len(pairs) if whole else float((1 / weights[source]).sum() * mass.sum() / draws),
    )


class _RarestShared:
    """Gives each pair of bags its shared label with the fewest bags, or -1 if it has none."""

    def __init__(self, bags: Bags) -> None:
        self._label_of_rank = np.argsort(np.bincount(bags.names), kind="stable")
        self._ranks = _name_matrix(bags)[:, self._label_of_rank].sorted_indices()

    def __call__(self, pairs: Indices) -> Indices:
        shared = self._ranks[pairs[:, 0]].multiply(self._ranks[pairs[:, 1]])
        any_shared = np.diff(shared.indptr) > 0
        labels = np.full(len(pairs), -1)
        labels[any_shared] = self._label_of_rank[shared.indices[shared.indptr[:-1][any_shared]]]
        return labels


def _name_matrix(bags: Bags) -> csr_array:
    listed = np.ones(len(bags.names), bool), bags.names, bags.name_start
    return csr_array(listed, shape=(bags.n_bags, bags.names.max(initial=-1) + 1))


def _chunks(length: int, step: int = _CHUNK_PAIRS) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]


def _generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    return np.random.default_rng(random_state)
