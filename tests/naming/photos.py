"""Made-up photos for FaceNamer, added one kind at a time."""

from zlib import crc32

import numpy as np

from mildml import FaceNamer


def look_of(who):
    return np.random.default_rng(crc32(who.encode())).standard_normal(64)


class Photos:
    """Starts with portraits of some regulars, from which the namer learns what a likeness is."""

    def __init__(self, regulars=20, surname=" Smith"):
        self.random = np.random.default_rng(0)
        self.X, self.y, self.groups, self.boxes, self.positions, self.weights = (
            [] for _ in range(6)
        )
        for number in range(regulars):
            self.add([f"regular {number}"], [f"Regular{number}{surname}"], times=3)

    def add(self, people, names, *, times=1, boxes=None, positions=None, weights=None, noise=0.7):
        """Photos of these people or looks, by default in a line. Returns rows: photos by people."""
        first = len(self.X)
        size = min(120, 450 / len(people))
        across = (np.arange(len(people)) + 0.5) * 600 / len(people)
        boxes = boxes or [(x - size / 2, 100, size, 1.3 * size) for x in across]
        for _ in range(times):
            photo = len(self.X)
            for who, box in zip(people, boxes, strict=True):
                look = look_of(who) if isinstance(who, str) else who
                self.X.append(look + noise * self.random.standard_normal(64))
                self.y.append(names)
                self.groups.append(photo)
                self.boxes.append(box)
                self.positions.append(positions)
                self.weights.append(weights)
        return np.arange(first, len(self.X)).reshape(times, -1)

    def name(self, **clues):
        return FaceNamer().fit(
            np.array(self.X),
            self.y,
            self.groups,
            boxes=self.boxes,
            photo_sizes=[(600, 450)] * len(self.X),
            detector_scores=[0.93] * len(self.X),
            positions=self.positions,
            name_weights=self.weights,
            **clues,
        )


def chance(namer, rows, name):
    return namer.candidates_.toarray()[rows, list(namer.classes_).index(name)]
