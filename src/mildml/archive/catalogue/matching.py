"""Find the photo that each catalogue row means. Only names are compared: no file is opened."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from mildml.archive.companions import fold, split_suffix
from mildml.archive.dates import Dated, Period, cover
from mildml.archive.images.formats import PHOTO_SUFFIXES

MAX_FOLDER_DEPTH = 64
_ABSOLUTE = re.compile(r"[\\/~]|\w+:")


@dataclass
class Row(Dated):
    """`people` and `subjects` are the cells as written."""

    photo: str
    caption: str = ""
    people: str = ""
    period: Period | None = None
    id: str = ""
    line: int = 0
    subjects: str = ""


@dataclass(frozen=True)
class Matched:
    by_photo: dict[str, Row]
    unmatched: list[tuple[Row, str]]


class _Found(NamedTuple):
    """`above` holds the folders that the row names before the photo's own path."""

    photos: Sequence[str] = ()
    above: tuple[str, ...] = ()
    guessed: bool = False


def match_rows(rows: Iterable[Row], photo_paths: Sequence[str], root: Path) -> Matched:
    """Give each photo its rows, merged. The paths are relative to `root`."""
    index = _PhotoIndex(photo_paths, root)
    by_photo: dict[str, Row] = {}
    further = defaultdict(list)
    unmatched = []
    for row, photos in _find_all(rows, index):
        if not photos:
            unmatched.append((row, "no such photo"))
        elif len(photos) > 1 and any(_shot(photo) != _shot(photos[0]) for photo in photos):
            reason = f"fits {len(photos)} photos ({photos[0]}, {photos[1]}); give its folder too"
            unmatched.append((row, reason))
        else:
            for photo in photos:
                if by_photo.setdefault(photo, row) is not row:
                    further[photo].append(row)
    for photo, more in further.items():
        by_photo[photo] = _merge([by_photo[photo], *more])
    return Matched(by_photo, sorted(unmatched, key=lambda entry: entry[0].line))


def _find_all(rows: Iterable[Row], index: "_PhotoIndex") -> Iterator[tuple[Row, Sequence[str]]]:
    """Guesses wait for the sure rows: 1932/a.jpg is not the a.jpg of a folder named 1931."""
    guesses, taken, parents = [], set(), set()
    for row in rows:
        if row.photo in index.paths:
            taken.add(row.photo)
            yield row, (row.photo,)
        elif (found := index.find(row.photo)).guessed:
            guesses.append((row, found))
        else:
            taken.update(found.photos)
            if found.above:
                parents.add(found.above[:-1])
            yield row, found.photos
    claims = defaultdict(set)
    for _, found in guesses:
        claims[found.photos[0]].add(found.above)
    for row, found in guesses:
        contested = found.photos[0] in taken or len(claims[found.photos[0]]) > 1
        elsewhere = found.above[:-1] in parents if _ABSOLUTE.match(row.photo) else bool(taken)
        yield row, () if contested or elsewhere else found.photos


def _shot(path: str) -> str:
    """a.jpg and a.tif in one folder are one picture, and a row for "a" serves both."""
    return split_suffix(path)[0]


def _stem_key(path: str) -> str:
    stem, suffix = split_suffix(path := fold(path))
    return stem if suffix in PHOTO_SUFFIXES else path


def _parts(path: str) -> tuple[str, ...]:
    return tuple([p for p in fold(path).replace("\\", "/").split("/") if p not in ("", ".")])


def _merge(rows: list[Row]) -> Row:
    def joined(separator: str, values: Iterable[str]) -> str:
        return separator.join(dict.fromkeys(filter(None, values)))

    return Row(
        rows[0].photo,
        joined("\n", (row.caption for row in rows)),
        joined("; ", (row.people for row in rows)),
        cover(row.period for row in rows),
        joined("; ", (row.id for row in rows)),
        rows[0].line,
        joined("; ", (row.subjects for row in rows)),
    )


class _PhotoIndex:
    def __init__(self, paths: Sequence[str], root: Path) -> None:
        self.paths = dict.fromkeys(paths)
        self.root = _parts(str(root.absolute()))

    @cached_property
    def by_name(self) -> "_Keyed":
        return _Keyed(self.paths, fold)

    @cached_property
    def by_stem(self) -> "_Keyed":
        return _Keyed(self.paths, _stem_key)

    def find(self, written: str) -> _Found:
        """Quotes around a name are dropped, unless they belong to it, as in "Fair '62'"."""
        found, bare = self._find(written.strip()), written.strip("\"' ")
        return found if bare == written or (found.photos and not found.above) else self._find(bare)

    def _find(self, written: str) -> _Found:
        if (same_case := written.replace("\\", "/").removeprefix("./")) in self.paths:
            return _Found([same_case])
        if "://" in written:
            written = unquote(written.partition("?")[0])
        parts = _parts(written)
        if is_inside := bool(self.root) and parts[: len(self.root)] == self.root:
            parts = parts[len(self.root) :]
        for keyed in self._tables(parts):
            start, photos = keyed.find(parts)
            if photos and not start:
                return _Found(photos)
            if photos and not is_inside:  # the row starts above the root, or on another machine
                above = parts[:start]
                guessed = above[-1:] != self.root[-1:]
                return _Found() if guessed and ".." in above else _Found(photos, above, guessed)
        if parts and not is_inside and _ABSOLUTE.match(written):
            photos = self.by_name.tails.get(parts[-1], [])
            return _Found(photos, parts[:-1], guessed=bool(photos))
        return _Found()

    def _tables(self, parts: tuple[str, ...]) -> Iterator["_Keyed"]:
        if 0 < len(parts) <= MAX_FOLDER_DEPTH:
            if split_suffix(parts[-1])[1] in PHOTO_SUFFIXES:
                yield self.by_name
            # A catalogue often lists the TIFF masters of the JPEGs at hand.
            yield self.by_stem


class _Keyed:
    """Photos by their whole key, and by what is left of it after each of its folders."""

    def __init__(self, paths: Iterable[str], key_of: Callable[[str], str]) -> None:
        self.key_of = key_of
        self.whole: dict[str, list[str]] = defaultdict(list)
        self.tails: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self.whole[key := key_of(path)].append(path)
            while key := key.partition("/")[2]:
                self.tails[key].append(path)

    def find(self, parts: tuple[str, ...]) -> tuple[int, list[str]]:
        """The photos that a path ends with, and how many of its folders come before them."""
        key = self.key_of("/".join(parts))
        if photos := self.whole.get(key) or self.tails.get(key):
            return 0, photos
        for start in range(1, len(parts)):
            if photos := self.whole.get(key := key.partition("/")[2]):
                return start, photos
        return 0, []
