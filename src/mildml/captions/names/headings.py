"""Names as catalogues and libraries write them: "Penn, Walter, 1890-1990--Portraits"."""

import re

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import look_up
from mildml.captions.names.credits import MAKER
from mildml.captions.text import compose, fold
from mildml.wordlists import WOMENS_TITLES, listed

_SUFFIX = re.compile(r"[JS]n?r\.?|II|III|IV")
_INITIALS = re.compile(r"(?:[^\W\d_]\.)+|[A-Z]")
_LIFE_DATES = re.compile(
    r"(?:, ?| ?\()(?:(?:b|d|c|ca|fl|born|died|active|approximately)\.? ?)?[-–]?\d{4}[^,()]{0,30}\)?"
)
# The Library of Congress spells initials out: "Eliot, T. S. (Thomas Stearns)".
_FULLER_FORM = re.compile(r"(?<=\.) \([^()]{1,60}\)$")
_SUBDIVISION = re.compile(r"(?<=[\w.)-]) ?(?:--(?!-)|—(?=[A-Z])) ?(?=\w)")
_SHOWS_THEM = re.compile(r"(?i)portr|photogra|pictorial|bildnis|retrato|childhood|\d")
_MADE_IT = re.compile(rf"(?:[,(\[]|\d-| [-–]) ?{MAKER}[)\].]*+ ?$|^\W?{MAKER} ?:")
_SITTER = re.compile(r"(?i)(?:, | ?[(\[])(?:sitter|depicted|subject)[)\].]*+$")


def tidy_name(entry: str) -> str:
    """One person's name in spoken order, without life dates, in composed Unicode (NFC)."""
    fields, suffixes = _fields(entry)
    if len(fields) == 3 and _is_title(fields[2]):  # "Penn, Walter, Mrs."
        return f"{fields[2]} {tidy_name(', '.join(fields[:2] + suffixes))}"
    if len(fields) != 2:
        return ", ".join(_with_suffixes(entry))
    surname, given = fields
    if " " in surname and not _surname_first(surname, given):
        return ", ".join(_with_suffixes(entry))
    given = _FULLER_FORM.sub("", given)
    if given.endswith(".") and is_given_name(given[:-1].rpartition(" ")[2]):
        given = given[:-1]  # a catalogue's closing full stop
    return " ".join([given, surname, *suffixes])


def main_heading(entry: str) -> str:
    """The entry without its subdivisions; "" if it says that the photo is not of that person."""
    head, *subdivisions = _SUBDIVISION.split(entry)
    if subdivisions and not any(map(_SHOWS_THEM.match, subdivisions)):
        return ""
    return "" if _MADE_IT.search(head) else _SITTER.sub("", head)


def has_life_dates(entry: str) -> bool:
    return bool(_LIFE_DATES.search(entry))


def split_at_commas(part: str, listing: bool) -> list[str]:
    fields, suffixes = _fields(part)
    if len(fields) == 3 and _is_title(fields[2]):
        return [tidy_name(part)]
    pairs = list(zip(fields[::2], fields[1::2], strict=False))
    if len(fields) == 2 and _surname_first(*fields, listing=listing):
        return [tidy_name(part)]
    # "Roe, Tom, Lee, Ann"
    paired = len(fields) > 2 and len(fields) % 2 == 0 and not suffixes
    if paired and all(_surname_first(*pair) and is_given_name(pair[1]) for pair in pairs):
        return [f"{given} {surname}" for surname, given in pairs]
    return _with_suffixes(part)


def is_given_name(word: str) -> bool:
    return look_up(fold(word), "en").usual_given and " " not in word


def _is_title(field: str) -> bool:
    key = fold(field).rstrip(".")
    return key in grammar.SHORT_TITLES or key in WOMENS_TITLES or key in ("sir", "dame")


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
    if _INITIALS.fullmatch(given[-1]) or (len(surnames) == 1 and _is_title(given[0])):
        return True
    if listing or _INITIALS.fullmatch(surnames[0]):
        return False
    key = fold(surnames[0])
    opening = look_up(key, "en")
    if len(surnames) == 1:
        return not opening.usual_given or listed(key, "surname", "en")
    only_given = all(look_up(fold(word), "en").given for word in given)
    return only_given and not opening.usual_given and (opening.surname or not opening.given)
