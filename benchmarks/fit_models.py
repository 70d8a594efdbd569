"""Fit the two kinds of model in the namer's prior. Each learns what to add to a given score."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mildml.bags.parse import Indices, run_starts
from mildml.compiling import compiled
from mildml.naming.model.prior import Matrix, Network, Trees
from mildml.naming.pairs import Floats, run_places
from mildml.naming.photo.marginals import bag_marginals

BATCH_BAGS, EPOCHS, RATE, DECAY = 256, 12, 0.01, 0.5
N_TREES, DEPTH, TREE_RATE, LEAF_PENALTY, N_TRIED, N_BINS = 300, 6, 0.06, 30.0, 14, 32


class Examples(NamedTuple):
    # Per pair.
    features: Matrix
    base: Floats
    forced: Floats
    # Per bag.
    n_faces: Indices
    n_names: Indices


def fit_network(examples: Examples, bags: Indices, width: int, seed: int) -> Network:
    """Maximise the likelihood of the assignments in `bags` by AdamW, unknown faces summed out."""
    features, base, forced, n_faces, n_names = examples
    random = np.random.default_rng(seed)
    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 0.05)
    first_pair = run_starts(n_faces * n_names)
    shapes = (len(mean), width), (width,), (width + 1,)
    network = Network(*(0.08 * random.standard_normal(shape, np.float32) for shape in shapes))
    moments = [np.zeros((2, *shape), np.float32) for shape in shapes]
    batches = [
        batch
        for _ in range(EPOCHS)
        for batch in np.array_split(random.permutation(bags), len(bags) // BATCH_BAGS)
    ]
    for step, batch in enumerate(batches, 1):
        sizes = n_faces[batch] * n_names[batch]
        pairs = np.repeat(first_pair[batch], sizes) + run_places(run_starts(sizes))
        inputs = (features[pairs] - mean) / spread
        hidden = np.maximum(inputs @ network.weights + network.biases, 0)
        scores = base[pairs] + hidden @ network.readout[:-1] + network.readout[-1]
        error = bag_marginals(scores, n_faces[batch], n_names[batch])
        error -= bag_marginals(scores + forced[pairs], n_faces[batch], n_names[batch])
        error = error.astype(np.float32)
        inner = np.outer(error, network.readout[:-1]) * (hidden > 0)
        gradients = inputs.T @ inner, inner.sum(axis=0), np.append(error @ hidden, error.sum())
        rate = RATE * (1 - step / len(batches))
        for values, gradient, (first, second) in zip(network, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            values -= rate * (first / (np.sqrt(second / (1 - 0.99**step)) + 1e-6) + DECAY * values)
    weights = network.weights / spread[:, None]
    return Network(weights, network.biases - mean @ weights, network.readout)


def average(networks: list[Network]) -> Network:
    weights, biases, readouts = zip(*networks, strict=True)
    readout = np.append(np.array(readouts)[:, :-1], sum(part[-1] for part in readouts))
    return Network(np.hstack(weights), np.concatenate(biases), readout / len(networks))


def fit_trees(features: Matrix, base: Floats, target: Floats) -> Trees:
    """Gradient boosting of the logistic loss, from log odds `base`."""
    random = np.random.default_rng(0)
    sample = features[random.integers(len(features), size=10_000)]
    cuts = np.quantile(sample, np.arange(1, N_BINS) / N_BINS, axis=0).T.astype(np.float32)
    bins = np.array(list(map(np.searchsorted, cuts, features.T)), np.uint8)
    scores, trees = base.copy(), []
    for _ in range(N_TREES):
        chance = 1 / (1 + np.exp(-scores))
        drawn = np.flatnonzero(random.random(len(scores)) < 0.5)
        tried = random.integers(len(cuts), size=(DEPTH, N_TRIED))
        slope, curvature = (target - chance)[drawn], (chance * (1 - chance))[drawn]
        columns, steps, leaf = _grow(bins, drawn, tried, slope, curvature)
        totals = [np.bincount(leaf[drawn], values, 2**DEPTH) for values in (slope, curvature)]
        leaves = TREE_RATE * totals[0] / (totals[1] + LEAF_PENALTY)
        scores += leaves[leaf]
        trees.append((columns, cuts[columns, steps], leaves.astype(np.float32)))
    return Trees(*map(np.array, zip(*trees, strict=True)))


@compiled(fastmath=True)
def _grow(
    bins: NDArray[np.uint8], drawn: Indices, tried: Indices, slope: Floats, curvature: Floats
) -> tuple[Indices, Indices, Indices]:
    """The best question for each level in turn, and every row's leaf."""
    leaf = np.zeros(bins.shape[1], np.intp)
    columns, steps = np.zeros(len(tried), np.intp), np.zeros(len(tried), np.intp)
    for level in range(len(tried)):
        best = -1.0
        for column in tried[level]:
            sums = np.zeros((1 << level, N_BINS, 2))
            for k, row in enumerate(drawn):
                sums[leaf[row], bins[column, row], 0] += slope[k]
                sums[leaf[row], bins[column, row], 1] += curvature[k]
            gains = np.zeros(N_BINS - 1)
            for node in sums:
                all_pull, all_weight = node[:, 0].sum(), node[:, 1].sum()
                pull = weight = 0.0
                for step in range(N_BINS - 1):
                    pull, weight = pull + node[step, 0], weight + node[step, 1]
                    gains[step] += pull**2 / (weight + LEAF_PENALTY)
                    gains[step] += (all_pull - pull) ** 2 / (all_weight - weight + LEAF_PENALTY)
            if gains.max() > best:
                best, columns[level], steps[level] = gains.max(), column, gains.argmax()
        for row in range(len(leaf)):
            leaf[row] = 2 * leaf[row] + (bins[columns[level], row] > steps[level])
    return columns, steps, leaf
