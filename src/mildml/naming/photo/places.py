"""Stated positions as evidence: which face is second from left, back row?

The result is summed over what a caption leaves open: how many rows there are, which of them each
list means, the direction of the lists, and every alignment of a list with its row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from mildml.arrays import Floats
from mildml.naming.photo.arrangements import Arrangements
from mildml.naming.photo.lines import Line, Statement
from mildml.position import Position

# The prior of each order: as the caption was read, reversed, and in no order.
STATED_ORDER = np.array([0.993, 0.004, 0.003])
ASSUMED_ORDER = np.array([0.975, 0.008, 0.017])
ASSUMED_ORDER_OF_TWO = np.array([0.88, 0.02, 0.1])
TRUST_STRENGTH = 12  # ASSUMED_ORDER counts as much as so many photos

WRONG = 0.003  # the chance that the positions are not about this photo
CHANCE_COUNT = 0.1  # the likelihood of a list's length, if so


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


def place_faces(photo: Arrangements, evidence: Floats | None = None) -> Placement:
    """`evidence` holds, faces by positions, the log likelihood ratios from all but the places."""
    positions, counted = photo.positions, photo.counted
    ratios = np.zeros((len(counted), len(positions) + 1))
    if evidence is not None:
        ratios[:, :-1] = evidence

    @cache
    def outcome(statement: Statement, line: Line | None) -> _Outcome:
        if line:
            return _on_line(statement, line, positions, ratios)
        chances = 0.75 * counted / max(counted.sum(), len(positions))
        weight, found = _unordered(statement, chances, ratios)
        weight += np.log(CHANCE_COUNT) * statement.complete
        return _Outcome(np.full(3, weight), np.array([found] * 3))

    parts = [
        _any([(prior, _all([outcome(*pair) for pair in pairs])) for prior, pairs in ways])
        for ways in photo.parts
    ]
    wrong = _all([outcome(statement, None) for statement in photo.statements])
    total = _any([(np.log(1 - WRONG), _all(parts)), (np.log(WRONG), wrong)])
    prior = STATED_ORDER
    if any(position.order_assumed for position in positions):
        prior = ASSUMED_ORDER if photo.longest > 2 else ASSUMED_ORDER_OF_TWO
    return Placement(total.log_likelihoods, total.found[:, :, :-1], prior)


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


def _on_line(
    statement: Statement, line: Line, positions: Sequence[Position], ratios: Floats
) -> _Outcome:
    listings = statement.listings
    forward = line.align(listings, positions, ratios)
    backward = line.align([each.reversed() for each in listings], positions, ratios)
    by_counts = line.align(listings, positions, 0 * ratios)[0] if ratios.any() else forward[0]
    chances = np.zeros(len(ratios))
    chances[line.faces] = line.counted / max(line.counted.sum(), len(listings[0].names))
    by_faces, anywhere = _unordered(statement, chances, ratios)
    return _Outcome(
        np.array([forward[0], backward[0], by_counts + by_faces]),
        np.array([forward[1], backward[1], anywhere]),
    )


def _unordered(statement: Statement, chances: Floats, ratios: Floats) -> tuple[float, Floats]:
    """Each of the names is each face with its chance, and is otherwise undetected."""
    odds = chances[:, None] * np.exp(ratios[:, statement.names])
    totals = odds.sum(axis=0) + max(1 - chances.sum(), 1e-3)
    found = np.zeros(ratios.shape)
    found[:, statement.names] = odds / totals
    return float(np.log(totals).sum()), found


def _all(outcomes: list[_Outcome]) -> _Outcome:
    """Statements about different names, which all hold."""
    return reduce(lambda a, b: _Outcome(a[0] + b[0], a[1] + b[1]), outcomes)


def _any(outcomes: list[tuple[float, _Outcome]]) -> _Outcome:
    """Alternatives, each with its log prior."""
    if len(outcomes) == 1:
        prior, only = outcomes[0]
        return _Outcome(prior + only.log_likelihoods, only.found)
    logs = np.array([prior + outcome.log_likelihoods for prior, outcome in outcomes])
    total = np.logaddexp.reduce(logs, axis=0)
    found = np.zeros_like(outcomes[0][1].found)
    for shares, (_, outcome) in zip(np.exp(logs - total), outcomes, strict=True):
        found += shares[:, None, None] * outcome.found
    return _Outcome(total, found)
