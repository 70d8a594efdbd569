"""Recognise known persons in photos whose captions do not name them."""

from collections.abc import Callable

import numpy as np

from mildml.bags.parse import Indices, run_starts
from mildml.naming.neighbours import nearest
from mildml.naming.pairs import Floats, run_numbers, run_places
from mildml.naming.people.likeness import FaceSets, Likeness, Vectors, cosines

CANDIDATES = 4
LEAST_CHANCE = 0.05
# Someone seen n times turns up again in proportion to n less this, as most are seen only once.
ONCE_ONLY = 0.6
CAUTION = 0.5  # look-alikes are commoner than the bell curve of strangers says
MOST_CONFIDENCE = 0.97
REPEAT_ODDS = 0.002  # that two given faces of one photo are one person
MOST_REPEATED_FACES = 200  # per photo


def recognise(
    faces: Vectors,
    unnamed: Floats,
    persons: FaceSets,
    likeness: Likeness,
    allowed: Callable[[int, int], bool],
    rate: float | None,
) -> tuple[list[tuple[int, int, float]], float]:
    """Find (face, person, probability) for each person that a face may be.

    `unnamed` is each face's chance of being nobody whom its caption names. `rate` is the odds
    that an unnamed face is a known person, per known face of theirs. Unless given, it is learned
    from how many of these faces match someone, and returned.
    """
    found, cosine = nearest(persons.direction, faces, CANDIDATES)
    seen = np.maximum(persons.weight - ONCE_ONLY, 0.1)
    ratio = likeness.log_ratio(np.maximum(cosine, -1).astype(float), persons.length[found])
    evidence = np.exp(np.minimum(ratio, 50)) * seen[found] * (found >= 0)
    if rate is None:
        total = max(seen.sum(), 1)
        rate = _known_odds(evidence[unnamed == 1].sum(axis=1) / total) / total
    odds = CAUTION * rate * evidence
    for face, place in np.argwhere(odds >= LEAST_CHANCE).tolist():
        odds[face, place] *= allowed(face, found[face, place])
    chances = odds / (1 + odds.sum(axis=1, keepdims=True))
    chances *= np.minimum(persons.trust[found], MOST_CONFIDENCE) * unnamed[:, None]
    likely = chances >= LEAST_CHANCE
    columns = np.nonzero(likely)[0].tolist(), found[likely].tolist(), chances[likely].tolist()
    return list(zip(*columns, strict=True)), float(rate)


def _known_odds(ratios: Floats) -> float:
    """The odds that a face is of any known person, by EM from each face's likelihood ratio."""
    odds = 0.25
    for _ in range(20):
        known = (odds * ratios / (1 + odds * ratios)).sum()
        odds = (known + 0.5) / (len(ratios) - known + 2)
    return odds


def find_repeats(
    faces: Vectors, photo_of_face: Indices, originals: Indices, others: Indices, likeness: Likeness
) -> list[tuple[int, int, float]]:
    """Find (original, other, probability) where a photo shows one person twice, as collages do."""
    others = others[np.argsort(photo_of_face[others], kind="stable")]
    first, last = (
        np.searchsorted(photo_of_face[others], photo_of_face[originals], side)
        for side in ("left", "right")
    )
    start = run_starts(np.minimum(last - first, MOST_REPEATED_FACES))
    run = run_numbers(start)
    original, other = originals[run], others[first[run] + run_places(start)]
    ratio = likeness.log_ratio(cosines(faces, original, faces, other))
    odds = REPEAT_ODDS * np.exp(np.minimum(ratio, 50))
    kept = (odds > 1) & (original != other)
    chances = odds / (1 + odds)
    columns = original[kept].tolist(), other[kept].tolist(), chances[kept].tolist()
    return list(zip(*columns, strict=True))
