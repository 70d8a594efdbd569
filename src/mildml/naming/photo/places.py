"""Stated positions as evidence: which face is "second from left, back row"?

A caption counts the people who matter, and a detector finds faces. Each may see some that the
other does not, so the count is treated as noisy both ways.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mildml.position import Position

Floats = NDArray[np.float64]

MISSED = 0.02  # the chance of an undetected person beside a face
UNCOUNTED = 0.02  # the chance that a caption passes over a face as large as the others
WRONG = 0.02  # the chance that a stated position is simply wrong
ROW_GAP = 0.7  # in face heights: a step this large starts another row


def states_a_place(position: Position | None) -> bool:
    return position is not None and position.pictured and position != Position()


def place_scores(boxes: Floats, positions: Sequence[Position]) -> Floats:
    """Faces by positions: the log odds of each face against the person's being undetected."""
    across, down = (boxes[:, :2] + boxes[:, 2:] / 2).T
    size = np.sqrt(boxes[:, 2] * boxes[:, 3])
    n_people = _least_number_of_people(positions)
    typical = np.median(np.sort(size)[::-1][:n_people])
    counted = (1 - UNCOUNTED) / (1 + (0.5 * typical / size) ** 7)
    rows, row_doubt = _split_rows(down / np.median(boxes[counted > 0.5, 3]), counted, positions)

    chances = np.zeros((len(boxes), len(positions)))
    for row in {position.row for position in positions}:
        if row is None:
            members = np.arange(len(boxes))
        else:
            members = np.flatnonzero(rows == (row if row >= 0 else rows.max() + 1 + row))
        members = members[np.argsort(across[members], kind="stable")]
        columns = [j for j, position in enumerate(positions) if position.row == row]
        if len(members):
            line = _place_in_line(counted[members], [positions[j] for j in columns])
            chances[members[:, None], columns] = line
    wrong = np.array([WRONG + row_doubt * (position.row is not None) for position in positions])
    anywhere = counted[:, None] / counted.sum()
    unseen = (1 - wrong) * (1 - chances.sum(axis=0)) + wrong / 4
    return np.asarray(np.log(((1 - wrong) * chances + wrong * anywhere) / unseen))


def _length(position: Position) -> int:
    """The fewest people in the line that this position implies."""
    if position.from_left is None and position.from_right is None:
        return 3 if position.centre else 1
    if position.from_left is None or position.from_right is None:
        return max(position.from_left or 0, position.from_right or 0, 1) + 1
    return position.from_left + position.from_right + 1


def _row_lengths(positions: Sequence[Position]) -> dict[int | None, int]:
    lengths: dict[int | None, int] = {}
    for row in {position.row for position in positions}:
        stated = [position for position in positions if position.row == row]
        lengths[row] = max(len(stated), *map(_length, stated))
    return lengths


def _least_number_of_people(positions: Sequence[Position]) -> int:
    lengths = _row_lengths(positions)
    return max(lengths.pop(None, 0), sum(lengths.values()))


def _split_rows(
    down: Floats, counted: Floats, positions: Sequence[Position]
) -> tuple[NDArray[np.intp], float]:
    """Each face's row from the top, and how doubtful the split is. `down` is in face heights."""
    lengths = {row: n for row, n in _row_lengths(positions).items() if row is not None}
    heights = np.sort(down[counted > 0.5])
    if not lengths or len(heights) < 2:
        return np.zeros(len(down), np.intp), 0.3 * (len(lengths) > 1)
    gaps = np.diff(heights)
    n_stated = max(max(lengths) + 1, 0) + max(-min(lengths), 0)
    from_top = sorted(lengths, key=lambda row: (row < 0, row))
    if len(lengths) == n_stated > 1 and sum(lengths.values()) == len(heights):
        cuts = np.cumsum([lengths[row] for row in from_top])[:-1] - 1
    else:
        n_cuts = max(n_stated - 1, np.count_nonzero(gaps > ROW_GAP), 1)
        if len(lengths) == n_stated > 1 and sum(lengths.values()) > len(heights) - 2:
            n_cuts = n_stated - 1
        cuts = np.sort(np.argsort(-gaps, kind="stable")[:n_cuts])
    doubt = 0.5 * np.exp(-((gaps[cuts].min() / 0.25) ** 2))
    return np.searchsorted(heights[cuts] + gaps[cuts] / 2, down), float(doubt)


def _place_in_line(counted: Floats, positions: Sequence[Position]) -> Floats:
    """For faces from left to right, the chance that each is at each position."""
    n = len(counted)
    most = 2 * n + 8
    left, right = _count_before(counted, most), _count_before(counted[::-1], most)[::-1]
    # left[i] counts the people before face i, right[i + 1] those after it.
    here, after = counted[:, None] * left[:-1], right[1:]
    chances = np.zeros((n, len(positions)))
    for j, position in enumerate(positions):
        from_left, from_right = position.from_left, position.from_right
        if _length(position) >= most or min(from_left or 0, from_right or 0) < 0:
            continue
        if from_left is not None and from_right is not None:
            found = here[:, from_left] * after[:, from_right]
            # Or that very person was missed, in one of the n + 1 gaps.
            missed = MISSED * left[:, from_left] @ right[:, from_right]
        elif from_left is not None:
            found = here[:, from_left] * (1 - after[:, 0] * (from_left == 0))
            missed = MISSED * left[:, from_left].sum()
        elif from_right is not None:
            found = counted * after[:, from_right] * (1 - left[:-1, 0] * (from_right == 0))
            missed = MISSED * right[:, from_right].sum()
        elif position.centre:
            balanced = (here[:, 1:] * after[:, 1:]).sum(axis=1)
            nearly = (here[:, 1:-1] * after[:, 2:] + here[:, 2:] * after[:, 1:-1]).sum(axis=1)
            found, missed = balanced + nearly / 2, np.array(MISSED)
        else:
            found, missed = counted, np.array(MISSED * n)
        chances[:, j] = found / max(found.sum() + missed, 1e-300)
    return chances


def _count_before(counted: Floats, most: int) -> Floats:
    """Row i is the distribution of the number of people that a caption counts before face i."""
    counts = np.zeros((len(counted) + 1, most))
    missed = (1 - MISSED) * MISSED ** np.arange(4)
    counts[0, :4] = missed
    for i, chance in enumerate(counted):
        counts[i + 1] = np.convolve(counts[i], np.convolve([1 - chance, chance], missed))[:most]
    return counts
