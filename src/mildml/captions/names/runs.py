"""Runs of capitalised words, and the part of each that could be a person's name."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from mildml.captions.lexicon import grammar
from mildml.captions.names.address import form_of_address
from mildml.captions.names.bounds import name_within
from mildml.captions.tokens import Token

_NEVER_GIVEN = grammar.PARTICLES - {"al", "ben", "della"}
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
            if bounds := name_within(tokens, run, language):
                start, end, titled = bounds
                words = [tokens[n] for n in run]
                phrase = Phrase(
                    run[0], run[start], run[end - 1], words[start:end], nickname, titled
                )
                phrase.address = form_of_address(words[:start], phrase.core, language)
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
        # The lists lack many Dutch short forms, and Dutch gives its nouns no capital.
        return end if right.word.surname or right.word.common else None
    if particle.key in ("der", "den", "le", "la", "el", "al", "los", "las") or left.word.title:
        return None
    if right.word.region or right.word.calendar:
        return None
    if (left.word.given or left.initial) and not _is_given_name(tokens[index - 2]):
        return end
    surname = right.word.surname or (language == "es" and end == index + 1 and right.word.unknown)
    return end if surname and not (right.word.town or left.word.plain) else None
