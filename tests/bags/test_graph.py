from itertools import permutations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from mildml.bags.assignment import best_assignment
from mildml.bags.graph import name_by_graph
from mildml.bags.parse import parse_bags


def small_collection(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(6, size=12)
    listed = [random.permutation(4)[: random.integers(4)].tolist() for _ in range(6)]
    return random.normal(size=(12, 3)), parse_bags([listed[bag] for bag in groups], groups)


def equation_3(Z, labels, bias):
    same = (labels[:, None] == labels) & (labels >= 0)
    return ((bias - cdist(Z, Z, "sqeuclidean")) * same).sum()


@pytest.mark.parametrize("shape", [(1, 1), (3, 0), (0, 3), (2, 7), (7, 2), (9, 9), (60, 50)])
def test_assignment_gains_as_much_as_scipy(shape):
    for seed in range(20):
        gain = np.random.default_rng(seed).normal(size=shape).round(seed % 3)
        chosen = best_assignment(gain)
        rows = np.flatnonzero(chosen >= 0)
        useful = np.maximum(gain, 0)
        assert len(set(chosen[rows])) == len(rows)
        assert gain[rows, chosen[rows]].sum() == pytest.approx(
            useful[linear_sum_assignment(useful, maximize=True)].sum()
        )


@pytest.mark.parametrize("seed", range(15))
def test_no_bag_has_a_better_assignment_by_brute_force(seed):
    Z, bags = small_collection(seed)
    bias = 1.0 + seed / 2
    result = name_by_graph(Z, bags, bias)
    assert result.objective[-1] == pytest.approx(equation_3(Z, result.labels, bias))
    assert (np.diff(result.objective) > -1e-9).all()
    for bag in range(len(bags.row_start) - 1):
        rows = np.flatnonzero(bags.bag_of_row == bag)
        names = bags.names[bags.name_start[bag] : bags.name_start[bag + 1]].tolist()
        allowed = set(permutations(names + [-1] * len(rows), len(rows)))
        assert tuple(result.labels[rows]) in allowed
        for assignment in allowed:
            labels = result.labels.copy()
            labels[rows] = assignment
            assert equation_3(Z, labels, bias) <= result.objective[-1] + 1e-6


def test_a_far_origin_changes_nothing():
    Z, bags = small_collection(0)
    near, far = name_by_graph(Z, bags, 5.0), name_by_graph(Z + 1e8, bags, 5.0)
    assert far.objective[-1] == pytest.approx(near.objective[-1])


def test_the_start_settles_ties_and_must_obey_the_constraints():
    Z, bags = np.eye(2), parse_bags([["a"], ["a"]], [0, 0])
    for start in [0, -1], [-1, 0]:
        assert name_by_graph(Z, bags, 1.0, start=start).labels.tolist() == start
    for start in [0, 0], [1, -1], [0]:
        with pytest.raises(ValueError, match="start"):
            name_by_graph(Z, bags, 1.0, start=start)
