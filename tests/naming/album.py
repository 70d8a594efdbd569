"""Small collections of made-up faces, in which the test knows who is who."""

from zlib import crc32

import numpy as np

from mildml.naming.collection import Collection, Listed, name_collection

DIMENSIONS = 128


def look_of(who):
    return np.random.default_rng(crc32(who.encode())).standard_normal(DIMENSIONS)


class Album:
    def __init__(self, bystanders=30, noise=0.65, offset=0.0):
        self.noise, self.offset = noise, offset
        self.random = np.random.default_rng(0)
        self.vectors, self.photos, self.boxes, self.names, self.dates = [], [], [], [], []
        for number in range(bystanders):
            name = f"Given{number} Family{number}"
            self.add([name], [name], times=3)

    def add(self, people, names=(), *, times=1, day=None, size=100):
        """Add photos of these people, or looks, left to right. Returns the new faces."""
        first = len(self.vectors)
        for _ in range(times):
            for place, who in enumerate(people):
                look = look_of(who) if isinstance(who, str) else who
                noise = self.noise * self.random.standard_normal(DIMENSIONS)
                self.vectors.append(look + noise + self.offset)
                self.photos.append(len(self.names))
                self.boxes.append([(place + 0.5) * 400 / len(people) - size / 2, 80, size, size])
            self.names.append([Listed(name) if isinstance(name, str) else name for name in names])
            self.dates.append(day and (day if isinstance(day, tuple) else (day, day)))
        return list(range(first, len(self.vectors)))

    def collection(self, **given):
        return Collection(
            vectors=np.array(self.vectors, np.float32).reshape(-1, DIMENSIONS),
            photo_of_face=np.array(self.photos, np.intp),
            boxes=np.array(self.boxes, float).reshape(-1, 4),
            detector_scores=np.full(len(self.vectors), 0.93),
            photo_sizes=np.full((len(self.names), 2), 400),
            dates=self.dates,
            names=self.names,
            ordered=[True] * len(self.names),
            **given,
        )

    def name(self, **given):
        return name_collection(self.collection(**given))


def persons(naming, faces):
    return {naming.person[face] for face in faces}


def statuses(naming, faces):
    return {naming.status[face] for face in faces}
