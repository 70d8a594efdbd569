"""Finding photos by a person's name or by a face."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mildml.errors import MildMLError
from mildml.naming.neighbours import nearest, unit_length
from mildml.pipeline.metric import through
from mildml.pipeline.reading.features import project_features
from mildml.pipeline.verifying import portrait_vector
from mildml.store.exports import SETTLED, Result, results
from mildml.store.people import match_people
from mildml.store.project import Project
from mildml.store.vectors import load_metric, load_points

# More faces than photos are fetched, as a photo can hold several of them.
_FACES_PER_PHOTO_ASKED = 4


@dataclass(frozen=True)
class Hit:
    """`score` is the name's confidence or, in a search by face, the cosine under the metric."""

    face: Result
    score: float


def search_name(project: Project, text: str) -> list[Hit]:
    """The photos of everyone whom `text` could mean, surest first."""
    faces = [face for name in match_people(project, text) for face in results(project, person=name)]
    order = (*SETTLED, "suggested")
    faces.sort(key=lambda face: (order.index(face.status), -face.confidence))
    return _one_per_photo([Hit(face, face.confidence) for face in faces])


def search_like(project: Project, photo: Path, limit: int = 20) -> list[Hit]:
    """The photos with a face most like the largest one in `photo`."""
    vector = portrait_vector(photo, project_features(project))
    with project.transaction(write=False):
        rows = project.db.execute("SELECT id FROM shown_face JOIN point ON face_id = id")
        ids = [id for (id,) in rows]
        if not ids:
            raise MildMLError(f"{project.folder} has no faces to search. Run `mildml name` first.")
        query = unit_length(through(load_metric(project), vector[np.newaxis]))
        count = min(limit * _FACES_PER_PHOTO_ASKED, len(ids))
        (best,), (cosines,) = nearest(unit_length(load_points(project, ids)), query, count)
        scores = {ids[row]: float(cosine) for row, cosine in zip(best, cosines, strict=True)}
        hits = [Hit(face, scores[face.face_id]) for face in results(project, face_ids=scores)]
    return _one_per_photo(sorted(hits, key=lambda hit: -hit.score))[:limit]


def _one_per_photo(hits: list[Hit]) -> list[Hit]:
    best: dict[int, Hit] = {}
    for hit in hits:
        best.setdefault(hit.face.photo_id, hit)
    return list(best.values())
