"""What a question is expected to settle, and what it costs to answer.

Gain is in faces that get a right name. Effort is in keys or clicks, and a look at a face is a
fraction of one.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mildml.store.review.doubts import Doubt
from mildml.store.review.people import Pair

LOOK = 0.2
_TAKING_OUT, _MOVING, _TYPING = 1, 2, 6  # a stranger in a grid; a name in a photo; a new name
_KNOWN = 0.3  # the chance that the user knows a stranger who recurs
_SHARE_SETTLED, _MOST_SETTLED = 0.3, 1.5  # by one answer, of the other doubts in its photo
_FACES_PER_PAIR = 8


class Worth(NamedTuple):
    gain: float
    effort: float  # besides the one key that answers

    @property
    def rate(self) -> float:
        return self.gain / (1 + self.effort)


def together(parts: Iterable[Worth]) -> Worth:
    gains, efforts = zip(*parts, strict=True)
    return Worth(sum(gains), sum(efforts))


def of_face(doubt: Doubt, beside: Iterable[Doubt] = ()) -> Worth:
    """`beside` are the other doubts of its photo."""
    settled = min(_SHARE_SETTLED * sum(other.chance for other in beside), _MOST_SETTLED)
    return Worth(doubt.chance + settled, LOOK)


def of_photo(doubts: Sequence[Doubt]) -> Worth:
    """A wrong name is moved, which usually puts it right."""
    return together(
        Worth(doubt.chance, LOOK + _MOVING * (1 - doubt.probability)) for doubt in doubts
    )


def of_person(doubts: Sequence[Doubt]) -> Worth:
    """A stranger is only taken out, and comes back in a later question."""
    return together(
        Worth(doubt.probability, LOOK + _TAKING_OUT * (1 - doubt.probability)) for doubt in doubts
    )


def of_group(size: int) -> Worth:
    return Worth(_KNOWN * size, LOOK * size + _KNOWN * _TYPING)


def of_pair(pair: Pair, faces: int) -> Worth:
    """`faces` is how many would get another name."""
    return Worth(pair.probability * faces, LOOK * _FACES_PER_PAIR)
