"""The rows in which a photo's faces stand, found from their places alone."""

from dataclasses import dataclass
from functools import cached_property
from math import exp, log

import numpy as np

from mildml.arrays import Flags, Floats, Indices

# Lengths are in face heights.
USUAL_SPREAD = 0.25  # of the heads in one row
SPREAD_STRENGTH = 3  # that counts as much as so many faces
LEAST_STEP = 0.6  # a row that is any closer to the next would be hidden by it
SLOPES = np.linspace(-0.14, 0.14, 5)  # cameras and scanners tilt
USUAL_SLOPE = 0.05
USUAL_BOW = 0.4  # how far the ends of a curved row are above or below its middle
CROWDED = -2.0  # the log likelihood of two faces of one row being one above the other
USUAL_SPACING = 1.6  # between neighbours in a row
SPACING_SPREAD = 0.3  # of its logarithm
TEMPERING = 0.7
MOST_ROWS = 12
_ROUNDS = 4
_OUT_OF_REACH = 10.0  # in log odds


@dataclass
class Rows:
    log_likelihood: float
    by_height: Floats  # (faces, rows): each face's probability of each row, from the top
    across: Floats
    main: Flags

    @cached_property
    def membership(self) -> Floats:
        """`by_height`, revised by who fits between whom."""
        # The curves were fitted to these same faces, so they are too sure of them.
        log_odds = TEMPERING * np.log(self.by_height + 1e-100)
        row = log_odds.argmax(axis=1)
        steps = _steps(self.across[self.main], row[self.main])
        across = self.across / max(float(np.median(np.append(steps, USUAL_SPACING))), 0.8)
        by_across = np.flatnonzero(self.main)[np.argsort(across[self.main], kind="stable")]
        possible = log_odds > log_odds.max(axis=1, keepdims=True) - _OUT_OF_REACH
        revised = log_odds.copy()
        for face in np.flatnonzero(possible.sum(axis=1) > 1).tolist() * 2:
            others = by_across[by_across != face]
            for candidate in np.flatnonzero(possible[face]):
                offsets = across[others[row[others] == candidate]] - across[face]
                revised[face, candidate] = log_odds[face, candidate] + _log_fit_between(offsets)
            row[face] = revised[face].argmax()
        return np.asarray(np.exp(revised - np.logaddexp.reduce(revised, axis=1, keepdims=True)))


def find_rows(boxes: Floats, main: Flags, count: int) -> Rows:
    """Fit `count` parallel curves to the `main` faces, of which there must be that many."""
    height = np.median(boxes[main, 3])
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
    fit += CROWDED * np.count_nonzero(_steps(x, shares.argmax(axis=1)) < 0.5)
    return Rows(float(fit), membership[:, order], across, main)


def likeliest_rows(boxes: Floats, main: Flags | None = None) -> Indices:
    """Each face's row, from 0 at the back, where no caption says how many there are."""
    main = np.ones(len(boxes), bool) if main is None else main
    counts = range(1, min(int(main.sum()), int(np.sqrt(main.sum())) + 2, MOST_ROWS) + 1)
    fits = [find_rows(boxes, main, count) for count in counts]
    if not fits:
        return np.zeros(len(boxes), np.intp)
    return np.asarray(max(fits, key=lambda fit: fit.log_likelihood).membership.argmax(axis=1))


def _steps(across: Floats, row: Indices) -> Floats:
    """The distances between neighbours in all rows."""
    order = np.lexsort((across, row))
    return np.asarray(np.diff(across[order])[np.diff(row[order]) == 0])


def _log_fit_between(offsets: Floats) -> float:
    """How much likelier a row's spacing is with a face than without, from the others' offsets."""
    place = int(np.searchsorted(offsets, 0))
    beside = np.abs(offsets[max(place - 1, 0) : place + 1]).tolist()
    return sum(map(_log_step, beside)) - (_log_step(sum(beside)) if len(beside) == 2 else 0)


def _log_step(step: float) -> float:
    """The log density of the step between neighbours in a row, where 1 is usual."""
    step = min(max(step, 1e-3), 100)
    usual = exp(-((log(step) / SPACING_SPREAD) ** 2) / 2) / (2.5 * SPACING_SPREAD * step)
    return log(0.85 * usual + 0.15 * exp(-step / 2) / 2)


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
