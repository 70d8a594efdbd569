"""What goes into naming a collection, and what comes out."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mildml.position import Position

Period = tuple[date, date]  # the first and last day on which a photo can have been taken


@dataclass(frozen=True, slots=True)
class Listed:
    """One name in one photo's caption or list of people.

    `weight` is the probability that it is a person at all. `person` is who an earlier naming
    took it for: a local update passes it so that its part of the collection is not regrouped.
    """

    name: str
    position: Position | None = None
    weight: float = 1.0
    person: str | None = None


@dataclass(frozen=True)
class KnownPerson:
    """An entry of the roster or, if `chosen`, the user's rename or merge.

    A chosen person takes in everyone whose automatic name is an alias, whatever the faces say.
    """

    name: str
    aliases: tuple[str, ...] = ()
    born: date | None = None
    died: date | None = None
    chosen: bool = False


@dataclass
class Collection:
    """Faces, the names listed for their photos, and what the user has said about them."""

    vectors: NDArray[np.float32]  # (faces, k), already through the metric
    photo_of_face: NDArray[np.intp]  # (faces,), indices into the per-photo fields
    boxes: NDArray[np.floating]  # (faces, 4): x, y, width, height
    detector_scores: NDArray[np.floating]  # (faces,)
    photo_sizes: NDArray[Any]  # (photos, 2): width, height
    dates: list[Period | None]  # per photo
    names: list[list[Listed]]  # per photo
    ordered: list[bool | None] | None = None  # per photo: in mention order? None finds out
    known: list[KnownPerson] = field(default_factory=list)
    answers: dict[int, str | None] = field(default_factory=dict)  # face -> person, or nobody
    rejections: dict[int, set[str]] = field(default_factory=dict)  # face -> persons it is not
    imported: dict[int, str] = field(default_factory=dict)  # face -> name in the photo's region
    habits: dict[str, Any] | None = None  # the whole collection's, when this is a part of it
    weak_features: bool = False  # a turned head can make one person as unlike as two


@dataclass
class Naming:
    """Who each face is. No two persons have the same name."""

    person: list[str | None]
    caption_name: list[str | None]
    confidence: NDArray[np.float64]
    status: list[str]  # named, suggested, unknown, confirmed or imported
    candidates: list[list[tuple[str, float]]]  # persons with probabilities, best first
    person_of_name: list[list[str]]  # parallel to Collection.names
    proposals: list[tuple[str, str, float]]  # doubtful merges: person, into person, probability
    unknown_group: NDArray[np.intp]  # recurring unknown faces share a number; -1 for the others
    habits: dict[str, Any]  # what a local update needs of the whole; fit for JSON
