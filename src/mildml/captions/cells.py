"""A catalogue's people cell, to one name for each person."""

import json
import re
import unicodedata

from mildml.captions.text import check_length

_SEPARATOR = re.compile(r"[;|\n\r\t]| / ")
_CONJUNCTION = re.compile(r" (?:and|&|und|et) ")
_SUFFIX = re.compile(r"[JS]n?r\.?|II|III|IV")
_LIFE_DATES = re.compile(
    r"(?:, ?| ?\()(?:(?:b|d|c|ca|fl|born|died|active|approximately)\.? ?)?[-–]?\d{4}[^,()]{0,30}\)?"
)


def split_people(cell: str) -> list[str]:
    """The people in a cell, in order, each through `tidy_name`."""
    check_length(cell, "list of people")
    if cell.lstrip().startswith("["):
        try:
            cell = "; ".join(entry for entry in json.loads(cell) if isinstance(entry, str))
        except (ValueError, RecursionError):
            pass
    names = []
    for piece in _SEPARATOR.split(cell):
        for part in _CONJUNCTION.split(piece):
            fields = _fields(part)
            names += [tidy_name(part)] if _is_inverted(fields) else fields
    return list(dict.fromkeys(filter(None, names)))


def tidy_name(entry: str) -> str:
    """One person's name in spoken order, without life dates, in composed Unicode (NFC)."""
    fields = _fields(entry)
    return f"{fields[1]} {fields[0]}" if len(fields) == 2 else ", ".join(fields)


def _fields(entry: str) -> list[str]:
    entry = _LIFE_DATES.sub("", " ".join(unicodedata.normalize("NFC", entry).split()))
    fields: list[str] = []
    for field in filter(None, map(str.strip, entry.split(","))):
        if fields and _SUFFIX.fullmatch(field):
            fields[-1] += f" {field}"
        else:
            fields.append(field)
    return fields


def _is_inverted(fields: list[str]) -> bool:
    return len(fields) == 2 and (" " not in fields[0] or " " not in fields[1])
