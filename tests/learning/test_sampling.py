import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

from mildml.bags.parse import parse_bags
from mildml.learning import PairObjective
from mildml.learning.sampling import (
    SampledPairObjective,
    closest_faces,
    sample_negative_pairs,
    sample_positive_pairs,
)
from tests.learning.plain_objective import assert_agrees, problem


@pytest.mark.parametrize("options", [{}, {"balanced": False}, {"even_names": True}])
def test_loss_and_gradient_are_right_on_average(options):
    X, _, groups, L = problem([1] * 40 + [2] * 20 + [3] * 10, dimensions=3, rank=2)
    # Bags that share many names are also close, so counting them too often would show.
    y = [[0, 1, 2, 3] if bag % 3 == 0 else [bag % 7] for bag in groups]
    X[groups % 3 != 0] *= 3

    def flat(result):
        return np.hstack([np.ravel(part) for part in result])

    exact = flat(PairObjective(X, y, groups, **options)(L, 1.0))
    samples = np.array(
        [
            flat(
                SampledPairObjective(X, y, groups, n_pairs=400, random_state=seed, **options)(L, 1)
            )
            for seed in range(100)
        ]
    )
    error = samples.std(axis=0) / np.sqrt(len(samples))
    assert 0 < error[0] < 0.015 * exact[0]
    assert (np.abs(samples.mean(axis=0) - exact) < 4 * error).all()


@pytest.mark.parametrize("sample", [sample_positive_pairs, sample_negative_pairs])
def test_every_pair_is_equally_likely(sample):
    _, y, _, _ = problem([1] * 25, people=5)
    wanted = {
        (i, j)
        for i, j in combinations(range(25), 2)
        if y[i] and y[j] and bool({*y[i]} & {*y[j]}) == (sample is sample_positive_pairs)
    }
    samples = [sample(parse_bags(y), 40, seed) for seed in range(100)]
    counts = Counter(tuple(pair) for drawn in samples for pair in drawn.pairs.tolist())
    assert counts.keys() == wanted
    assert chisquare(list(counts.values())).pvalue > 0.001
    assert np.mean([drawn.population for drawn in samples]) == pytest.approx(len(wanted), rel=0.05)


def test_a_positive_pair_comes_with_its_rarest_shared_name():
    bags = parse_bags([["common", "rare"], ["common"], ["rare", "common"], ["alone"], []])
    sample = sample_positive_pairs(bags, 10, even_names=True)
    assert sample.pairs.tolist() == [[0, 1], [0, 2], [1, 2]]
    assert [bags.labels[name] for name in sample.names] == ["common", "rare", "common"]
    assert sample.weights.tolist() == [0.25, 0.5, 0.25]


@pytest.mark.parametrize("y", [[], [[], []], ["a"]])
def test_a_collection_without_pairs_gives_an_empty_sample(y):
    for sample in (sample_positive_pairs, sample_negative_pairs):
        assert sample(parse_bags(y), 10).pairs.shape == (0, 2)


def test_closest_faces_are_equation_4():
    bags = parse_bags(["a"] * 5, ["p", "q", "p", "q", "r"])
    Z = np.array([[0.0], [9.0], [4.0], [6.0], [-1.0]])
    rows, distances = closest_faces(Z, bags, np.array([[0, 1], [2, 0]]))
    assert rows.tolist() == [[2, 3], [4, 0]]
    assert distances.tolist() == [4, 1]


def test_the_seed_fixes_the_sample():
    X, y, groups, L = problem([1, 2] * 100)
    first, again, other = (
        SampledPairObjective(X, y, groups, n_pairs=500, random_state=np.random.RandomState(seed))
        for seed in (0, 0, 1)
    )
    assert_agrees(first(L, 1), again(L, 1), 0)
    assert first(L, 1)[0] != other(L, 1)[0]


def test_one_persons_pairs_are_never_listed():
    faces = 200_000
    y = np.where(np.arange(faces) % 2, -1, np.arange(faces))
    X = np.where(y < 0, 0, 5)[:, None].astype(np.float32)
    tracemalloc.start()
    objective = SampledPairObjective(X, y, n_pairs=20_000, random_state=0)
    loss, _, _ = objective([[1.0]], 0.0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1000 * faces
    assert objective.positive_pairs == 100_000 * 99_999 // 2
    assert objective.negative_pairs == pytest.approx(1.5e10, rel=0.02)
    # Positive pairs coincide, and so do a third of the negative ones; the rest are far apart.
    assert loss == pytest.approx(np.log(2) * 4 / 3, rel=0.02)
