"""Naming all of the project's faces."""

from collections.abc import Iterable

from mildml.naming.collection import name_collection
from mildml.pipeline.metric import learn_metric, through
from mildml.pipeline.progress import announce
from mildml.store import vectors
from mildml.store.collection import load_snapshot, save_naming
from mildml.store.project import Project


def name_everything(project: Project, progress: bool = False) -> None:
    """Learn the metric afresh, and name every face."""
    with project.transaction(write=False):
        changes = project.setting("changes", 0)
        snapshot = load_snapshot(project)
        collection = snapshot.collection
        collection.vectors = vectors.load_vectors(project, snapshot.face_ids)
    metric = learn_metric(collection, progress)
    collection.vectors = through(metric, collection.vectors)
    announce("Naming the faces", progress)
    naming = name_collection(collection)
    with project.transaction():
        vectors.save_metric(project, metric)
        vectors.save_points(project, snapshot.face_ids, collection.vectors)
        save_naming(project, snapshot, naming)
        project.remember(habits=naming.habits, changes=project.setting("changes", 0) - changes)


def place_new_faces(project: Project, photo_ids: Iterable[int] | None = None) -> None:
    """Put faces that came after the metric through it."""
    with project.transaction():
        if new := vectors.faces_without_points(project, photo_ids):
            points = through(vectors.load_metric(project), vectors.load_vectors(project, new))
            vectors.save_points(project, new, points)
