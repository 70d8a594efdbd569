"""The probability of each face-name pair in a bag, under the three constraints.

An assignment gives each face at most one of the bag's names and each name at most one face. Its
probability is proportional to the exponential of the sum of its pairs' scores.
"""

import numpy as np
from numpy.typing import ArrayLike

from mildml.arrays import Floats, Indices
from mildml.bags.assignment import best_assignment
from mildml.compiling import compiled

IMPOSSIBLE = -1000.0
HIGHEST_SCORE = 25.0
# The exact sum takes faces * names * 2 ** min(faces, names) steps.
MOST_EXACT_STEPS = 150_000
MOST_PASSES = 100
SETTLED = 1e-4


def bag_marginals(scores: ArrayLike, face_counts: Indices, name_counts: Indices) -> Floats:
    """`scores` holds each bag's faces-by-names table, flattened, end to end."""
    odds = np.exp(np.minimum(scores, HIGHEST_SCORE), dtype=np.float64)
    return _marginals(odds, face_counts, name_counts)


@compiled(nogil=True)
def _marginals(odds: Floats, face_counts: Indices, name_counts: Indices) -> Floats:
    result = np.zeros(len(odds))
    start = 0
    for bag in range(len(face_counts)):
        n, m = face_counts[bag], name_counts[bag]
        table, out = odds[start : start + n * m], result[start : start + n * m]
        start += n * m
        if min(n, m) == 1:
            total = 1 + table.sum()
            for pair in range(n * m):
                out[pair] = table[pair] / total
        elif min(n, m) > 16 or n * m << min(n, m) > MOST_EXACT_STEPS:
            _propagate(table.reshape(n, m), out.reshape(n, m))
            _allow_for_swaps(table.reshape(n, m), out.reshape(n, m))
        elif n >= m:
            _sum_over_subsets(table, n, m, m, 1, out)
        else:
            _sum_over_subsets(table, m, n, 1, m, out)
    return result


@compiled
def _sum_over_subsets(
    odds: Floats, n_long: int, n_short: int, long_step: int, short_step: int, out: Floats
) -> None:
    """Exact: walk along the table's long side, keeping which of the short side are taken."""
    n_subsets = 1 << n_short
    # completions[i, taken]: the total odds of all ways to go on from i.
    completions = np.ones((n_long + 1, n_subsets))
    for i in range(n_long - 1, -1, -1):
        for taken in range(n_subsets):
            total = completions[i + 1, taken]
            for j in range(n_short):
                if not taken >> j & 1:
                    pair = i * long_step + j * short_step
                    total += odds[pair] * completions[i + 1, taken | 1 << j]
            completions[i, taken] = total
    reached = np.zeros(n_subsets)
    reached[0] = 1 / completions[0, 0]
    for i in range(n_long):
        for taken in range(n_subsets - 1, -1, -1):
            for j in range(n_short):
                if not taken >> j & 1:
                    pair = i * long_step + j * short_step
                    flow = reached[taken] * odds[pair]
                    reached[taken | 1 << j] += flow
                    out[pair] += flow * completions[i + 1, taken | 1 << j]


@compiled(fastmath=True, forceinline=True)
def _propagate(odds: Floats, out: Floats) -> None:
    """Belief propagation for matchings, after Williams and Lau (2014)."""
    n, m = odds.shape
    claims = np.zeros((n, m))
    demand = np.ones(m)
    offers = np.empty(m)
    for _ in range(MOST_PASSES):
        change = 0.0
        for i in range(n):
            total = 1.0
            for j in range(m):
                demand[j] = max(demand[j] - claims[i, j], 1.0)
                offers[j] = odds[i, j] / demand[j]
                total += offers[j]
            for j in range(m):
                claims[i, j] = odds[i, j] / max(total - offers[j], 1.0)
                demand[j] += claims[i, j]
                change = max(change, abs(offers[j] / total - out[i, j]))
                out[i, j] = offers[j] / total
        if change < SETTLED:
            break


@compiled
def _allow_for_swaps(odds: Floats, out: Floats) -> None:
    """Propagation is too sure about two faces that could trade names: weigh each trade exactly."""
    n, m = odds.shape
    gain = np.empty((n, m))
    for i in range(n):
        for j in range(m):
            gain[i, j] = out[i, j] - 0.5
    best = best_assignment(gain)
    for i in range(n):
        for k in range(i):
            if best[i] >= 0 and best[k] >= 0:
                a, b = best[i], best[k]
                kept, traded = odds[i, a] * odds[k, b], odds[i, b] * odds[k, a]
                crossed = min(out[i, b], out[k, a])
                both = min(out[i, a], out[k, b]) + crossed
                moved = max(both * traded / (kept + traded) - crossed, 0.0)
                out[i, a] -= moved
                out[k, b] -= moved
                out[i, b] += moved
                out[k, a] += moved
    for j in range(m):
        total = 0.0
        for i in range(n):
            total += out[i, j]
        for i in range(n):
            out[i, j] /= max(total, 1.0)
