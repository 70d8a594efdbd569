"""Learning from candidate sets."""

import numpy as np
import pytest
from scipy.io import loadmat
from sklearn.datasets import load_digits
from sklearn.model_selection import KFold, cross_val_score

from mildml import MildML, PartialLabelClassifier


def scenes(n_scenes=80):
    """Five faces from each scene, which share its light and its cast of two."""
    random = np.random.default_rng(0)
    casts = np.array([random.choice(8, 2, replace=False) for _ in range(n_scenes)])
    scene = np.repeat(np.arange(n_scenes), 5)
    person = casts[scene, random.integers(2, size=len(scene))]
    light = random.normal(size=(n_scenes, 5)) @ random.normal(size=(5, 20))
    X = (
        random.normal(size=(8, 20))[person]
        + 2 * light[scene]
        + random.normal(size=(len(scene), 20))
    )
    return X, casts[scene].tolist(), person


def test_candidates_shared_by_a_whole_scene_are_told_apart():
    X, candidates, person = scenes()
    labels = MildML().fit(X, candidates).labels_
    assert np.mean(labels == person) > 0.95
    assert (PartialLabelClassifier().fit(X, candidates).labels_ == labels).all()


def test_new_rows_get_calibrated_probabilities_of_named_classes():
    X, digit = load_digits(return_X_y=True)
    random, words = np.random.default_rng(0), np.array(list("jihgfedcba"))
    rows = random.permutation(len(X))[:900]
    X, truth = X[rows], words[digit[rows]]
    candidates = [sorted({word, *random.choice(words, 3)}) for word in truth[:400]]
    candidates[0] = []
    model = PartialLabelClassifier().fit(X[:400], candidates)
    assert model.classes_.tolist() == sorted(words) and model.labels_[0] is None
    assert (model.classes_[model.candidates_.argmax(axis=1)] == model.labels_)[1:].all()
    accuracy = np.mean(model.predict(X[400:]) == truth[400:])
    assert model.score(X[400:], truth[400:]) == accuracy > 0.92
    assert model.predict_proba(X[400:]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.04)


def test_rows_past_the_number_fitted_are_classified(monkeypatch):
    monkeypatch.setattr("mildml.bags.candidates.MOST_FITTED_ROWS", 300)
    monkeypatch.setattr("mildml.bags.candidates.MOST_LANDMARKS", 100)
    X, candidates, person = scenes(160)
    model = PartialLabelClassifier().fit(X, candidates)
    assert np.mean(model.labels_ == person) > 0.93
    np.testing.assert_allclose(model.candidates_.sum(axis=1), 1)


def test_the_order_of_rows_and_candidates_does_not_matter():
    X, candidates, _ = scenes(30)
    forward = PartialLabelClassifier().fit(X, candidates)
    backward = PartialLabelClassifier().fit(X[::-1], [listed[::-1] for listed in candidates[::-1]])
    np.testing.assert_allclose(backward.predict_proba(X), forward.predict_proba(X), atol=1e-6)


def test_lost(shared):
    content = loadmat(shared / "partial-labels" / "lost.mat")
    X, candidates = content["features"], content["p_labels"]
    labels = PartialLabelClassifier().fit(X, candidates).labels_
    assert np.mean(labels == np.ravel(content["logitlabels"].argmax(axis=1))) >= 0.935


def test_cross_validation_scores_against_the_candidates():
    X, candidates, _ = scenes(40)
    folds = KFold(2, shuffle=True, random_state=0)
    assert cross_val_score(PartialLabelClassifier(), X, candidates, cv=folds).mean() > 0.9
