"""Which spellings of names could be one person. Only faces can tell whether they are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from mildml.names import name_key, name_words
from mildml.wordlists import FAMILY_WORDS, WOMENS_TITLES, listed, nicknames

GENERATIONS = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr"} | {
    numeral: numeral for numeral in ("ii", "iii", "iv")
}
HUSBANDS = frozenset(["mr", "herr", "monsieur", "dhr", "senor"])
SHORTEST_MISTYPED_WORD = 4
# These three keep the work per name constant, whatever the names are.
LONGEST_MISTYPED_WORD = 30
MOST_WORDS = 8
MOST_COMPARED = 64


class Kinship(IntEnum):
    """How two spellings are related, closest first."""

    SAME = 0  # but for case, accents, punctuation and spaces
    FULLER = 1  # middle names, initials, Jr., or the words in another order
    NEAR = 2  # a typo or a nickname
    WITHIN = 3  # more words before or after: "Lula da Silva", "Luiz Lula da Silva"
    SINGLE = 4  # one word of the other: "Bush", "Laura Bush"


class Spelling(NamedTuple):
    """A name in lower case, without accents or punctuation."""

    words: tuple[str, ...]
    generation: str
    key: str  # equal for spellings that are `Kinship.SAME`


@lru_cache(maxsize=1 << 17)
def read_spelling(name: str) -> Spelling:
    words = list(name_words(name) or [name_key(name)])
    generation = GENERATIONS[words.pop()] if len(words) > 1 and words[-1] in GENERATIONS else ""
    key = "".join(words) + generation
    if len(words) > 1 and words[0] in HUSBANDS:
        del words[0]
    return Spelling(tuple(words), generation, key)


def is_family_word(spelling: Spelling) -> bool:
    """Whether it is only "Mum" or "Grandma", who is someone else in each household."""
    return "-".join(spelling.words) in FAMILY_WORDS


def is_surname_in(word: str, spelling: Spelling) -> bool:
    """Not so "Albin" in "Uncle Albin", nor "Ann" in "Mary Ann"."""
    words = spelling.words
    return word == words[-1] and words[0] not in FAMILY_WORDS and not listed(word, "usual_given")


def related_spellings(names: Sequence[str]) -> list[tuple[int, int, Kinship]]:
    """Find the pairs of `names` that could be one person, in about linear time.

    Each pair comes once, as (index, index of the spelling with at least as many words, kinship).
    The relation is not transitive: "Bush" is related to both "Laura Bush" and "Jeb Bush".
    """
    spellings = [read_spelling(name) for name in names]
    alike = _alike_words({word for name in spellings if len(name.words) > 1 for word in name.words})
    pairs: dict[tuple[int, int], tuple[int, int, Kinship]] = {}
    for short, long in _candidates(spellings, alike):
        either_way = (short, long) if short < long else (long, short)
        if short != long and either_way not in pairs:
            kinship = _kinship(spellings[short], spellings[long], alike)
            if kinship is not None:
                pairs[either_way] = (short, long, kinship)
    return sorted(pairs.values())


@lru_cache(maxsize=1 << 14)
def kinship_of(name: str, other: str) -> Kinship | None:
    """How two spellings are related, if they are."""
    if read_spelling(name).key == read_spelling(other).key:
        return Kinship.SAME
    return next((kinship for _, _, kinship in related_spellings([name, other])), None)


def _candidates(
    spellings: Sequence[Spelling], alike: dict[str, set[str]]
) -> Iterator[tuple[int, int]]:
    """Pair each spelling with those that hold its first and last word, or nearly."""
    by_key: dict[str, list[int]] = defaultdict(list)
    by_words: dict[tuple[str, str], list[int]] = defaultdict(list)
    single: dict[str, list[int]] = defaultdict(list)
    abbreviated = {name.words[-1] for name in spellings if len(name.words[0]) == 1}
    for index, name in enumerate(spellings):
        by_key[name.key].append(index)
        if len(name.words) == 1:
            single[name.words[0]].append(index)
        for before, after in combinations(name.words[:MOST_WORDS], 2):
            by_words[before, after].append(index)
            if after in abbreviated:
                by_words[before[0], after].append(index)

    for same in by_key.values():
        same.sort(key=lambda index: len(spellings[index].words))
        for place in range(1, len(same)):
            yield from ((earlier, same[place]) for earlier in same[: min(place, MOST_COMPARED)])
    for index, (words, _, _) in enumerate(spellings):
        for word in words:
            for bare in single.get(word, ())[:MOST_COMPARED]:
                yield bare, index
        if len(words) == 1:
            continue
        first, last = words[0], words[-1]
        ends = [(first, last), (last, first)]
        ends += [(word, last) for word in alike.get(first, ())]
        ends += [(first, word) for word in alike.get(last, ())]
        for pair in ends:
            for other in by_words.get(pair, ())[:MOST_COMPARED]:
                yield index, other


def _kinship(short: Spelling, long: Spelling, alike: dict[str, set[str]]) -> Kinship | None:
    if len(short.words) > len(long.words):
        return None
    if short.key == long.key:
        return Kinship.SAME
    if short.generation and long.generation and short.generation != long.generation:
        return None
    # "Mrs. Walter Penn" bears her husband's name, and "Miss Penn" her father's.
    if WOMENS_TITLES.get(short.words[0]) != WOMENS_TITLES.get(long.words[0]):
        return None
    if len(short.words) == 1:
        return Kinship.SINGLE
    if sorted(short.words) == sorted(long.words):
        return Kinship.FULLER

    def agree(word: str, other: str) -> bool:
        return word == other or word == other[0] or other == word[0]

    def nearly_agree(word: str, other: str) -> bool:
        return agree(word, other) or other in alike.get(word, ())

    for match, kinship in ((agree, Kinship.FULLER), (nearly_agree, Kinship.NEAR)):
        remaining = iter(long.words)
        if all(any(match(word, other) for other in remaining) for word in short.words):
            same_ends = all(match(short.words[end], long.words[end]) for end in (0, -1))
            return kinship if same_ends else Kinship.WITHIN
    return None


def _alike_words(words: Iterable[str]) -> dict[str, set[str]]:
    """Map each word to its nicknames, and to the words that one slip of the hand makes of it."""
    alike: dict[str, set[str]] = defaultdict(set)
    # Words one edit apart become equal when each loses at most one letter.
    by_remainder: dict[str, list[str]] = defaultdict(list)
    for word in sorted(words):
        for nickname in nicknames().get(word, ()):
            alike[word].add(nickname)
            alike[nickname].add(word)
        if SHORTEST_MISTYPED_WORD <= len(word) <= LONGEST_MISTYPED_WORD and word.isalpha():
            by_remainder[word].append(word)
            for cut in range(len(word)):
                by_remainder[word[:cut] + word[cut + 1 :]].append(word)
    for group in by_remainder.values():
        if len(group) > 1:
            for word in group:
                alike[word].update(group[:MOST_COMPARED])
    return alike
