"""What users call agrees with the poster's equations, as `reference.py` states them."""

import numpy as np
import pytest

from mildml import MildML, PairObjective
from mildml.bags.graph import name_by_graph
from mildml.bags.parse import parse_bags
from mildml.learning.objective import reference
from tests.learning.people import draw_faces, fit

FACES = draw_faces(0, 12, 4, lighting=1)
BAGS = FACES.X.reshape(-1, 2, FACES.X.shape[1])


@pytest.fixture(scope="module")
def metric():
    return fit(MildML(), FACES)


def test_equations_1_2_and_4(metric):
    M = metric.get_mahalanobis_matrix()
    d = np.array([reference.distance(*pair, M) for pair in BAGS])
    np.testing.assert_allclose(metric.pair_distance(BAGS) ** 2, d)
    expected = [reference.pair_probability(value, metric.bias_) for value in d]
    np.testing.assert_allclose(metric.pair_probability(BAGS), expected)
    least = reference.bag_distance(FACES.X[:3], FACES.X[3:8], M)
    assert metric.bag_distance(FACES.X[:3], FACES.X[3:8]).distance == pytest.approx(least)


def test_equation_3(metric):
    bags = parse_bags(FACES.names, FACES.photo)
    naming = name_by_graph(metric.transform(FACES.X), bags, metric.bias_)
    labels = [None if number < 0 else number for number in naming.labels]
    M = metric.get_mahalanobis_matrix()
    expected = reference.naming_objective(FACES.X, labels, M, metric.bias_)
    assert naming.objective[-1] == pytest.approx(expected)


def test_equation_5(metric):
    names = [set(listed) for listed in FACES.names[::2]]
    expected = reference.log_likelihood(BAGS, names, metric.get_mahalanobis_matrix(), metric.bias_)
    objective = PairObjective(FACES.X, FACES.names, FACES.photo, balanced=False)
    loss, _, _ = objective(metric.components_, metric.bias_)
    assert -loss * (objective.positive_pairs + objective.negative_pairs) == pytest.approx(expected)
