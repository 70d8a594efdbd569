"""Partial labels: each face is one of its candidates, and the same few people recur.

Expectation-maximisation alternates between a kernel ridge regression on the labels' posteriors and
new posteriors from its scores. Rows with the same candidates tend to be one scene, so they are
scored by a regression that left them all out. Otherwise it would learn the scene, and hand each row
its own guess back.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve, cholesky, solve_triangular
from scipy.sparse import csr_array
from scipy.special import logsumexp, softmax

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.blockwise import by_blocks
from mildml.bags.parse import Bags
from mildml.bags.space import Space, find_space

MOST_NAMES = 500
MOST_FITTED_ROWS = 20_000
MOST_LANDMARKS = 1500
N_FOLDS = 20
# The kernel is rebuilt after each of these runs of passes, in a metric whitened by their labels.
PASSES = (5, 10)
GAMMA = 1.0  # per mean squared distance
RIDGE = 0.3
N_NEIGHBOURS = 10
# The weights of the regression and of the neighbours' log vote in a label's score.
REGRESSION_WEIGHT, VOTE_WEIGHT = 20.0, 0.5
LEAST_VOTE = 0.05
# Whitening is smoothed as if by this many rows for each column, spread evenly.
SMOOTHING = 5.0
# In more dimensions than this, a vector's direction says more than its length.
MOST_COLUMNS_WITH_LENGTH = 20


def is_closed_set(bags: Bags) -> bool:
    """Whether every bag is one face, and nearly every mention is of a name seen five times."""
    mentions = np.bincount(bags.names)
    recurring = mentions[mentions >= 5].sum() >= 0.95 * mentions.sum() > 0
    return bool((bags.sizes == 1).all() and recurring and np.count_nonzero(mentions) <= MOST_NAMES)


@dataclass(frozen=True)
class _Kernel:
    """A Gaussian kernel at some training rows, in a metric that whitens one label's spread."""

    whitening: Floats
    landmarks: Floats  # whitened
    gamma: float

    def __call__(self, X: Floats) -> Floats:
        return np.exp(-self.gamma * _squared_distances(_whiten(X, self.whitening), self.landmarks))


@dataclass(frozen=True)
class CandidateModel:
    """The labels' posteriors for the training rows, and a classifier for new ones."""

    probabilities: Floats  # one for each of `bags.names`; a row's sum to 1
    space: Space
    kernel: _Kernel
    coefficients: Floats  # (n_landmarks, n_labels)
    intercepts: Floats
    temperature: float

    def scores(self, X: Any, rows: Indices) -> Floats:
        """Each label's log probability up to a constant, of shape (n_rows, n_labels)."""

        def score(block: Indices) -> Floats:
            values = self.kernel(self.space.coordinates(X, block))
            return (values @ self.coefficients + self.intercepts) / self.temperature

        return by_blocks(score, rows)

    def best_labels(self, bags: Bags) -> Indices:
        """Each training row's likeliest label number, or -1 if it has no candidate."""
        bag_of_name = np.repeat(np.arange(bags.n_bags), bags.name_counts)
        ranked = np.append(bags.names[np.lexsort((-self.probabilities, bag_of_name))], -1)
        return np.where(bags.name_counts > 0, ranked[bags.name_start[:-1]], -1)[bags.bag_of_row]


def fit_candidates(X: Any, bags: Bags) -> CandidateModel:
    """For bags of one row each. The result does not depend on the order of rows or labels."""
    listed = np.ones(len(bags.names), bool), bags.names, bags.name_start
    candidates = csr_array(listed, shape=(bags.n_bags, len(bags.labels)))
    named = np.flatnonzero(bags.name_counts)
    space = find_space(X, bags.rows[named], 0, np.random.default_rng(0))
    coordinates = space.coordinates(X, bags.rows[named])
    order = np.argsort(np.einsum("ij,ij->i", coordinates, coordinates), kind="stable")
    order = order[np.random.default_rng(0).permutation(len(order))][:MOST_FITTED_ROWS]
    fitted = named[order]
    model, posteriors = _fit(
        space, coordinates[order].astype(np.float64), candidates[fitted].toarray()
    )

    probabilities = np.empty(len(bags.names))
    places = csr_array((np.arange(len(bags.names)), *listed[1:]), shape=candidates.shape)

    def record(chosen: Indices, table: Floats) -> None:
        entries = places[chosen].tocoo()
        probabilities[entries.data] = table[entries.row, entries.col]

    record(fitted, posteriors)
    others = np.setdiff1d(named, fitted)
    for start in range(0, len(others), MOST_FITTED_ROWS):
        chosen = others[start : start + MOST_FITTED_ROWS]
        record(
            chosen, _posteriors(model.scores(X, bags.rows[chosen]), candidates[chosen].toarray())
        )
    return replace(model, probabilities=probabilities)


def _fit(space: Space, X: Floats, candidates: Flags) -> tuple[CandidateModel, Floats]:
    """For rows in random order, of which the first become the landmarks."""
    folds = _folds(candidates)
    posteriors = candidates / candidates.sum(axis=1, keepdims=True)
    for passes in PASSES:
        kernel = _whitened_kernel(X, posteriors)
        values = by_blocks(kernel, X)
        regression, votes = _Regression(values, folds), _neighbour_weights(values)
        for _ in range(passes):
            shares = posteriors.mean(axis=0)
            support = votes @ posteriors / (shares + 1 / len(X)) / len(shares)
            scores = REGRESSION_WEIGHT * regression.out_of_fold(posteriors - shares)
            scores += VOTE_WEIGHT * np.log(support + LEAST_VOTE)
            posteriors = _posteriors(scores, candidates)

    shares = posteriors.mean(axis=0)
    coefficients, left_out = regression.solve(posteriors - shares)
    intercepts = shares - values.mean(axis=0) @ coefficients
    temperature = _temperature(left_out + shares, candidates)
    model = CandidateModel(np.zeros(0), space, kernel, coefficients, intercepts, temperature)
    return model, _posteriors(scores / _temperature(scores, candidates), candidates)


class _Regression:
    """Kernel ridge regression on the landmarks (Nyström's method), for targets that change."""

    def __init__(self, values: Floats, folds: list[Indices]) -> None:
        n_landmarks = values.shape[1]
        self._root = cholesky(values[:n_landmarks] + 1e-6 * np.eye(n_landmarks))
        features = solve_triangular(self._root, (values - values.mean(axis=0)).T, trans="T").T
        self._features, self._folds = features, folds
        gram = features.T @ features + RIDGE * np.eye(n_landmarks)
        self._weights = cho_solve(cho_factor(gram), features.T).T
        # Woodbury's identity takes a fold's rows out of the fit.
        self._left_out = [
            np.linalg.solve(
                np.eye(len(rows)) - self._weights[rows] @ features[rows].T, self._weights[rows]
            )
            if len(rows) < n_landmarks
            else np.linalg.solve(gram - features[rows].T @ features[rows], features[rows].T).T
            for rows in folds
        ]

    def out_of_fold(self, targets: Floats) -> Floats:
        total, predictions = self._features.T @ targets, np.empty_like(targets)
        for rows, weights in zip(self._folds, self._left_out, strict=True):
            predictions[rows] = weights @ (total - self._features[rows].T @ targets[rows])
        return predictions

    def solve(self, targets: Floats) -> tuple[Floats, Floats]:
        """The coefficients of the kernel values, and each row's leave-one-out prediction."""
        solution = self._weights.T @ targets
        leverage = np.einsum("ij,ij->i", self._weights, self._features)[:, None]
        left_out = (self._features @ solution - leverage * targets) / (1 - leverage)
        return solve_triangular(self._root, solution), left_out


def _folds(candidates: Flags) -> list[Indices]:
    """Rows with the same candidates share a fold, unless they have only one to choose from."""
    packed = np.packbits(candidates, axis=1)
    _, first, scene = np.unique(packed, axis=0, return_index=True, return_inverse=True)
    number = np.argsort(np.argsort(first))[scene.ravel()]
    fold = np.where(candidates.sum(axis=1) > 1, number, np.arange(len(number))) % N_FOLDS
    return [np.flatnonzero(fold == value) for value in np.unique(fold)]


def _whitened_kernel(X: Floats, posteriors: Floats) -> _Kernel:
    width = X.shape[1]
    # Unit variances keep the factorisation accurate when one axis is huge.
    sizes = np.sqrt(np.square(X).sum(axis=0) + width)
    sums = posteriors.T @ X / sizes
    between = (sums.T / (posteriors.sum(axis=0) + 1e-9)) @ sums
    within = (X / sizes).T @ (X / sizes) - between + np.diag(SMOOTHING * width / sizes**2 + 1e-9)
    whitening = solve_triangular(cholesky(within), np.eye(width)) / sizes[:, None]
    landmarks = _whiten(X[:MOST_LANDMARKS], whitening)
    return _Kernel(whitening, landmarks, GAMMA / (2 * landmarks.var(axis=0).sum() or 1.0))


def _whiten(X: Floats, whitening: Floats) -> Floats:
    Z = X @ whitening
    if X.shape[1] > MOST_COLUMNS_WITH_LENGTH:
        Z /= np.linalg.norm(Z, axis=1, keepdims=True) + 1e-300
    return Z


def _neighbour_weights(values: Floats) -> csr_array:
    """Each row's closest landmarks but itself, weighted by one over their rank."""
    n_rows, n_landmarks = values.shape
    count = min(N_NEIGHBOURS, n_landmarks - 1)
    distances = -values
    np.fill_diagonal(distances, np.inf)
    closest = by_blocks(lambda block: np.argsort(block, axis=1)[:, :count], distances)
    weights = 1 / np.arange(1, count + 1)
    entries = np.tile(weights / weights.sum(), n_rows), closest.ravel()
    return csr_array((*entries, count * np.arange(n_rows + 1)), shape=(n_rows, n_rows))


def _temperature(scores: Floats, candidates: Flags) -> float:
    """The divisor of the scores under which the labels are likeliest to be among the candidates."""

    def loss(logarithm: float) -> float:
        scaled = scores / np.exp(logarithm)
        missed = logsumexp(scaled, axis=1) - logsumexp(scaled, axis=1, b=candidates)
        # One imagined mistake keeps a small, separable set from claiming certainty.
        return float(missed.sum() + np.mean(logsumexp(scaled, axis=1) - scaled.mean(axis=1)))

    from scipy.optimize import minimize_scalar  # slow to load, and naming photos never needs it

    spread = np.log(np.ptp(scores) or 1.0)
    return float(
        np.exp(minimize_scalar(loss, bounds=(spread - 6, spread), options={"xatol": 0.01}).x)
    )


def _posteriors(scores: Floats, candidates: Flags) -> Floats:
    return np.asarray(softmax(np.where(candidates, scores, -np.inf), axis=1))


def _squared_distances(first: Floats, second: Floats) -> Floats:
    norms = np.square(first).sum(axis=1)[:, None] + np.square(second).sum(axis=1)
    return np.asarray(np.maximum(norms - 2 * first @ second.T, 0))
