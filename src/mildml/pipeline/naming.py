"""Naming the project's faces: all of them, or those of a few photos."""

from collections.abc import Collection, Iterable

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
    announce(f"Learning a metric from {len(snapshot.face_ids):,} faces", progress)
    metric = learn_metric(collection)
    collection.vectors = through(metric, collection.vectors)
    announce("Naming the faces", progress)
    naming = name_collection(collection)
    with project.transaction():
        vectors.save_metric(project, metric)
        vectors.save_points(project, snapshot.face_ids, collection.vectors)
        save_naming(project, snapshot, naming)
        project.remember(habits=naming.habits, changes=project.setting("changes", 0) - changes)


def name_part(project: Project, focus: Collection[int], context: Iterable[int]) -> None:
    """Name the faces of the `focus` photos, on the evidence in those and the `context` photos.

    The metric and the collection's habits stay as the last whole naming left them.
    """
    photo_ids = {*focus, *context}
    place_new_faces(project, photo_ids)
    with project.transaction(write=False):
        snapshot = load_snapshot(project, photo_ids, settled=True)
        snapshot.collection.vectors = vectors.load_points(project, snapshot.face_ids)
        snapshot.collection.habits = project.setting("habits")
    naming = name_collection(snapshot.collection)
    with project.transaction():
        save_naming(project, snapshot, naming, set(focus))
        changed = sum(map(bool, snapshot.stale))
        project.remember(changes=project.setting("changes", 0) + changed)


def place_new_faces(project: Project, photo_ids: Iterable[int] | None = None) -> None:
    """Put faces that came after the metric through it."""
    with project.transaction():
        if new := vectors.faces_without_points(project, photo_ids):
            points = through(vectors.load_metric(project), vectors.load_vectors(project, new))
            vectors.save_points(project, new, points)
