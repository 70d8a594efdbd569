"""The rows in which a photo's faces stand, found from their places alone."""

from typing import NamedTuple

import numpy as np

from mildml.arrays import Flags, Floats, Indices

# Lengths are in face heights.
USUAL_SPREAD = 0.25  # of the heads in one row
SPREAD_STRENGTH = 3  # that counts as much as so many faces
LEAST_STEP = 0.6  # a row that is any closer to the next would be hidden by it
SLOPES = np.linspace(-0.15, 0.15, 7)  # cameras and scanners tilt
USUAL_SLOPE = 0.05
USUAL_BOW = 0.4  # how far the ends of a curved row are above or below its middle
CROWDED = -2.0  # the log likelihood of two faces of one row being one above the other
MOST_ROWS = 12
_ROUNDS = 4


class Rows(NamedTuple):
    log_likelihood: float
    membership: Floats  # (faces, rows): each face's probability of each row, from the top


def find_rows(boxes: Floats, main: Flags, count: int) -> Rows:
    """Fit `count` parallel curves to the `main` faces, of which there must be that many."""
    width, height = np.median(boxes[main, 2:], axis=0)
    across, down = (boxes[:, :2] + boxes[:, 2:] / 2).T / height
    across = across - across[main].mean()
    reach = max(float(np.abs(across[main]).max()), 4.0)
    shape = np.column_stack([across * USUAL_SLOPE, (across / reach) ** 2 * USUAL_BOW])

    x, y = across[main], down[main]
    splits = [_split(y - slope * x, count) for slope in SLOPES]
    costs = [cost for cost, _ in splits] + (USUAL_SPREAD * SLOPES / USUAL_SLOPE) ** 2
    shares = np.eye(count)[splits[int(np.argmin(costs))][1]]
    variance = USUAL_SPREAD**2
    for _ in range(_ROUNDS):
        sizes = shares.sum(axis=0) + 1e-9
        # The rows share a slope and a bow, each with a normal prior.
        within = shape[main] - shares @ (shares.T @ shape[main] / sizes[:, None])
        bend = np.linalg.solve(within.T @ within + variance * np.eye(2), within.T @ y)
        level = down - shape @ bend
        heights = shares.T @ level[main] / sizes
        squares = (level[:, None] - heights) ** 2
        scatter = (shares * squares[main]).sum() + SPREAD_STRENGTH * USUAL_SPREAD**2
        variance = scatter / (len(y) - count + SPREAD_STRENGTH)
        densities = np.log((sizes + 1) / (len(y) + count)) - squares / variance / 2
        totals = np.logaddexp.reduce(densities, axis=1)
        membership = np.exp(densities - totals[:, None])
        shares = membership[main]

    fit = totals[main].sum() - (len(y) * np.log(2 * np.pi * variance) + bend @ bend) / 2
    # Each row's height could have been anywhere in the group's.
    fit -= np.log(np.maximum((np.ptp(y) + 1) * np.sqrt(sizes / variance / 2 / np.pi), 1)).sum()
    order = np.argsort(heights)
    fit -= (np.minimum(np.diff(heights[order]) - LEAST_STEP, 0) ** 2).sum() / 0.2**2 / 2
    by_row = np.lexsort((x, shares.argmax(axis=1)))
    same_row = np.diff(shares.argmax(axis=1)[by_row]) == 0
    fit += CROWDED * np.count_nonzero(same_row & (np.diff(x[by_row]) < 0.6 * width / height))
    return Rows(float(fit), membership[:, order])


def likeliest_rows(boxes: Floats, main: Flags | None = None) -> Indices:
    """Each face's row, from 0 at the back, where no caption says how many there are."""
    main = np.ones(len(boxes), bool) if main is None else main
    counts = range(1, min(int(main.sum()), int(np.sqrt(main.sum())) + 2, MOST_ROWS) + 1)
    fits = [find_rows(boxes, main, count) for count in counts]
    if not fits:
        return np.zeros(len(boxes), np.intp)
    return np.asarray(max(fits, key=lambda fit: fit.log_likelihood).membership.argmax(axis=1))


def _split(values: Floats, count: int) -> tuple[float, Indices]:
    """The exact k-means of numbers: the sum of squares that is left, and each one's group."""
    order, n = np.argsort(values, kind="stable"), len(values)
    sums, squares = (np.append(0, np.cumsum(values[order] ** power)) for power in (1, 2))
    sizes = np.arange(n + 1) - np.arange(n + 1)[:, None]
    costs = squares - squares[:, None] - (sums - sums[:, None]) ** 2 / np.maximum(sizes, 1)
    costs[sizes < 1] = np.inf  # costs[a, b] is that of one group from a up to b
    best, starts = costs[0], []
    for _ in range(count - 1):
        totals = best[:, None] + costs
        starts.append(totals.argmin(axis=0))
        best = totals.min(axis=0)
    groups, end = np.zeros(n, np.intp), n
    for start in reversed(starts):
        end = start[end]
        groups[order[end:]] += 1
    return float(best[n]), groups
