from itertools import product

import numpy as np

from mildml.bags.marginals import bag_marginals


def by_listing(scores):
    """The marginals of one bag, from every assignment."""
    n, m = scores.shape
    totals, whole = np.zeros((n, m)), 0.0
    for names in product(range(-1, m), repeat=n):
        pairs = [(face, name) for face, name in enumerate(names) if name >= 0]
        if len({name for _, name in pairs}) == len(pairs):
            odds = np.exp(sum(scores[pair] for pair in pairs))
            whole += odds
            for pair in pairs:
                totals[pair] += odds
    return (totals / whole).ravel()


def test_small_bags_of_every_shape_are_exact():
    shapes = np.array(list(product(range(5), repeat=2)))
    tables = [3 * np.random.default_rng(0).normal(size=shape) for shape in shapes]
    found = bag_marginals(np.concatenate(tables, axis=None), *shapes.T.copy())
    np.testing.assert_allclose(found, np.concatenate([by_listing(table) for table in tables]))


def test_a_large_bag_keeps_the_doubt_between_two_faces_that_could_swap():
    scores = np.where(np.eye(70), 8.0, -8.0)
    scores[0, 1] = scores[1, 0] = 7.5
    found = bag_marginals(scores.ravel(), np.array([70]), np.array([70])).reshape(70, 70)
    np.testing.assert_allclose(found[:2, :2].ravel(), by_listing(scores[:2, :2]), atol=0.02)
    assert found.diagonal()[2:].min() > 0.99
