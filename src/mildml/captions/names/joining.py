"""Mentions to people: later mentions, shared surnames, and names written surname first."""

import re
from dataclasses import replace

from mildml.captions.casing import usual_case
from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import is_womans_name
from mildml.captions.names.address import form_of_address
from mildml.captions.names.context import link_between
from mildml.captions.names.family import add_family
from mildml.captions.names.grades import LIKELY
from mildml.captions.names.references import doubt_references
from mildml.captions.names.runs import Phrase
from mildml.captions.tokens import Token
from mildml.wordlists import FAMILY_WORDS, WOMENS_TITLES

_LIFE_DATES = re.compile(r"\d{4}-")


def complete_names(tokens: list[Token], phrases: list[Phrase], language: str) -> list[Phrase]:
    """Put each name's words together, and lower the certainty of owners and namesakes."""
    phrases = [_given_name_first(p, language) for p in phrases if not _is_birth_name(tokens, p)]
    phrases = add_family(tokens, phrases, language)
    completed: list[Phrase] = []
    for phrase in phrases:
        if completed and (turned := _surname_first(tokens, completed[-1], phrase, language)):
            completed[-1] = turned
        else:
            completed.append(phrase)
    sharing = None
    for n in reversed(range(len(completed) - 1)):
        left, right = completed[n : n + 2]
        link = link_between(tokens, left, right, language)
        if link == "and":
            sharing = _family_name(right)
        if link in ("and", ",") and sharing and _lacks_surname(tokens, left):
            completed[n] = replace(
                left, words=[*left.words, *sharing], certainty=min(right.certainty, LIKELY)
            )
        else:
            sharing = None
    doubt_references(tokens, completed)
    return completed


def group_mentions(tokens: list[Token], phrases: list[Phrase], language: str) -> list[list[Phrase]]:
    """The mentions of each person, in order of first mention."""
    people: list[list[Phrase]] = []
    by_words: dict[tuple[str, ...], list[Phrase]] = {}
    for phrase in phrases:
        keys = tuple(token.key for token in phrase.core)
        suffix = phrase.words[-1].key if phrase.words[-1].is_suffix else ""
        person = by_words.get((*keys, suffix) if suffix else keys)
        if phrase.address:
            own = by_words.setdefault(("", phrase.address, *keys), [])
            if not own and person and _is_same_woman(person[0], phrase, language):
                person.append(phrase)
            elif own or phrase.certainty:
                people += [] if own else [own]
                own.append(phrase)
                by_words.setdefault(("", phrase.address, keys[-1]), own)
            continue
        # "Laura Bush and President Bush" are two people.
        if person and len(keys) == 1 and link_between(tokens, person[-1], phrase, language):
            person = None
        if person and not phrase.certainty and _is_place(tokens, phrase, language):
            continue
        if person is None and phrase.certainty:
            person = _introduced_by_surname(tokens, by_words.get(keys[-1:]), phrase) or []
            if not person:
                people.append(person)
            by_words[(*keys, suffix)] = person
            for short in (keys, keys[-1:], keys[:1], keys[-2:], keys[1:2], (keys[0], keys[-1])):
                # A short form that fits two people settles nothing about either.
                if by_words.setdefault(short, person) is not person and len(short) < len(keys):
                    by_words[short] = [phrase]
            if phrase.nickname:
                by_words.setdefault((phrase.nickname,), person)
                by_words.setdefault((phrase.nickname, keys[-1]), person)
        if person is not None:
            person.append(phrase)
    return people


def spell(phrase: Phrase) -> str:
    parts = []
    for n, token in enumerate(phrase.words):
        # "J.R.", "d'Arcy" and a letter with its vowel sign stay closed up.
        before = phrase.words[n - 1]
        joins = token.initial or not token.capital or before.key.endswith("'")
        closed = joins and token.start == before.end
        spaced = n > 0 and not closed
        parts.append(" " * spaced + usual_case(token, inside=0 < n < len(phrase.words) - 1))
    return f"{phrase.address} {''.join(parts)}".lstrip()


def _is_same_woman(earlier: Phrase, phrase: Phrase, language: str) -> bool:
    """The "Mrs. Roe" of a caption that has named Ann Roe, but not of one that has Tom Roe."""
    shortened = len(phrase.core) == 1 and len(earlier.core) > 1
    married = phrase.address == "Mrs." or language != "en"
    return shortened and married and is_womans_name(earlier.core[0].key, language)


def _is_birth_name(tokens: list[Token], phrase: Phrase) -> bool:
    """As in "née Orr", or any other name of the person before: "Ida Rowe (later Ida Penn)"."""
    name, mark, before = (tokens[max(phrase.opening - back, 0)] for back in (3, 2, 1))
    renamed = before.key in grammar.RENAMED and mark.key in ("(", ",") and name.capital
    return renamed or before.key in grammar.BIRTH_NAME


def _given_name_first(phrase: Phrase, language: str) -> Phrase:
    """Registers write "DUPONT Jean" and, in German, "Meier Karl"."""
    if len(phrase.words) < 2 or not phrase.words[-1].word.given:
        return phrase
    *surname, given = phrase.words
    marked = given.text.istitle() and all(t.text.isupper() and len(t.text) > 2 for t in surname)
    first, last = surname[0].word, given.word
    plain = language == "de" and len(surname) == 1 and first.usual_surname and not first.usual_given
    if (marked and not first.usual_given) or (plain and last.usual_given and not phrase.titled):
        return replace(phrase, words=[given, *surname])
    return phrase


def _surname_first(
    tokens: list[Token], left: Phrase, right: Phrase, language: str
) -> Phrase | None:
    """One name from the two phrases of "Hallam, Frederick J., 1871-1944"."""
    if right.opening != left.last + 2 or tokens[left.last + 1].key != "," or left.titled:
        return None
    already_turned = left.words[0].start > left.words[-1].start
    if len(left.core) > 2 or already_turned:
        return None
    after, later = tokens[right.last + 1], tokens[min(right.last + 2, len(tokens) - 1)]
    only_given = all(token.word.given or token.initial for token in right.core)
    life_dates = after.key in (",", "(") and bool(_LIFE_DATES.match(later.key))
    if len(left.core) > 1:
        turned = life_dates and only_given and not left.core[0].word.usual_given
    elif life_dates or right.words[-1].initial:
        turned = only_given or len(right.core) == 1 or right.words[-1].initial
    else:
        goes_on = after.is_word or after.key in grammar.AND[language]
        goes_on = goes_on or (after.key == "," and later.word.given)
        turned = only_given and not goes_on and _is_index_entry(tokens, left, right)
    wife = later.key in WOMENS_TITLES and after.key == "," and _ends_entry(tokens, right.last + 3)
    if not (turned or (wife and only_given)):
        return None
    suffix = right.words[-1:] if right.words[-1].is_suffix else []
    words = [*right.words[: len(right.words) - len(suffix)], *left.words, *suffix]
    name = replace(left, last=right.last + 2 * wife, words=words, certainty=LIKELY)
    titles = [later] if wife else tokens[right.opening : right.first]  # "Penn, Walter, Mrs."
    name.address = form_of_address(titles, name.core, language)
    return name


def _ends_entry(tokens: list[Token], index: int) -> bool:
    return not tokens[index].is_word and tokens[index].key != "&"


def _is_index_entry(tokens: list[Token], left: Phrase, right: Phrase) -> bool:
    """Tell "Lee, Ann" from "Tom, Ann" and from "Hamilton, Victoria"."""
    before, surname = tokens[left.opening - 1], left.core[0].word
    first, last = right.core[0].word, right.core[-1].word
    if not (tokens[left.opening].first or before.key in (";", ":", "of")):
        return False
    if last.region or first.calendar or (len(right.core) > 1 and last.usual_surname):
        return False
    if surname.region or surname.plain:
        return False
    if ";" in (before.key, tokens[right.last + 1].key):
        return surname.surname or len(left.words) > 1
    return first.usual_given and not (surname.usual_given or surname.town)


def _family_name(phrase: Phrase) -> list[Token] | None:
    """The surname that "Peter Novak" lends to the "Anna and" before him."""
    words = phrase.words
    if len(phrase.core) < 2 or not words[0].word.given or not phrase.certainty:
        return None
    if phrase.opening != phrase.first:
        return None
    surname = [token for token in words[1:] if not token.initial]
    while len(surname) > 1 and (surname[0].word.usual_given or surname[-1].is_suffix):
        surname = surname[1:] if surname[0].word.usual_given else surname[:-1]
    return surname


def _lacks_surname(tokens: list[Token], phrase: Phrase) -> bool:
    if len(phrase.words) != 1 or phrase.words[0].owner or not phrase.certainty:
        return False
    if phrase.address or phrase.words[0].key in FAMILY_WORDS:
        return False
    word = phrase.words[0].word
    # "Sisters Ada and Cora Roe" share a surname; "Aunt Ada and Cora Roe" need not.
    own_title = phrase.titled and not tokens[phrase.first - 1].word.inflected
    return word.given and not word.usual_surname and not own_title


def _is_place(tokens: list[Token], phrase: Phrase, language: str) -> bool:
    before = tokens[phrase.opening - 1].key
    return before in grammar.LOCATIVES[language] or before in grammar.DETERMINERS[language]


def _introduced_by_surname(
    tokens: list[Token], person: list[Phrase] | None, phrase: Phrase
) -> list[Phrase] | None:
    """A headline's "Tibbs" is the next sentence's "Harold Tibbs"."""
    if not person or len(person) > 3 or any(len(mention.core) > 1 for mention in person):
        return None
    between = tokens[person[-1].last + 1 : min(phrase.first + 1, person[-1].last + 60)]
    return person if any(token.first for token in between) else None
