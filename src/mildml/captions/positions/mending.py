"""Slips and shorthand in a list, put right before its names are read."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import Word
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token

_BEFORE_ITEM = frozenset([",", ";", ":", "\n", "-", "–", "and", "&", LIST_MARK])
_LONGEST_RANK = 4
_LOOK_AHEAD = 40


def mend_lists(tokens: list[Token]) -> list[Token]:
    """The tokens, with each name after the first list's heading written in the usual way."""
    start = next((index for index, token in enumerate(tokens) if token.key == LIST_MARK), None)
    if start is None:
        return tokens
    for mend in (_join_ranks, _turn_initials, _stops_to_commas, _half_names, _stray_commas):
        if stray := set(mend(tokens, start)):
            tokens = [token for index, token in enumerate(tokens) if index not in stray]
    return tokens


# Each of these yields the tokens to drop, and may rewrite others in their places.


def _join_ranks(tokens: list[Token], start: int) -> Iterator[int]:
    """The "Pte." and "L/Cpl" that open an item are titles, whose full stop ends nothing."""
    for index in range(start + 1, len(tokens) - 3):
        if tokens[index - 1].key not in _BEFORE_ITEM:
            continue
        rank = index
        if tokens[index + 1].key == "/" and len(tokens[index].key) < 3:
            rank += 2 * (tokens[index].end + 1 == tokens[index + 2].start)
        token, stop = tokens[rank], tokens[rank + 1].key == "."
        name = tokens[min(rank + 1 + stop, len(tokens) - 1)]
        short = token.text[0].isupper() and 1 < len(token.key) <= _LONGEST_RANK
        abbreviated = rank > index or (stop and not token.word.name and token.key != "etc")
        if short and abbreviated and (name.initial or (name.capital and name.word.name)):
            token.word, token.capital, name.first = Word(title=True, role=True), True, False
            yield from range(index, rank)
            yield from [rank + 1] * stop


def _turn_initials(tokens: list[Token], start: int) -> Iterator[int]:
    """As in "Reid, A., Penn, W. H.". One alone is more likely "Halifax, N.S."."""
    entries = []
    for index in range(start + 1, len(tokens) - 2):
        surname = tokens[index]
        if surname.capital and not surname.initial and tokens[index - 1].key in _BEFORE_ITEM:
            first = end = index + 1 + (tokens[index + 1].key == ",")
            while tokens[end].initial:
                end += 1
            if end > first and not (tokens[end].capital or surname.word.usual_given):
                entries.append([index, *range(first, end)])
    for places in entries if len(entries) > 1 else ():
        written = [tokens[place] for place in places]
        for place, old, new in zip(places, written, [*written[1:], written[0]], strict=True):
            tokens[place] = replace(new, start=old.start, end=old.end, first=old.first)
        yield from range(places[0] + 1, places[1])


def _stops_to_commas(tokens: list[Token], start: int) -> Iterator[int]:
    """A full stop before a bare name, after which the list goes on, stands for a comma."""
    mended = -1
    runs = _capitalised_runs(tokens, start)
    for left, run in pairwise(runs):
        stop, after = run[0] - 1, run[-1] + 1
        if tokens[stop].key != "." or left[-1] + 1 != stop or len(run) < 2:
            continue
        if tokens[after].is_word or not _opens_name(tokens[run[0]]):
            continue
        beyond = tokens[min(after + 1, len(tokens) - 1)]
        goes_on = tokens[after].key in ",;." and (beyond.key == LIST_MARK or _opens_name(beyond))
        if (goes_on or mended == left[0] - 1) and _has_only_names(tokens, after):
            tokens[stop].key, tokens[run[0]].first, mended = ",", False, stop
    yield from ()


def _half_names(tokens: list[Token], start: int) -> Iterator[int]:
    """The surname in "? Jones" holds a place, but tells nobody who that is."""
    for index in range(start + 2, len(tokens) - 1):
        mark = index - 1 - (tokens[index - 1].key == "]")
        alone = tokens[mark].key == "?" and not (
            tokens[mark - 1].is_word or tokens[mark - 1].initial
        )
        if alone and tokens[index].capital and not tokens[index + 1].capital:
            yield index


def _stray_commas(tokens: list[Token], start: int) -> Iterator[int]:
    """In a list of full names, "Ralph, Radton" is one of them."""
    runs = _capitalised_runs(tokens, start)
    lone = [run[0] for run in runs if len(run) == 1]
    if len(runs) - len(lone) < max(len(lone), 2):
        return
    for left, right in pairwise(lone):
        first, last = tokens[left].word, tokens[right].word
        given = first.given and not first.title and not tokens[left - 1].is_word
        surname = (last.surname or not last.plain) and not (
            last.usual_given or last.region or last.title
        )
        if given and surname and right == left + 2 and tokens[left + 1].key == ",":
            yield left + 1


def _has_only_names(tokens: list[Token], start: int) -> bool:
    """Whether the next stretch of a sentence has no words but names and remarks in brackets."""
    bracketed = False
    for token in tokens[start : start + _LOOK_AHEAD]:
        if token.key in (".", "\n", LIST_MARK):
            break
        bracketed = token.key == "(" or (bracketed and token.key != ")")
        joins = token.key == "and" or token.key in grammar.PARTICLES | grammar.UNNAMED
        worded = token.is_word or token.key == POSITION_MARK
        if worded and not (token.capital or bracketed or joins):
            return False
    return True


def _capitalised_runs(tokens: list[Token], start: int) -> list[list[int]]:
    grouped = groupby(range(start, len(tokens)), lambda index: tokens[index].capital)
    return [list(run) for capital, run in grouped if capital]


def _opens_name(token: Token) -> bool:
    return token.capital and (token.initial or token.word.usual_given)
