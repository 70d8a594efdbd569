from itertools import product

import numpy as np
import pytest

from mildml.naming.photo import marginals


def probabilities(scores):
    counts = (np.array([size]) for size in scores.shape)
    return marginals.bag_marginals(scores.ravel(), *counts).reshape(scores.shape)


def brute_force(scores):
    n_faces, n_names = scores.shape
    result, total = np.zeros(scores.shape), 0
    for names in map(np.array, product(range(-1, n_names), repeat=n_faces)):
        named = np.flatnonzero(names >= 0)
        if len(set(names[named])) == len(named):
            odds = np.exp(scores[named, names[named]].sum())
            result[named, names[named]] += odds
            total += odds
    return result / total


@pytest.mark.parametrize("shape", [(1, 1), (1, 4), (4, 1), (2, 2), (3, 5), (5, 3), (4, 4)])
def test_small_bags_are_exact(shape):
    scores = 4 * np.random.default_rng(0).normal(size=shape)
    scores[0, 0] = marginals.IMPOSSIBLE
    np.testing.assert_allclose(probabilities(scores), brute_force(scores), atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_a_large_bag_is_close_to_exact(seed):
    # Unrelated blocks make a bag too large for the exact sum, whose answer is still known.
    random = np.random.default_rng(seed)
    scores, exact = np.full((24, 24), marginals.IMPOSSIBLE), np.zeros((24, 24))
    for start in 0, 8, 16:
        block = slice(start, start + 8)
        scores[block, block] = random.normal(size=(8, 8)) + np.diag(random.choice([0, 6], 8))
        exact[block, block] = probabilities(scores[block, block])
    assert abs(probabilities(scores) - exact).max() < 0.07


def test_two_faces_that_could_trade_names_in_a_large_bag_stay_in_doubt():
    scores = 20 * np.eye(40) - 8
    scores[0, 1] = scores[1, 0] = 11.5
    assert probabilities(scores)[0, 0] == pytest.approx(brute_force(scores[:2, :2])[0, 0], abs=0.03)
