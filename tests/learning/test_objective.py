import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numba
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import expit, log_expit
from threadpoolctl import threadpool_info, threadpool_limits

from mildml.learning import PairObjective
from mildml.learning.sampling import SampledPairObjective
from tests.learning.plain_objective import assert_agrees, plain_objective, problem

TOLERANCE = {np.float32: 2e-5, np.float64: 1e-11}
MIXED = [1] * 300 + [2] * 140 + [3] * 20 + [6] * 5

# With few enough pairs, the sample is all of them.
both_objectives = pytest.mark.parametrize("objective", [PairObjective, SampledPairObjective])


@both_objectives
@pytest.mark.parametrize("dtype", TOLERANCE)
@pytest.mark.parametrize(
    ("sizes", "shape", "options"),
    [
        pytest.param([1] * 20, {}, {}, id="under 32 rows"),
        pytest.param(MIXED, {}, {}, id="several tiles"),
        pytest.param(MIXED[::3], {}, {"balanced": False}, id="equation 5"),
        pytest.param(MIXED[::3], {}, {"even_names": True}, id="even names"),
        pytest.param(MIXED[::3], {}, {"even_names": True, "balanced": False}, id="even, one mean"),
        pytest.param(MIXED[::3], {"most_names": 12}, {}, id="most pairs positive"),
        pytest.param(MIXED[::9], {"dimensions": 531, "rank": 70}, {}, id="wide"),
        pytest.param([300, 257, 100, 100, 100, 7, 1, 1, 1], {}, {}, id="bags larger than a tile"),
    ],
)
def test_agrees_with_the_definition(objective, dtype, sizes, shape, options):
    X, y, groups, L = problem(sizes, dtype=dtype, **shape)
    found = objective(X, y, groups, **options)(L, 1.5)
    assert found[1].dtype == dtype
    assert_agrees(found, plain_objective(X, y, groups, L, 1.5, **options), TOLERANCE[dtype])


@given(st.lists(st.integers(1, 40), min_size=6, max_size=25), st.integers(1, 40), st.floats(-9, 9))
def test_agrees_for_any_sizes_of_bag(sizes, rank, b):
    X, y, groups, L = problem(sizes, rank=rank, people=4, most_names=1)
    assume(len({names[0] for names in y if names}) > 1)
    assert_agrees(PairObjective(X, y, groups)(L, b), plain_objective(X, y, groups, L, b), 1e-11)


@pytest.mark.parametrize("case", range(3))
def test_agrees_with_the_authors_release(shared, case):
    given = json.loads((shared / "reference" / "objective.json").read_text())[case]
    y = [given["names_of_bag"][bag] for bag in given["bag_of_row"]]
    objective = PairObjective(given["X"], y, given["bag_of_row"])
    assert objective.positive_pairs == given["positive_pairs"]
    assert objective.negative_pairs == given["negative_pairs"]
    loss, gradient_L, gradient_b = objective(given["L"], given["b"])
    # The release doubles the loss, and also pairs each face with itself.
    self_pairs = len(y) / objective.positive_pairs
    assert 2 * loss - self_pairs * log_expit(given["b"]) == pytest.approx(given["objective"])
    assert 2 * gradient_b - self_pairs * expit(-given["b"]) == pytest.approx(given["gradient_b"])
    np.testing.assert_allclose(2 * gradient_L, given["gradient_L"], atol=1e-9)


def test_gradient_matches_finite_differences():
    X, y, groups, L = problem(MIXED[::5])
    objective = PairObjective(X, y, groups)
    _, gradient_L, gradient_b = objective(L, 1.0)
    step = 1e-7
    for change in np.eye(L.size).reshape(-1, *L.shape):
        rise = objective(L + step * change, 1.0)[0] - objective(L - step * change, 1.0)[0]
        assert rise / (2 * step) == pytest.approx((gradient_L * change).sum(), abs=1e-6)
    rise = objective(L, 1 + step)[0] - objective(L, 1 - step)[0]
    assert rise / (2 * step) == pytest.approx(gradient_b, abs=1e-6)


@both_objectives
@pytest.mark.parametrize(("scale", "offset"), [(50, 0), (1e4, 0), (1, 1e4), (1e-4, 0)])
def test_float32_stays_accurate_at_any_scale_and_offset(objective, scale, offset):
    X, y, groups, L = problem(MIXED[::5], dtype=np.float32)
    X = X * scale + offset
    assert_agrees(objective(X, y, groups)(L, 1.5), plain_objective(X, y, groups, L, 1.5), 2e-5)


@pytest.mark.parametrize("dtype", TOLERANCE)
def test_a_tiny_loss_keeps_its_relative_precision(dtype):
    X, y, L = np.array([[0], [0], [8]], dtype), [["a"], ["a"], ["b"]], [[1.0]]
    loss, _, _ = PairObjective(X, y)(L, 30)
    assert loss == pytest.approx(-log_expit(30) - log_expit(34), rel=5 * TOLERANCE[dtype], abs=0)


def test_many_rows_need_no_matrix_of_all_pairs():
    # Copies of a small problem: every pair's distance and label are known from the original.
    X, _, _, L = problem([1] * 8, dtype=np.float32)
    copies, person = 5900, np.arange(8) // 2
    tracemalloc.start()
    objective = PairObjective(np.tile(X, (copies, 1)), np.tile(person, copies))
    loss, _, _ = objective(L, 1.0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    distance = np.square((X[:, None] - X) @ L.T, dtype=np.float64).sum(axis=2)
    pairs = (copies**2 - copies * np.eye(8)) / 2
    same = person[:, None] == person
    assert (objective.positive_pairs, objective.negative_pairs) == (
        pairs[same].sum(),
        pairs[~same].sum(),
    )
    expected = np.average(-log_expit(1 - distance[same]), weights=pairs[same])
    assert loss == pytest.approx(expected - log_expit(distance[~same] - 1).mean(), rel=1e-5)
    assert peak < 0.1 * (8 * copies) ** 2


def test_freshly_compiled_and_cached_code_agree_bit_for_bit(tmp_path):
    script = """
import hashlib, pickle
import numpy as np
from mildml import FaceNamer, MildML, PairObjective

random = np.random.default_rng(0)
who, photo = random.integers(60, size=900), np.sort(random.integers(500, size=900))
X = np.float32(random.normal(size=(60, 50))[who] + random.normal(size=(900, 50)))
y = [who[photo == bag].tolist() for bag in photo]
metric = MildML().fit(X, y, photo)
results = [PairObjective(X, y, photo)(X[:20] / 30, 1.0), metric.components_]
results += [FaceNamer(method).fit(X, y, photo).confidence_ for method in ("auto", "graph")]
for result in results:
    print(hashlib.sha256(pickle.dumps(result)).hexdigest())
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (
        subprocess.check_output([sys.executable, "-c", script], env=environment) for _ in range(2)
    )
    assert list(tmp_path.rglob("*.nbc"))
    assert fresh.split() == cached.split()


@both_objectives
def test_bit_for_bit_the_same_in_any_threads_or_process(objective, monkeypatch):
    X, y, groups, L = problem(MIXED * 5, dimensions=300, dtype=np.float32)
    options = {"n_pairs": 50_000, "random_state": 0} if objective is SampledPairObjective else {}
    evaluate = objective(X, y, groups, **options)
    results = []
    for threads in (1, 2, 7):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        results.append(evaluate(L, 1.0))
    with ThreadPoolExecutor(3) as pool:
        results += pool.map(evaluate, [L] * 3, [1.0] * 3)
    results.append(pickle.loads(pickle.dumps(evaluate))(L, 1.0))
    if objective is PairObjective:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            results.append(pool.submit(evaluate, L, 1.0).result())
    for result in results:
        assert_agrees(result, results[0], 0)


def test_callers_in_several_threads_leave_blas_as_they_found_it():
    X, y, groups, L = problem(MIXED)
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        list(pool.map(PairObjective(X, y, groups), [L] * 12, [1.0] * 12))
        assert threadpool_info() == before


@both_objectives
def test_any_layout_of_X_is_read_and_left_unchanged(objective):
    X, y, groups, L = problem(MIXED[::9])
    X = np.rint(5 * X)
    X.flags.writeable = False
    expected = objective(X, y, groups)(L, 1.0)
    for form in (X.astype(int), X.tolist(), np.asfortranarray(X), X.astype(">f8")):
        assert_agrees(objective(form, y, groups)(L, 1.0), expected, 0)


@both_objectives
def test_nan_in_the_metric_gives_a_nan_loss(objective):
    X, y, groups, L = problem(MIXED[::9])
    assert np.isnan(objective(X, y, groups)(L * np.nan, 1.0)[0])


@both_objectives
@pytest.mark.parametrize(
    ("X", "y", "L", "message"),
    [
        (np.eye(3), ["a", "b", "c"], np.eye(3), "no positive pair"),
        (np.eye(3), [[], [], []], np.eye(3), "no positive pair"),
        (np.eye(3), ["a", "a", None], np.eye(3), "no negative pair"),
        (np.eye(3), [["a", "b"], ["b", "c"], ["c", "a"]], np.eye(3), "no negative pair"),
        (np.eye(3), ["a", "a"], np.eye(3), "X has 3 rows but y has 2"),
        (np.ones(3), ["a", "a", "b"], np.eye(3), "a row per face"),
        (np.diag([1, np.inf, 1]), ["a", "a", "b"], np.eye(3), "infinity in column 1"),
        (np.eye(3), ["a", "a", "b"], np.eye(2), r"L must have shape \(rank, 3\)"),
    ],
)
def test_bad_input_is_refused(objective, X, y, L, message):
    with pytest.raises(ValueError, match=message):
        objective(X, y)(L, 1.0)
