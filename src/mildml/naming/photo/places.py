"""Stated positions as evidence: which face is second from left, back row?

The result is summed over what a caption leaves open: how many rows there are, which of them each
list means, the direction of the lists, and every alignment of a list with its row.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mildml.arrays import Floats
from mildml.naming.photo.lines import Line, Statement, read_statements
from mildml.naming.photo.rows import MOST_ROWS, find_rows, likeliest_rows
from mildml.position import Position

# The prior of each order: as the caption was read, reversed, and in no order.
STATED_ORDER = np.array([0.993, 0.004, 0.003])
ASSUMED_ORDER = np.array([0.975, 0.008, 0.017])
ASSUMED_ORDER_OF_TWO = np.array([0.88, 0.02, 0.1])
TRUST_STRENGTH = 12  # ASSUMED_ORDER counts as much as so many photos

WRONG = 0.003  # the chance that the positions are not about this photo
CHANCE_COUNT = 0.1  # the likelihood of a list's length, if so
ANOTHER_ROW = 0.25  # the odds of each row more, or fewer, than the caption implies
ROW_ONE_AT_BACK = 0.25
_NEGLIGIBLE = 25.0  # in log likelihood


@dataclass(frozen=True)
class Placement:
    """One photo's faces by its positions, under each of the three orders."""

    log_likelihoods: Floats  # (3,)
    found: Floats  # (3, faces, positions)
    prior: Floats  # (3,)

    def probabilities(self, trust: Floats | None = None) -> Floats:
        """`trust` is the collection's own prior for rows that state no direction."""
        prior = trust if trust is not None and self.prior is ASSUMED_ORDER else self.prior
        posterior = prior * np.exp(self.log_likelihoods - self.log_likelihoods.max())
        found = np.tensordot(posterior / posterior.sum(), self.found, 1)
        return np.asarray(found / np.maximum(found.sum(axis=1, keepdims=True), 1))


def states_a_place(position: Position | None) -> bool:
    return position is not None and position.pictured and position != Position()


def place_scores(
    boxes: Floats,
    positions: Sequence[Position],
    detector_scores: Floats | None = None,
    photo_width: float | None = None,
) -> Floats:
    """Faces by positions: the log odds of each face against the person's being undetected."""
    found = place_faces(boxes, positions, detector_scores, photo_width).probabilities()
    return np.asarray(np.log((found + 1e-9) / np.maximum(1 - found.sum(axis=0), WRONG / 4)))


def place_faces(
    boxes: Floats,
    positions: Sequence[Position],
    detector_scores: Floats | None = None,
    photo_width: float | None = None,
    evidence: Floats | None = None,
) -> Placement:
    """`evidence` holds, faces by positions, the log likelihood ratios from all but the places."""
    return _Photo(boxes, positions, detector_scores, photo_width, evidence).place()


def learn_trust(placements: Sequence[Placement]) -> Floats:
    """How this collection orders rows that state no direction, as its known faces show."""
    logs = np.array([each.log_likelihoods for each in placements if each.prior is ASSUMED_ORDER])
    # Photos that show nothing would only slow the estimate down.
    logs = logs[np.ptp(logs, axis=1) > 1] if len(logs) else np.zeros((0, 3))
    likelihoods, trust = np.exp(logs - logs.max(axis=1, keepdims=True)), ASSUMED_ORDER
    for _ in range(20):
        counts = (likelihoods * trust / (likelihoods @ trust)[:, None]).sum(axis=0)
        trust = (TRUST_STRENGTH * ASSUMED_ORDER + counts) / (TRUST_STRENGTH + len(logs))
    return trust


class _Outcome(NamedTuple):
    log_likelihoods: Floats  # (3,), by order
    found: Floats  # (3, faces, names)


class _Photo:
    def __init__(
        self,
        boxes: Floats,
        positions: Sequence[Position],
        detector_scores: Floats | None,
        width: float | None,
        evidence: Floats | None,
    ) -> None:
        self.boxes, self.positions, self.width = boxes, positions, width
        self.evidence = np.zeros((len(boxes), len(positions))) if evidence is None else evidence
        self.statements = read_statements(positions, len(boxes))
        self.sizes = np.sqrt(boxes[:, 2] * boxes[:, 3])
        self.by_across = np.lexsort((boxes[:, 1], boxes[:, 0] + boxes[:, 2] / 2))
        lengths: dict[int | None, int] = {}
        for statement in self.statements:
            length = len(statement.listings[0].names)
            lengths[statement.row] = max(lengths.get(statement.row, 0), length)
        self.longest = max(lengths.values())
        largest = np.argsort(-self.sizes)[: max(lengths.pop(None, 0), sum(lengths.values()), 2)]
        # Captions do not count the small faces of a crowd, nor the detector's doubtful ones.
        self.counted = 1 / (1 + (0.45 * np.median(self.sizes[largest]) / self.sizes) ** 8)
        if detector_scores is not None:
            shortfall = np.median(detector_scores[largest]) - detector_scores
            self.counted *= 1 - 0.3 * (1 + np.tanh((shortfall - 0.13) / 0.04))
        self.main = self.counted >= min(self.counted.max(), 0.5)

    def place(self) -> Placement:
        rowless = [self._without_row(each) for each in self.statements if each.row is None]
        stated = _all([*rowless, self._in_rows()])
        wrong = _all([self._wrong(statement) for statement in self.statements])
        outcome = _any([(np.log(1 - WRONG), stated), (np.log(WRONG), wrong)])
        prior = STATED_ORDER
        if any(position.order_assumed for position in self.positions):
            prior = ASSUMED_ORDER if self.longest > 2 else ASSUMED_ORDER_OF_TWO
        return Placement(*outcome, prior)

    def _without_row(self, statement: Statement) -> _Outcome:
        """One list for a photo of several rows may cross them all, or take them in turn."""
        across = self._on_line(
            statement, Line(self.boxes, self.counted, self.by_across, self.width)
        )
        down = self.boxes[self.main, 1] / np.median(self.boxes[self.main, 3])
        if not statement.complete or len(down) < 4 or np.ptp(down) < 0.8:
            return across
        row = likeliest_rows(self.boxes, self.main)
        second_largest = np.sort(np.bincount(row[self.main], minlength=2))[-2]
        if second_largest < 2:
            return across
        in_turn = 0.15 if second_largest == 2 else 0.6
        outcomes = [(np.log(1 - in_turn), across)]
        for sign in (1, -1):
            faces = self.by_across[np.argsort(sign * row[self.by_across], kind="stable")]
            line = Line(self.boxes, self.counted, faces, None)
            outcomes.append((np.log(in_turn / 2), self._on_line(statement, line)))
        return _any(outcomes)

    def _in_rows(self) -> _Outcome:
        stated = {row for row, _, _ in self.statements if row is not None}
        if not stated:
            return _Outcome(np.zeros(3), np.zeros((3, *self.evidence.shape)))
        of_row = {row: [each for each in self.statements if each.row == row] for row in stated}
        nowhere = {row: _all([self._wrong(each) for each in of_row[row]]) for row in stated}
        implied = max(max(max(stated) + 1, 0) + max(-min(stated), 0), 2)
        counts = range(max(len(stated) - 1, 1), min(implied + 3, self.main.sum(), MOST_ROWS) + 1)
        fits = {count: find_rows(self.boxes, self.main, count) for count in counts}
        if not fits:
            return _all(list(nowhere.values()))
        logs = np.array(
            [
                fit.log_likelihood + abs(count - implied) * np.log(ANOTHER_ROW)
                for count, fit in fits.items()
            ]
        )
        logs -= np.logaddexp.reduce(logs)
        assumed = any(position.row_assumed for position in self.positions)
        outcomes = []
        for (count, fit), log_prior in zip(fits.items(), logs, strict=True):
            if log_prior < -_NEGLIGIBLE:
                continue
            lines = [
                Line(self.boxes, self.counted * member, self.by_across, self.width)
                for member in fit.membership.T
            ]
            aligned: dict[tuple[int, int], _Outcome] = {}
            for weight, line_of in _row_meanings(stated, count, assumed):
                for row, line in line_of.items():
                    if (row, line) not in aligned:
                        aligned[row, line] = _all(
                            [self._on_line(each, lines[line]) for each in of_row[row]]
                        )
                parts = [
                    aligned[row, line_of[row]] if row in line_of else nowhere[row] for row in stated
                ]
                outcomes.append((log_prior + np.log(weight), _all(parts)))
        return _any(outcomes)

    def _on_line(self, statement: Statement, line: Line) -> _Outcome:
        listings = statement.listings
        forward = line.align(listings, self.positions, self.evidence)
        backward = line.align([each.reversed() for each in listings], self.positions, self.evidence)
        counts, _ = (
            line.align(listings, self.positions, 0 * self.evidence)
            if self.evidence.any()
            else forward
        )
        chances = np.zeros(len(self.boxes))
        chances[line.faces] = line.counted / max(line.counted.sum(), len(listings[0].names))
        weight, anywhere = self._unordered(statement, chances)
        return _Outcome(
            np.array([forward[0], backward[0], counts + weight]),
            np.array([forward[1], backward[1], anywhere]),
        )

    def _wrong(self, statement: Statement) -> _Outcome:
        weight, found = self._unordered(
            statement, 0.75 * self.counted / max(self.counted.sum(), len(self.positions))
        )
        weight += np.log(CHANCE_COUNT) * statement.complete
        return _Outcome(np.full(3, weight), np.array([found] * 3))

    def _unordered(self, statement: Statement, chances: Floats) -> tuple[float, Floats]:
        """Each of the names is each face with its chance, and is otherwise undetected."""
        odds = chances[:, None] * np.exp(self.evidence[:, statement.names])
        totals = odds.sum(axis=0) + max(1 - chances.sum(), 1e-3)
        found = np.zeros(self.evidence.shape)
        found[:, statement.names] = odds / totals
        return float(np.log(totals).sum()), found


def _row_meanings(
    stated: set[int], count: int, assumed: bool
) -> Iterator[tuple[float, dict[int, int]]]:
    """Which of `count` lines each stated row can be, with its probability. One row may be none."""
    # Of several lists any may be misnumbered, where the caption passes over a row.
    slip = 0.03 if len(stated) == 1 else 0.3
    for flipped, share in (
        [(False, 1 - ROW_ONE_AT_BACK), (True, ROW_ONE_AT_BACK)] if assumed else [(False, 1.0)]
    ):
        literal = {row: -1 - row if flipped else row for row in stated}
        from_top = sorted(stated, key=lambda row: (literal[row] < 0, literal[row]))
        literal = {row: line + count * (line < 0) for row, line in literal.items()}
        kept = min(len(stated), count)
        meanings = [
            dict(zip(rows, lines, strict=True))
            for rows in combinations(from_top, kept)
            for lines in combinations(range(count), kept)
        ]
        weights = np.array([1.0 if meaning == literal else slip for meaning in meanings])
        # A photo that lacks the stated row is less likely to be the one that is meant.
        yield from zip(share * weights / max(weights.sum(), 1), meanings, strict=True)


def _all(outcomes: list[_Outcome]) -> _Outcome:
    """Statements about different names, which all hold."""
    return _Outcome(*(np.sum(parts, axis=0) for parts in zip(*outcomes, strict=True)))


def _any(outcomes: list[tuple[float, _Outcome]]) -> _Outcome:
    """Alternatives, each with its log prior."""
    logs = np.array([prior + outcome.log_likelihoods for prior, outcome in outcomes])
    total = np.logaddexp.reduce(logs, axis=0)
    found = np.zeros_like(outcomes[0][1].found)
    for shares, (_, outcome) in zip(np.exp(logs - total), outcomes, strict=True):
        found += shares[:, None, None] * outcome.found
    return _Outcome(total, found)
