"""Finding an absent photo with answers again, in a file that was both renamed and saved anew."""

from collections import defaultdict

import numpy as np

from mildml.geometry import pair_boxes
from mildml.pipeline.reading.examine import Examined
from mildml.pipeline.reading.sketches import turn_between
from mildml.pipeline.reading.tracking import SAME_FACE_COSINE
from mildml.store.faces import answered_faces_of_missing_photos
from mildml.store.photos import StoredPhoto, stored_photos
from mildml.store.project import Project
from mildml.store.vectors import load_vectors


class Strays:
    """The photos that are absent now, and in which the user has answered for a face."""

    def __init__(self, project: Project, features: str) -> None:
        self._project = project
        self._least_cosine = SAME_FACE_COSINE[features]
        self._faces = answered_faces_of_missing_photos(project, features)
        self._vectors = load_vectors(project, [face.id for face in self._faces])
        self._rows: dict[int, list[int]] = defaultdict(list)
        for row, face in enumerate(self._faces):
            self._rows[face.photo_id].append(row)

    def shown_by(self, photo: Examined) -> StoredPhoto | None:
        """Plain pictures share a sketch, so each answered face must also be there, in its place."""
        if not (self._faces and photo.faces and photo.sketch):
            return None
        cosines = self._vectors @ np.array([face.vector for face in photo.faces]).T
        alike = cosines >= self._least_cosine
        ids = {self._faces[row].photo_id for row in np.flatnonzero(alike.any(axis=1))}
        for stray in stored_photos(self._project, ids):
            if (
                not (stray.missing and stray.sketch)
                or turn_between(stray.sketch, photo.sketch) != 0
            ):
                continue
            scale = stray.width / photo.width, stray.height / photo.height
            rows = self._rows[stray.id]
            places = pair_boxes(
                [self._faces[row].found or self._faces[row].box for row in rows],
                [face.box.scaled(*scale) for face in photo.faces],
            )
            if all(i in places and alike[row, places[i]] for i, row in enumerate(rows)):
                return stray
        return None
