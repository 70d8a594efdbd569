"""The news photos as `mildml name` stored them, with their annotations and their scorer."""

import runpy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from fitting.samples import UNKNOWN, Sample
from mildml.arrays import Indices
from mildml.naming.collection import Collection
from mildml.naming.people.grouping import group_mentions
from mildml.naming.people.known import KnownPeople
from mildml.naming.people.mentions import Mentions
from mildml.pipeline.metric import learn_metric, through
from mildml.store.collection import load_snapshot
from mildml.store.photos import stored_photos
from mildml.store.project import Project
from mildml.store.vectors import load_vectors


class News:
    def __init__(self, project_folder: Path, news_folder: Path) -> None:
        with Project(project_folder) as project:
            snapshot = load_snapshot(project)
            self.raw = replace(
                snapshot.collection, vectors=load_vectors(project, snapshot.face_ids)
            )
            path_of = {photo.id: photo.path for photo in stored_photos(project)}
        self.paths = [path_of[photo] for photo in snapshot.photo_ids]
        self.scorer = runpy.run_path(str(news_folder / "score.py"))
        paths, rows = set(self.paths), self.scorer["read"](news_folder / "truth.csv")
        months = sorted({row["photo"][:7] for row in rows})
        self.months = np.searchsorted(months, [path[:7] for path in self.paths])
        self.annotations = [row for row in rows if row["photo"] in paths]
        places = zip(self.raw.boxes, self.raw.photo_of_face, strict=True)
        self.faces = [
            {"x": x, "y": y, "width": width, "height": height, "photo": self.paths[photo], "row": i}
            for i, ((x, y, width, height), photo) in enumerate(places)
        ]
        found = zip(
            self.annotations, self.scorer["pair_up"](self.annotations, self.faces), strict=True
        )
        self.truth = {face["row"]: annotation for annotation, (_, face) in found if face}

    @cached_property
    def collection(self) -> Collection:
        return with_metric(self.raw)

    def sample(self) -> Sample:
        """Labelled as the namer gets them: by the people into whom the mentions are grouped."""
        collection, photo = self.collection, self.collection.photo_of_face
        mentions = Mentions(collection)
        grouping = group_mentions(collection, mentions, KnownPeople(collection, mentions), {})
        spellings = [[mention.name for mention in own] for own in collection.mentions]
        names = [
            [f"#{person}" for person in grouping.person[start : start + len(own)]]
            for start, own in zip(mentions.start, spellings, strict=True)
        ]
        truth = np.full(len(photo), UNKNOWN, object)
        for row, annotation in self.truth.items():
            label_of = dict(zip(spellings[photo[row]], names[photo[row]], strict=True))
            truth[row] = label_of.get(annotation["caption_name"])
        clues = {
            "boxes": collection.boxes,
            "photo_sizes": collection.photo_sizes[photo],
            "detector_scores": collection.detector_scores,
        }
        known = names, truth, self.months, clues, spellings
        return Sample(collection.vectors, photo, *known, collection.weak_features)

    def part(self, photos: Indices) -> tuple[Collection, Indices]:
        """Some photos, in ascending order, with a metric of their own; and their faces' rows."""
        whole = self.raw
        rows = np.flatnonzero(np.isin(whole.photo_of_face, photos))
        part = Collection(
            whole.vectors[rows],
            np.searchsorted(photos, whole.photo_of_face[rows]),
            whole.boxes[rows],
            whole.detector_scores[rows],
            whole.photo_sizes[photos],
            [whole.dates[photo] for photo in photos],
            [whole.mentions[photo] for photo in photos],
            weak_features=whole.weak_features,
        )
        return with_metric(part), rows


def with_metric(collection: Collection) -> Collection:
    return replace(collection, vectors=through(learn_metric(collection), collection.vectors))
