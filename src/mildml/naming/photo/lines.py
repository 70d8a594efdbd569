"""A line of faces, a caption's list for it, and how likely each kind of slip is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mildml.arrays import Floats, Indices
from mildml.naming.photo.alignment import align
from mildml.position import Position

MISSED = 0.015  # the chance of a listed person without a face, in an ordinary place
UNLISTED = 0.006  # the chance that a list passes over a face as large and clear as the others
SWAPPED = 0.002  # the chance that two neighbours are listed the wrong way round
COUPLE_SWAPPED = 0.7
HIDDEN_SEEN = 0.15  # the chance that a face is found though the caption calls it hidden
DOUBTFUL_PRESENT = 0.5
ANONYMOUS = -1


@dataclass(frozen=True)
class Listing:
    """Items from left to right. Any number of other people may stand beyond an open end."""

    names: tuple[int, ...]  # among the photo's positions, or ANONYMOUS
    doubtful: tuple[int, ...] = ()
    open_left: bool = False
    open_right: bool = False
    log_prior: float = 0.0

    def reversed(self) -> "Listing":
        doubtful = tuple(len(self.names) - 1 - place for place in self.doubtful)
        return Listing(self.names[::-1], doubtful, self.open_right, self.open_left, self.log_prior)


@dataclass(frozen=True, eq=False)
class Statement:
    """What a caption says of some people in one row, or in the whole photo."""

    row: int | None
    names: list[int]
    listings: list[Listing]  # the ways in which it can be true

    @property
    def complete(self) -> bool:
        first, *others = self.listings
        return not (others or first.open_left or first.open_right)


def read_statements(positions: Sequence[Position], n_faces: int) -> list[Statement]:
    """Gather the positions that belong to one list."""
    lists: dict[tuple[int | None, str, int], list[dict[int, int]]] = defaultdict(list)
    statements = []
    for name, position in enumerate(positions):
        left, right, row = position.from_left, position.from_right, position.row
        counts = [count for count in (left, right) if count is not None]
        if min(counts, default=0) < 0 or sum(counts) > 4 * n_faces + 100:
            counts = []
        if not counts:
            anywhere = [Listing((name,), (), True, True, -np.log(n_faces))]
            listings = list(_centred(name, n_faces)) if position.centre else anywhere
            statements.append(Statement(row, [name], listings))
            continue
        side = "both" if len(counts) == 2 else "right" if left is None else "left"
        own = lists[row, side, sum(counts) + 1 if side == "both" else 0]
        if not own or counts[0] in own[-1]:
            own.append({})
        own[-1][counts[0]] = name
    for (row, side, length), own in lists.items():
        for places in own:
            # "On the left" needs somebody else on the right.
            names = tuple(
                places.get(n, ANONYMOUS) for n in range(length or max(max(places) + 1, 2))
            )
            stated = positions[next(iter(places.values()))].doubtful_places
            doubtful = tuple(place for place in stated if 0 <= place < len(names))
            listing = Listing(names, doubtful, open_right=side != "both")
            listing = listing.reversed() if side == "right" else listing
            statements.append(Statement(row, list(places.values()), [listing]))
    return statements


def _centred(name: int, n_faces: int) -> Iterator[Listing]:
    for others in range(2, min(max(n_faces, 2), 40) + 1):
        for before in sorted({others // 2, others - others // 2}):
            names = (ANONYMOUS,) * before + (name,) + (ANONYMOUS,) * (others - before)
            yield Listing(names, log_prior=np.log(0.5) * (others % 2))


class Line:
    """Faces in the order of a list. Each is one that a caption would count with some chance."""

    def __init__(self, boxes: Floats, counted: Floats, faces: Indices, width: float | None) -> None:
        self.faces = faces = faces[counted[faces] > 1e-3]
        across, sizes = boxes[faces, 0] + boxes[faces, 2] / 2, boxes[faces, 2]
        counted = counted[faces]
        main = np.flatnonzero(counted >= min(counted.max(initial=0), 0.5))
        steps = np.diff(across[main])
        size = sizes[main].mean() if len(main) else 1.0
        spacing = max(np.median(steps) if len(steps) > 2 else steps.min(initial=2.5 * size), size)

        # A wide gap is where a face was missed, and so is the empty side of an off-centre group.
        ends = np.full(2, 1.5)
        if width and len(main):
            room = np.array([across[main[0]], width - across[main[-1]]]) / spacing
            ends *= np.where(room > 0.8, np.exp(np.clip(room - room[::-1], -1, 1)), 0.3)
        inner = 0.3 + 10 * expit((steps / spacing - 1.6) / 0.1)
        gaps = np.concatenate([ends[:1], inner, ends[1:]])
        gap_of_place = np.searchsorted(main, np.arange(len(faces) + 1))
        self.gaps = gaps[gap_of_place]
        self.log_share = -np.log(np.bincount(gap_of_place)[gap_of_place])

        # Lists pass over people at the ends, and those who peer between two others.
        unlisted = np.full(len(faces), UNLISTED)
        unlisted[main[:1]] = unlisted[main[-1:]] = 2 * UNLISTED
        unlisted[main[1:-1]] *= 1 + 15 * expit((1.35 - (steps[1:] + steps[:-1]) / spacing) / 0.1)
        self.counted = counted * (1 - unlisted)
        apart = np.append(np.diff(across), np.inf)[: len(faces)] / size
        self.swaps = SWAPPED + np.exp(-((apart / 0.4) ** 2))

    def align(
        self, listings: list[Listing], positions: Sequence[Position], evidence: Floats
    ) -> tuple[float, Floats]:
        """The log likelihood of the listings, and the probabilities of all faces by all names.

        The last column of `evidence` and of the result is for people whom the list leaves unnamed.
        """
        total, found = -np.inf, np.zeros(evidence.shape)
        expected = self.counted.sum()
        near = [each for each in listings if abs(len(each.names) - expected) < 3] or listings[:1]
        for listing in near:
            weight, own = self._align_one(listing, positions, evidence)
            both = np.logaddexp(total, weight)
            found = found * np.exp(total - both) + own * np.exp(weight - both)
            total = both
        return float(total), found

    def _align_one(
        self, listing: Listing, positions: Sequence[Position], evidence: Floats
    ) -> tuple[float, Floats]:
        names = np.array(listing.names)
        stated = [Position() if name == ANONYMOUS else positions[name] for name in listing.names]
        hidden = np.array([position.hidden for position in stated])
        couple = np.array([position.couple for position in stated])
        present = np.ones(len(names))
        present[list(listing.doubtful)] = DOUBTFUL_PRESENT

        matches = np.log(np.outer(self.counted, present * np.where(hidden, HIDDEN_SEEN, 1)))
        matches += evidence[self.faces[:, None], names]
        unlisted = np.repeat(np.log1p(-self.counted)[:, None], len(names) + 1, axis=1)
        unlisted[:, [0] * listing.open_left + [-1] * listing.open_right] = 0
        gaps = self.gaps[:, None]
        faceless = np.where(hidden, (1 - HIDDEN_SEEN) * np.clip(gaps, 0.7, 2), MISSED * gaps)
        unseen = np.log(1 - present + present * faceless) + self.log_share[:, None]
        partners = couple & np.append(couple[1:], False)
        swaps = np.log(np.maximum(self.swaps[:, None], COUPLE_SWAPPED * partners))

        weight, aligned = align(matches, unlisted, unseen, swaps)
        found = np.zeros(evidence.shape)
        np.add.at(found, (self.faces[:, None], names), aligned)
        return weight + listing.log_prior, found
