"""Runs of capitalised words, and the part of each that could be a person's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import is_place_or_firm
from mildml.captions.names.address import form_of_address
from mildml.captions.tokens import Token
from mildml.wordlists import listed

_MAX_WORDS = 7
_NEVER_GIVEN = grammar.PARTICLES - {"al", "ben", "della"}
_LETTERS_AFTER = re.compile(r"[A-Z]{2,4}")
_INN = re.compile(r".+(?:lokal|gaststatte|wirtschaft|gasthof|gasthaus|hotel|cafe|kneipe)")
_CLOSING = {'"': '"', "“": "”", "„": "“", "'": "'", "‘": "’", "«": "»", "(": ")"}


@dataclass(slots=True)
class Phrase:
    """A possible name: the tokens from `first` to `last`, inside a run that opens at `opening`."""

    opening: int
    first: int
    last: int
    words: list[Token]  # without the nickname
    nickname: str = ""
    titled: bool = False
    address: str = ""  # a title without which the name would be another's: "Mrs.", "Grandma"
    certainty: float = 0.0
    coupled: bool = False  # one of "Mr. and Mrs. Roe", who may stand either way round
    hedged: bool = False  # the caption itself doubts who it is
    core: list[Token] = field(init=False)  # the words without particles and suffixes

    def __post_init__(self) -> None:
        inner = [word for word in self.words[1:-1] if word.key not in grammar.PARTICLES]
        self.core = core = [*self.words[:1], *inner, *self.words[1:][-1:]]
        if len(core) > 1 and core[-1].is_suffix:
            core.pop()
        if len(core) > 1 and core[0].key in _NEVER_GIVEN:
            del core[0]


def find_phrases(tokens: list[Token], language: str) -> Iterator[Phrase]:
    index = 1
    while index < len(tokens) - 1:
        if tokens[index].capital:
            run, nickname = _read_run(tokens, index, language)
            if phrase := _name_within(tokens, run, language):
                phrase.nickname = nickname
                yield phrase
            index = run[-1]
        index += 1


def _read_run(tokens: list[Token], start: int, language: str) -> tuple[list[int], str]:
    run, nickname = [start], ""
    before = tokens[start - 1]
    if before.key in grammar.PARTICLES and not before.word.function and before.key != "y":
        run.insert(0, start - 1)
    while not (last := tokens[run[-1]]).owner:
        index = run[-1] + 1
        token = tokens[index]
        if last.is_suffix and len(run) > 1 and not token.word.thing:
            break
        if token.capital and len(run) > 1 and _are_two_names(tokens[index - 2 : index + 2]):
            break
        if token.capital:
            run.append(index)
        elif token.key == "," and _is_generation(tokens[index + 1]):
            run.append(index + 1)
        elif end := _after_nickname(tokens, index):
            nickname = tokens[index + 1].key
            run.append(end)
        elif end := _after_particles(tokens, index, language):
            run.extend(range(index, end + 1))
        else:
            break
    return run, nickname


def _are_two_names(tokens: list[Token]) -> bool:
    """Whether a comma is missing, as from "Walter Penn Ida Rowe"."""
    words = [token.word for token in tokens if token.capital and not token.word.title]
    return len(words) == 4 and all(
        given.usual_given and surname.surname and not (surname.usual_given or surname.thing)
        for given, surname in (words[:2], words[2:])
    )


def _is_given_name(token: Token) -> bool:
    return token.word.given and not token.word.function


def _is_generation(token: Token) -> bool:
    return token.key in ("jr", "sr", "jnr", "snr") or token.text in ("II", "III", "IV", "iii")


def _after_nickname(tokens: list[Token], index: int) -> int | None:
    """Where the surname is in 'Robert "Bob" Tallis', from the opening mark."""
    before = tokens[index - 1]
    if tokens[index].key not in _CLOSING or before.word.title:
        return None
    if not (before.word.given or before.word.unknown):
        return None
    for end in range(index + 2, min(index + 5, len(tokens) - 1)):
        if not tokens[end - 1].is_word:
            return None
        if tokens[end].key == _CLOSING[tokens[index].key]:
            return end + 1 if tokens[end + 1].capital and not tokens[end + 1].word.title else None
    return None


def _after_particles(tokens: list[Token], index: int, language: str) -> int | None:
    """Where the surname is in "Jan de Wilde", unless the particle is a plain preposition."""
    end = index
    while tokens[end].key in grammar.PARTICLES and not tokens[end].capital and end < index + 3:
        end += 1
    particle, left, right = tokens[index], tokens[index - 1], tokens[end]
    if end == index or not right.capital or right.word.title:
        return None
    if particle.key == "y":
        joins_surnames = tokens[index - 2].capital and not right.word.given
        return end if joins_surnames and not tokens[end + 1].capital else None
    if not particle.word.function:
        return end
    if language == "nl" and left.word.unknown and not (right.word.usual_given or right.word.region):
        return end if right.word.surname else None  # the lists lack many Dutch short forms
    if particle.key in ("der", "den", "le", "la", "el", "al", "los", "las") or left.word.title:
        return None
    if right.word.region or right.word.calendar:
        return None
    if (left.word.given or left.initial) and not _is_given_name(tokens[index - 2]):
        return end
    surname = right.word.surname or (language == "es" and end == index + 1 and right.word.unknown)
    return end if surname and not (right.word.town or left.word.plain) else None


def _name_within(tokens: list[Token], run: list[int], language: str) -> Phrase | None:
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
    phrase = Phrase(run[0], run[cut], run[end - 1], name, titled=titled)
    phrase.address = form_of_address(words[:cut], phrase.core, language)
    return phrase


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
    """Whether a run's last word only says something of the name: "Age 20", "Portrait", "Seattle"."""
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
