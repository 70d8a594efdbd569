"""Names that the user vouches for: "Grandpa", "Will", and those that no capital marks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from mildml.captions.names.context import Context
from mildml.captions.names.evidence import quoted_titles
from mildml.captions.names.grades import DOUBTFUL, LIKELY
from mildml.captions.names.runs import Phrase
from mildml.captions.tokens import Token, tokenize


class Roster:
    """Spellings to look for in captions and keywords. They are indexed on first use."""

    def __init__(self, spellings: Iterable[str]) -> None:
        self.spellings = sorted(set(spellings))

    def __contains__(self, name: str) -> bool:
        return _keys(name) in self._names

    def vouch(self, tokens: list[Token], phrases: list[Phrase], language: str) -> list[Phrase]:
        """The phrases, with a roster's name added or made surer wherever it stands as a person."""
        phrase_at = {index: p for p in phrases for index in range(p.first, p.last + 1)}
        quoted = quoted_titles(tokens)
        for first, last in self._spans(tokens):
            span = range(first, last + 1)
            inside = [phrase_at[index] for index in span if index in phrase_at]
            # Without capitals, the rules could only guess where a full name ends.
            overrules = last > first and tokens[first].text.lower() == tokens[first].text.upper()
            crossed = any(p.first < first or p.last > last for p in inside)
            if first in quoted or (crossed and not overrules):
                continue
            # A title that the rules keep apart from the name may be part of the spelling.
            start = max(inside[0].opening, first) if inside and inside[0].address else None
            if inside and first in (inside[0].first, start) and inside[0].last == last:
                phrase = inside[0]
            elif _is_in_longer_name(tokens, first, last) and not overrules:
                continue
            else:
                # As if titled, so that it neither takes nor lends a surname.
                phrase = Phrase(first, first, last, tokens[first : last + 1], titled=True)
            if grade := _judge(Context(tokens, phrase, language)):
                phrase.certainty = max([grade, *(p.certainty for p in inside)])
                for index in {index for p in inside for index in range(p.first, p.last + 1)}:
                    del phrase_at[index]
                phrase_at.update(dict.fromkeys(span, phrase))
        return sorted({p.first: p for p in phrase_at.values()}.values(), key=lambda p: p.first)

    def _spans(self, tokens: list[Token]) -> Iterator[tuple[int, int]]:
        """The longest name at each place, from the left."""
        keys, first = tuple(token.key for token in tokens), 1
        while first < len(keys) - 1:
            lengths = self._lengths.get(keys[first], ())
            length = max((n for n in lengths if keys[first : first + n] in self._names), default=0)
            if length:
                yield first, first + length - 1
            first += length or 1

    @cached_property
    def _names(self) -> set[tuple[str, ...]]:
        return set(filter(None, map(_keys, self.spellings)))

    @cached_property
    def _lengths(self) -> dict[str, set[int]]:
        lengths = defaultdict(set)
        for keys in self._names:
            lengths[keys[0]].add(len(keys))
        return lengths


def _keys(spelling: str) -> tuple[str, ...]:
    return tuple(token.key for token in tokenize(" ".join(spelling.split()), "en")[1:-1])


def _is_in_longer_name(tokens: list[Token], first: int, last: int) -> bool:
    """As "Rose" is in "White House Rose Garden"."""
    before = tokens[first - 1]
    follows = before.capital and not (before.word.function or before.word.title)
    return follows or (tokens[last + 1].capital and not tokens[last].owner)


def _judge(context: Context) -> float:
    words = context.phrase.words
    word = words[0].word
    if not any(token.capital for token in words) and words[0].text.islower():
        return 0
    if context.article or (context.located and not context.owner):
        return 0
    if len(words) == 1 and (
        context.rules_out
        or (word.calendar and context.preposition and not context.company)  # "taken in May"
    ):
        return 0
    aside = context.preposition and not (context.company or context.depicted)  # "mother of Rose"
    mere_word = len(words) == 1 and word.plain and context.before_noun  # "Will return soon"
    return DOUBTFUL if aside or mere_word else LIKELY
