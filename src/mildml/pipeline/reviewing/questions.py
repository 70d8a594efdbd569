"""Which face to ask about next: the one whose answer is expected to settle the most faces.

An answer settles its own face. It also vouches for the doubtful faces elsewhere that look like it
and have the same name in their captions, and it leaves fewer choices to the others in its photo.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from heapq import nlargest
from threading import Lock

import numpy as np

from mildml.pipeline.reviewing.indexes import FaceIndex
from mildml.store.project import Project
from mildml.store.review.answers import Doubt, doubts_in, surest_faces

_LEAST_CHANCE = 0.05
_MOST_COMPARED = 200  # of one person's doubtful faces
_SUREST = 8
_EVEN_LOG_RATIO = 4.0  # at which two faces count as half a match
_MOST_IN_PHOTO = 8
# How often an answer settles another face, rounded from trials on news photos: a look-alike, one
# that stayed doubtful beside a sure look-alike, and one in the same photo that has one name left.
_GAIN_ELSEWHERE, _GAIN_BESIDE_SURE_FACE, _GAIN_IN_PHOTO = 0.85, 0.6, 0.7
_STEEPNESS = 5  # with which the last falls as that name's probability does


class Questions:
    """The faces that await review. One thread may update them while others ask."""

    def __init__(self, project: Project, faces: FaceIndex | None) -> None:
        self._faces, self._lock = faces, Lock()
        self._doubts: dict[int, Doubt] = {}
        self._in_photo: dict[int, set[int]] = defaultdict(set)
        self._claims: dict[str, set[int]] = defaultdict(set)  # by person, the faces they may be
        self._reach: dict[tuple[int, str], float] = {}  # faces settled elsewhere, if it is them
        self._worth: dict[int, float] = {}
        self.update(project, None)

    def __len__(self) -> int:
        return len(self._worth)

    def ranked(self, count: int, but: Collection[int] = ()) -> list[int]:
        """The best questions, best first."""
        with self._lock:
            worth = self._worth
            return nlargest(count, (id for id in worth if id not in but), key=worth.__getitem__)

    def near(self, photo_ids: Iterable[int]) -> set[int]:
        """The questions that an answer in these photos may settle."""
        with self._lock:
            faces = {face for id in photo_ids for face in self._in_photo.get(id, ())}
            people = {person for face in faces for person in self._doubts[face].listed}
            return faces.union(*(self._claims.get(person, ()) for person in people))

    def update(self, project: Project, photo_ids: Collection[int] | None) -> set[int]:
        """Take in the new results of these photos, and return the questions that have gone."""
        doubts = doubts_in(project, photo_ids)
        with self._lock:
            earlier = {face for id in photo_ids or () for face in self._in_photo.pop(id, ())}
            people = {person for face in earlier for person in self._remove(face)}
            for face, doubt in doubts.items():
                people.update(self._add(face, doubt))
            for person in people:
                self._measure_reach(project, person)
            touched = set(doubts).union(*(self._claims[person] for person in people))
            for id in {self._doubts[face].photo_id for face in touched}:
                self._weigh(self._in_photo[id])
        return earlier - doubts.keys()

    def _add(self, face: int, doubt: Doubt) -> list[str]:
        listed = {person: p for person, p in doubt.listed.items() if p >= _LEAST_CHANCE}
        self._doubts[face] = doubt._replace(listed=listed)
        self._in_photo[doubt.photo_id].add(face)
        for person in listed:
            self._claims[person].add(face)
        return list(listed)

    def _remove(self, face: int) -> list[str]:
        doubt = self._doubts.pop(face)
        del self._worth[face]
        for person in doubt.listed:
            self._claims[person].remove(face)
            self._reach.pop((face, person), None)
        return list(doubt.listed)

    def _measure_reach(self, project: Project, person: str) -> None:
        claims = sorted(self._claims[person])
        self._reach.update(((face, person), 0.0) for face in claims)
        faces = nlargest(_MOST_COMPARED, claims, key=lambda id: self._doubts[id].listed[person])
        photos = np.array([self._doubts[face].photo_id for face in faces])
        if self._faces is None or len(set(photos)) < 2:
            return
        points = self._faces.points([*faces, *surest_faces(project, person, _SUREST)])
        ratio = self._faces.likeness.log_ratio((points[: len(faces)] @ points.T).astype(float))
        match = 1 / (1 + np.exp(_EVEN_LOG_RATIO - ratio))
        vouched = match[:, len(faces) :].max(axis=1, initial=0)
        gain = _GAIN_ELSEWHERE * (1 - vouched) + _GAIN_BESIDE_SURE_FACE * vouched
        reach = (match[:, : len(faces)] * (photos[:, None] != photos)) @ gain
        self._reach.update(zip(((face, person) for face in faces), reach.tolist(), strict=True))

    def _weigh(self, faces: Collection[int]) -> None:
        """Work out how many faces each question of one photo should settle, its own included."""
        likeliest = nlargest(_MOST_IN_PHOTO, sorted(faces), key=lambda id: self._doubts[id].best)
        for face in faces:
            doubt = self._doubts[face]
            others = [other for other in likeliest if other != face]
            self._worth[face] = doubt.best + sum(
                p * (self._reach[face, person] + sum(self._freed(o, person) for o in others))
                for person, p in doubt.listed.items()
            )

    def _freed(self, face: int, taken: str) -> float:
        """The faces settled through this one, once a person is known to be another in its photo."""
        listed = self._doubts[face].listed
        left = max(1 - listed.get(taken, 0), _LEAST_CHANCE)
        return sum(
            _GAIN_IN_PHOTO * min(p / left, 1) ** _STEEPNESS * (1 + self._reach[face, person])
            for person, p in listed.items()
            if person != taken
        )
