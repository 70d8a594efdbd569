"""Finding photos by words, people and dates, or by a face."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from mildml.errors import MildMLError
from mildml.store import search
from mildml.store.exports import SETTLED, Result, results
from mildml.store.people import people_named, person_labelled
from mildml.store.project import Project

# More faces than photos are fetched, as a photo can hold several of them.
_FACES_PER_PHOTO_ASKED = 4


@dataclass(frozen=True)
class Hit:
    """`score` is the name's confidence or, in a search by face, the cosine under the metric.

    A photo that was found by its words alone has no face.
    """

    path: str
    face: Result | None = None
    score: float = 0.0


def search_words(project: Project, query: search.Query, *, anywhere: bool = False) -> list[Hit]:
    """If the words are somebody's name, their photos, surest first. Else all that match, by path.

    With `anywhere`, the latter follow the former.
    """
    search.update_index(project)
    with project.transaction(write=False):
        people = _people_meant(project, query.words)
        faces = [face for person in people for face in results(project, person=person)]
        if (narrower := replace(query, words="")) != search.Query():
            _, photos = search.find_photos(project, narrower)
            faces = [face for face in faces if face.photo_id in photos]
        order = (*SETTLED, "suggested")
        faces.sort(key=lambda face: (order.index(face.status), -face.confidence))
        hits = [Hit(face.path, face, face.confidence) for face in faces]
        if anywhere or not people:
            hits += map(Hit, search.find_photos(project, query)[1].values())
    return _one_per_photo(hits)


def _people_meant(project: Project, text: str) -> list[int]:
    """By their whole name if possible, else by part of any of their names."""
    text = " ".join(text.encode(errors="replace").decode().split())
    one = person_labelled(project, text)
    namesakes = [one] if one and one.label == text else people_named(project, text)
    return [one.id for one in namesakes] or search.find_people(project, text, whole_words=True)


def search_like(project: Project, photo: Path, limit: int = 20) -> list[Hit]:
    """The photos with a face most like the largest one in `photo`."""
    import numpy as np

    from mildml.pipeline.reading.features import project_features
    from mildml.pipeline.reading.portraits import portrait_vector
    from mildml.store.vectors import load_metric, load_points

    with ThreadPoolExecutor(1) as meanwhile, project.transaction(write=False):
        portrait = meanwhile.submit(portrait_vector, photo, project_features(project))
        ids = search.comparable_faces(project)
        points, metric = load_points(project, ids), load_metric(project)
        query = portrait.result() if metric is None else metric @ portrait.result()
        if not ids:
            raise MildMLError(f"{project.folder} has no faces to search. Run `mildml name` first.")
        lengths = np.sqrt(np.einsum("ij,ij->i", points, points) * (query @ query))
        cosines = points @ query / np.where(lengths > 0, lengths, 1)
        best = np.argsort(-cosines, kind="stable")[: limit * _FACES_PER_PHOTO_ASKED]
        scores = {ids[row]: float(cosines[row]) for row in best}
        hits = [Hit(f.path, f, scores[f.face_id]) for f in results(project, face_ids=scores)]
    return _one_per_photo(sorted(hits, key=lambda hit: -hit.score))[:limit]


def _one_per_photo(hits: list[Hit]) -> list[Hit]:
    best: dict[str, Hit] = {}
    for hit in hits:
        best.setdefault(hit.path, hit)
    return list(best.values())
