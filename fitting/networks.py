"""Fit a perceptron by AdamW."""

from collections.abc import Callable, Sequence

import numpy as np

from mildml.arrays import Floats, Indices, Vectors
from mildml.naming.network import Network

RATE = 0.01

# Given a batch of examples: their rows of the features, and the loss's gradient for their scores.
Loss = Callable[[Indices], tuple[Indices, Callable[[Vectors], Floats]]]


def fit_network(
    names: Sequence[str],
    features: Vectors,
    examples: Indices,
    loss: Loss,
    *,
    width: int,
    steps: int,
    batch: int,
    decay: float,
    seed: int = 0,
) -> Network:
    random = np.random.default_rng(seed)
    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 0.05)
    shapes = (len(mean), width), (width,), (width + 1,)
    parameters = [0.08 * random.standard_normal(shape, np.float32) for shape in shapes]
    weights, biases, readout = parameters
    moments = [np.zeros((2, *shape), np.float32) for shape in shapes]
    for step in range(1, steps + 1):
        rows, gradient_of = loss(examples[random.integers(len(examples), size=batch)])
        inputs = (features[rows] - mean) / spread
        hidden = np.maximum(inputs @ weights + biases, 0)
        error = gradient_of(hidden @ readout[:-1] + readout[-1]).astype(np.float32)
        inner = np.outer(error, readout[:-1]) * (hidden > 0)
        gradients = inputs.T @ inner, inner.sum(axis=0), np.append(error @ hidden, error.sum())
        rate = RATE * (1 - step / steps)
        for values, gradient, (first, second) in zip(parameters, gradients, moments, strict=True):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            values -= rate * (first / (np.sqrt(second / (1 - 0.99**step)) + 1e-6) + decay * values)
    weights = weights / spread[:, None]
    return Network(tuple(names), weights, biases - mean @ weights, readout)


def average(networks: list[Network]) -> Network:
    names, weights, biases, readouts = zip(*networks, strict=True)
    readout = np.append(np.array(readouts)[:, :-1], sum(part[-1] for part in readouts))
    return Network(names[0], np.hstack(weights), np.concatenate(biases), readout / len(networks))
