"""`FaceNamer`'s default method, as a function that needs no scikit-learn."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mildml.bags.parse import Bags, Indices
from mildml.naming.clues import Clues
from mildml.naming.model.calibration import Calibration
from mildml.naming.model.cast import WEAK_CLOSENESS, has_small_cast, sharpen, temper
from mildml.naming.model.doubts import RECURRING, ceilings
from mildml.naming.model.habits import Habits
from mildml.naming.model.inference import Inference
from mildml.naming.model.likeness import Likeness, measure_strangers
from mildml.naming.model.photos import Photos
from mildml.naming.model.prior import Matrix, load_prior
from mildml.naming.pairs import Flags, Floats, Pairs, arrange_pairs
from mildml.naming.photo.marginals import choose_pairs

__all__ = ["Clues", "FaceNames", "name_faces"]

SURE = 0.95
CAST_ROUNDS = 5
# A guess raises the expected F1 when its probability is above half of that F1.
WORTH_GUESSING = 0.45
LEAST_GUESS = 0.25
LEAST_SURE = 0.92
SURE_PRECISION = 0.985
# A face that strong vectors match in about three more of its name's photos is right more often
# than its probability says, which a small collection needs to have sure names at all.
RECURRING_SURE = 0.975


@dataclass(frozen=True)
class FaceNames:
    classes: list[Hashable]  # the bags' labels, then any new ones from answers and imports
    # Per row.
    labels: Indices  # into `classes`, -1 for none
    confidence: Floats  # the probability of that label, or of none
    sure: Flags  # named, and safe without review
    # Per pairing of a face with a name of its bag.
    pair_rows: Indices
    pair_labels: Indices
    pair_probabilities: Floats
    habits: dict[str, Any]

    @property
    def likeness(self) -> Likeness:
        return likeness_of(self.habits)

    @property
    def groups(self) -> Indices:
        return np.full(len(self.labels), -1)


def likeness_of(habits: dict[str, Any]) -> Likeness:
    return Likeness(**habits["likeness"])


@dataclass(frozen=True)
class _Found:
    probabilities: Floats
    recurs: Flags  # per pair: the face is clearly in several more of the name's photos
    habits: Habits


def name_faces(
    X: ArrayLike,
    bags: Bags,
    clues: Clues | None = None,
    *,
    habits: dict[str, Any] | None = None,
    rough: bool = False,
) -> FaceNames:
    """Give each face a probability for each of its bag's names, and choose among them.

    With the `habits` of an earlier result, nothing is learned about the collection as a whole, so
    a part of that collection gets nearly the same probabilities.
    """
    vectors = checked_vectors(X, len(bags.rows))
    clues = (clues or Clues()).checked(bags)
    frozen = Habits.from_dict(habits) if habits and list(habits) != ["likeness"] else None
    pairs = arrange_pairs(vectors, bags, clues)
    likeness = (
        likeness_of(habits) if habits else measure_strangers(vectors, pairs, clues.weak_features)
    )
    scale = {"likeness": asdict(likeness)}
    if len(pairs.face) == 0:
        return _decide(pairs, bags, np.zeros(0), np.zeros(0, bool), habits or scale)

    photos = Photos(pairs, clues, frozen)
    found = _infer(vectors, photos, frozen)
    # Only for bare feature vectors: in real photos, strangers would be forced onto the cast.
    if not frozen and clues.boxes is None and has_small_cast(vectors, pairs):
        found = _infer_for_cast(vectors, photos, found)
    probabilities = found.probabilities
    guessed = probabilities[~photos.stated.answered]
    learned = frozen or replace(found.habits, sure_from=_sure_from(guessed))
    safe = (probabilities >= learned.sure_from) | (found.recurs & (probabilities >= RECURRING_SURE))
    return _decide(pairs, bags, probabilities, safe, learned.to_dict() | scale)


def _infer(X: Matrix, photos: Photos, habits: Habits | None) -> _Found:
    prior = load_prior()
    inference = Inference(X, photos, prior.layout, habits)
    judge = prior.judge(inference.habits.resemblance.same_mean)
    belief = inference.prior
    for network in judge.rounds:
        belief = inference.revise(belief, network)
        inference.reconsider_doubtful_words(belief)
    calibration = Calibration(inference, belief)
    ceiling = ceilings(inference, belief, calibration.others[1])
    probabilities = np.minimum(calibration.apply(judge.calibration), ceiling)
    recurs = (belief.recurrences > RECURRING) & (judge is prior.strong)
    return _Found(probabilities, recurs, inference.habits)


def _infer_for_cast(X: Matrix, photos: Photos, plain: _Found) -> _Found:
    """Alternate sharpening and naming, and keep the result if it tells people apart better."""
    closeness = plain.habits.resemblance.same_mean
    if closeness > WEAK_CLOSENESS:
        return plain
    found = plain
    for _ in range(CAST_ROUNDS):
        sharpened = sharpen(X, photos.pairs, found.probabilities)
        found = _infer(sharpened.vectors, photos, None)
    if found.habits.resemblance.same_mean < closeness:
        return plain
    resemblance = replace(found.habits.resemblance, axes=sharpened.axes.tolist())
    habits = replace(found.habits, resemblance=resemblance)
    return _Found(temper(photos.pairs, found.probabilities), np.zeros_like(found.recurs), habits)


def checked_vectors(X: ArrayLike, n_rows: int) -> Matrix:
    vectors = np.asarray(X, dtype=np.float32)
    if vectors.ndim != 2 or len(vectors) != n_rows:
        raise ValueError(f"X must have {n_rows} rows, one per face, got shape {vectors.shape}.")
    if vectors.size and not max(-vectors.min(), vectors.max()) < 1e17:
        raise ValueError("X contains NaN, infinity or a value beyond 1e17.")
    return vectors


def class_numbers(pairs: Pairs, bags: Bags) -> tuple[list[Hashable], Indices]:
    """The result's classes, and the number among them of each of `pairs.labels`."""
    classes = list(dict.fromkeys([*bags.labels, *pairs.labels]))
    number_of = {label: number for number, label in enumerate(classes)}
    return classes, np.array([number_of[label] for label in pairs.labels], np.intp)


def _sure_from(probabilities: Floats) -> float:
    """The least confidence at which the names kept are precise enough, even with some bad luck."""
    best = np.sort(probabilities[probabilities >= LEAST_SURE])[::-1]
    errors = np.cumsum(1 - best)
    allowed = (1 - SURE_PRECISION) * np.arange(1, len(best) + 1)
    safe = best[errors + np.sqrt(np.maximum(errors, 0)) / 2 <= allowed]
    return float(safe.min(initial=SURE_PRECISION))


def _decide(
    pairs: Pairs, bags: Bags, probabilities: Floats, safe: Flags, habits: dict[str, Any]
) -> FaceNames:
    classes, numbers = class_numbers(pairs, bags)
    pair_labels = numbers[pairs.label][pairs.mention]

    nobody = np.clip(1 - pairs.by_face(probabilities), 0, 1)
    # A face that is surely someone listed gets its best name even in a close race.
    bar = np.minimum(LEAST_GUESS + nobody, WORTH_GUESSING)
    chosen = choose_pairs(pairs, probabilities - bar[pairs.face])[pairs.face_of_row]
    labels = np.append(pair_labels, -1)[chosen]
    confidence = np.where(
        chosen >= 0, np.append(probabilities, 0)[chosen], nobody[pairs.face_of_row]
    )
    sure = np.append(safe, False)[chosen]
    rows = pairs.source_row[pairs.face]
    return FaceNames(classes, labels, confidence, sure, rows, pair_labels, probabilities, habits)
