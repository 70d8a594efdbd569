"""Inputs that have broken other metric learners, and what the metric must not depend on."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import coo_matrix, csr_array
from scipy.spatial.distance import pdist
from scipy.stats import ortho_group

from mildml import LDML, MildML, MissingLabelLDML
from mildml.learning import NoPairsError
from tests.learning.people import draw_faces, fit, roc_area

TRAIN, UNSEEN = draw_faces(0), draw_faces(1)
every_learner = pytest.mark.parametrize("learner", [LDML, MildML, MissingLabelLDML])
both_fits = pytest.mark.parametrize("parameters", [{}, {"shrinkage": 0, "max_iter": 30}], ids=str)
pytestmark = pytest.mark.filterwarnings("error")

CHANGES = {
    "duplicate columns": lambda X: np.hstack([X, X, -X[:, :3]]),
    "constant columns": lambda X: np.hstack([X, np.zeros_like(X), np.full_like(X, 7.1)]),
    "times 10,000": lambda X: X * 1e4,
    "times 1e25": lambda X: X * 1e25,
    "times 1e-25": lambda X: X * 1e-25,
    "far from the origin": lambda X: X + 1e4,
    "whole numbers": lambda X: (X * 100).astype(np.int16),
    "column order in memory": np.asfortranarray,
}


@both_fits
@pytest.mark.parametrize("change", CHANGES)
def test_awkward_float32_columns(change, parameters):
    X, X_new = (CHANGES[change](faces.X.astype(np.float32)) for faces in (TRAIN, UNSEEN))
    metric = fit(MildML(**parameters), TRAIN, X)
    assert roc_area(metric.transform(X_new), UNSEEN.person) > 0.92


@pytest.mark.parametrize("scales", [[1, 1e4] + [1] * 8, [1e4] + [1] * 9, np.logspace(-2, 2, 10)])
def test_columns_in_unlike_units(scales):
    X, X_new = ((faces.X * scales).astype(np.float32) for faces in (TRAIN, UNSEEN))
    assert roc_area(fit(LDML(), TRAIN, X).transform(X_new), UNSEEN.person) > 0.9


@every_learner
@both_fits
@pytest.mark.parametrize("width, n_components", [(300, None), (900, None), (900, 64), (6000, 8)])
def test_far_more_columns_than_rows(learner, parameters, width, n_components):
    faces = draw_faces(0, 8, 4, width, lighting=0.5, absent=0, dtype=np.float32)
    Z = fit(learner(n_components, **parameters), faces).transform(faces.X)
    assert Z.dtype == np.float32
    assert n_components in (None, Z.shape[1])
    assert roc_area(Z, faces.person) > 0.9


@every_learner
@both_fits
@pytest.mark.parametrize("n_rows", [3, 4, 7, 16, 31])
def test_fewer_than_32_rows(learner, parameters, n_rows):
    person = np.arange(n_rows) // 2
    X = np.random.default_rng(0).normal(size=(n_rows, 3)) + 30 * person[:, None]
    metric = learner(**parameters).fit(X, person)
    assert metric.pair_probability([X[:2]]) > 0.5 > metric.pair_probability([X[[0, -1]]])


@every_learner
def test_rows_repeated_exactly(learner):
    person = np.arange(60) % 12
    X = np.random.default_rng(0).normal(size=(12, 5))[person]
    assert roc_area(learner().fit(X, person).transform(X), person) == 1


def test_more_than_46340_rows():
    faces = draw_faces(0, 4000, 12, dtype=np.float32)
    metric = fit(MildML(max_iter=2), faces)
    assert roc_area(metric.transform(UNSEEN.X), UNSEEN.person) > 0.95


@every_learner
@both_fits
def test_bags_without_names_are_left_out(learner, parameters):
    extra = 50 * UNSEEN.X[:20]
    y = TRAIN.person.tolist() if learner is LDML else TRAIN.names
    nothing = [[], None, "", float("nan")] * 5
    metric = learner(**parameters).fit(
        np.vstack([extra, TRAIN.X]), nothing + y, [*range(-20, 0), *TRAIN.photo]
    )
    np.testing.assert_allclose(metric.components_, fit(learner(**parameters), TRAIN).components_)


@every_learner
@pytest.mark.parametrize("parameters", [{}, {"shrinkage": 0}, {"kernel": "rbf"}], ids=str)
@pytest.mark.parametrize(
    "y, message",
    [
        (["a", "b", "c", "d"], "no positive pair"),
        ([[], [], None, []], "no positive pair"),
        (["a", "a", "a", "a"], "no negative pair"),
        ([["a", "b"], ["b", "c"], ["c", "a"], []], "no negative pair"),
        (["a", "a", "b"], "4 rows but y has 3"),
    ],
)
def test_labels_that_cannot_be_learned_from(learner, parameters, y, message):
    with pytest.raises(NoPairsError if "pair" in message else ValueError, match=message):
        learner(**parameters).fit(TRAIN.X[:4], y)


@pytest.mark.parametrize(
    "parameters, X, message",
    [
        ({}, np.ones((4, 3)), "are equal"),
        ({"kernel": "rbf"}, np.ones((4, 3)), "cannot tell"),
        ({}, np.full((4, 3), np.nan), "NaN"),
        ({"n_components": 4}, TRAIN.X[:4, :3], "n_components=4"),
        ({"kernel": "precomputed"}, TRAIN.X[:4], "must be square"),
        ({"kernel": "gauss"}, TRAIN.X[:4], "'gauss'"),
        ({"for_classes": "new"}, TRAIN.X[:4], "'seen' or 'unseen', got 'new'"),
        ({"max_iter": 2.5}, TRAIN.X[:4], "max_iter must be None or a whole number"),
        ({"shrinkage": 2}, TRAIN.X[:4], "shrinkage"),
    ],
)
def test_bad_input_names_the_cause(parameters, X, message):
    with pytest.raises(ValueError, match=message):
        MildML(**parameters).fit(X, [0, 0, 1, 1])


@every_learner
def test_fit_repeats_exactly_and_leaves_its_input_alone(learner):
    X = TRAIN.X.copy()
    X.flags.writeable = False
    first, again, other = (fit(learner(n_pairs=900, random_state=s), TRAIN, X) for s in (3, 3, 4))
    np.testing.assert_array_equal(first.components_, again.components_)
    assert first.bias_ == again.bias_ != other.bias_


def test_every_form_of_y_and_groups_gives_one_metric():
    names = [sorted(set(names)) for names in TRAIN.names]
    indicator = np.array([np.isin(range(30), listed) for listed in names])
    expected = MildML().fit(TRAIN.X, names, TRAIN.photo).components_
    once = [listed if row % 2 else [] for row, listed in enumerate(names)]
    words = pd.Series([[f"Person {name}" for name in listed] for listed in names])
    groups = [(str(number), None) for number in TRAIN.photo]
    for y in indicator, indicator.astype(int), csr_array(indicator), once, words:
        np.testing.assert_allclose(MildML().fit(TRAIN.X, y, groups).components_, expected)


@every_learner
@pytest.mark.parametrize(
    "parameters",
    [{}, {"shrinkage": 0, "max_iter": 3}, {"kernel": "rbf", "n_landmarks": 30}],
    ids=str,
)
def test_sparse_X_gives_the_metric_of_dense_X(learner, parameters):
    expected = pdist(fit(learner(**parameters), TRAIN).transform(UNSEEN.X))
    found = fit(learner(**parameters), TRAIN, coo_matrix(TRAIN.X)).transform(csr_array(UNSEEN.X))
    np.testing.assert_allclose(pdist(found), expected, rtol=1e-4)


def test_wide_sparse_X_is_never_made_dense_to_fit():
    random, topic = np.random.default_rng(0), np.arange(3000) % 20
    own = 50 * topic[:, None] + random.integers(50, size=(3000, 10))
    words = np.hstack([own, random.integers(10_000, size=(3000, 10))])
    X = csr_array((np.ones(words.size, np.float32), words.ravel(), 20 * np.arange(3001)))
    LDML().fit(X[:100, :900], topic[:100])  # loads the compiled code
    tracemalloc.start()
    metric = LDML(max_iter=1).fit(X[200:], topic[200:])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.5 * X.dtype.itemsize * np.prod(X.shape)  # the axes alone take most of this
    assert roc_area(metric.transform(X[:200]), topic[:200]) > 0.95


@pytest.mark.parametrize("form", [float, "Int64", "category"])
def test_integer_labels_with_gaps_come_back_as_integers(form):
    y = pd.Series([None, *TRAIN.person[1:].tolist()], dtype=form)
    labels = MildML(max_iter=1).fit(TRAIN.X, y).labels_.tolist()
    assert labels == [None, *TRAIN.person[1:]] and type(labels[1]) is int


seeds = st.integers(0, 2**32 - 1)
learners = st.sampled_from([LDML(), MildML(), MildML(shrinkage=0, max_iter=5), MissingLabelLDML()])


@settings(max_examples=8)
@given(learners, seeds)
def test_bags_may_be_scattered_over_the_rows(learner, seed):
    order = np.random.default_rng(seed).permutation(len(TRAIN.X))
    expected = pdist(fit(learner, TRAIN).transform(UNSEEN.X))
    shuffled = type(TRAIN)(
        *(column[order] for column in TRAIN[:3]), [TRAIN.names[i] for i in order]
    )
    np.testing.assert_allclose(pdist(fit(learner, shuffled).transform(UNSEEN.X)), expected, 1e-5)


@settings(max_examples=8)
@given(learners, seeds, st.floats(-6, 6))
def test_origin_scale_and_axes_do_not_matter(learner, seed, exponent):
    rotation = ortho_group.rvs(10, random_state=seed)

    def moved(X):
        return (X @ rotation + seed % 100) * 10**exponent

    expected = pdist(fit(learner, TRAIN).transform(UNSEEN.X))
    found = pdist(fit(learner, TRAIN, moved(TRAIN.X)).transform(moved(UNSEEN.X)))
    np.testing.assert_allclose(found, expected, rtol=1e-3)


@settings(max_examples=40)
@given(learners, seeds, st.integers(3, 60), st.integers(1, 6), st.integers(2, 12))
def test_any_small_collection_gives_a_metric_or_says_why_not(learner, seed, n_rows, width, n_names):
    random = np.random.default_rng(seed)
    X = random.integers(4, size=(n_rows, width)).astype(np.float32)
    y = [random.choice(n_names, random.integers(3)).tolist() for _ in X]
    groups = random.integers(n_rows, size=n_rows) if seed % 2 else None
    try:
        learner.fit(X, y, groups)
    except ValueError as error:
        assert any(cause in str(error) for cause in ("positive pair", "negative pair", "are equal"))
    else:
        assert np.isfinite(learner.components_).all() and learner.components_.any()
        assert np.isfinite(learner.bias_)
