"""Which of a folder's XMP, text and Google Takeout files belong to which photo."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

COMPANION_SUFFIXES = frozenset({".xmp", ".txt", ".json"})

# Takeout clips a JSON file's name to 46 UTF-16 units, and a photo's to 47, before the extension.
TAKEOUT_JSON_LENGTH = 46
TAKEOUT_INFIX = ".supplemental-metadata"
_NUMBERED = re.compile(r"(.*)(\(\d+\))", re.DOTALL)
# Takeout appends one of these to an edited copy, in the account's language, or to an effect.
_EDITED = (
    *("edited", "bearbeitet", "modifié", "modifiée", "editado", "editada", "ha editado", "editat"),
    *("modificato", "modificata", "bewerkt", "edytowane", "redigerad", "redigert", "redigeret"),
    *("muokattu", "upraveno", "upravené", "szerkesztve", "düzenlendi", "изменено", "змінено"),
    *("編集済み", "편집됨", "수정됨", "已修改", "已编辑", "已編輯"),
    *("effects", "smile", "mix", "motion", "hdr", "snow", "twinkle", "eraser", "color_pop"),
)


def fold(name: str) -> str:
    """One spelling for file names that differ only in letter case or in how accents are stored."""
    return unicodedata.normalize("NFC", name).lower()


def split_suffix(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix) if dot else (name, "")


def without_suffix(path: str) -> str:
    folder, slash, name = path.rpartition("/")
    return folder + slash + split_suffix(name)[0]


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

    companions, claims = {}, defaultdict(list)
    for photo in photos:
        found = [
            other
            for suffix in (".xmp", ".txt")
            for stem in dict.fromkeys((photo, split_suffix(photo)[0]))
            for other in named(stem, suffix)
        ]
        companions[photo] = found + named(photo, ".json")
        if takeout and not named(photo, ".json"):
            keys = _takeout_keys(fold(photo))
            if json_file := next((takeout[key] for key in keys if key in takeout), None):
                claims[json_file].append(photo)
    for other, claimants in claims.items():
        # Two long names may be clipped alike, and nothing tells whose file this is.
        if len(set(map(_shot, claimants))) == 1:
            for photo in claimants:
                companions[photo].append(other)
    return companions


def _index_takeout(by_name: dict[str, list[str]]) -> dict[tuple[str, str], str]:
    """Key JSON files by the photo name that they start with, and by their copy number."""
    index = {}
    for name, files in by_name.items():
        stem, suffix = split_suffix(name)
        if suffix == ".json":
            stem, number = _split_number(stem)
            index[stem, number] = files[0]
            head, tail = split_suffix(stem)
            if tail and TAKEOUT_INFIX.startswith(tail):
                index[head, number] = files[0]
    return index


def _takeout_keys(photo: str) -> Iterator[tuple[str, str]]:
    """The JSON of a(1).jpg is a.jpg(1).json, and an edited copy shares its original's."""
    own_stem, suffix = split_suffix(photo)
    for full_stem in dict.fromkeys((own_stem, _original(own_stem))):
        stem, number = _split_number(full_stem)
        yield full_stem + suffix, ""
        for key in (stem + suffix, _clip(stem + suffix), stem):
            yield key, number
        # The number may be the user's own, or tell a clipped name from that of its edited copy.
        if number:
            yield _clip(full_stem + suffix), ""


def _shot(photo: str) -> str:
    """One name for a photo and its edited copies."""
    full_stem = _original(split_suffix(fold(photo))[0])
    stem, _ = _split_number(full_stem)
    return full_stem if _clip(stem) == stem else stem


def _original(full_stem: str) -> str:
    """The name without its "-edited" and "-EFFECTS", of which the last may be clipped."""
    stem, number = _split_number(full_stem)
    head, _, tail = stem.rpartition("-")
    clipped = _clip(stem) != stem and any(word.startswith(tail) for word in _EDITED)
    return _original(head + number) if head and (clipped or tail in _EDITED) else full_stem


def _clip(name: str) -> str:
    """An emoji counts twice, and half of one is dropped."""
    return name.encode("utf-16-le")[: 2 * TAKEOUT_JSON_LENGTH].decode("utf-16-le", "ignore")


def _split_number(stem: str) -> tuple[str, str]:
    match = _NUMBERED.fullmatch(stem)
    return (match[1], match[2]) if match else (stem, "")
