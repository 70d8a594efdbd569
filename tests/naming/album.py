"""Small collections of made-up faces, in which the test knows who is who."""

from dataclasses import replace
from zlib import crc32

import numpy as np

from mildml.names import name_key
from mildml.naming.collection import (
    Collection,
    DecidedPerson,
    Decisions,
    Mention,
    Person,
    name_collection,
)

DIMENSIONS = 128


def look_of(who):
    return np.random.default_rng(crc32(who.encode())).standard_normal(DIMENSIONS)


def relative_of(who, likeness):
    return likeness * look_of(who) + np.sqrt(1 - likeness**2) * look_of("a relative")


class Album:
    def __init__(self, bystanders=30, noise=0.65, offset=0.0):
        self.noise, self.offset = noise, offset
        self.random = np.random.default_rng(0)
        self.vectors, self.photos, self.boxes, self.mentions, self.dates = [], [], [], [], []
        self.decided, self.decisions = {}, Decisions()
        for number in range(bystanders):
            name = f"Given{number} Family{number}"
            self.add([name], [name], times=4)

    def add(self, people, names=(), *, times=1, day=None, size=100):
        """Add photos of these people, or looks, left to right. Returns the new faces."""
        first = len(self.vectors)
        for _ in range(times):
            for place, who in enumerate(people):
                look = look_of(who) if isinstance(who, str) else who
                noise = self.noise * self.random.standard_normal(DIMENSIONS)
                self.vectors.append(look + noise + self.offset)
                self.photos.append(len(self.mentions))
                self.boxes.append([(place + 0.5) * 400 / len(people) - size / 2, 80, size, size])
            self.mentions.append([Mention(n) if isinstance(n, str) else n for n in names])
            self.dates.append(day and (day if isinstance(day, tuple) else (day, day)))
        return list(range(first, len(self.vectors)))

    def collection(self, **given):
        return Collection(
            vectors=np.array(self.vectors, np.float32).reshape(-1, DIMENSIONS),
            photo_of_face=np.array(self.photos, np.intp),
            boxes=np.array(self.boxes, float).reshape(-1, 4),
            detector_scores=np.full(len(self.vectors), 0.93),
            photo_sizes=np.full((len(self.mentions), 2), 400),
            dates=self.dates,
            mentions=self.mentions,
            ordered=[True] * len(self.mentions),
            decisions=replace(self.decisions, people=list(self.decided.values())),
            **given,
        )

    def name(self, **given):
        return name_collection(self.collection(**given))

    def pin(self, label, **given):
        """The id of the person with this label, who is pinned down as they are now."""
        naming = self.name(**given)
        known = (one for one in naming.people if name_key(one.label) == name_key(label))
        person = next(known, Person(label, accepted=True))
        if person.id is None:
            faces = [face for face, one in enumerate(naming.person) if one == person]
            spellings = {
                mention.name
                for own, people in zip(self.mentions, naming.person_of_mention, strict=True)
                for mention, one in zip(own, people, strict=True)
                if one == person
            }
            person = person._replace(id=100 + len(self.decided) + len(self.decisions.answers))
            self.decided[person.id] = DecidedPerson(person, (*spellings, person.name), tuple(faces))
        return person.id

    def _relabel(self, id, **fields):
        decided = self.decided[id]
        self.decided[id] = replace(decided, person=decided.person._replace(accepted=True, **fields))

    def confirm(self, face, label, **given):
        id = self.decisions.answers[face] = self.pin(label, **given)
        self._relabel(id)

    def reject(self, face, label):
        self.decisions.rejections.setdefault(face, set()).add(self.pin(label))

    def rename(self, label, name):
        self._relabel(self.pin(label), name=name, number=None)

    def merge(self, label, into):
        ids = self.pin(label), self.pin(into)
        gone, kept = self.decided.pop(ids[0]), self.decided[ids[1]]
        spellings, faces = kept.spellings + gone.spellings, kept.faces + gone.faces
        self.decided[ids[1]] = DecidedPerson(kept.person, spellings, faces, merged=True)

    def keep_apart(self, label, other):
        self.decisions.apart.add(frozenset([self.pin(label), self.pin(other)]))

    def split(self, label, faces, name, number=None):
        naming, old = self.name(), self.pin(label)
        spellings = tuple(written(self, naming, face) for face in faces)
        self.decided[1] = DecidedPerson(Person(name, number, 1, accepted=True), spellings)
        self.decisions.apart.add(frozenset([old, 1]))
        for face in faces:
            self.decisions.answers[face], self.decisions.rejections[face] = 1, {old}


def written(album, naming, face):
    """The caption's name that a face takes."""
    rank = naming.mention[face]
    return album.mentions[album.photos[face]][rank].name if rank >= 0 else None


def labels(people):
    return [person and person.label for person in people]


def persons(naming, faces):
    return set(labels(naming.person[face] for face in faces))


def statuses(naming, faces):
    return {naming.status[face] for face in faces}


def merges(naming):
    return [(merge.person.label, merge.into.label) for merge in naming.merges]
