"""A catalogue's people cell, to one name for each person."""

import json
import re
from contextlib import suppress

from mildml.captions import grammar
from mildml.captions.lexicon import look_up
from mildml.captions.tables import listed
from mildml.captions.text import check_length, compose, fold

_SEPARATOR = re.compile(r"[;|\n\r\t]| / ")
_CONJUNCTION = re.compile(r" (?:and|&|und|et) ")
_QUOTED_ITEM = re.compile(r"""(?:^\[|,) ?(?:'([^']*+)'|"([^"]*+)")(?= ?[,\]])""")
_SUFFIX = re.compile(r"[JS]n?r\.?|II|III|IV")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+|[A-Z]")
_LIFE_DATES = re.compile(
    r"(?:, ?| ?\()(?:(?:b|d|c|ca|fl|born|died|active|approximately)\.? ?)?[-–]?\d{4}[^,()]{0,30}\)?"
)
# The Library of Congress spells initials out: "Eliot, T. S. (Thomas Stearns)".
_FULLER_FORM = re.compile(r"(?<=\.) \([^()]{1,60}\)$")


def split_people(cell: str) -> list[str]:
    """The people in a cell, in order, each once. Only a comma makes it load the name data."""
    check_length(cell, "list of people")
    names = []
    for piece in _pieces(cell.strip()):
        parts = _CONJUNCTION.split(piece)
        for part in parts:
            fields, _ = _fields(part)
            # "Tom, Lee and Sam" is a list; "Roe, Tom and Lee, Sam" is two people.
            listing = len(parts) > 1 and "," not in parts[-1]
            if len(fields) == 2 and _surname_first(*fields, listing=listing):
                names.append(tidy_name(part))
            else:
                names += _with_suffixes(part)
    return list(dict.fromkeys(names))


def tidy_name(entry: str) -> str:
    """One person's name in spoken order, without life dates, in composed Unicode (NFC)."""
    fields, suffixes = _fields(entry)
    if len(fields) != 2:
        return ", ".join(_with_suffixes(entry))
    surname, given = fields
    if " " in surname and not _surname_first(surname, given):
        return ", ".join(_with_suffixes(entry))
    return " ".join([_FULLER_FORM.sub("", given), surname, *suffixes])


def _pieces(cell: str) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            return [entry for entry in json.loads(cell) if isinstance(entry, str)]
        # pandas writes a list the way Python prints it.
        if items := _QUOTED_ITEM.findall(cell):
            return [single or double for single, double in items]
    return _SEPARATOR.split(cell)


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
