"""Learning the project's metric from its captions and answers."""

from collections import defaultdict
from zlib import crc32

import numpy as np

from mildml.arrays import Indices, Vectors
from mildml.bags.parse import parse_bags
from mildml.names import name_key
from mildml.naming.assign import name_faces
from mildml.naming.collection import Collection
from mildml.pipeline.progress import announce

RANK = 128
_TOO_FEW_FACES = 128
_LEAST_WEIGHT = 0.5
# Narrow vectors are named as they are, unless one person's faces are fewer than this many of the
# strangers' standard deviations apart from theirs, and there are enough faces to learn from.
_CLEAR_ENOUGH, _LEAST_LISTED_FACES = 3.5, 200
_MOST_TRIED = 5_000  # faces
_HELD_OUT = 4  # one photo in so many


def learn_metric(collection: Collection, progress: bool = False) -> Vectors | None:
    """MildML's components, or None to go on with the vectors as they are."""
    vectors = collection.vectors
    if len(vectors) <= _TOO_FEW_FACES:
        return None
    names, bags = face_bags(collection)
    if vectors.shape[1] <= RANK:
        return _if_it_helps(vectors, names, np.array(bags), collection.photo_of_face, progress)

    announce(f"Learning a metric from {len(vectors):,} faces", progress)
    from sklearn.decomposition import PCA

    from mildml.learning import MildML, NoPairsError

    try:
        metric = MildML(n_components=RANK).fit(vectors, names, groups=bags)
    except NoPairsError:
        metric = PCA(RANK, random_state=0).fit(vectors)
    return _evened(np.asarray(metric.components_, dtype=np.float32), vectors)


def _evened(components: Vectors, vectors: Vectors) -> Vectors:
    """Shrink the widest axes a little, as the namer takes all of them for equally telling."""
    sample = through(components, vectors[:: len(vectors) // _MOST_TRIED + 1])
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    scales = (variances / (variances.mean() or 1) + 0.05) ** -0.25
    return np.asarray((axes * scales).T @ components, dtype=np.float32)


def _if_it_helps(
    vectors: Vectors, names: list[list[str]], bags: Indices, photos: Indices, progress: bool
) -> Vectors | None:
    """A metric for these very people, if it names more faces in photos held out from it."""
    listed = [row for row, own in enumerate(names) if own]
    if len(listed) < _LEAST_LISTED_FACES:
        return None
    # In a large collection, the photos of some of the names stand for all.
    rows = np.array(sorted(listed, key=lambda row: crc32(min(names[row]).encode()))[:_MOST_TRIED])
    vectors, names, bags = vectors[rows], [names[row] for row in rows], bags[rows]
    likeness = name_faces(vectors, parse_bags(names, bags), rough=True).likeness
    if likeness.own > _CLEAR_ENOUGH * likeness.spread:
        return None

    announce(f"Trying a metric on {len(rows):,} faces", progress)
    from mildml.learning import MildML, NoPairsError

    is_held = photos[rows] % _HELD_OUT == 0
    shown = [[] if held else own for own, held in zip(names, is_held, strict=True)]
    taught = np.flatnonzero(~is_held)
    try:
        learner = MildML(for_classes="seen", retrain=False)
        learner.fit(vectors[taught], [names[row] for row in taught], groups=bags[taught])
    except NoPairsError:
        return None
    components = np.asarray(learner.components_, dtype=np.float32)

    def agreement(points: Vectors) -> Indices:
        """Per held-out face: 1 for a name that its hidden caption has, -1 for another, else 0."""
        found = name_faces(points, parse_bags(shown, bags))
        given = [(found.labels[row], names[row]) for row in np.flatnonzero(is_held)]
        return np.array([0 if n < 0 else 1 if found.classes[n] in own else -1 for n, own in given])

    gains = agreement(through(components, vectors)) - agreement(vectors)
    helps = gains.sum() > np.sqrt(np.square(gains).sum())  # beyond one standard error
    verdict = "it is used" if helps else "it is not used"
    announce(
        f"Of {len(gains):,} held-out faces it names {gains.sum():+} rightly: {verdict}", progress
    )
    return components if helps else None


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
