"""`FaceNamer`'s default method, as a function that needs no scikit-learn."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mildml.arrays import Flags, Floats, Indices, Vectors
from mildml.bags.candidates import CandidateModel, fit_candidates, is_closed_set
from mildml.bags.parse import Bags
from mildml.naming.clues import Clues
from mildml.naming.model.calibration import calibrate
from mildml.naming.model.candidates import Candidates
from mildml.naming.model.habits import Habits
from mildml.naming.model.likeness import Likeness, measure_strangers
from mildml.naming.model.listed import Listed, agree, list_pairs
from mildml.naming.network import Network, load_prior
from mildml.naming.pairs import Pairs, arrange_pairs, best_of_each
from mildml.naming.photo.caption import Captions

__all__ = ["SURE", "Clues", "FaceNames", "likeness_of", "name_faces"]

SURE = 0.96  # a name is safe without review from this probability on
LEAST_GUESS = 0.35  # below this, a guess lowers the expected F1 of even a hard collection
LEAST_WEIGHT = 0.3  # of a word that is worth asking about
FEWEST_IN_CAST = 100
TOSS_UP = 0.2  # names this close go by the person, so that they fall the same way in every photo


@dataclass(frozen=True)
class FaceNames:
    classes: list[Hashable]  # the bags' labels, then any new ones from answers and imports
    # Per row.
    labels: Indices  # into `classes`, -1 for none
    confidence: Floats  # the probability of that label, or of none
    sure: Flags  # named, and safe without review
    # Per pairing of a face with a name: each of its bag's, and any other that it may have.
    pair_rows: Indices
    pair_labels: Indices
    pair_probabilities: Floats
    habits: dict[str, Any]
    groups: Indices  # per row: a number for each recurring person without a name, else -1
    cast: CandidateModel | None = None  # for bare candidate sets: what names new faces

    @property
    def likeness(self) -> Likeness:
        return likeness_of(self.habits)


def likeness_of(habits: dict[str, Any]) -> Likeness:
    return Likeness(**habits["likeness"])


def name_faces(
    X: ArrayLike,
    bags: Bags,
    clues: Clues | None = None,
    *,
    habits: dict[str, Any] | None = None,
    rough: bool = False,
) -> FaceNames:
    """Give each face a probability for each name that it may have, and choose among them.

    With the `habits` of an earlier result, nothing is learned about the collection as a whole, so
    a part of that collection gets nearly the same probabilities. A `rough` naming is quicker: a
    face takes only its own bag's names, and the probabilities are too bold.
    """
    prior, clues = load_prior(), clues or Clues()
    is_cast = not habits and _is_small_cast(bags, clues)
    listed = read_captions(X, bags, clues, prior.layout, habits, rough or is_cast)
    pairs, nobody = listed.captions.pairs, np.full(len(listed.points), -1)
    own = pairs.face, pairs.pair_label
    if is_cast:
        cast = fit_candidates(np.asarray(X), bags)
        chances = cast.probabilities[pairs.source_name[pairs.mention]]
        return replace(decide(listed, bags, *own, chances, 0.0, nobody), cast=cast)
    listed = agree(listed)
    if rough or len(pairs.face) == 0:
        return decide(listed, bags, *own, listed.posterior, 0.0, nobody)

    found = Candidates(listed)
    chances = calibrate(found, prior.weak_calibration if clues.weak_features else prior.calibration)
    lean = TOSS_UP * found.padded(listed.posterior)
    return decide(found.listed, bags, found.face, found.label, chances, lean, found.nameless)


def _is_small_cast(bags: Bags, clues: Clues) -> bool:
    """Whether these are bare candidate sets. In photos, strangers would be forced on a cast."""
    given = clues.boxes, clues.positions, clues.name_weights
    if any(clue is not None for clue in given) or clues.answers or clues.rejections:
        return False
    is_ambiguous = len(bags.names) > 1.2 * bags.n_bags >= FEWEST_IN_CAST
    is_bare = not (clues.imported or clues.hints) and bool(bags.name_counts.all())
    return is_bare and is_ambiguous and is_closed_set(bags)


def read_captions(
    X: ArrayLike,
    bags: Bags,
    clues: Clues,
    layout: Network,
    habits: dict[str, Any] | None = None,
    rough: bool = False,
) -> Listed:
    """Check the input, and find what the captions alone say."""
    vectors = checked_vectors(X, len(bags.rows))
    clues = clues.checked(bags)
    frozen = Habits.from_dict(habits) if habits else None
    pairs = arrange_pairs(vectors, bags, clues)
    shares = (frozen.sorted_share, frozen.full_name_share) if frozen else ()
    captions = Captions(pairs, clues, *shares)
    captions.read_layout(layout)
    start = frozen or Habits.usual(measure_strangers(vectors, pairs, clues.weak_features), captions)
    points = start.likeness.points(vectors, pairs.source_row)
    return list_pairs(points, captions, start, frozen is not None, rough)


def checked_vectors(X: ArrayLike, n_rows: int) -> Vectors:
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


def decide(
    listed: Listed,
    bags: Bags,
    face: Indices,
    label: Indices,
    chances: Floats,
    lean: Floats | float,
    person: Indices,
) -> FaceNames:
    """Choose among pairings of faces with labels. `person` groups nameless faces, or is -1."""
    pairs, n_faces = listed.captions.pairs, len(person)
    classes, numbers = class_numbers(pairs, bags)
    nobody = np.clip(1 - np.bincount(face, chances, n_faces), 0, 1).astype(np.float64)
    # A name is a guess if it is likelier than none, even in a close race with another.
    # Whether a doubtful word is a name at all is for the user to say, so it needs less.
    weights = np.maximum(listed.captions.label_weights, LEAST_WEIGHT)[label]
    least = np.maximum(nobody[face], LEAST_GUESS - lean / 2) * weights
    likely = np.flatnonzero(chances > least)
    seat = pairs.bag_of_face[face] * len(numbers) + label
    chosen = likely[best_of_each((chances + lean)[likely], face[likely], seat[likely])]
    # The user may give one name to two faces of a photo.
    chosen = np.append(chosen, np.flatnonzero(listed.captions.stated.answered))
    labels, confidence = np.full(n_faces, -1), nobody
    labels[face[chosen]], confidence[face[chosen]] = numbers[label[chosen]], chances[chosen]

    is_nameless = (labels < 0) & (person >= 0)
    _, group, sizes = np.unique(person[is_nameless], return_inverse=True, return_counts=True)
    groups = np.full(n_faces, -1)
    groups[is_nameless] = np.where(sizes > 1, np.cumsum(sizes > 1) - 1, -1)[group]

    rows = pairs.face_of_row
    sure = (labels >= 0) & (confidence >= SURE)
    by_pair = pairs.source_row[face], numbers[label], chances
    habits = listed.habits.to_dict()
    return FaceNames(
        classes, labels[rows], confidence[rows], sure[rows], *by_pair, habits, groups[rows]
    )
