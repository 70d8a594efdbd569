"""The news photos as `mildml name` stored them, with their annotations and their scorer."""

import runpy
from collections.abc import Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.naming_samples import UNKNOWN, Sample
from mildml.naming.collection import Collection
from mildml.pipeline.metric import learn_metric, through
from mildml.store.collection import load_snapshot
from mildml.store.photos import stored_photos
from mildml.store.project import Project
from mildml.store.vectors import load_points, load_vectors


class News:
    def __init__(self, project_folder: Path, news_folder: Path) -> None:
        with Project(project_folder) as project:
            snapshot = load_snapshot(project)
            points = load_points(project, snapshot.face_ids)
            self._raw_vectors = load_vectors(project, snapshot.face_ids)
            path_of = {photo.id: photo.path for photo in stored_photos(project)}
        self.collection = replace(snapshot.collection, vectors=points)
        self.paths = [path_of[photo] for photo in snapshot.photo_ids]
        self.months = np.unique([path[:7] for path in self.paths], return_inverse=True)[1]
        self._scorer = runpy.run_path(str(news_folder / "score.py"))
        self._annotations = self._scorer["read"](news_folder / "truth.csv")
        self._faces = [
            dict(
                zip(("x", "y", "width", "height"), box, strict=True),
                photo=self.paths[photo],
                row=row,
            )
            for row, (box, photo) in enumerate(
                zip(self.collection.boxes, self.collection.photo_of_face, strict=True)
            )
        ]

    def sample(self) -> Sample:
        collection, photo = self.collection, self.collection.photo_of_face
        truth = np.full(len(photo), UNKNOWN, object)
        for name, face in self._scorer["pair_up"](self._annotations, self._faces):
            if face:
                truth[face["row"]] = name or None
        names: list[list[Hashable]] = [[entry.name for entry in own] for own in collection.names]
        clues = {
            "boxes": collection.boxes,
            "photo_sizes": collection.photo_sizes[photo],
            "detector_scores": collection.detector_scores,
        }
        return Sample(collection.vectors, photo, names, truth, self.months, clues)

    def part(self, photos: NDArray[np.intp]) -> tuple[Collection, NDArray[np.intp]]:
        """Some photos, in ascending order, with a metric of their own; and their faces' rows."""
        whole = self.collection
        rows = np.flatnonzero(np.isin(whole.photo_of_face, photos))
        part = Collection(
            self._raw_vectors[rows],
            np.searchsorted(photos, whole.photo_of_face[rows]),
            whole.boxes[rows],
            whole.detector_scores[rows],
            whole.photo_sizes[photos],
            [whole.dates[photo] for photo in photos],
            [whole.names[photo] for photo in photos],
        )
        return replace(part, vectors=through(learn_metric(part), part.vectors)), rows

    def score(self, results: Mapping[int, tuple[str | None, float, str]]) -> dict[str, Any]:
        """The scorer's figures, from the caption name, confidence and status by face."""
        faces = [
            self._faces[row] | {"caption_name": name or "", "confidence": chance, "status": status}
            for row, (name, chance, status) in results.items()
        ]
        skipped = {face["photo"] for face in self._faces if face["row"] not in results}
        truth = [row for row in self._annotations if row["photo"] not in skipped]
        return dict(self._scorer["score"](faces, truth))
