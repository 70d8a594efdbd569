"""What the mentions look like: the faces that each may be, and the sets that are alike."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Floats, Indices, Vectors
from mildml.naming.assign import FaceNames
from mildml.naming.model.likeness import Likeness, products
from mildml.naming.people.mentions import Mentions
from mildml.naming.records import Collection

LEAST_PROBABILITY = 0.02
LEAST_IN_A_LOOK = 0.5  # the probability of a mention's face
MOST_LOOKS = 4  # of one spelling; the faces beyond them stay on their own


@dataclass(frozen=True)
class Portraits:
    """The faces that a rough naming gave the mentions."""

    points: Vectors  # of all faces
    likeness: Likeness
    # Mention `m` may be `faces[start[m] : start[m + 1]]`, the likeliest first.
    start: Indices
    faces: Indices
    probabilities: Floats
    # Per mention.
    face: Indices  # the likeliest, or -1
    weight: Floats  # its probability
    pictured: Floats  # the probability that it has any face

    def add_up(self, rows: Indices, sets: Indices, count: int) -> tuple[Vectors, Floats]:
        """The weighted sum of the likeliest faces of the mentions in each set, and its weight."""
        weights = self.weight[rows]
        cells = sets, np.maximum(self.face[rows], 0)
        if len(self.points) == 0:
            return np.zeros((count, self.points.shape[1]), np.float32), np.zeros(count)
        membership = csr_array((weights.astype(np.float32), cells), (count, len(self.points)))
        return membership @ self.points, np.bincount(sets, weights, count).astype(float)


def find_portraits(collection: Collection, mentions: Mentions, rough: FaceNames) -> Portraits:
    photos = collection.photo_of_face[rough.pair_rows]
    owner = mentions.find(mentions.spelling, photos, rough.pair_labels)
    kept = np.flatnonzero((owner >= 0) & (rough.pair_probabilities >= LEAST_PROBABILITY))
    marks = mentions.face_marks[rough.pair_rows[kept]]
    kept = kept[np.lexsort((marks, -rough.pair_probabilities[kept], owner[kept]))]
    faces, probabilities = rough.pair_rows[kept], rough.pair_probabilities[kept].astype(float)
    start = np.searchsorted(owner[kept], np.arange(len(mentions) + 1))
    best = np.where(np.diff(start) > 0, start[:-1], -1)
    return Portraits(
        rough.likeness.points(collection.vectors),
        rough.likeness,
        start,
        faces,
        probabilities,
        np.append(faces, -1)[best],
        np.append(probabilities, 0)[best],
        np.bincount(owner[kept], probabilities, len(mentions)).astype(float),
    )


def find_looks(portraits: Portraits, rows: Indices, group: Indices) -> Indices:
    """Number the looks within each `group` of these mentions from 0; -1 for a face on its own.

    Each round peels off, for all groups at once, the faces around the most typical one left.
    """
    look = np.full(len(rows), -1)
    left = np.flatnonzero(portraits.weight[rows] >= LEAST_IN_A_LOOK)
    for number in range(MOST_LOOKS):
        left = left[np.bincount(group[left])[group[left]] > 1]
        if len(left) == 0:
            break
        used, sets = np.unique(group[left], return_inverse=True)
        members, faces = rows[left], portraits.face[rows[left]]
        sums, _ = portraits.add_up(members, sets, len(used))
        order = np.lexsort((-products(portraits.points, faces, sums, sets).round(4), sets))
        inside = seeds = order[np.diff(sets[order], prepend=-1) != 0]
        for _ in range(2):
            sums, weights = portraits.add_up(members[inside], sets[inside], len(used))
            norms = np.maximum(np.linalg.norm(sums, axis=1), 1e-9)
            cosines = products(portraits.points, faces, sums, sets) / norms[sets]
            alike = portraits.likeness.at_cosine(cosines, (norms / weights)[sets]) > 0
            inside = np.union1d(seeds, np.flatnonzero(alike))
        look[left[inside[np.bincount(sets[inside])[sets[inside]] > 1]]] = number
        left = np.delete(left, inside)
    return look
