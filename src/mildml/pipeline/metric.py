"""Learning the project's metric from its captions and answers."""

from collections import defaultdict

import numpy as np

from mildml.arrays import Vectors
from mildml.names import name_key
from mildml.naming.collection import Collection
from mildml.pipeline.progress import announce

RANK = 128
# So few cannot show that a metric helps, and loading the learners would double a small run.
_TOO_FEW_FACES = 128
_LEAST_WEIGHT = 0.5


def learn_metric(collection: Collection, progress: bool = False) -> Vectors | None:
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
    """Each face's candidate names and bag. A face whose person is settled is a bag of its own.

    Someone whom the user has decided about goes by one name, however the captions spell them.
    """
    decisions = collection.decisions
    label_of = {own.person.id: own.person.label for own in decisions.people}
    meant = defaultdict(list)
    for own in decisions.people:
        for key in dict.fromkeys(map(name_key, (own.person.name, *own.spellings))):
            meant[key].append(own.person.label)

    def labels(name: str) -> list[str]:
        return meant.get(name_key(name), [name]) if meant else [name]

    listed = [
        [
            label
            for m in mentions
            if m.name and m.certainty >= _LEAST_WEIGHT and (not m.position or m.position.pictured)
            for label in labels(m.name)
        ]
        for mentions in collection.mentions
    ]
    settled = {face: labels(name) for face, name in collection.imported.items()}
    settled |= {face: [label_of[id]] if id else [] for face, id in decisions.answers.items()}
    photos = collection.photo_of_face.tolist()
    names, bags = [listed[photo] for photo in photos], list(photos)
    for face, own_labels in settled.items():
        names[face], bags[face] = own_labels, -1 - face
        listed[photos[face]][:] = [name for name in listed[photos[face]] if name not in own_labels]
    return names, bags


def through(components: Vectors | None, vectors: Vectors) -> Vectors:
    return vectors if components is None else vectors @ components.T
