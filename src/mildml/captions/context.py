"""What the words around a possible name say about it."""

import re

from mildml.captions import grammar
from mildml.captions.runs import Phrase
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token

_YEAR = re.compile(r"(?:1[5-9]|20)\d\ds?")
_PRONOUNS = frozenset(("he", "his", "she", "her", "aged"))


def link_between(tokens: list[Token], left: Phrase, right: Phrase, language: str) -> str | None:
    """One of "and", "with" and "," if nothing else lies between two phrases."""
    if not 1 < right.opening - left.last <= 5:
        return None
    keys = {token.key for token in tokens[left.last + 1 : right.opening]} - {POSITION_MARK}
    words = keys - {",", ";"}
    if not words:
        return "," if keys else None
    if words <= grammar.AND[language]:
        return "and"
    return "with" if words <= grammar.COMPANY[language] else None


class Context:
    """The cues on either side of a phrase."""

    def __init__(self, tokens: list[Token], phrase: Phrase, language: str) -> None:
        self.language = language
        self.earlier = earlier = tokens[max(phrase.opening - 2, 0)]
        self.before = before = tokens[phrase.opening - 1]
        self.after = after = tokens[phrase.last + 1]
        self.later = later = tokens[min(phrase.last + 2, len(tokens) - 1)]
        self.ahead = ahead = tokens[phrase.last + 1 : phrase.last + 8]
        english = language == "en"

        self.opens = tokens[phrase.opening].first or before.key in (":", LIST_MARK)
        self.marked = before.key == LIST_MARK or POSITION_MARK in (
            (after.key, later.key) if after.key == "," else (after.key,)
        )
        self.honorific = tokens[phrase.first - 1].key in grammar.SHORT_TITLES
        # "pitcher Ann Lee", "his wife, Ann"
        self.described = (
            (before.word.role and not before.word.thing and not before.owner)
            or (before.key == "," and earlier.key in grammar.RELATIVES and not earlier.capital)
            or (
                earlier.word.nationality
                and before.word.common
                and not before.word.function
                and len(phrase.core) > 1
            )
            or (before.key in ("little", "young", "late") and phrase.core[0].word.name)
        )
        separators = (",", ";", *grammar.AND[language])
        self.company = before.key in grammar.COMPANY[language] or any(
            joint.key in separators
            and (other.key in ("me", "i") or (other.key in grammar.RELATIVES and other.capital))
            for joint, other in ((before, earlier), (after, later))
            if phrase.core[0].word.given
        )
        self.preposition = before.key in grammar.PREPOSITIONS[language]
        self.depicted = before.key in ("of", "to") and (
            earlier.key in grammar.EFFIGIES or earlier.key in grammar.WORKS
        )
        self.located = before.key in grammar.LOCATIVES[language] or (
            before.key in grammar.THINGS_BEFORE and not english
        )
        determiners = grammar.DETERMINERS[language]
        self.article = before.key in determiners or (
            before.key[0].isdigit() and earlier.key in determiners
        )

        self.owner = tokens[phrase.last].owner
        self.owns_name = self.owner and after.capital  # "Spain's Marta Quintero"
        content = after.is_word and not (after.capital or after.initial or after.word.function)
        content = content and not self.owner
        verb = after.word.inflected or after.key.partition("-")[0].endswith(("ing", "ed"))
        self.acts = content and (verb or not english) and not (after.word.title or after.word.thing)
        self.modifies_noun = content and not self.acts
        # "Red Sox pitcher", "Morgan Stanley headquarters"
        self.modifies = content and english and (after.word.role or after.word.thing)
        participle = after.key.endswith("ing") and later.is_word and not later.word.function
        self.modifies = self.modifies and not participle and after.key not in grammar.EFFIGIES
        self.in_clause = not self.preposition and (before.word.inflected or self.acts)
        self.personal_pronoun = False
        for token in ahead:
            if token.key in _PRONOUNS or token.capital or token.word.role:
                self.personal_pronoun = token.key in _PRONOUNS
                break
        self.subject = self.opens and (
            not self.modifies_noun or self.personal_pronoun or after.key in grammar.EFFIGIES
        )

        # "Tallis & Sons", "Victoria and Albert Museum"
        partners = after.key in ("&", "and") and len(phrase.core) == 1 and later.capital
        self.firm = partners and any(
            token.capital
            and (token.key in ("sons", "son") or (token.word.thing and token.word.plain))
            for token in ahead[1:3]
        )
        twin = later if after.key == "&" else earlier if before.key == "&" else None
        self.firm = self.firm or (
            twin is not None and twin.key == phrase.words[0].key and len(phrase.words) == 1
        )
        # "April 2009", "Summer 1962", "5D Mark III"
        word = phrase.words[-1].word
        date = (word.calendar or word.plain) and after.key[0].isdigit()
        self.rules_out = (
            self.firm
            or self.article
            or date
            or (self.owns_name and not word.usual_given and not word.usual_surname)
            or (self.located and not self.owner)
            or (self.modifies and not self.described)
            or (before.key[0].isdigit() and not before.key.isdigit())
        )

    @property
    def dated(self) -> bool:
        return any(_YEAR.fullmatch(token.key) for token in self.ahead)
