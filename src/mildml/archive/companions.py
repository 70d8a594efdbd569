"""Which of a folder's XMP, text and Google Takeout files belong to which photo."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

COMPANION_SUFFIXES = frozenset({".xmp", ".txt", ".json"})

# Takeout clips a JSON file's name to 46 characters, and a photo's to 47, before the extension.
TAKEOUT_JSON_LENGTH = 46
TAKEOUT_INFIX = ".supplemental-metadata"
_NUMBERED = re.compile(r"(.*)(\(\d+\))", re.DOTALL)
_EDITED = re.compile(
    r"-(edited|effects|bearbeitet|modifié|editado|ha editado|modificato|bewerkt|edytowane"
    r"|redigerad|redigert|redigeret|muokattu|編集済み)(?=(\(\d+\))?$)"
)


def fold(name: str) -> str:
    """One spelling for file names that differ only in letter case or in how accents are stored."""
    return unicodedata.normalize("NFC", name).lower()


def split_suffix(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix) if dot else (name, "")


def find_companions(photos: Sequence[str], others: Iterable[str]) -> dict[str, list[str]]:
    """Map photos to their companions, photo.jpg.xmp before photo.xmp. All are bare file names."""
    by_name = defaultdict(list)
    for other in sorted(others):
        by_name[fold(other)].append(other)
    if not by_name:
        return {}
    takeout = _index_takeout(by_name)
    stems = {split_suffix(photo)[0] for photo in photos}.union(photos)

    def named(stem: str, suffix: str) -> list[str]:
        # Where letter case counts, A.jpg.xmp is not a.jpg's if there is an A.jpg.
        return [
            other
            for other in by_name.get(fold(stem) + suffix, ())
            if (own := other[: -len(suffix)]) == stem or own not in stems
        ][:1]

    companions = {}
    for photo in photos:
        found = [
            other
            for suffix in (".xmp", ".txt")
            for stem in (photo, split_suffix(photo)[0])
            for other in named(stem, suffix)
        ]
        if takeout:
            keys = _takeout_keys(fold(photo))
            found += named(photo, ".json") or next((takeout[k] for k in keys if k in takeout), [])
        companions[photo] = found
    return companions


def _index_takeout(by_name: dict[str, list[str]]) -> dict[tuple[str, str], list[str]]:
    """Key JSON files by the photo name that they start with, and by their copy number."""
    index = {}
    for name, files in by_name.items():
        stem, suffix = split_suffix(name)
        if suffix == ".json":
            stem, number = _split_number(stem)
            index[stem, number] = files[:1]
            head, tail = split_suffix(stem)
            if tail and TAKEOUT_INFIX.startswith(tail):
                index[head, number] = files[:1]
    return index


def _takeout_keys(photo: str) -> Iterator[tuple[str, str]]:
    """The JSON of a(1).jpg is a.jpg(1).json, and an edited copy shares its original's."""
    full_stem, suffix = split_suffix(photo)
    for version in dict.fromkeys((full_stem, _EDITED.sub("", full_stem))):
        for stem, number in dict.fromkeys(((version, ""), _split_number(version))):
            yield stem + suffix, number
            yield (stem + suffix)[:TAKEOUT_JSON_LENGTH], number
            yield stem, number


def _split_number(stem: str) -> tuple[str, str]:
    match = _NUMBERED.fullmatch(stem)
    return (match[1], match[2]) if match else (stem, "")
