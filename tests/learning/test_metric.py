"""A fitted metric: its distances, its file, and its place in scikit-learn."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mildml import LDML, MildML, MissingLabelLDML, PartialLabelClassifier
from mildml.learning import load_metric
from tests.learning.people import draw_faces, fit

TRAIN, UNSEEN = draw_faces(0), draw_faces(1)
FIRST, SECOND = np.triu_indices(len(UNSEEN.X), 1)
PAIRS = np.stack([UNSEEN.X[FIRST], UNSEEN.X[SECOND]], axis=1)
SAME = UNSEEN.person[FIRST] == UNSEEN.person[SECOND]


@pytest.fixture(scope="module")
def metric():
    return fit(MildML(), TRAIN)


@parametrize_with_checks(
    [
        LDML(kernel="precomputed"),
        MissingLabelLDML(shrinkage=0, max_iter=3),
        MildML(),
        PartialLabelClassifier(),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_pair_scores_and_transform_follow_the_components(metric):
    np.testing.assert_allclose(metric.pair_score(PAIRS), -metric.pair_distance(PAIRS))
    np.testing.assert_array_equal(metric.transform(UNSEEN.X), UNSEEN.X @ metric.components_.T)
    with pytest.raises(ValueError, match=r"\(n_pairs, 2, 10\), got \(2, 10\)"):
        metric.pair_distance(PAIRS[0])


def test_probabilities_assume_even_odds_only_if_balanced():
    train = draw_faces(0, 30, 20)
    even = fit(LDML(), train).pair_probability(PAIRS)
    assert (even[SAME].mean() + even[~SAME].mean()) / 2 == pytest.approx(0.5, abs=0.04)
    natural = fit(LDML(balanced=False), train).pair_probability(PAIRS)
    assert natural.mean() == pytest.approx(SAME.mean(), rel=0.4)


def test_threshold_is_the_largest_that_meets_the_goal(metric):
    distances = metric.pair_distance(PAIRS)
    order = np.argsort(distances)
    precisions = np.cumsum(SAME[order]) / np.arange(1, len(order) + 1)
    rates = np.cumsum(~SAME[order]) / np.sum(~SAME)
    assert (
        metric.find_threshold(PAIRS, SAME, precision=0.6) == distances[order][precisions >= 0.6][-1]
    )
    signs = np.where(SAME, 1, -1)
    found = metric.find_threshold(PAIRS, signs, false_accept_rate=0.01)
    assert found == distances[order][rates <= 0.01][-1]


@pytest.mark.parametrize(
    "same, goals, message",
    [
        (SAME, {}, "Give one of"),
        (SAME, {"precision": 0.9, "false_accept_rate": 0.1}, "Give one of"),
        (SAME, {"precision": 99}, "between 0 and 1"),
        (~SAME, {"precision": 1}, "No threshold reaches"),
        (SAME | True, {"precision": 0.5}, "needs both"),
        (SAME[1:], {"precision": 0.5}, "for each of the"),
        (SAME + 1, {"precision": 0.5}, "true or false"),
        (np.where(SAME, "yes", "no"), {"precision": 0.5}, "true or false"),
    ],
)
def test_impossible_thresholds_are_refused(metric, same, goals, message):
    with pytest.raises(ValueError, match=message):
        metric.find_threshold(PAIRS, same, **goals)


def test_score_is_roc_area_from_bag_labels(metric):
    area = roc_auc_score(SAME, metric.pair_score(PAIRS))
    assert metric.score(UNSEEN.X, UNSEEN.person) == pytest.approx(area, abs=0.01)
    some = UNSEEN.person < 12
    area = roc_auc_score(*(v[some[FIRST] & some[SECOND]] for v in (SAME, metric.pair_score(PAIRS))))
    assert metric.score(UNSEEN.X, UNSEEN.person, sample_weight=some) == pytest.approx(
        area, abs=0.02
    )
    bags = UNSEEN.X, UNSEEN.names, UNSEEN.photo
    assert metric.score(*bags) > fit(MildML(shrinkage=1, max_iter=1), TRAIN).score(*bags) + 0.1


def test_groups_are_routed_through_pipeline_and_grid_search():
    pipeline = make_pipeline(StandardScaler(), MildML())
    search = GridSearchCV(pipeline, {"mildml__n_components": [1, 5]}, cv=GroupKFold(2))
    with sklearn.config_context(enable_metadata_routing=True):
        search.fit(TRAIN.X, TRAIN.names, groups=TRAIN.photo)
        score = search.score(UNSEEN.X, UNSEEN.names, groups=UNSEEN.photo)
    scaler = StandardScaler().fit(TRAIN.X)
    direct = fit(MildML(5), TRAIN, scaler.transform(TRAIN.X))
    np.testing.assert_array_equal(search.best_estimator_[-1].components_, direct.components_)
    assert score == direct.score(scaler.transform(UNSEEN.X), UNSEEN.names, UNSEEN.photo)


def test_data_frames_go_in_and_come_out(tmp_path):
    frame = pd.DataFrame(TRAIN.X, columns=list("abcdefghij"), index=range(500, 680))
    names, photo = (pd.Series(column, frame.index) for column in (TRAIN.names, TRAIN.photo))
    metric = MildML(2).set_output(transform="pandas")
    Z = metric.fit_transform(frame, names, groups=photo)
    assert list(Z) == ["mildml0", "mildml1"] and Z.index.equals(frame.index)
    np.testing.assert_allclose(Z, fit(MildML(2), TRAIN).transform(TRAIN.X))
    assert metric.bag_distance(frame[:2], frame[1:4]) == (0, (1, 0))
    metric.save(tmp_path / "model")
    with pytest.raises(ValueError, match="feature names"):
        load_metric(tmp_path / "model").transform(frame[list("bacdefghij")])


@pytest.mark.parametrize(
    "learner",
    [
        LDML(np.int64(3), random_state=np.random.RandomState(0)),
        MildML(kernel="poly", kernel_params={"degree": 2}, n_landmarks=20, retrain=False),
        MissingLabelLDML(shrinkage=0.5, max_iter=3),
        LDML(kernel="precomputed", n_landmarks=20),
    ],
)
def test_saved_model_comes_back_the_same(learner, tmp_path):
    X = rbf_kernel(TRAIN.X, gamma=0.01) if learner.kernel == "precomputed" else TRAIN.X
    fit(learner, TRAIN, X)
    stream = io.BytesIO()
    learner.save(stream)
    learner.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    copies = [load_metric(io.BytesIO(stream.getvalue())), load_metric(str(tmp_path / "model"))]
    for copy in *copies, pickle.loads(pickle.dumps(learner)):
        assert type(copy) is type(learner) and copy.bias_ == learner.bias_
        assert copy.shrinkage == learner.shrinkage
        np.testing.assert_array_equal(copy.transform(X), learner.transform(X))


def test_callable_kernel_is_passed_again_on_loading(tmp_path):
    metric = fit(LDML(kernel=rbf_kernel, n_landmarks=20), TRAIN)
    metric.save(tmp_path / "model")
    with pytest.raises(ValueError, match="Pass it as kernel="):
        load_metric(tmp_path / "model")
    copy = load_metric(tmp_path / "model", kernel=rbf_kernel)
    np.testing.assert_array_equal(copy.transform(UNSEEN.X), metric.transform(UNSEEN.X))


def test_format_1_still_opens():
    metric = load_metric(Path(__file__).with_name("format-1.npz"))
    assert isinstance(metric, MildML) and metric.kernel == "rbf"
    pair = [[np.zeros(10), np.ones(10)]]
    assert metric.pair_distance(pair) == pytest.approx([0.11153390])
    assert metric.bias_ == pytest.approx(0.10000000)


def test_newer_format_is_refused_untouched(tmp_path):
    path = tmp_path / "model.npz"
    np.savez(path, header=json.dumps({"format": 3}))
    before = path.read_bytes()
    with pytest.raises(ValueError, match=r"format 3.*Upgrade mildml"):
        load_metric(path)
    assert path.read_bytes() == before


def test_files_that_are_not_whole_models_are_refused(metric):
    whole, pickled, partial = io.BytesIO(), io.BytesIO(), io.BytesIO()
    metric.save(whole)
    header = json.dumps({"format": 1, "learner": "MildML", "parameters": {}})
    np.savez(pickled, header=header, components=np.array([{}]))
    np.savez(partial, header=header)
    contents = b"", pickle.dumps(metric), whole.getvalue()[:-40], pickled.getvalue()
    for content in *contents, partial.getvalue():
        with pytest.raises(ValueError, match="mildml model"):
            load_metric(io.BytesIO(content))


def test_failed_save_keeps_the_earlier_model(metric, tmp_path):
    metric.save(tmp_path / "model")
    unsavable = fit(LDML(kernel=lambda A, B, extra: A @ B.T, kernel_params={"extra": len}), TRAIN)
    with pytest.raises(ValueError, match="cannot be saved"):
        unsavable.save(tmp_path / "model")
    assert load_metric(tmp_path / "model").bias_ == metric.bias_
