"""Which line of a photo's faces each of its caption's lists can mean."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.special import expit

from mildml.arrays import Floats
from mildml.naming.photo.lines import Line, Statement, read_statements
from mildml.naming.photo.rows import MOST_ROWS, find_rows, likeliest_rows
from mildml.position import Position

ANOTHER_ROW = 0.25  # the odds of each row more, or fewer, than the caption implies
ROW_ONE_AT_BACK = 0.25
_NEGLIGIBLE = 12.0  # in log likelihood
_MISCOUNT = 1.5  # each face too many or too few costs at least this, as a rule

# A log prior, and the line that each statement means under it. None is no line of this photo.
Way = tuple[float, list[tuple[Statement, Line | None]]]


class Arrangements:
    """`parts` are independent of one another. Each holds the ways to read some statements."""

    def __init__(
        self,
        boxes: Floats,
        positions: Sequence[Position],
        detector_scores: Floats | None = None,
        photo_width: float | None = None,
    ) -> None:
        self.boxes, self.positions, self.width = boxes, positions, photo_width
        self.statements = read_statements(positions, len(boxes))
        self.by_across = np.lexsort((boxes[:, 1], boxes[:, 0] + boxes[:, 2] / 2))
        lengths: dict[int | None, int] = {}
        for statement in self.statements:
            length = len(statement.listings[0].names)
            lengths[statement.row] = max(lengths.get(statement.row, 0), length)
        self.longest = max(lengths.values())

        # Captions do not count the small faces of a crowd, nor the detector's doubtful ones.
        sizes = np.sqrt(boxes[:, 2] * boxes[:, 3])
        largest = np.argsort(-sizes)[: max(lengths.pop(None, 0), sum(lengths.values()), 2)]
        self.counted = 1 / (1 + (0.45 * np.median(sizes[largest]) / sizes) ** 8)
        if detector_scores is not None:
            shortfall = np.median(detector_scores[largest]) - detector_scores
            self.counted *= 1 - 0.6 * expit((shortfall - 0.13) / 0.02)
        self.main = self.counted >= min(self.counted.max(), 0.5)

        self.parts = [self._without_row(each) for each in self.statements if each.row is None]
        if lengths:
            self.parts.append(
                self._in_rows([each for each in self.statements if each.row is not None])
            )

    @cached_property
    def _everybody(self) -> Line:
        return Line(self.boxes, self.counted, self.by_across, self.width)

    def _without_row(self, statement: Statement) -> list[Way]:
        """One list for a photo of several rows may cross them all, or take them in turn."""
        boxes = self.boxes[self.main]
        in_turn = 0.0
        if statement.complete and len(boxes) > 3 and np.ptp(boxes[:, 1]) > 0.8 * boxes[:, 3].mean():
            row = likeliest_rows(self.boxes, self.main)
            second_longest = np.sort(np.bincount(row[self.main], minlength=2))[-2]
            in_turn = (0, 0, 0.15, 0.6)[min(second_longest, 3)]
        ways: list[Way] = [(np.log(1 - in_turn), [(statement, self._everybody)])]
        for sign in (1, -1) if in_turn else ():
            faces = self.by_across[np.argsort(sign * row[self.by_across], kind="stable")]
            line = Line(self.boxes, self.counted, faces, None)
            ways.append((np.log(in_turn / 2), [(statement, line)]))
        return ways

    def _in_rows(self, statements: list[Statement]) -> list[Way]:
        stated = {each.row for each in statements if each.row is not None}
        implied = max(max(max(stated) + 1, 0) + max(-min(stated), 0), 2)
        counts = range(max(len(stated) - 1, 1), min(implied + 2, self.main.sum(), MOST_ROWS) + 1)
        if not counts:
            return [(0.0, [(statement, None) for statement in statements])]
        fits = [find_rows(self.boxes, self.main, count) for count in counts]
        priors = np.abs(np.array(counts) - implied) * np.log(ANOTHER_ROW)
        priors += [fit.log_likelihood for fit in fits]
        priors -= np.logaddexp.reduce(priors)
        assumed = any(position.row_assumed for position in self.positions)
        lengths = {each.row: len(each.listings[0].names) for each in statements if each.complete}

        # Aligning is dear, so a rough score by the counts alone weeds out the hopeless ways.
        candidates = []
        for n, (fit, prior) in enumerate(zip(fits, priors, strict=True)):
            sizes = (self.counted @ fit.by_height).tolist()
            for weight, line_of in _row_meanings(stated, len(sizes), assumed):
                miscount = sum(
                    abs(sizes[line] - lengths.get(row, sizes[line]))
                    for row, line in line_of.items()
                )
                rough = prior + np.log(weight) - _MISCOUNT * miscount
                candidates.append((rough, prior + np.log(weight), n, line_of))
        least = max(rough for rough, *_ in candidates) - _NEGLIGIBLE
        lines: dict[tuple[int, int | None], Line] = {}
        ways: list[Way] = []
        for rough, prior, n, line_of in candidates:
            if rough < least:
                continue
            for line in line_of.values():
                if (n, line) not in lines:
                    counted = self.counted * fits[n].membership[:, line]
                    lines[n, line] = Line(self.boxes, counted, self.by_across, self.width)
            ways.append(
                (prior, [(each, lines.get((n, line_of.get(each.row)))) for each in statements])
            )
        return ways


def _row_meanings(
    stated: set[int], count: int, assumed: bool
) -> Iterator[tuple[float, dict[int | None, int]]]:
    """Which of `count` lines each stated row can be, with its probability. One row may be none."""
    # Of several lists any may be misnumbered, where the caption passes over a row.
    slip = 0.03 if len(stated) == 1 else 0.3
    shares = {False: 1 - ROW_ONE_AT_BACK, True: ROW_ONE_AT_BACK} if assumed else {False: 1.0}
    for flipped, share in shares.items():
        numbers = {row: -1 - row if flipped else row for row in stated}
        from_top = sorted(stated, key=lambda row: (numbers[row] < 0, numbers[row]))
        literal = {row: line + count * (line < 0) for row, line in numbers.items()}
        kept = min(len(stated), count)
        meanings: list[dict[int | None, int]] = [
            dict(zip(rows, lines, strict=True))
            for rows in combinations(from_top, kept)
            for lines in combinations(range(count), kept)
        ]
        weights = np.array([1.0 if meaning == literal else slip for meaning in meanings])
        # A photo that lacks the stated row is less likely to be the one that is meant.
        yield from zip(share * weights / max(weights.sum(), 1), meanings, strict=True)
