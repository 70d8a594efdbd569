"""A catalogue's people cell, to one name for each person."""

import json
import re
from contextlib import suppress

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import look_up
from mildml.captions.text import check_length, compose, fold, plain_text
from mildml.wordlists import listed

_SEPARATOR = re.compile(r"[;|\n]| / ")
_CONJUNCTION = re.compile(r" (?:and|&|und|et) ")
_QUOTED_ITEM = re.compile(r"""(?:^\[|,) ?(?:'([^']*+)'|"([^"]*+)")(?= ?[,\]])""")
_NOBODY = re.compile(rf"\W*+(?:(?:{'|'.join(sorted(grammar.UNNAMED))})\b.*|n/a|none|n\. ?n)?\W*")
_SUFFIX = re.compile(r"[JS]n?r\.?|II|III|IV")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+|[A-Z]")
_LIFE_DATES = re.compile(
    r"(?:, ?| ?\()(?:(?:b|d|c|ca|fl|born|died|active|approximately)\.? ?)?[-–]?\d{4}[^,()]{0,30}\)?"
)
# The Library of Congress spells initials out: "Eliot, T. S. (Thomas Stearns)".
_FULLER_FORM = re.compile(r"(?<=\.) \([^()]{1,60}\)$")


def split_people(cell: str) -> list[str]:
    """The people in a cell, in order, each once. A cell with only ";" or "|" needs no name data."""
    check_length(cell, "list of people")
    names = []
    for piece in _pieces(cell.strip()):
        parts = _CONJUNCTION.split(piece)
        # "Tom, Lee and Sam" is a list; "Roe, Tom and Lee, Sam" is two people.
        listing = len(parts) > 1 and "," not in parts[-1]
        found = [name for part in parts for name in _split_at_commas(part, listing)]
        names += _as_family(found) if listing else found
    return [name for name in dict.fromkeys(names) if not _NOBODY.fullmatch(fold(name))]


def _split_at_commas(part: str, listing: bool) -> list[str]:
    fields, suffixes = _fields(part)
    pairs = list(zip(fields[::2], fields[1::2], strict=False))
    if len(fields) == 2 and _surname_first(*fields, listing=listing):
        return [tidy_name(part)]
    # "Roe, Tom, Lee, Ann"
    paired = len(fields) > 2 and len(fields) % 2 == 0 and not suffixes
    if paired and all(_surname_first(*pair) and _is_given_name(pair[1]) for pair in pairs):
        return [f"{given} {surname}" for surname, given in pairs]
    return _with_suffixes(part)


def _as_family(names: list[str]) -> list[str]:
    """Read "Anna and Peter Novak" as two Novaks, and "Mr. and Mrs. Novak" as one name."""
    if len(names) < 2:
        return names
    *others, last = names
    if len(others) == 1 and fold(others[0]).rstrip(".") in grammar.SHORT_TITLES:
        return [last.partition(" ")[2] or last]
    given, _, surname = last.partition(" ")
    if surname and all(map(_is_given_name, [given, *others])):
        return [f"{other} {surname.split()[-1]}" for other in others] + [last]
    return names


def _is_given_name(word: str) -> bool:
    return look_up(fold(word), "en").usual_given and " " not in word


def tidy_name(entry: str) -> str:
    """One person's name in spoken order, without life dates, in composed Unicode (NFC)."""
    fields, suffixes = _fields(entry)
    if len(fields) != 2:
        return ", ".join(_with_suffixes(entry))
    surname, given = fields
    if " " in surname and not _surname_first(surname, given):
        return ", ".join(_with_suffixes(entry))
    given = _FULLER_FORM.sub("", given)
    if given.endswith(".") and _is_given_name(given[:-1].rpartition(" ")[2]):
        given = given[:-1]  # a catalogue's closing full stop
    return " ".join([given, surname, *suffixes])


def _pieces(cell: str) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            return [entry for entry in json.loads(cell) if isinstance(entry, str)]
        # pandas writes a list the way Python prints it.
        if items := _QUOTED_ITEM.findall(cell):
            return [single or double for single, double in items]
    return _SEPARATOR.split(plain_text(cell.replace("\t", "\n")))


def _between_commas(entry: str) -> list[str]:
    entry = _LIFE_DATES.sub("", " ".join(compose(entry).split()))
    return [field for field in map(str.strip, entry.split(",")) if field]


def _fields(entry: str) -> tuple[list[str], list[str]]:
    fields = _between_commas(entry)
    suffixes = [field for field in fields[1:] if _SUFFIX.fullmatch(field)]
    return fields[:1] + [field for field in fields[1:] if not _SUFFIX.fullmatch(field)], suffixes


def _with_suffixes(entry: str) -> list[str]:
    names: list[str] = []
    for field in _between_commas(entry):
        if names and _SUFFIX.fullmatch(field):
            names[-1] += f" {field}"
        else:
            names.append(field)
    return names


def _surname_first(left: str, right: str, *, listing: bool = False) -> bool:
    """Whether a comma parts a surname from its given names, rather than two people."""
    surnames = [word for word in left.split() if fold(word) not in grammar.PARTICLES] or [left]
    given = (_FULLER_FORM.sub("", right) or right).split()
    if _INITIALS.fullmatch(given[-1]):
        return True
    if listing or _INITIALS.fullmatch(surnames[0]):
        return False
    key = fold(surnames[0])
    opening = look_up(key, "en")
    if len(surnames) == 1:
        return not opening.usual_given or listed(key, "surname", "en")
    only_given = all(look_up(fold(word), "en").given for word in given)
    return only_given and not opening.usual_given and (opening.surname or not opening.given)
