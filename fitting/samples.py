"""Collections with known answers, for fitting and scoring the namer."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Indices, Vectors
from mildml.bags.parse import Bags, parse_bags
from mildml.naming.clues import Clues
from mildml.naming.rowwise import per_name
from mildml.position import Position

UNKNOWN = "<not annotated>"


@dataclass(frozen=True)
class Sample:
    vectors: Vectors
    photo: Indices  # per face, an index into `names` and `months`
    names: list[list[Hashable]]
    truth: NDArray[Any]  # per face: its name, None, or UNKNOWN
    months: Indices  # negative for simulated photos
    clues: dict[str, Any] = field(default_factory=dict)  # per face, as FaceNamer.fit takes them
    spellings: list[list[str]] | None = None  # parallel to `names`, where those are not as written
    weak_features: bool = False

    @property
    def y(self) -> list[list[Hashable]]:
        return [self.names[photo] for photo in self.photo]

    def arguments(self) -> tuple[Vectors, Bags, Clues]:
        """For `name_faces`."""
        y = self.y
        bags = parse_bags(y, self.photo)
        written = self.spellings and [self.spellings[photo] for photo in self.photo]
        by_name = {
            "positions": per_name("positions", self.clues.get("positions"), y, bags, None),
            "spellings": per_name("spellings", written, y, bags, None),
        }
        return self.vectors, bags, Clues(**self.clues | by_name, weak_features=self.weak_features)

    def sorted(self) -> "Sample":
        written = self.spellings or self.names
        orders = [np.argsort(list(map(str, names))) for names in written]
        names, spellings = (
            [[own[i] for i in order] for own, order in zip(lists, orders, strict=True)]
            for lists in (self.names, written)
        )
        return replace(self, names=names, spellings=self.spellings and spellings)

    def only(self, photos: Indices) -> "Sample":
        kept = np.isin(self.photo, photos)
        return replace(
            self,
            vectors=self.vectors[kept],
            photo=self.photo[kept],
            truth=self.truth[kept],
            clues={key: values[kept] for key, values in self.clues.items()},
        )

    def captioned(self, is_kept: NDArray[np.bool_]) -> "Sample":
        """With the captions of only these photos."""
        names, spellings = (
            [own if kept else [] for own, kept in zip(lists, is_kept, strict=True)]
            for lists in (self.names, self.spellings or self.names)
        )
        return replace(self, names=names, spellings=self.spellings and spellings)

    def thinned(self, share: float, seed: int) -> "Sample":
        """With that share of the names left out of their lists."""
        random = np.random.default_rng(seed)
        kept = [random.random(len(own)) > share for own in self.names]
        names, spellings = (
            [list(compress(own, flags)) for own, flags in zip(lists, kept, strict=True)]
            for lists in (self.names, self.spellings or self.names)
        )
        return replace(self, names=names, spellings=self.spellings and spellings)

    def answered(self, share: float, seed: int) -> "Sample":
        """With a user's answers for some of the faces, and rejections for half as many."""
        random = np.random.default_rng(seed)
        draw = np.where(self.truth == UNKNOWN, 9, random.random(len(self.truth))) / share
        answers = {int(row): self.truth[row] for row in np.flatnonzero(draw < 1)}
        rejections = {
            int(row): set(self.names[self.photo[row]][:1]) - {self.truth[row]}
            for row in np.flatnonzero((draw >= 1) & (draw < 1.5))
        }
        return replace(self, clues=self.clues | {"answers": answers, "rejections": rejections})

    def placed(self, share: float, seed: int) -> "Sample":
        """With left-to-right lists for some of the photos, one in a hundred of them reversed."""
        random = np.random.default_rng(seed)
        stated = []
        for photo, names in enumerate(self.names):
            if len(names) < 2 or random.random() > share:
                stated.append(None)
                continue
            rows = np.flatnonzero(self.photo == photo)
            shown = self.truth[rows[np.argsort(self.clues["boxes"][rows, 0])]]
            line = [name for name in shown if name in names]
            for missed in sorted(set(names) - set(line), key=str):
                line.insert(random.integers(len(line) + 1), missed)
            if random.random() < 0.01:
                line.reverse()
            stated.append([Position(line.index(name), line[::-1].index(name)) for name in names])
        return replace(self, clues=self.clues | {"positions": [stated[p] for p in self.photo]})
