"""Learning the project's metric from its captions and answers."""

from collections import Counter
from collections.abc import Hashable

import numpy as np

from mildml.naming.collection import Collection
from mildml.store.vectors import Floats

RANK = 128
_LEAST_WEIGHT = 0.5


def learn_metric(collection: Collection) -> Floats | None:
    """MildML's components, or None to go on with the vectors as they are."""
    names, bags = face_bags(collection)
    bags_with = Counter(
        name for listed in dict(zip(bags, names, strict=True)).values() for name in listed
    )
    if max(bags_with.values(), default=0) > 1:
        from mildml.learning import MildML

        try:
            metric = MildML(random_state=0).fit(collection.vectors, names, groups=bags)
            return np.asarray(metric.components_, dtype=np.float32)
        except ValueError as error:
            if "negative pair" not in str(error):
                raise
    if min(collection.vectors.shape) <= RANK:
        return None
    from sklearn.decomposition import PCA

    return np.asarray(PCA(RANK, random_state=0).fit(collection.vectors).components_)


def face_bags(collection: Collection) -> tuple[list[list[str]], list[Hashable]]:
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
