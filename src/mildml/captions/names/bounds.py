"""Where a name begins and ends within a run of capitalised words."""

import re
from typing import NamedTuple

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import is_place_or_firm
from mildml.captions.tokens import Token
from mildml.wordlists import listed

_MAX_WORDS = 7
_LETTERS_AFTER = re.compile(r"[A-Z]{2,4}")
_INN = re.compile(r".+(?:lokal|gaststatte|wirtschaft|gasthof|gasthaus|hotel|cafe|kneipe)")


class Bounds(NamedTuple):
    start: int
    end: int
    titled: bool  # a title stands before the start


def name_within(tokens: list[Token], run: list[int], language: str) -> Bounds | None:
    """Strip the titles and descriptions off a run. None if what is left names a thing."""
    words = [tokens[index] for index in run]
    cut = max((n + 1 for n in range(len(words)) if _is_title(words, n, language)), default=0)
    if not cut and len(words) > 1 and _opens_thing(words[0]):
        return None
    if cut and language != "en" and words[0].key in grammar.THINGS_BEFORE:
        return None
    titled = cut > 0
    follows_of = tokens[run[0] - 1].key in ("of", "de", "du", "del", "des", "von")
    if len(words) > 1 and _is_place_or_firm(words):
        return None
    while (skip := _description_length(words[cut : cut + _MAX_WORDS + 3], follows_of)) and (
        not titled or len(words) - cut - skip > 1
    ):
        cut += skip
    end = len(words)
    while end - cut > 1 and _is_remark(
        [words[cut], *words[max(end - 2, cut + 1) : end]], tokens[run[end - 1] + 1], titled
    ):
        end -= 1
    # Letters after a full name are honours: "DSO", "PhD".
    while (
        end - cut > 2
        and _LETTERS_AFTER.fullmatch(words[end - 1].text)
        and words[end - 1].word.plain
    ):
        end -= 1
    name, little = words[cut:end], words[0].key in ("little", "young")
    if not 0 < len(name) <= _MAX_WORDS or all(w.initial or w.key in grammar.UNNAMED for w in name):
        return None
    if cut and not titled and len(name) == 1 and not (name[0].word.usual_given or little):
        return None
    if _ends_as_thing(name, titled, language) or (cut and not titled and _opens_thing(name[0])):
        return None
    return Bounds(cut, end, titled)


def _is_place_or_firm(words: list[Token]) -> bool:
    """Many towns and firms bear a person's name; a usual given name speaks for the person."""
    if " ".join(word.key for word in words) in grammar.EPONYMS:
        return False  # the rules weigh these by what is said of them
    personal = words[0].word.usual_given and words[-1].word.surname and not words[-1].word.thing
    return not personal and is_place_or_firm(" ".join(word.key for word in words))


def _is_title(words: list[Token], n: int, language: str) -> bool:
    token = words[n]
    if n == 0 and len(words) > 1 and (language, token.key) in (("es", "don"), ("fr", "m.")):
        return True
    if token.key == "sr" and n < len(words) - 1:
        return True
    last = n == len(words) - 1 or words[n + 1].is_suffix
    if not token.word.title:
        # "Rapper Lil Kane"
        named = token.word.usual_given or token.word.usual_surname or (n > 0 and token.word.name)
        return token.word.role and not (last or named) and len(words) - n > 2
    if not last:
        # "Coretta King Smith" has a name where "Jordanian King Abdullah" has a title.
        between = n > 0 and words[n - 1].word.usual_given and not words[n - 1].word.region
        return not (between and token.word.usual_surname and not words[n - 1].word.title)
    if n == 0:
        return not token.word.usual_surname
    before = words[n - 1]
    if before.word.title:
        return not token.word.usual_surname
    given = before.word.usual_given and not before.word.region
    return not (before.initial or given or (token.word.surname and not before.word.region))


def _opens_thing(token: Token) -> bool:
    sign = token.key in ("zur", "zum")  # an inn's: "Zur Linde"
    kind = not token.word.name and (token.key in grammar.NAMED_THINGS or _INN.fullmatch(token.key))
    return sign or bool(kind) or token.key in grammar.THINGS_BEFORE or token.key in grammar.SAINTS


def _description_length(words: list[Token], follows_of: bool) -> int:
    """How many leading words describe the person: "Danish", "Actors", "New York"."""
    if len(words) < 2:
        return 0
    for length in (3, 2):
        if len(words) > length and _is_place_or_firm(words[:length]):
            return length
    token, word, rest = words[0], words[0].word, len(words) - 1
    if token.initial or token.key in grammar.PARTICLES or token.key in grammar.ABBREVIATIONS:
        return int(word.thing)
    if token.key in ("little", "young") and rest == 1 and words[1].word.given:
        return int(not words[1].word.common)
    if (word.calendar and not word.given) or (token.key.startswith("saint-") and rest > 1):
        return 1
    if words[1].key in grammar.PARTICLES and not word.common:
        return 0
    opens_name = rest > 1 and (words[1].word.given or words[1].initial)
    if word.given:
        if word.region and follows_of and rest > 2 and not words[1].word.given:
            return 2
        noun = word.common and not word.usual_given and (word.frequent or word.role)
        describes = noun or word.nationality or (word.region and follows_of)
        return int(describes and opens_name and not words[1].initial)
    if word.nationality:
        return int(rest > 1 or not word.surname or words[1].word.plain)
    if word.common and not word.surname:
        # A nickname looks like this too: "Buzz Hargrove".
        return int(rest > 1 or word.inflected or word.role or words[1].word.usual_given)
    if rest > 1 and (word.common or word.region or word.town or (word.proper and not word.name)):
        return int(opens_name or word.region or word.plain or words[1].word.plain)
    # In "Acme Steel Ann Lee" the description ends at its last dictionary word.
    for n in range(1, len(words) - 2):
        if words[n].word.plain and not words[n].word.name and words[n + 1].word.given:
            return n + 1
    return 0


def _is_remark(name: list[Token], after: Token, titled: bool) -> bool:
    """Whether a run's last word is a remark on the name: "Age 20", "Portrait", "Seattle"."""
    first, before, token = name[0], name[-2], name[-1]
    word, whole = token.word, titled or len(name) > 2
    if _is_date(token, after) or (token.key in ("abt", "ca", "approx") and after.key.isdigit()):
        return True
    place = word.region or (word.town and after.key.isdigit())
    if place and not word.name and len(name) > 2 and before.key not in grammar.PARTICLES:
        return first.word.given and before.word.surname and not before.word.usual_given
    if not (word.plain and first.word.given) or word.thing or listed(token.key, "surname", "en"):
        return False
    counted = after.key.isdigit() and len(after.key) < 3 and word.frequent
    usual = first.word.usual_given and not first.word.common
    pictured = token.key in grammar.WORKS and (whole or usual)
    return counted or pictured


def _is_date(token: Token, after: Token) -> bool:
    if not token.word.calendar:
        return False
    return (
        not token.word.name
        or after.key[0].isdigit()
        or token.key.endswith("day")
        or token.key in grammar.OCCASIONS
    )


def _ends_as_thing(name: list[Token], titled: bool, language: str) -> bool:
    last = name[-1]
    if len(name) == 1:
        return last.key in grammar.SAINTS or (
            titled and last.word.plain and last.word.frequent and not last.word.name
        )
    if last.is_suffix:
        last = name[-2]
    first = name[0]
    given = first.word.given or first.initial or name[-2].initial
    if last.word.thing:
        whole = len(name) == 2 or name[-2].initial or name[-2].word.usual_given or titled
        return not (last.word.surname and whole and (given or (titled and not first.word.common)))
    if not last.word.common or last.word.name or name[-2].key in grammar.PARTICLES:
        return False
    if last.word.frequent:
        return not (given and len(name) == 2)
    if language != "en" or (given and (len(name) == 2 or name[-2].initial or titled)):
        return False
    unlisted = len(name) == 2 and not (first.word.common or first.word.region)
    return last.word.inflected or any(t.word.plain for t in name[:-1]) or not (given or unlisted)
