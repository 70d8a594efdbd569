"""The objective straight from its definition, in float64, and random problems to try it on."""

from collections import Counter
from itertools import combinations

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit


def plain_objective(X, y, groups, L, b, balanced=True, even_names=False):
    X, L = np.asarray(X, np.float64), np.asarray(L, np.float64)
    rows, names = {}, {}
    for row, (group, labels) in enumerate(zip(groups, y, strict=True)):
        rows.setdefault(group, []).append(row)
        names.setdefault(group, set()).update(labels)
    distances = cdist(X @ L.T, X @ L.T, "sqeuclidean").tolist()
    count = Counter(name for bag in names.values() for name in bag)
    d, i, j, rarest = map(
        np.array,
        zip(
            *(
                (
                    *min((distances[i][j], i, j) for i in rows[one] for j in rows[other]),
                    min((count[name] for name in names[one] & names[other]), default=0),
                )
                for one, other in combinations([group for group in rows if names[group]], 2)
            ),
            strict=True,
        ),
    )
    positive = rarest > 0
    weight = np.ones(len(d))
    if even_names:
        weight[positive] = 1 / (rarest[positive] - 1)
        weight[positive] /= weight[positive].mean()
    weight /= np.where(positive, positive.sum(), (~positive).sum()) if balanced else len(d)
    sign = np.where(positive, 1, -1)
    slope = weight * sign * expit(sign * (d - b))
    difference = X[i] - X[j]
    gradient_L = 2 * (difference @ L.T * slope[:, None]).T @ difference
    return np.sum(weight * np.logaddexp(0, sign * (d - b))), gradient_L, -slope.sum()


def problem(sizes, *, dimensions=9, rank=5, people=12, most_names=3, dtype=np.float64, seed=0):
    """X, y, groups and L for bags of these sizes, in scattered rows, some without names."""
    random = np.random.default_rng(seed)
    groups = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    names = [random.integers(people, size=random.integers(most_names) + 1).tolist() for _ in sizes]
    names[9::10] = [[] for _ in names[9::10]]
    X = random.normal(size=(len(groups), dimensions))
    L = random.normal(size=(rank, dimensions)) / np.sqrt(rank * dimensions)
    return X.astype(dtype), [names[group] for group in groups], groups, L.astype(dtype)


def assert_agrees(found, expected, tolerance):
    np.testing.assert_allclose(found[0], expected[0], rtol=tolerance)
    scale = np.abs(expected[1]).max()
    np.testing.assert_allclose(found[1], expected[1], rtol=0, atol=tolerance * scale)
    np.testing.assert_allclose(found[2], expected[2], rtol=0, atol=tolerance)
