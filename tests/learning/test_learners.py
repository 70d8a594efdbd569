import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_iris, load_wine, make_blobs, make_circles
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import kernel_metrics, rbf_kernel
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.learning import gain_on_the_large_album
from mildml import LDML, MildML, MissingLabelLDML, PairObjective
from mildml.demo.portraits import load_portraits
from mildml.learning import load_metric
from tests.learning.people import draw_faces, fit, roc_area

LEARNERS = [LDML, MildML, MissingLabelLDML]
TRAIN, UNSEEN = draw_faces(0), draw_faces(1)


def unseen_area(metric):
    return roc_area(metric.transform(UNSEEN.X), UNSEEN.person)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"n_components": 5},
        {"for_classes": "seen"},
        {"balanced": False},
        {"solver": "projected"},
        {"n_pairs": 1500},
        {"shrinkage": 0, "balanced": False},
        {"shrinkage": 0, "solver": "projected"},
    ],
    ids=str,
)
def test_learns_to_ignore_lighting_on_unseen_people(learner, parameters):
    metric = fit(learner(**parameters), TRAIN)
    assert metric.components_.shape == (parameters.get("n_components", 10), 10)
    assert roc_area(UNSEEN.X, UNSEEN.person) < 0.65
    assert unseen_area(metric) > 0.93


def test_unshrunk_fit_is_a_minimum_of_equation_5_by_either_solver():
    objective = PairObjective(TRAIN.X, TRAIN.names, TRAIN.photo, balanced=False)
    losses = []
    for solver in "lbfgs", "projected":
        metric = fit(MildML(balanced=False, shrinkage=0, solver=solver, max_iter=500), TRAIN)
        loss = objective(metric.components_, metric.bias_)[0]
        assert loss == pytest.approx(metric.loss_curve_[-1])
        assert np.all(np.diff(metric.loss_curve_) <= 0)
        for scale, shift in (0.9, 0), (1.1, 0), (1, 0.1), (1, -0.1):
            assert objective(scale * metric.components_, metric.bias_ + shift)[0] > loss
        losses.append(loss)
    assert losses[0] == pytest.approx(losses[1], rel=0.02)


def test_projection_lands_on_the_edge_of_the_cone():
    # Along the last column a person's faces differ more than strangers' do.
    X = np.column_stack([TRAIN.X, np.arange(len(TRAIN.X)) // 30])
    M = fit(LDML(shrinkage=0, solver="projected"), TRAIN, X).get_mahalanobis_matrix()
    values = np.linalg.eigvalsh(M)
    assert abs(values[0]) < 1e-9 * values[-1]


def test_full_shrinkage_gives_the_principal_axes():
    metric = fit(MildML(3, shrinkage=1, max_iter=5), TRAIN)
    ratios = pdist(metric.transform(TRAIN.X)) / pdist(PCA(3).fit_transform(TRAIN.X))
    np.testing.assert_allclose(ratios, ratios[0])


def test_mildml_on_bags_of_one_is_ldml():
    expected = LDML().fit(TRAIN.X, TRAIN.person).components_
    np.testing.assert_array_equal(MildML().fit(TRAIN.X, TRAIN.person).components_, expected)
    ignoring_groups = LDML().fit(TRAIN.X, TRAIN.person, TRAIN.photo)
    np.testing.assert_array_equal(ignoring_groups.components_, expected)


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(
    "n_people, each, width", [(4, 3, 64), (5, 30, 32), (40, 4, 64), (12, 4, 700)]
)
def test_default_fit_does_not_spoil_a_good_space(learner, n_people, each, width):
    train, test = draw_faces(0, n_people, each, width, 0), draw_faces(1, 60, 4, width, 0)
    X, X_test = (
        faces.X + 0.35 * width**0.35 * np.random.default_rng(2).normal(size=faces.X.shape)
        for faces in (train, test)
    )
    before = roc_area(X_test, test.person)
    assert 0.8 < before < 0.995
    assert roc_area(fit(learner(), train, X).transform(X_test), test.person) > before - 0.01


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("n_classes", [3, 5])
@pytest.mark.parametrize(
    "X, y",
    [load_digits(return_X_y=True), make_blobs(400, 16, centers=20, cluster_std=6, random_state=0)],
    ids=["digits", "blobs"],
)
def test_too_few_classes_to_validate_do_not_spoil_the_others(learner, n_classes, X, y):
    X, y, seen = X[:400], y[:400], y[:400] < n_classes
    Z = learner().fit(X[seen], y[seen]).transform(X[~seen])
    assert roc_area(Z, y[~seen]) > roc_area(X[~seen], y[~seen]) - 0.005


def test_too_few_classes_to_validate_still_mend_a_poor_space():
    metric = fit(LDML(), draw_faces(0, 4, 20))
    assert metric.shrinkage_ == 0.25
    assert unseen_area(metric) > roc_area(UNSEEN.X, UNSEEN.person) + 0.1
    X, y = load_wine(return_X_y=True)
    Z = LDML().fit(X[::2], y[::2]).transform(X[1::2])
    assert roc_area(Z, y[1::2]) > roc_area(X[1::2], y[1::2]) + 0.1


def test_plain_likelihood_does_spoil_it():
    train, test = draw_faces(0, 10, 4, 32, 0), draw_faces(1, 60, 4, 32, 0)
    metric = fit(LDML(shrinkage=0), train)
    assert roc_area(metric.transform(test.X), test.person) < roc_area(test.X, test.person)


def test_names_that_say_nothing_leave_the_space_as_given():
    random = np.random.default_rng(0)
    metrics = [LDML().fit(TRAIN.X, random.permutation(TRAIN.person)) for _ in range(4)]
    shrinkages = sorted(metric.shrinkage_ for metric in metrics)
    assert shrinkages[0] >= 0.5 and shrinkages[1] == 1
    metric = max(metrics, key=lambda metric: metric.shrinkage_)
    ratios = pdist(metric.transform(TRAIN.X)) / pdist(TRAIN.X)
    np.testing.assert_allclose(ratios, ratios[0])


def test_real_portraits_of_unseen_people_gain():
    pixels = load_portraits()[:, :, ::4, ::4].reshape(400, -1).astype(np.float32)
    person = np.repeat(np.arange(40), 10)
    metric = LDML().fit(pixels[:250], person[:250])
    before = roc_area(pixels[250:], person[250:])
    assert roc_area(metric.transform(pixels[250:]), person[250:]) >= before - 1e-4


def test_retraining_names_the_faces_and_improves_on_noisy_bags():
    train = draw_faces(0, 60, 6, absent=1)
    retrained, plain = fit(MildML(), train), fit(MildML(retrain=False), train)
    named = retrained.labels_ != None  # noqa: E711
    assert named.mean() > 0.7
    assert np.mean(retrained.labels_[named] == train.person[named]) > 0.9
    assert unseen_area(retrained) > unseen_area(plain)
    assert set(plain.labels_) == {None}


def test_missing_labels_settle_and_keep_the_three_constraints():
    faces = draw_faces(lighting=1)
    metric = fit(MissingLabelLDML(), faces)
    assert 1 <= metric.n_rounds_ < 10
    assert np.mean(metric.labels_ == faces.person) > 0.85
    for label, names in zip(metric.labels_, faces.names, strict=True):
        assert label is None or label in names
    assert all(a is None or a != b for a, b in metric.labels_.reshape(-1, 2))


def neighbour_accuracy(learner, X, y):
    pipeline = make_pipeline(StandardScaler(), learner, KNeighborsClassifier(3))
    return cross_val_score(pipeline, X, y, cv=3).mean()


@pytest.mark.parametrize("load, rank", [(load_digits, 2), (load_wine, 2), (load_iris, None)])
def test_default_fit_serves_a_nearest_neighbour_classifier_as_nca_does(load, rank):
    X, y = load(return_X_y=True)
    rows = np.random.default_rng(0).permutation(len(y))[:750]
    rival = neighbour_accuracy(NeighborhoodComponentsAnalysis(rank), X[rows], y[rows])
    assert neighbour_accuracy(LDML(rank), X[rows], y[rows]) > rival - 0.01


def test_for_classes_decides_whom_the_metric_serves():
    (X, person, *_), unseen = draw_faces(0, 8, 40, 48, 0), draw_faces(1, 60, 4, 48, 0)
    X, X_unseen = (Z + 1.5 * np.random.default_rng(2).normal(size=Z.shape) for Z in (X, unseen.X))
    for_seen, for_unseen = (
        LDML(for_classes=classes).fit(X[:160], person[:160]) for classes in ("seen", "unseen")
    )
    assert for_seen.score(X[160:], person[160:]) > for_unseen.score(X[160:], person[160:]) + 0.03
    assert (
        for_unseen.score(X_unseen, unseen.person) > for_seen.score(X_unseen, unseen.person) + 0.03
    )


def test_a_family_album_gains_for_its_own_people(shared):
    assert np.mean([gain_on_the_large_album(shared, seed) for seed in range(2)]) >= 8


def test_method_shrinkage_and_max_iter_are_obeyed():
    plain = fit(LDML(method="likelihood", max_iter=12), TRAIN)
    assert (plain.n_iter_, plain.shrinkage_) == (12, 0)
    np.testing.assert_array_equal(
        plain.components_, fit(LDML(shrinkage=0, max_iter=12), TRAIN).components_
    )
    unlearned = fit(LDML(method="validated", shrinkage=1), TRAIN)
    ratios = pdist(unlearned.transform(TRAIN.X)) / pdist(TRAIN.X)
    np.testing.assert_allclose(ratios, ratios[0])
    steps = [fit(MildML(retrain=False, max_iter=n), TRAIN).n_iter_ for n in (2, None, 30)]
    assert steps[0] <= 2 < steps[1] <= 8 < steps[2]


def noisy_people(seed, n_people, width, noise):
    random, person = np.random.default_rng(seed), np.repeat(np.arange(n_people), 4)
    X = random.normal(size=(n_people, width))[person]
    return X + noise * random.normal(size=X.shape), person


@pytest.mark.parametrize("width", [4096, 4097, 30_000])
def test_wide_X_is_not_spoiled_and_its_metric_is_saved(width, tmp_path):
    (X, person), (X_new, person_new) = (noisy_people(n, n, width, 3) for n in (10, 30))
    metric = LDML().fit(X.astype(np.float32), person)
    Z = metric.transform(X_new)
    assert roc_area(Z, person_new) > roc_area(X_new, person_new) - 0.005
    np.testing.assert_allclose(X_new @ metric.components_.T, Z, atol=1e-6)
    metric.save(tmp_path / "model")
    np.testing.assert_array_equal(load_metric(tmp_path / "model").transform(X_new), Z)


def test_a_rank_above_the_number_of_rows_is_used():
    (X, person), (X_new, person_new) = (noisy_people(n, n, 1000, 2) for n in (10, 30))
    Z = LDML(600).fit(X, person).transform(X_new)
    assert roc_area(Z, person_new) > roc_area(X_new[:, :600], person_new) - 0.01


@pytest.mark.parametrize("n_people", [4, 10])
def test_a_kernel_on_few_rows_does_not_spoil_unseen_people(n_people):
    (X, person), (X_new, person_new) = (noisy_people(n, n, 64, 1.7) for n in (n_people, 60))
    Z = LDML(kernel="rbf").fit(X, person).transform(X_new)
    assert roc_area(Z, person_new) > roc_area(X_new, person_new) - 0.01


def test_a_kernel_is_kept_for_two_classes_that_need_it():
    X, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    assert LDML(kernel="rbf").fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.95


def rings(seed):
    """A person is a radius, which no linear metric can see."""
    random = np.random.default_rng(seed)
    person = np.repeat(np.arange(12), 16)
    angle = random.uniform(0, 2 * np.pi, len(person))
    radius = 1 + random.random(12)[person]
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), person


@pytest.mark.parametrize("learner", LEARNERS)
def test_kernel_learns_what_a_linear_metric_cannot(learner):
    (X, person), (X_new, person_new) = rings(0), rings(1)
    assert roc_area(learner().fit(X, person).transform(X_new), person_new) < 0.7
    metric = learner(kernel="rbf", n_landmarks=40).fit(X, person)
    assert metric.components_.shape[1] == 40
    assert roc_area(metric.transform(X_new), person_new) > 0.85


@pytest.mark.parametrize("kernel", kernel_metrics())
def test_every_named_kernel_learns(kernel):
    metric = fit(LDML(kernel=kernel, n_landmarks=40), TRAIN, TRAIN.X + 20)
    area = roc_area(metric.transform(UNSEEN.X + 20), UNSEEN.person)
    assert area > roc_area(UNSEEN.X, UNSEEN.person) + 0.1


def test_named_callable_and_precomputed_kernels_agree():
    (X, person), (X_new, _) = rings(0), rings(1)
    settings = {"n_landmarks": 12, "shrinkage": 0, "max_iter": 3}
    named = LDML(kernel="rbf", kernel_params={"gamma": 0.5}, **settings).fit(X, person)
    expected = pdist(named.transform(X_new))
    for kernel in (
        lambda A, B: rbf_kernel(A, B, 0.5),
        lambda a, b: np.exp(-0.5 * np.sum((a - b) ** 2)),
    ):
        found = LDML(kernel=kernel, **settings).fit(X, person).transform(X_new)
        np.testing.assert_allclose(pdist(found), expected, rtol=1e-5)
    metric = LDML(kernel="precomputed", **settings).fit(rbf_kernel(X, gamma=0.5), person)
    np.testing.assert_allclose(pdist(metric.transform(rbf_kernel(X_new, X, 0.5))), expected, 1e-5)


def test_pytorch_device_gives_the_same_fit():
    pytest.importorskip("torch")
    own, torch = (fit(MildML(shrinkage=0, max_iter=5, device=d), TRAIN) for d in ("cpu", "cpu:0"))
    np.testing.assert_allclose(torch.loss_curve_, own.loss_curve_, rtol=1e-6)
