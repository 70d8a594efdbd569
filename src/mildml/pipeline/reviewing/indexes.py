"""A project's faces and spellings in memory, for finding those that are like a given one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mildml.arrays import Vectors
from mildml.naming.collection import likeness_in
from mildml.naming.model.likeness import Likeness
from mildml.naming.neighbours import nearest
from mildml.naming.spellings import read_spelling, related_spellings
from mildml.store import nearby
from mildml.store.forgotten import is_stand_in
from mildml.store.freshness import load_habits
from mildml.store.project import Project

_LEAST_LOG_RATIO = 2.0  # below it, the closest faces are mostly strangers
_MOST_SPELLINGS_COMPARED = 40  # with one name, by each of its words


class FaceIndex:
    """Every face's point, on the scale of the last whole naming."""

    def __init__(self, likeness: Likeness) -> None:
        self.likeness = likeness
        self._ids, self._photos = np.zeros((2, 0), np.int64)
        self._points = np.zeros((0, 0), np.float32)

    def add_new(self, project: Project) -> None:
        ids, photos, points = nearby.points_after(project, int(self._ids.max(initial=0)))
        if len(ids):
            self._ids, self._photos = np.append(self._ids, ids), np.append(self._photos, photos)
            new = self.likeness.points(points)
            self._points = np.vstack([self._points, new]) if len(self._points) else new

    def points(self, face_ids: Sequence[int]) -> Vectors:
        """Unit vectors, or zeros for a face that has no point."""
        found = np.zeros((len(face_ids), self._points.shape[1]), np.float32)
        if len(self._ids):
            rows = np.minimum(np.searchsorted(self._ids, face_ids), len(self._ids) - 1)
            known = self._ids[rows] == face_ids
            found[known] = self._points[rows[known]]
        return found

    def photos_like(self, face_ids: Sequence[int], count: int) -> dict[int, list[int]]:
        """For each face, the photos of the closest faces that could be the same person."""
        if not len(face_ids) or not len(self._ids):
            return {}
        points = self.points(face_ids)
        rows, _ = nearest(self._points, points, min(count + 1, len(self._ids)))
        pairs = np.repeat(points, rows.shape[1], axis=0), self._points[rows.ravel()]
        ratios = self.likeness.log_ratio(pairs[0], 1, pairs[1], 1).reshape(rows.shape)
        alike = (ratios > _LEAST_LOG_RATIO) & (rows >= 0)
        return {
            face: self._photos[found[kept]].tolist()
            for face, found, kept in zip(face_ids, rows, alike, strict=True)
        }


class SpellingIndex:
    """Every listed name, by the words that a related spelling would share with it."""

    def __init__(self) -> None:
        self._last_photo = 0
        self._names: set[str] = set()
        self._by_clue: dict[tuple[str, ...], list[str]] = defaultdict(list)

    def add_new(self, project: Project) -> None:
        new = set(nearby.listed_names(project, self._last_photo)) - self._names
        self._last_photo = nearby.last_photo(project)
        self._names |= new
        for name in sorted(name for name in new if name and not is_stand_in(name)):
            words = read_spelling(name).words
            for clue in (("last", words[-1]), *(("word", word) for word in words), *_rough(name)):
                self._by_clue[clue].append(name)

    def related(self, names: Iterable[str]) -> list[str]:
        """The other spellings that could be the same people."""
        asked = dict.fromkeys(names)
        compared = dict(asked)
        for name in asked:
            words = read_spelling(name).words
            for clue in (("word", words[-1]), *(("last", word) for word in words), *_rough(name)):
                compared.update(
                    dict.fromkeys(self._by_clue.get(clue, ())[:_MOST_SPELLINGS_COMPARED])
                )
        every = list(compared)
        pairs = (sorted(pair[:2]) for pair in related_spellings(every))
        return sorted({every[other] for one, other in pairs if one < len(asked) <= other})


def _rough(name: str) -> list[tuple[str, ...]]:
    """Clues that survive other spacing, middle names, or a slip in the first or the last word."""
    spelling = read_spelling(name)
    first, last = spelling.words[0], spelling.words[-1]
    return [
        ("key", spelling.key),
        ("ends", first[:1], last),
        ("head", first, last[:2]),
        ("tail", first, last[-2:]),
    ]


class Indexes:
    """Both indexes, for as long as the whole naming that they were made after stands."""

    def __init__(self, habits: dict[str, Any]) -> None:
        self.habits = habits
        self.faces = FaceIndex(likeness_in(habits))
        self.spellings = SpellingIndex()


def current_indexes(project: Project, last: Indexes | None = None) -> Indexes | None:
    """`last`, brought up to date, or new ones. None if the project awaits a whole naming."""
    with project.transaction(write=False):
        habits = load_habits(project)
        if not habits:
            return None
        indexes = last if last and last.habits == habits else Indexes(habits)
        indexes.faces.add_new(project)
        indexes.spellings.add_new(project)
    return indexes
