"""The probability of each face-name pair in a bag, under the three constraints.

An assignment gives each face at most one of the bag's names and each name at most one face. Its
probability is proportional to the exponential of the sum of its pairs' scores.
"""

import numpy as np
from numpy.typing import ArrayLike

from mildml.arrays import Flags, Floats, Indices
from mildml.bags.parse import run_starts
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
    result = np.zeros(len(odds))
    starts = run_starts(np.multiply(face_counts, name_counts))
    shorter = np.minimum(face_counts, name_counts)
    exact = (shorter <= 1) | (np.diff(starts) << np.minimum(shorter, 17) <= MOST_EXACT_STEPS)
    # Working memory comes from here, because allocating in compiled code is slow to compile.
    scratch = np.empty(2 * MOST_EXACT_STEPS)
    _exact_marginals(odds, starts, face_counts, name_counts, exact, scratch, result)
    for bag in np.flatnonzero(~exact):
        n, m = face_counts[bag], name_counts[bag]
        table, out = (flat[starts[bag] : starts[bag + 1]].reshape(n, m) for flat in (odds, result))
        _propagate(table, np.zeros((n, m)), np.ones(m), np.empty(m), out)
        _allow_for_swaps(table, np.where(out.max(axis=1) > 0.5, out.argmax(axis=1), -1), out)
        out /= np.maximum(out.sum(axis=0), 1)
    return result


@compiled(nogil=True)
def _exact_marginals(
    odds: Floats,
    starts: Indices,
    face_counts: Indices,
    name_counts: Indices,
    chosen: Flags,
    scratch: Floats,
    result: Floats,
) -> None:
    for bag in range(len(face_counts)):
        n, m = face_counts[bag], name_counts[bag]
        table, out = odds[starts[bag] :], result[starts[bag] :]
        if n <= 1 or m <= 1:
            total = 1.0
            for pair in range(n * m):
                total += table[pair]
            for pair in range(n * m):
                out[pair] = table[pair] / total
        elif chosen[bag]:
            long, short, long_step, short_step = (n, m, m, 1) if n >= m else (m, n, 1, m)
            _sum_over_subsets(table, long, short, long_step, short_step, scratch, out)


@compiled(no_cpython_wrapper=True)
def _sum_over_subsets(
    odds: Floats,
    n_long: int,
    n_short: int,
    long_step: int,
    short_step: int,
    scratch: Floats,
    out: Floats,
) -> None:
    """Walk along the table's long side, keeping which of the short side are taken."""
    n_subsets = 1 << n_short
    # completions[i * n_subsets + taken]: the total odds of all ways to go on from i.
    reached, completions = scratch[:n_subsets], scratch[n_subsets:]
    for taken in range(n_subsets):
        reached[taken], completions[n_long * n_subsets + taken] = 0.0, 1.0
    for i in range(n_long - 1, -1, -1):
        later = completions[(i + 1) * n_subsets :]
        for taken in range(n_subsets):
            total = later[taken]
            for j in range(n_short):
                if not taken >> j & 1:
                    total += odds[i * long_step + j * short_step] * later[taken | 1 << j]
            completions[i * n_subsets + taken] = total
    reached[0] = 1 / completions[0]
    for i in range(n_long):
        later = completions[(i + 1) * n_subsets :]
        for taken in range(n_subsets - 1, -1, -1):
            for j in range(n_short):
                if not taken >> j & 1:
                    pair = i * long_step + j * short_step
                    flow = reached[taken] * odds[pair]
                    reached[taken | 1 << j] += flow
                    out[pair] += flow * later[taken | 1 << j]


@compiled(fastmath=True, nogil=True)
def _propagate(odds: Floats, claims: Floats, demand: Floats, offers: Floats, out: Floats) -> None:
    """Belief propagation for matchings, after Williams and Lau (2014)."""
    n, m = odds.shape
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
def _allow_for_swaps(odds: Floats, best: Indices, out: Floats) -> None:
    """Propagation is too sure about two faces that could trade names: weigh each trade exactly."""
    n = len(odds)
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
