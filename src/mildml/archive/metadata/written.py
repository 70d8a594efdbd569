"""The log of the names that we wrote for a photo, so that they are never taken for evidence."""

import json
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Literal, NamedTuple

from mildml.archive.metadata.record import Metadata
from mildml.archive.metadata.regions import Region, same_drawing, same_face
from mildml.geometry import Box

# The XMP property in which a file carries its own part of the log.
NOTE = "mildml:Written"
# Two drawings of one person never agree this closely, in shares of the image, unless one is a copy.
_COPY_TOLERANCE = 2e-4

Kind = Literal["region", "person", "keyword"]
# "before" is not ours: the photo said so already when we first wrote that name.
Place = Literal["sidecar", "photo", "before"]


def name_digest(name: str) -> str:
    """The log holds no names, so that a forgotten person's regions can still be taken back."""
    # Logs and files hold these digests, so this folding can never change.
    folded = unicodedata.normalize("NFC", " ".join(name.split())).casefold()
    return blake2b(folded.encode(errors="replace"), digest_size=8).hexdigest()


class Mark(NamedTuple):
    """One name in one place. `corners` is a region's box, then its area."""

    kind: Kind
    place: Place
    digest: str
    corners: tuple[float, ...] = ()

    @classmethod
    def of_region(cls, place: Place, region: Region) -> "Mark":
        corners = [round(value, 1) for value in region.box]
        corners += [round(value, 5) for value in region.area or ()]
        return cls("region", place, name_digest(region.name), tuple(corners))

    @property
    def region(self) -> Region:
        """The box survives a lossless rotation; the area, resizing and a new orientation tag."""
        box, area = self.corners[:4], self.corners[4:]
        return Region("", Box(*box), Box(*area) if area else None)


@dataclass(frozen=True)
class Written:
    marks: frozenset[Mark] = frozenset()

    def __or__(self, other: "Written") -> "Written":
        return Written(self.marks | other.marks)

    def __bool__(self) -> bool:
        return bool(self.marks)

    def to_json(self) -> str:
        return json.dumps(sorted(self.marks), separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Written":
        try:
            marks = frozenset(
                Mark(kind, place, digest, tuple(map(float, corners)))
                for kind, place, digest, corners in json.loads(text)
            )
        except (TypeError, RecursionError, OverflowError) as error:
            raise ValueError("not a log of written names") from error
        for *words, corners in marks:
            sizes = (4, 8) if words[0] == "region" else (0,)
            if len(corners) not in sizes or not all(isinstance(word, str) for word in words):
                raise ValueError("not a log of written names")
        return cls(marks)

    def about(self, names: Iterable[str]) -> "Written":
        digests = set(map(name_digest, names))
        return Written(frozenset(mark for mark in self.marks if mark.digest in digests))

    def owns_region(self, region: Region, place: Place | None = None) -> bool:
        """Whether we put it in that place, or it can only be another tool's copy of ours."""
        places = {mark.place for mark in self._region_marks(region)}
        return place in places or (bool(places) and "before" not in places)

    def drew(self, region: Region) -> bool:
        """Whether its very rectangle is ours."""
        marks = self._region_marks(region)
        return any(mark.place != "before" and same_drawing(mark.region, region) for mark in marks)

    def owns_name(self, name: str, kind: Kind, place: Place | None = None) -> bool:
        """Likewise for an entry among the people or the keywords."""
        marks = self._about(name)
        places = {mark.place for mark in marks if mark.kind == kind}
        wrote_name = any(mark.place != "before" for mark in marks)
        return place in places or (wrote_name and "before" not in places)

    def _region_marks(self, region: Region) -> list[Mark]:
        return [m for m in self._about(region.name) if m.corners and same_face(m.region, region)]

    def with_digest(self, digest: str) -> list[Mark]:
        return self._by_digest.get(digest, [])

    def _about(self, name: str) -> list[Mark]:
        return self.with_digest(name_digest(name))

    @cached_property
    def _by_digest(self) -> dict[str, list[Mark]]:
        by_digest = defaultdict(list)
        for mark in self.marks:
            by_digest[mark.digest].append(mark)
        return by_digest


class ProjectLog:
    """The logs of all of a project's photos. Sidecars get swapped, and photos get copied."""

    def __init__(self, logs: Iterable[Written] = ()) -> None:
        self._drawn: dict[str, list[tuple[Box, Mark, Written]]] = defaultdict(list)
        for log in logs:
            for mark in log.marks:
                if mark.corners and (area := mark.region.area):
                    self._drawn[mark.digest].append((area, mark, log))
        for drawings in self._drawn.values():
            drawings.sort(key=_left_edge)

    def recognise(self, regions: Iterable[Region], noted: Written) -> Written:
        """What we logged about these regions and a file's note, for whichever photo that was."""
        marks: set[Mark] = set()
        for region in regions:
            for mark, log in self._find(name_digest(region.name), region.area):
                if mark.place != "before":
                    marks.update(log.with_digest(mark.digest))
        for own in noted.marks:
            if own.corners and any(m == own for m, _ in self._find(own.digest, own.region.area)):
                marks.update(noted.with_digest(own.digest))
        return Written(frozenset(marks))

    def _find(self, digest: str, area: Box | None) -> Iterator[tuple[Mark, Written]]:
        if area and (drawings := self._drawn.get(digest)):
            first = bisect_left(drawings, area.x - _COPY_TOLERANCE, key=_left_edge)
            last = bisect_right(drawings, area.x + _COPY_TOLERANCE, key=_left_edge)
            for drawn, mark, log in drawings[first:last]:
                if all(abs(a - b) <= _COPY_TOLERANCE for a, b in zip(drawn, area, strict=True)):
                    yield mark, log


def _left_edge(drawing: tuple[Box, Mark, Written]) -> float:
    return drawing[0].x


def without_ours(metadata: Metadata, ours: Written) -> Metadata:
    """What the photo would say had we never written to it."""
    if not ours:
        return metadata
    people = tuple(name for name in metadata.people if not ours.owns_name(name, "person"))
    # A keyword from before us is listed among the people once we have written that name there.
    words = [*metadata.keywords, *(name for name in metadata.people if name not in people)]
    return replace(
        metadata,
        people=people,
        keywords=tuple(word for word in words if not ours.owns_name(word, "keyword")),
        regions=tuple(region for region in metadata.regions if not ours.owns_region(region)),
    )
