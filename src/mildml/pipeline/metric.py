"""Learning the project's metric from its captions and answers."""

import numpy as np

from mildml.naming.collection import Collection
from mildml.pipeline.progress import announce
from mildml.store.vectors import Floats

RANK = 128
# So few cannot show that a metric helps, and loading the learners would double a small run.
_TOO_FEW_FACES = 128
_LEAST_WEIGHT = 0.5


def learn_metric(collection: Collection, progress: bool = False) -> Floats | None:
    """MildML's components, or None to go on with the vectors as they are."""
    faces, dimensions = collection.vectors.shape
    if faces <= _TOO_FEW_FACES:
        return None
    announce(f"Learning a metric from {faces:,} faces", progress)
    from sklearn.decomposition import PCA

    from mildml.learning import MildML

    names, bags = face_bags(collection)
    rank = RANK if dimensions > RANK else None
    try:
        metric = MildML(n_components=rank).fit(collection.vectors, names, groups=bags)
    except ValueError:  # No two photos share a name, or all do.
        if rank is None:
            return None
        metric = PCA(rank, random_state=0).fit(collection.vectors)
    return np.asarray(metric.components_, dtype=np.float32)


def face_bags(collection: Collection) -> tuple[list[list[str]], list[int]]:
    """Each face's candidate names and bag. A face whose person is settled is a bag of its own."""
    listed = [
        [
            entry.name
            for entry in names
            if entry.weight >= _LEAST_WEIGHT and (entry.position is None or entry.position.pictured)
        ]
        for names in collection.names
    ]
    photos = collection.photo_of_face.tolist()
    names, bags = [listed[photo] for photo in photos], list(photos)
    for face, person in (collection.imported | collection.answers).items():
        names[face], bags[face] = [person] if person else [], -1 - face
        listed[photos[face]][:] = [name for name in listed[photos[face]] if name != person]
    return names, bags


def through(components: Floats | None, vectors: Floats) -> Floats:
    return vectors if components is None else vectors @ components.T
