"""Naming all of the project's faces."""

from collections.abc import Iterable

from mildml.naming.collection import name_collection
from mildml.pipeline.metric import learn_metric, through
from mildml.pipeline.progress import announce
from mildml.store import vectors
from mildml.store.collection import load_snapshot
from mildml.store.freshness import read_clock, save_habits
from mildml.store.project import Project
from mildml.store.results import is_overtaken, save_naming


def name_everything(project: Project, progress: bool = False, *, give_way: bool = False) -> bool:
    """Learn the metric afresh, and name every face. Returns whether the results were stored.

    With `give_way`, any change in the meantime ends it, as another naming will follow that.
    """
    with project.transaction(write=False):
        snapshot = load_snapshot(project)
        collection = snapshot.collection
        collection.vectors = vectors.load_vectors(project, snapshot.face_ids)

    def is_wanted() -> bool:
        moved_on = read_clock(project).now > snapshot.clock.now
        return not (give_way and moved_on) and not is_overtaken(project, snapshot)

    metric = learn_metric(collection, progress)
    if not is_wanted():
        return False
    collection.vectors = through(metric, collection.vectors)
    announce("Naming the faces", progress)
    naming = name_collection(collection)
    with project.transaction():
        if stored := is_wanted():
            vectors.save_metric(project, metric)
            points = None if metric is None else collection.vectors
            vectors.save_points(project, snapshot.face_ids, points)
            save_naming(project, snapshot, naming)
            save_habits(project, naming.habits)
    return stored


def place_new_faces(project: Project, photo_ids: Iterable[int] | None = None) -> None:
    """Put faces that came after the metric through it."""
    with project.transaction():
        if new := vectors.faces_without_points(project, photo_ids):
            metric = vectors.load_metric(project)
            points = None if metric is None else through(metric, vectors.load_vectors(project, new))
            vectors.save_points(project, new, points)
