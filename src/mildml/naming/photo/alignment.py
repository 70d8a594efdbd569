"""Aligning a line of faces with a list's items, summed over all alignments with gaps."""

import numpy as np

from mildml.arrays import Floats
from mildml.compiling import compiled


@compiled(no_cpython_wrapper=True)
def _add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return (
        high if low - high < -40 or low == -np.inf else float(high + np.log1p(np.exp(low - high)))
    )


@compiled(nogil=True)
def align(matches: Floats, unlisted: Floats, unseen: Floats, swaps: Floats) -> tuple[float, Floats]:
    """The log of the total weight, and the probability that each face is each item.

    All are log weights, for n faces and m items:
    `matches` (n, m), face i is item j; `unlisted` (n, m + 1), face i stands before item j and is no
    item; `unseen` (n + 1, m), item j is before face i and has no face; `swaps` (n, m), faces i and
    i + 1 are items j + 1 and j.
    """
    n, m = matches.shape
    # rest[i, j] is the weight of aligning faces from i on with items from j on.
    rest = np.full((n + 1, m + 1), -np.inf)
    rest[n, m] = 0
    for i in range(n, -1, -1):
        for j in range(m, -1, -1):
            weight = rest[i, j]
            if i < n:
                weight = _add(weight, unlisted[i, j] + rest[i + 1, j])
            if j < m:
                weight = _add(weight, unseen[i, j] + rest[i, j + 1])
            if i < n and j < m:
                weight = _add(weight, matches[i, j] + rest[i + 1, j + 1])
            if i + 1 < n and j + 1 < m:
                crossed = swaps[i, j] + matches[i, j + 1] + matches[i + 1, j]
                weight = _add(weight, crossed + rest[i + 2, j + 2])
            rest[i, j] = weight

    # passes[i, j] is the probability that the alignment passes through there.
    passes, found = np.zeros((n + 1, m + 1)), np.zeros((n, m))
    passes[0, 0] = 1
    for i in range(n):
        for j in range(m + 1):
            here = passes[i, j]
            if here < 1e-30:
                continue
            passes[i + 1, j] += here * np.exp(unlisted[i, j] + rest[i + 1, j] - rest[i, j])
            if j < m:
                passes[i, j + 1] += here * np.exp(unseen[i, j] + rest[i, j + 1] - rest[i, j])
                share = here * np.exp(matches[i, j] + rest[i + 1, j + 1] - rest[i, j])
                passes[i + 1, j + 1] += share
                found[i, j] += share
            if i + 1 < n and j + 1 < m:
                crossed = swaps[i, j] + matches[i, j + 1] + matches[i + 1, j]
                share = here * np.exp(crossed + rest[i + 2, j + 2] - rest[i, j])
                passes[i + 2, j + 2] += share
                found[i, j + 1] += share
                found[i + 1, j] += share
    return rest[0, 0], found
