"""Capitals as an edited English caption would have them.

Capitals are the main evidence of a name. Where they say nothing (headlines, text in one case,
German nouns), the lexicon and the neighbouring words decide instead.
"""

import re
from itertools import groupby, pairwise

from mildml.captions import grammar
from mildml.captions.lexicon import Word, is_place_or_firm
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token

_VOWEL = re.compile("[aeiouy]|[^a-z]")
_CELTIC = re.compile(r"\bMc(\w)")


def restore_capitals(tokens: list[Token], language: str) -> None:
    """Set each token's `capital`."""
    words = [index for index, token in enumerate(tokens) if token.is_word]
    doubtful = set(words) if language == "de" else set()
    if not any(tokens[index].capital and not tokens[index].first for index in words):
        doubtful.update(index for index in words if not tokens[index].capital)
        lower_case = True
    else:
        lower_case = False
    for shouted, group in groupby(words, key=lambda index: tokens[index].text.isupper()):
        stretch = list(group)
        if shouted and (
            sum(not tokens[index].initial for index in stretch) > 2 or len(stretch) == len(words)
        ):
            doubtful.update(stretch)
    for sentence in _sentences(tokens, words):
        if _is_title_case([tokens[index] for index in sentence]):
            doubtful.update(sentence)
    for index in words:
        token, before = tokens[index], tokens[index - 1]
        if index in doubtful and (token.capital or lower_case):
            token.capital = _reads_as_proper(tokens, index, language)
        elif token.capital and token.word.function:
            token.capital = _is_part_of_name(token, before, tokens[index + 1], language)
        elif token.capital and _is_acronym(token, before, tokens[index + 1]):
            token.word = Word(common=True, frequent=True, title=token.word.title)


def usual_case(token: Token, inside: bool) -> str:
    """A word of a name as it is usually written; `inside` if it is neither first nor last."""
    text = token.text
    if inside and token.key in grammar.PARTICLES:
        return text.lower() if text.isupper() else text
    if token.is_suffix and token.key[-1] != "r":
        return text.upper()
    if text.islower() and token.key in grammar.PARTICLES and not token.capital:
        return text
    if text.islower() or (text.isupper() and (len(text) > 3 or not token.word.unknown)):
        return _CELTIC.sub(lambda match: f"Mc{match[1].upper()}", text.title())
    return text.title() if token.key in grammar.ABBREVIATIONS else text


def _sentences(tokens: list[Token], words: list[int]) -> list[list[int]]:
    sentences: list[list[int]] = []
    for index in words:
        if tokens[index].first or not sentences:
            sentences.append([])
        sentences[-1].append(index)
    return sentences


def _is_title_case(words: list[Token]) -> bool:
    """No content word is in lower case, and a capital stands where prose would have none."""
    if not all(w.capital or w.word.function or w.key in grammar.PARTICLES for w in words):
        return False
    return any(
        token.capital
        and (
            (token.word.function and token.key not in ("the", "i", "an", *grammar.PARTICLES))
            or (
                token.word.inflected
                and before.capital
                and not (token.word.thing or token.word.name)
            )
        )
        for before, token in pairwise(words)
    ) or any(
        verb.key.endswith("ing") and verb.word.common and article.text in ("The", "A")
        for verb, article in pairwise(words)
    )


def _is_part_of_name(token: Token, before: Token, after: Token, language: str) -> bool:
    """A capitalised function word: "De Boer" and "Li An", but not "In Paris" or "La Paz"."""
    if token.key in grammar.PARTICLES:
        return after.capital and not (token.first and language != "en")
    if token.key == "i" or len(token.key) == 1:
        return before.capital and before.word.given
    return token.word.name and before.capital and not before.word.common and not token.first


def _is_acronym(token: Token, before: Token, after: Token) -> bool:
    """Capitals in mixed text: "NATO", but not "Jean DUPONT", "ANN LEE" or "JJ Abrams"."""
    if not token.text.isupper() or token.initial or token.is_suffix:
        return False
    word = token.word
    if before.capital and not before.word.plain and (word.name or len(token.key) > 4):
        return False
    if before.capital and before.word.given and before.text.isupper():
        return False
    if after.capital and not after.word.title and (word.name or len(token.key) > 4):
        return not (after.text.isupper() or after.word.given)
    return not (len(token.key) == 2 and after.word.surname and not after.word.plain)


def _reads_as_proper(tokens: list[Token], index: int, language: str) -> bool:
    before, token, after = tokens[index - 1 : index + 2]
    word = token.word
    follows_given = before.capital and not before.owner and (before.word.given or before.initial)
    follows_title = before.capital and before.word.title
    if token.initial:
        return token.capital or (follows_given and after.is_word)
    if word.function or (token.key in grammar.PARTICLES and follows_given):
        return False
    if word.title or token.is_suffix or _starts_or_ends_place(before, token, after):
        return True
    if not word.common and not _VOWEL.search(token.key) and token.key not in grammar.ABBREVIATIONS:
        return word.name
    if not word.common:
        known = word.name or word.region or word.town
        return token.capital or known or follows_given or follows_title or _ends_name(before)
    if token.key in grammar.THINGS_BEFORE and after.is_word and not after.word.plain:
        return True
    if language == "de" and token.capital and not token.text.isupper():
        continues = _ends_name(before) or after.key == POSITION_MARK or before.key == LIST_MARK
        return word.thing or follows_given or follows_title or continues
    if word.thing and before.capital:
        # "Ann Lee and Tom Roe walk" has a plural verb where "Tom Roe Walk" has a street.
        return not any(t.key in grammar.AND[language] for t in tokens[max(index - 4, 0) : index])
    if follows_given or follows_title or _ends_name(before):
        if word.usual_surname or word.usual_given:
            return not (
                (word.inflected or token.key.endswith("ing")) and _takes_object(after, language)
            )
        if word.surname and not word.inflected:
            return not follows_title and not _takes_object(after, language)
        if follows_given and token.capital and not (word.frequent or word.inflected):
            return language == "en" and not before.word.surname
    return _opens_name(tokens, index, language)


def _starts_or_ends_place(before: Token, token: Token, after: Token) -> bool:
    pairs = (f"{before.key} {token.key}", f"{token.key} {after.key}")
    return any(map(is_place_or_firm, pairs))


def _ends_name(before: Token) -> bool:
    return before.key in grammar.PARTICLES and not before.word.function


def _takes_object(after: Token, language: str) -> bool:
    return after.key in grammar.DETERMINERS[language]


def _opens_name(tokens: list[Token], index: int, language: str) -> bool:
    """A dictionary word that starts a name: "mark smith" and "rose and tom", not "a rose"."""
    before, token, after = tokens[index - 1 : index + 2]
    word = token.word
    if before.key in grammar.DETERMINERS[language]:
        return False
    if not word.given:
        return token.first and token.capital and word.usual_surname
    if after.initial or (after.is_word and not after.word.plain and not after.word.function):
        if word.usual_given:
            return True
        leads = (
            before.key not in ("i", "we", "you", "he", "she", "it", "they") and not before.word.name
        )
        return leads and not after.word.usual_given and (token.capital or after.word.usual_surname)
    beyond = tokens[min(index + 2, len(tokens) - 1)]
    joins = (",", *grammar.AND[language])
    if after.key in joins and beyond.word.given and not beyond.word.plain:
        return True
    if before.key in joins and tokens[index - 2].capital and tokens[index - 2].word.given:
        return not after.is_word or after.word.function or word.usual_given
    if before.is_word and not before.word.function and not before.word.inflected:
        return False
    alone = not after.is_word or after.word.function or after.word.inflected or token.owner
    return word.usual_given and alone and (token.capital or before.key in grammar.COMPANY[language])
