"""File names that suggest a scan of a print's back, or the scanner's enhanced copy of its front."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from mildml.archive.companions import fold, split_suffix, without_suffix

Kind = Literal["back", "enhanced"]
_WORD = r"(?:[ _.-]+\(?|(?<=\d))(?:{})\)?"
_BACK = "back", "verso", "reverse", "rückseite", "rueckseite", "achterkant"
_FRONT = "front", "recto", "obverse", "vorderseite", "voorkant"
# With no 1904.jpg beside them, 1904_a.jpg and 1904_b.jpg are two photos.
_LETTERS: dict[str, Kind] = {"_a": "enhanced", "_b": "back", "-b": "back"}


class Side(NamedTuple):
    path: str
    kind: Kind
    front: str


def find_sides(paths: Iterable[str]) -> list[Side]:
    """Only their pixels can tell whether these are not photos in their own right."""
    stems = {path: fold(without_suffix(path)) for path in paths}
    plain, fronts = defaultdict(list), defaultdict(list)
    for path, stem in stems.items():
        plain[stem].append(path)
        fronts[_unmarked(stem, _FRONT, "r")].append(path)
    sides: dict[tuple[str, Kind], Side] = {}
    for path, stem in stems.items():
        if (bare := _unmarked(stem, _BACK, "v")) != stem:
            kind, others = _LETTERS["_b"], fronts.get(bare)
        elif stem[-2:] in _LETTERS:
            kind, others = _LETTERS[stem[-2:]], plain.get(stem[:-2])
        else:
            continue
        if others:
            suffix = split_suffix(path)[1]
            front = next((other for other in others if other.endswith(suffix)), others[0])
            sides.setdefault((front, kind), Side(path, kind, front))
    taken = {side.path for side in sides.values()}
    return [side for side in sides.values() if side.front not in taken]


def _unmarked(stem: str, words: tuple[str, ...], letter: str) -> str:
    """The stem without one of these words, or this letter, at its end."""
    if not stem.endswith(words) and not stem.endswith((letter, ")")):
        return stem  # nearly all of them, and far sooner than the pattern would tell
    return re.sub(f"{_WORD.format('|'.join(words))}$|[_-]{letter}$", "", stem)
