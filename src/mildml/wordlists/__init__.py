"""The shipped lists of names, words and places. CREDITS.txt has their sources and licences.

Each is a sorted list in lower case and without accents, made by scripts/build_word_lists.py.
"""

import gzip
from bisect import bisect_left
from functools import cache
from importlib import resources


def listed(entry: str, name: str, language: str = "") -> bool:
    """Whether a list has the entry. Bisection, because sets take too long to build."""
    entries = word_list(f"{name}-{language}" if language else name)
    index = bisect_left(entries, entry)
    return index < len(entries) and entries[index] == entry


@cache
def nicknames() -> dict[str, set[str]]:
    """The familiar forms of English given names: "william" has "bill"."""
    forms: dict[str, set[str]] = {}
    for line in word_list("nicknames"):
        name, short = line.split(",")
        forms.setdefault(name, set()).add(short)
    return forms


@cache
def word_list(name: str) -> list[str]:
    packed = resources.files(__name__).joinpath(f"{name}.txt.gz").read_bytes()
    return gzip.decompress(packed).decode().split("\n")
