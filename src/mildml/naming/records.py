"""What goes into naming a collection, and what comes out.

Faces are rows, counted from 0. The result follows from the `Collection` and from nothing else.
"""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Floats, Indices, Vectors
from mildml.mention import Mention

Period = tuple[date, date]  # the first and last day on which a photo can have been taken
Status = Literal["named", "suggested", "unknown", "confirmed", "imported"]


class Person(NamedTuple):
    """Someone in the collection. No two have the same name and number."""

    name: str
    number: int | None = None  # 2 in "John Smith (2)"
    id: int | None = None  # None unless they came in with one
    accepted: bool = False  # the user typed or confirmed the name, so naming never changes it
    entry: int | None = None  # their place in the roster

    @property
    def label(self) -> str:
        return self.name if self.number is None else f"{self.name} ({self.number})"


@dataclass(frozen=True)
class KnownPerson:
    """An entry of the roster."""

    name: str
    aliases: tuple[str, ...] = ()
    born: date | None = None
    died: date | None = None


@dataclass(frozen=True)
class DecidedPerson:
    """Someone whom a decision is about, with what they were when it was made.

    `spellings` are the names that their mentions had, and `faces` some of the faces that they
    held. Both only tell who is meant: they confirm nothing. A merge pools those of two people.
    """

    person: Person  # with an id
    spellings: tuple[str, ...] = ()
    faces: tuple[int, ...] = ()
    merged: bool = False  # the user said that `faces` are one person, however unlike they are


@dataclass
class Decisions:
    """What the decisions in force add up to. Every id is that of one of `people`.

    Each of `people` is in the result, and no two of them ever become one. Their order, that of
    the log, breaks ties.
    """

    people: list[DecidedPerson] = field(default_factory=list)
    answers: dict[int, int | None] = field(default_factory=dict)  # face -> id, or nobody
    rejections: dict[int, set[int]] = field(default_factory=dict)  # face -> ids that it is not
    apart: set[frozenset[int]] = field(default_factory=set)  # pairs never proposed as a merge


@dataclass(frozen=True)
class Earlier:
    """What the last whole naming found, so that a part of the collection can be named alone."""

    habits: dict[str, Any]
    person_of_mention: list[list[Person | None]]  # each with an id; None where it is to be found


@dataclass
class Collection:
    """Faces, the names given for their photos, and what the user has said about them."""

    vectors: Vectors  # (faces, k), already through the metric
    photo_of_face: Indices  # (faces,), indices into the per-photo fields
    boxes: NDArray[np.floating]  # (faces, 4): x, y, width, height
    detector_scores: NDArray[np.floating]  # (faces,)
    photo_sizes: NDArray[Any]  # (photos, 2): width, height
    dates: list[Period | None]  # per photo
    mentions: list[list[Mention]]  # per photo
    ordered: list[bool | None] | None = None  # per photo: in mention order? None finds out
    roster: list[KnownPerson] = field(default_factory=list)
    decisions: Decisions = field(default_factory=Decisions)
    imported: dict[int, str] = field(default_factory=dict)  # face -> name in the photo's region
    hints: dict[int, str] = field(default_factory=dict)  # face -> name in a region in doubt
    # Stand-ins that mentions have in place of forgotten names, one for each forgotten person.
    # Like an empty name, a stand-in can take a face, which then has no person.
    forgotten: set[str] = field(default_factory=set)
    earlier: Earlier | None = None
    weak_features: bool = False  # a turned head can make one person as unlike as two


class Merge(NamedTuple):
    """Two people who may be one."""

    person: Person
    into: Person
    probability: float


class Split(NamedTuple):
    """Faces of a person that may be a namesake's."""

    person: Person
    faces: tuple[int, ...]
    probability: float


@dataclass
class Naming:
    """Who each face is."""

    people: list[Person]  # all who are mentioned, decided or on the roster, pictured or not
    # Per face.
    person: list[Person | None]
    mention: Indices  # the place among its photo's mentions of the one that it takes, or -1
    confidence: Floats  # the probability of that person; 0 where there is none
    status: list[Status]
    candidates: list[list[tuple[Person, float]]]  # best first
    unknown_group: Indices  # recurring unknown faces share a number; -1 for the others
    # Parallel to `Collection.mentions`; None for a mention that only holds a place.
    person_of_mention: list[list[Person | None]]
    merges: list[Merge]  # proposed, likeliest first
    splits: list[Split]  # proposed, likeliest first
    habits: dict[str, Any]  # for `Earlier`; fit for JSON
