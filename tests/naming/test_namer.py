"""FaceNamer as an estimator: constraints, invariances, habits and errors."""

import json
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from fitting.albums import Album, simulate
from mildml import FaceNamer, Position
from mildml.naming.assign import SURE

NAMES = ["Ann Archer", "Archer", "Bob Baker", "Cy", "Di Dyer"]


def fit(sample, **clues):
    return FaceNamer().fit(sample.vectors, sample.y, sample.photo, **sample.clues | clues)


def simulate_album(seed, n_photos=150, **settings):
    return simulate(Album(n_photos, **{"n_families": 3, "habitual": 0.1} | settings), seed)


def candidate_sets(seed, n_faces):
    """Single faces, each listing the cast of its scene, whose light they share."""
    random = np.random.default_rng(seed)
    looks, X, y, truth = random.normal(size=(12, 32)), [], [], []
    while len(y) < n_faces:
        cast, light = random.choice(12, random.choice([1, 2, 3]), False), random.normal(size=32)
        for person in random.choice(cast, random.geometric(0.2)).tolist():
            X.append(looks[person] + 0.3 * light + 1.5 * random.normal(size=32))
            y.append(sorted(cast.tolist()))
            truth.append(person)
    return np.array(X), y, np.array(truth)


@st.composite
def collections(draw):
    lists = draw(st.lists(st.lists(st.sampled_from(NAMES), max_size=4), min_size=1, max_size=8))
    groups = np.array(draw(st.lists(st.integers(0, len(lists) - 1), min_size=1, max_size=16)))
    random = np.random.default_rng(draw(st.integers(0, 99)))
    X = random.normal(size=(4, 6))[random.integers(4, size=len(groups))]
    X += draw(st.sampled_from([0.0, 0.3])) * random.normal(size=X.shape)
    return X, [lists[bag] for bag in groups], groups, random.uniform(10, 200, (len(X), 4))


@pytest.mark.parametrize("method", ["auto", "graph"])
@given(collections())
def test_a_face_has_one_name_and_a_name_one_face_of_a_photo(method, collection):
    X, y, groups, boxes = collection
    namer = FaceNamer(method).fit(X, y, groups, boxes=boxes)
    chances = namer.candidates_.toarray()
    assert (chances >= 0).all() and (chances.sum(axis=1) <= 1 + 1e-9).all()
    assert (namer.sure_ == (namer.labels_.astype(bool) & (namer.confidence_ >= SURE))).all() or (
        method == "graph"
    )
    for bag in set(groups):
        given_names = [name for name in namer.labels_[groups == bag] if name]
        assert len(given_names) == len(set(given_names))
        assert (chances[groups == bag].sum(axis=0) <= 1 + 1e-9).all()


@pytest.mark.parametrize("method", ["auto", "graph"])
@settings(max_examples=25)
@given(collections())
def test_row_order_changes_nothing(method, collection):
    X, y, groups, boxes = collection
    order = np.random.default_rng(0).permutation(len(X))
    first = FaceNamer(method).fit(X, y, groups, boxes=boxes)
    second = FaceNamer(method).fit(
        X[order], [y[i] for i in order], groups[order], boxes=boxes[order]
    )
    assert (first.labels_[order] == second.labels_).all()
    assert (first.confidence_[order] == second.confidence_).all()


@pytest.mark.parametrize(("scale", "shift"), [(1e4, 0), (1e-6, 0), (1, 50)])
def test_the_scale_and_origin_of_vectors_hardly_matter(scale, shift):
    album = simulate_album(200)
    moved = replace(album, vectors=scale * album.vectors + shift)
    assert (fit(moved).labels_ == fit(album).labels_).mean() > 0.99


@pytest.mark.parametrize(("own", "least_sure"), [(0.62, 0.85), (0.3, 0.3)])
def test_an_album_is_named_by_its_own_habits(own, least_sure):
    album = simulate_album(201, 300, own=own)
    namer = fit(album)
    assert (namer.labels_ == album.truth)[namer.sure_].mean() > 0.985
    assert namer.sure_.sum() > least_sure * np.count_nonzero(album.truth)
    assert namer.habits_["weights"]["pictured"] > 0.5
    assert namer.habits_["weights"]["mention_order"] < 0.6


def test_a_habit_of_listing_from_left_to_right_is_found():
    album = simulate_album(202, 300, strangers=0, absent=0, left_out=0)
    names = [album.truth[album.photo == photo].tolist() for photo in range(300)]
    assert fit(replace(album, names=names)).habits_["weights"]["left_to_right"] > 1
    assert fit(album).habits_["weights"]["left_to_right"] < 0.5


@pytest.mark.parametrize("key", [str, lambda name: name.split()[-1]])
def test_sorted_lists_are_noticed_and_their_order_ignored(key):
    random = np.random.default_rng(0)
    lists = [[f"G{a} F{b}" for a, b in random.integers(10**6, size=(2, 2))] for _ in range(30)]
    X = random.normal(size=(30, 16))
    assert FaceNamer().fit(X, lists).candidates_.max(axis=1).toarray().min() > 0.7
    assert FaceNamer().fit(X, [sorted(names, key=key) for names in lists]).confidence_.max() < 0.65


def test_a_small_cast_is_told_apart_through_nuisance_that_hides_it():
    (X, y, truth), random = candidate_sets(207, 600), np.random.default_rng(0)
    X += 2 * random.normal(size=(len(X), 4)) @ random.normal(size=(4, 32))
    namer = FaceNamer().fit(X[:500], y[:500])
    assert (namer.labels_ == truth[:500]).mean() > 0.9
    assert namer.score(X[500:], truth[500:].tolist()) > 0.7


def test_uncaptioned_photos_are_named_and_take_nothing_from_the_others():
    album = simulate_album(208, 300, captioned=0.3)
    has_caption = np.array([bool(names) for names in album.y])
    alone, whole = fit(album.only(np.unique(album.photo[has_caption]))), fit(album)
    assert whole.sure_[has_caption].sum() >= 0.98 * alone.sure_.sum()
    assert whole.sure_[~has_caption].mean() > 0.6
    assert (whole.labels_ == album.truth)[whole.sure_].mean() > 0.98


def test_two_dimensional_clusters_in_a_line():
    X, truth = make_blobs(300, centers=[(10, 0), (20, 0), (30, 0), (40, 0)], random_state=0)
    wrong = (truth + np.random.default_rng(0).integers(1, 4, 300)) % 4
    namer = FaceNamer().fit(X[:200], np.sort([truth, wrong], axis=0).T[:200].tolist())
    assert (namer.labels_ == truth[:200]).mean() > 0.98
    assert namer.score(X[200:], truth[200:]) > 0.95


def test_a_neighbourhood_with_frozen_habits_agrees_with_the_whole():
    album = simulate_album(204, 600, n_families=12)
    whole = fit(album)
    photos = [photo for photo, names in enumerate(album.names) if {"p1", "p2"} & set(names)]
    part = album.only(photos)
    local = fit(part, habits=json.loads(json.dumps(whole.habits_)))
    theirs = np.isin(part.truth, ["p1", "p2"])
    gaps = local.confidence_ - whole.confidence_[np.isin(album.photo, photos)]
    assert local.habits_ == whole.habits_
    assert abs(gaps[theirs]).mean() < 0.01


@pytest.mark.parametrize("size", [100, 400])
def test_a_crowd_is_left_unnamed_but_for_those_known(size):
    random = np.random.default_rng(0)
    looks = random.normal(size=(size, 64))
    known = np.repeat(np.arange(10), 4)
    X = np.vstack([looks, looks[known]]) + 0.6 * random.normal(size=(size + 40, 64))
    y = [random.permutation(size).tolist()] * size + known.tolist()
    namer = FaceNamer().fit(X, y, [-1] * size + list(range(40)))
    assert namer.labels_[:10].tolist() == list(range(10))
    assert not namer.sure_[10:size].any()


def test_groups_are_routed_to_it_in_a_pipeline():
    album = simulate_album(205, 20)
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(FaceNamer()).fit(album.vectors, album.y, groups=album.photo)
        score = pipeline.score(album.vectors, album.y, groups=album.photo)
    alone = FaceNamer().fit(album.vectors, album.y, album.photo)
    assert score == alone.score(album.vectors, album.y, album.photo)
    assert (pipeline[-1].labels_ == alone.labels_).all()


def test_predict_names_new_faces_and_leaves_strangers():
    album = simulate_album(205, 400)
    namer = pickle.loads(
        pickle.dumps(clone(FaceNamer()).fit(album.vectors[:600], album.y[:600], album.photo[:600]))
    )
    listed = np.flatnonzero(album.truth[600:].astype(bool)) + 600
    assert (namer.predict(album.vectors[listed]) == album.truth[listed]).mean() > 0.9
    strangers = np.random.default_rng(0).normal(size=(100, 128)) / 11
    assert np.count_nonzero(namer.predict(strangers)) < 10


def test_predict_leaves_strangers_even_if_every_fitted_face_had_a_name():
    random = np.random.default_rng(0)
    truth = np.arange(90) % 6
    X = random.normal(size=(6, 64))[truth] + 0.7 * random.normal(size=(90, 64))
    predicted = FaceNamer().fit(X, truth).predict(random.normal(size=(1000, 64)))
    assert sum(name is not None for name in predicted) < 20


def test_the_graph_method_clusters_by_name():
    album = simulate_album(206, strangers=0, left_out=0, own=0.8, years=1)
    assert (
        FaceNamer("graph").fit_predict(album.vectors, album.y, album.photo) == album.truth
    ).mean() > 0.9


def test_no_names_at_all():
    namer = FaceNamer().fit(np.eye(3), [[], [], []])
    assert namer.labels_.tolist() == namer.predict(np.eye(3)).tolist() == [None] * 3


@pytest.mark.parametrize(
    ("clues", "message"),
    [
        ({"boxes": [[0, 0, 5, 5]]}, r"boxes must have shape \(2, 4\)"),
        ({"boxes": [[0, 0, 5, 5], [0, 0, 0, 5]]}, "positive width and height.*row 1"),
        ({"photo_sizes": [[5, 5], [5, np.nan]]}, "photo_sizes contains NaN"),
        ({"detector_scores": [0.5, 7]}, "between 0 and 1, got 7"),
        ({"name_weights": [[1, 1], [1]]}, "name_weights must be parallel to y"),
        ({"positions": [[Position()]]}, "positions must have 2 entries"),
        ({"positions": [["left"], [None]]}, "must be a Position"),
        ({"answers": {2: "a"}}, "answers is keyed by row, from 0 to 1, got 2"),
        ({"rejections": {0: "a"}}, "must be a set of labels"),
        ({"habits": {"weights": 1}}, "habits_ of an earlier fit"),
    ],
)
def test_bad_clues_are_refused_by_name(clues, message):
    with pytest.raises(ValueError, match=message):
        FaceNamer().fit(np.eye(2), [["a"], ["b"]], **clues)


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="got 'best'"):
        FaceNamer("best").fit(np.eye(2), ["a", "b"])
    with pytest.raises(ValueError, match="cannot use"):
        FaceNamer("graph").fit(np.eye(2), ["a", "b"], answers={0: "a"})
    with pytest.raises(ValueError, match="X must have 3 rows"):
        FaceNamer().fit(np.eye(2), ["a", "b", "c"])


# These compare predictions as floats, which an array that holds None cannot be.
NUMERIC_CHECKS = [
    "check_estimators_pickle",
    "check_fit_idempotent",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
]


@parametrize_with_checks(
    [FaceNamer(), FaceNamer("graph")],
    expected_failed_checks=lambda _: dict.fromkeys(NUMERIC_CHECKS, "predict can give None"),
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_manual_s_examples_run():
    page = (Path(__file__).parents[2] / "docs" / "naming.md").read_text(encoding="utf-8")
    shown = []
    exec(
        "".join(re.findall(r"```python\n(.*?)```", page, re.S)),
        {"print": lambda *a: shown.append(a)},
    )
    assert shown[1][0].tolist() == ["Ann Archer", "Bob Baker"]
    assert shown[0][2].all()


def test_the_plain_function_loads_no_scikit_learn():
    code = "import sys, mildml.naming.assign; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
