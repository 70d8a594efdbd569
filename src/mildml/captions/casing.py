"""Capitals as an edited English caption would have them.

Capitals are the main evidence of a name. Where they say nothing (headlines, text in one case,
German nouns), the lexicon and the neighbouring words decide instead.
"""

import re
from dataclasses import replace
from itertools import groupby

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import Word, is_place_or_firm
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token
from mildml.wordlists import FAMILY_WORDS, listed

_VOWEL = re.compile("[aeiouy]|[^a-z]")
_CELTIC = re.compile(r"\bMc(\w)")


def restore_capitals(tokens: list[Token], language: str) -> None:
    """Set each token's `capital`."""
    words = [index for index, token in enumerate(tokens) if token.is_word]
    doubtful = set(words) if language == "de" else set()
    lower_case = not any(tokens[index].capital and not tokens[index].first for index in words)
    shifted = any(tokens[index].capital for index in words)
    if lower_case:
        doubtful.update(index for index in words if not tokens[index].capital)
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
            # Whoever writes "Piet slaapt" has a shift key, so a strange word is no surname.
            strange = shifted and not token.capital and not token.word.name and not token.initial
            strange = strange and (token.word.unknown or language != "en")
            token.capital = not strange and _reads_as_proper(tokens, index, language)
        elif token.capital and token.word.function:
            token.capital = _is_part_of_name(token, before, tokens[index + 1], language)
        elif token.capital and _is_acronym(token, before, tokens[index + 1]):
            token.word = Word(common=True, frequent=True, title=token.word.title)
        if token.key in grammar.HEDGES and not token.word.name:
            token.capital = False
        if before.key in ("van", "ten", "ter") and token.word.thing and token.word.surname:
            token.word = replace(token.word, thing=False, usual_surname=True)  # "van Dam"
    if all(tokens[index].capital or tokens[index].word.function for index in words):
        _lower_remarks(tokens)


def usual_case(token: Token, inside: bool) -> str:
    """A word of a name as it is usually written; `inside` if it is neither first nor last."""
    text = token.text
    if inside and token.key in grammar.PARTICLES:
        return text.lower() if text.isupper() else text
    if token.is_suffix and token.key[-1] != "r":
        return text.upper()
    if text.islower() and token.key in grammar.PARTICLES and not token.capital:
        return text
    if text.islower() or (text.isupper() and (len(text) > 2 or not token.word.unknown)):
        return _CELTIC.sub(lambda match: f"Mc{match[1].upper()}", text.title())
    return text.title() if token.key in grammar.ABBREVIATIONS else text


def recased(text: str, tokens: list[Token]) -> str:
    """The text with the restored capitals, at the same length."""
    characters = list(text)
    for token in tokens:
        if token.is_word:
            spelling = usual_case(token, inside=False) if token.capital else token.text.lower()
            if token.first:
                spelling = spelling[0].upper() + spelling[1:]
            if len(spelling) == len(token.text):
                characters[token.start : token.end] = spelling
    return "".join(characters)


def _lower_remarks(tokens: list[Token]) -> None:
    """In a title, the dictionary words after a whole name: "Walter Penn Army Uniform"."""
    for capital, group in groupby(tokens, key=lambda token: token.capital):
        run = list(group)
        start = len(run)
        while capital and start and _could_be_remark(run[start - 1], last=start == len(run)):
            start -= 1
        if 0 < start < len(run) and (_ends_whole_name(run[:start]) or _is_occasion(run, start)):
            for token in run[start:]:
                token.capital = False


def _could_be_remark(token: Token, last: bool) -> bool:
    word = token.word
    surname = listed(token.key, "surname", "en") and (last or not word.frequent)
    kin = token.key in FAMILY_WORDS
    return word.plain and not (word.thing or surname or kin or token.is_suffix)


def _is_occasion(run: list[Token], start: int) -> bool:
    """As after the given name in "Ruth First Birthday", but not in "Victoria Sponge"."""
    name, last = run[start - 1].word, run[-1]
    occasion = last.word.calendar or last.key in grammar.WORKS or last.key == "baby"
    doing = last.key.endswith("ing") and last.word.inflected
    return name.given and not (name.common or name.region) and (occasion or doing)


def _ends_whole_name(run: list[Token]) -> bool:
    before, last = run[-2:] if len(run) > 1 else (None, run[0])
    if last.key in FAMILY_WORDS:
        return last.key not in grammar.ALSO_NOUNS | grammar.ALSO_NAMES
    if not before or last.owner or last.word.plain or not last.word.name:
        return False
    return before.key in FAMILY_WORDS or (before.word.usual_given and not last.word.usual_given)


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
    # The last of two or three words is more likely a surname: "Maurice Cheeks".
    return any(map(_is_needless_capital, words, words[1 : -1 if len(words) < 4 else None]))


def _is_needless_capital(before: Token, token: Token) -> bool:
    word = token.word
    if not token.capital or token.key in ("i", "an") or token.key in grammar.PARTICLES:
        return False
    if token.key == "the":
        return before.key.endswith("ing") and before.word.common
    adjacent = before.capital and before.end + 1 == token.start
    return word.function or (word.inflected and adjacent and not (word.thing or word.name))


def _is_part_of_name(token: Token, before: Token, after: Token, language: str) -> bool:
    """A capitalised function word: "De Boer" and "Li An", but not "In Paris" or "La Paz"."""
    if token.key in grammar.PARTICLES:
        return after.capital and not (token.first and language != "en")
    if token.key == "i" or len(token.key) == 1:
        return before.capital and before.word.given
    after_name = not before.word.common or before.key in grammar.PARTICLES  # "Nguyen Van An"
    return token.word.name and before.capital and after_name and not token.first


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
    if token.initial:
        return token.capital or (_is_given(before) and after.is_word)
    if word.function or (token.key in grammar.PARTICLES and _is_given(before)):
        return False
    if word.title or token.is_suffix or _starts_or_ends_place(before, token, after):
        return True
    expected = _is_given(before) or _is_title(before) or _is_particle(before)
    if not word.common:
        if not _VOWEL.search(token.key) and token.key not in grammar.ABBREVIATIONS:
            return word.name
        if word.region and not token.capital:
            return word.usual_surname or not expected  # "olivia paris" is a person and a place
        return token.capital or expected or word.name or word.town
    if token.key in grammar.THINGS_BEFORE and after.is_word and not after.word.plain:
        return True
    if language == "de" and token.capital and not token.text.isupper():
        noble = before.key == "von" and tokens[index - 2].word.usual_given
        placed = after.key == POSITION_MARK or before.key == LIST_MARK
        placed = placed or (before.key in grammar.VERSUS and tokens[index - 2].key == POSITION_MARK)
        turned = word.usual_surname and after.word.usual_given  # "Koch Emil"
        turned = turned and (not before.is_word or before.key == "und")
        return word.thing or expected or noble or placed or turned
    if word.thing and before.capital and after.key not in grammar.DETERMINERS[language]:
        # "Ann Lee and Tom Roe walk" has a plural verb where "Tom Roe Walk" has a street.
        return not any(t.key in grammar.AND[language] for t in tokens[max(index - 4, 0) : index])
    continues = _continues_name(before, token, after, language)
    return _opens_name(tokens, index, language) if continues is None else continues


def _continues_name(before: Token, token: Token, after: Token, language: str) -> bool | None:
    """Whether a dictionary word belongs to the name or title before it; None if nothing says."""
    word = token.word
    verb = word.inflected or token.key.endswith("ing")
    name_follows = after.is_word and not (after.word.plain or after.word.function)
    if _is_title(before) and word.given and name_follows:
        return True
    # In "JACK STRAW SPEAKS" the verb shows where the name ends.
    begun = _is_given(before) or (before.capital and before.word.unknown and word.surname)
    if begun and token.capital and after.word.inflected and not verb:
        return True
    if not (_is_given(before) or _is_title(before) or _is_particle(before)):
        return None
    takes_object = after.key in grammar.DETERMINERS[language]
    if word.usual_surname or word.usual_given:
        return not (verb and takes_object)
    if word.surname and not word.inflected:
        return not (_is_title(before) or takes_object)
    if _is_given(before) and token.capital and not (word.frequent or word.inflected):
        return language == "en" and not before.word.surname
    return None


def _starts_or_ends_place(before: Token, token: Token, after: Token) -> bool:
    pairs = (f"{before.key} {token.key}", f"{token.key} {after.key}")
    return any(map(is_place_or_firm, pairs))


def _is_given(token: Token) -> bool:
    return token.capital and not token.owner and (token.word.given or token.initial)


def _is_title(token: Token) -> bool:
    return token.capital and token.word.title


def _is_particle(token: Token) -> bool:
    return token.key in grammar.PARTICLES and not token.word.function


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
