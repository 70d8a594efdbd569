"""Find the photo that each catalogue row means. Only names are compared: no file is opened."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from mildml.archive.companions import fold, split_suffix
from mildml.archive.dates import Dated, Period, cover
from mildml.archive.formats import PHOTO_SUFFIXES


@dataclass
class Row(Dated):
    """`people` is the cell as written."""

    photo: str
    caption: str = ""
    people: str = ""
    period: Period | None = None
    id: str = ""
    line: int = 0


@dataclass(frozen=True)
class Matched:
    by_photo: dict[str, Row]
    unmatched: list[tuple[Row, str]]


def match_rows(rows: Iterable[Row], photo_paths: Sequence[str], root: Path) -> Matched:
    """Give each photo its rows, merged. The paths are relative to `root`."""
    index = _PhotoIndex(photo_paths, root)
    by_photo: dict[str, Row] = {}
    further = defaultdict(list)
    unmatched = []
    for row in rows:
        photos = [row.photo] if row.photo in index.paths else index.find(row.photo)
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
        merged = [by_photo.pop(photo), *more]
        # 1931/a.jpg and 1932/a.jpg are two photos, even if only one a.jpg is here.
        closest = _closest(merged, photo)
        unmatched += [(row, "no such photo") for row in merged if id(row) not in closest]
        if closest:
            by_photo[photo] = _merge(list(closest.values()))
    return Matched(by_photo, unmatched)


def _shot(path: str) -> str:
    """a.jpg and a.tif in one folder are one picture, and a row for "a" serves both."""
    return split_suffix(path)[0]


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"[\\/]", fold(path)) if part not in ("", "."))


def _closest(rows: list[Row], photo: str) -> dict[int, Row]:
    """Those of one photo's rows that cannot be about another file of the same name."""
    folders = [_parts(row.photo)[:-1] for row in rows]
    longest = max(folders, key=len)
    if all(_ends_with(longest, folder) for folder in folders):
        return {id(row): row for row in rows}
    own = _parts(photo)[:-1]
    return {id(row): row for row, folder in zip(rows, folders, strict=True) if folder == own}


def _ends_with(whole: tuple[str, ...], end: tuple[str, ...]) -> bool:
    return not end or whole[-len(end) :] == end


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
    )


class _PhotoIndex:
    def __init__(self, paths: Sequence[str], root: Path) -> None:
        self.paths = dict.fromkeys(paths)
        self.root = _parts(str(root.absolute()))

    @cached_property
    def tables(self) -> list[tuple[dict[str, list[str]], dict[str, list[str]]]]:
        """Photos by whole path and by each shorter tail of it: with suffixes, then without."""
        tables = []
        for keys in (self.paths, map(_shot, self.paths)):
            whole, tails = defaultdict(list), defaultdict(list)
            for path, key in zip(self.paths, map(fold, keys), strict=True):
                whole[key].append(path)
                while key := key.partition("/")[2]:
                    tails[key].append(path)
            tables.append((whole, tails))
        return tables  # type: ignore[return-value]

    def find(self, written: str) -> list[str]:
        if (same_case := written.replace("\\", "/").removeprefix("./")) in self.paths:
            return [same_case]
        written = written.strip("\"' ")
        if "://" in written:
            written = unquote(written.partition("?")[0])
        parts = _parts(written)
        if _ends_with(parts[: len(self.root)], self.root):
            parts = parts[len(self.root) :]
        name = "/".join(parts)
        stem, suffix = split_suffix(name)
        # A catalogue often lists the TIFF masters of the JPEGs at hand.
        keys = (name, stem if suffix in PHOTO_SUFFIXES else name)
        for (whole, tails), key in zip(self.tables, keys, strict=True):
            if photos := whole.get(key) or tails.get(key):
                return photos
        # A path from another machine ends with one of ours.
        for (whole, _), key in zip(self.tables, keys, strict=True):
            while key := key.partition("/")[2]:
                if photos := whole.get(key):
                    return photos
        # Its folders may also be quite different, but then only an absolute path is trusted.
        if re.match(r"[\\/~]|\w+:", written) and parts:
            return self.tables[0][1].get(parts[-1], [])
        return []
