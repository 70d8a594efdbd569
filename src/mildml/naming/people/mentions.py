"""Every name given for a photo or for one of its faces, in one flat table."""

from functools import cached_property
from zlib import crc32

import numpy as np

from mildml.arrays import Flags, Floats, Indices
from mildml.mention import Mention
from mildml.naming.records import Collection
from mildml.naming.spellings import read_spelling


class Mentions:
    """Photo by photo, in an order that depends only on their content.

    A tie that is broken by a mention's number therefore does not depend on the caller's order.
    """

    def __init__(self, collection: Collection) -> None:
        self.face_marks = _mark_faces(collection)
        given = [list(own) for own in collection.mentions]
        listed = np.array([len(own) for own in given], np.intp)
        answered = collection.decisions.answers
        regions = {f: name for f, name in (collection.hints | collection.imported).items() if name}
        region_faces = sorted(regions.keys() - answered.keys(), key=self.face_marks.__getitem__)
        ranks = []
        for face in region_faces:
            own = given[collection.photo_of_face[face]]
            ranks.append(len(own))
            own.append(Mention(regions[face]))

        marks = np.zeros(len(given))
        np.maximum.at(marks, collection.photo_of_face, self.face_marks)
        texts = [crc32(ascii([mention.name for mention in own]).encode()) for own in given]
        order = np.lexsort((np.array(texts), marks))
        counts = np.array([len(own) for own in given], np.intp)
        self.start = np.zeros(len(given), np.intp)  # per photo
        self.start[order] = np.cumsum(counts[order]) - counts[order]
        self.stop = self.start + counts

        self.given = [mention for photo in order.tolist() for mention in given[photo]]
        self.photo: Indices = np.repeat(order, counts[order])
        self.rank = np.arange(len(self.given)) - self.start[self.photo]
        self.is_listed: Flags = self.rank < listed[self.photo]  # the others are regions' names
        self.of_region = {
            face: int(self.start[collection.photo_of_face[face]]) + rank
            for face, rank in zip(region_faces, ranks, strict=True)
        }

        self.keys: dict[str, int] = {}  # the distinct spellings
        self.spelling_of_name: dict[str, int] = {}  # without those that only hold a place
        names = [mention.name for mention in self.given]
        self.holds_place = np.array([not n or n in collection.forgotten for n in names], bool)
        spellings = []
        for index, name in enumerate(names):
            if self.holds_place[index]:
                key = name or f"{marks[self.photo[index]]} {self.rank[index]}"
                spellings.append(self.keys.setdefault(f"? {key}", len(self.keys)))
            else:
                spellings.append(self.spell(name))
        self.spelling = np.array(spellings, np.intp)

    def __len__(self) -> int:
        return len(self.given)

    def spell(self, name: str) -> int:
        """The number of a name's spelling, which is added if it is new."""
        if name not in self.spelling_of_name:
            key = read_spelling(name).key
            self.spelling_of_name[name] = self.keys.setdefault(key, len(self.keys))
        return self.spelling_of_name[name]

    def in_photo(self, photo: int) -> range:
        return range(self.start[photo], self.stop[photo])

    @cached_property
    def first(self) -> Indices:
        """For each mention, the first in its photo with that spelling, which stands for it."""
        return self.find(self.spelling, self.photo, self.spelling)

    def find(self, label_of_mention: Indices, photos: Indices, labels: Indices) -> Indices:
        """The first mention of each label in its photo, or -1."""
        size = len(self.start)
        codes, first = np.unique(label_of_mention * size + self.photo, return_index=True)
        wanted = labels * size + photos
        places = np.searchsorted(codes, wanted)
        found = np.append(codes, -size - 1)[places] == wanted
        return np.where(found, np.append(first, -1)[places], -1)


def _mark_faces(collection: Collection) -> Floats:
    """A positive number that tells nearly any two faces apart."""
    columns = np.column_stack([collection.vectors[:, :4], collection.boxes]).astype(float)
    return np.asarray(sum(np.abs(column) for column in columns.T))
