"""What the words around a possible name say about it."""

import re

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import look_up
from mildml.captions.names.runs import Phrase
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token

_YEAR = re.compile(r"(?:1[5-9]|20)\d\ds?")
_PRODUCT_CODE = re.compile(r"(?:[A-Z]+-)?[A-Z]+-?\d+\w*")
_OF_THINGS = ("new", "old", "first", "vintage", "restored", "trusty", "red", "green", "neuen")
_SOMEBODY = ("man", "boy", "girl", "child", "person", "mann", "junge", "madchen", "kind")
_PRONOUNS = ("he", "his", "she", "her", "aged")
_GREETING = re.compile(r"(?:greet|meet|welcom|congratulat|embrac|hugg?|kiss)(?:e?s|ed|ing)")
_CLAUSE_OPENERS = ("as", "while", "when", "after", "before")


def link_between(tokens: list[Token], left: Phrase, right: Phrase, language: str) -> str | None:
    """One of "and", "with" and "," if nothing else lies between two phrases."""
    if not 1 < right.opening - left.last <= 5:
        return None
    keys = {token.key for token in tokens[left.last + 1 : right.opening]} - {POSITION_MARK}
    words = keys - {",", ";", "/"}
    if not words:
        return "," if keys else None
    if words <= grammar.AND[language]:
        return "and"
    return "with" if words <= grammar.COMPANY[language] else None


class Context:
    """The cues around a phrase, which stands as in: earlier before PHRASE after later."""

    def __init__(self, tokens: list[Token], phrase: Phrase, language: str) -> None:
        self.phrase, self.language, self.english = phrase, language, language == "en"
        self.earlier = tokens[max(phrase.opening - 2, 0)]
        self.third = tokens[max(phrase.opening - 3, 0)]
        self.before = before = tokens[phrase.opening - 1]
        self.after = after = tokens[phrase.last + 1]
        self.later = later = tokens[min(phrase.last + 2, len(tokens) - 1)]
        self.ahead = tokens[phrase.last + 1 : phrase.last + 8]
        self.owner = tokens[phrase.last].owner
        self.honorific = tokens[phrase.first - 1].key in grammar.SHORT_TITLES

        content = after.is_word and not (after.capital or after.initial or after.word.function)
        content = content and not self.owner
        # After "Ann Lee and Tom Roe" a verb has no ending.
        plural = before.key == "and" and len(phrase.core) > 1 and later.word.function
        ending = after.word.inflected or after.key.partition("-")[0].endswith(("ing", "ed"))
        verb = plural or ((ending or not self.english) and not after.word.thing)
        self.acts = content and verb and not after.word.title
        self.before_noun = content and not self.acts
        # "Red Sox pitcher" and "Morgan Stanley headquarters", but not "Jack building a fort".
        takes_object = later.key in grammar.DETERMINERS["en"] or (
            later.is_word and not later.word.function
        )
        participle = after.key.endswith("ing") and takes_object
        compound = self.before_noun and later.word.thing and not later.capital
        self.modifies = (
            content
            and self.english
            and (after.word.role or after.word.thing or compound)
            and not (plural or participle or after.key in grammar.EFFIGIES)
        )
        clause = self.acts and before.key in _CLAUSE_OPENERS
        self.opens = clause or tokens[phrase.opening].first or before.key in (":", LIST_MARK)
        self.preposition = before.key in grammar.PREPOSITIONS[language] and not clause

    @property
    def marked(self) -> bool:
        """A position is stated for it."""
        heading = self.earlier if self.before.key in (":", ",") else self.before
        trailing = self.later if self.after.key == "," else self.after
        return heading.key == LIST_MARK or trailing.key == POSITION_MARK

    @property
    def described(self) -> bool:
        """As in "pitcher Ann Lee", "his wife, Ann", "Dutch forward Ann Lee" and "little Ann"."""
        before, earlier, core = self.before, self.earlier, self.phrase.core
        noun = before.word.common and not before.word.function
        return (
            (before.word.role and not before.word.thing and not before.owner)
            or (before.key == "," and earlier.key in grammar.RELATIVES and not earlier.capital)
            or (earlier.word.nationality and noun and len(core) > 1)
            or (before.key in ("little", "young", "late") and core[0].word.name)
        )

    @property
    def company(self) -> bool:
        """As in "with Ann", "Ann and me" and "Mum, Ann"."""
        if self.before.key in grammar.COMPANY[self.language]:
            return True
        return self.phrase.core[0].word.given and any(
            (joint.key in (",", ";") or joint.key in grammar.AND[self.language])
            and (other.key in ("me", "i") or (other.capital and other.key in grammar.RELATIVES))
            for joint, other in ((self.before, self.earlier), (self.after, self.later))
        )

    @property
    def opposed(self) -> bool:
        """As "Roe" is in "Lee (left) against Roe"."""
        return self.earlier.key == POSITION_MARK and self.before.key in grammar.VERSUS

    @property
    def greeted(self) -> bool:
        """As in "greets Ann Lee"."""
        return bool(_GREETING.fullmatch(self.before.key))

    @property
    def depicted(self) -> bool:
        """As in "portrait of Roe"."""
        key = self.earlier.key
        return self.before.key in ("of", "to") and (key in grammar.EFFIGIES or key in grammar.WORKS)

    @property
    def located(self) -> bool:
        """As in "near Lee", "rue Victor Hugo" and "the steamer Mary Powell"."""
        key = self.before.key
        street = key in grammar.THINGS_BEFORE and not self.english
        return street or self.thing or key in grammar.LOCATIVES[self.language]

    @property
    def thing(self) -> bool:
        """As in "the steamer Mary Powell" and "a pub called Linde"."""
        if self.before.key in grammar.CALLED:
            noun = self.earlier.word
            return noun.common and not (noun.role or noun.function or self.earlier.key in _SOMEBODY)
        if self.after.key in ("the", "(") and self.later.key in grammar.NAMED_THINGS:
            return not self.ahead[2].is_word  # "Rex the dog", but not "Tom (dog handler)"
        apposed = self.before.key == "," and self.third.key in grammar.POSSESSIVES
        return (self.earlier if apposed else self.before).key in grammar.NAMED_THINGS

    @property
    def article(self) -> bool:
        """As in "the Lee", "the 2012 Lee" and "his new John Deere", but not "our Ann"."""
        described = self.before.key[0].isdigit() or self.before.key in _OF_THINGS
        word = self.earlier if described else self.before
        whole = len(self.phrase.core) > 1 and not self.phrase.titled
        owned = self.english and word.key in grammar.POSSESSIVES and (whole or described)
        return owned or word.key in grammar.DETERMINERS[self.language]

    @property
    def owns_name(self) -> bool:
        """As "Spain" does in "Spain's Marta Quintero"."""
        return self.owner and self.after.capital

    @property
    def before_thing(self) -> bool:
        """As in "Calvin Klein billboard": a noun follows, for the word has a plural."""
        plural = re.sub("(?<=[^aeo])y$", "ie", self.after.key) + "s"
        noun = self.before_noun and look_up(plural, "en").inflected
        return noun and self.before.key not in ("and", "&", ",")

    @property
    def before_occasion(self) -> bool:
        """As in "Ann Lee portrait" and "Ann Lee age 3", the way that files are named."""
        counted = self.later.key.isdigit() and len(self.later.key) < 3
        pictured = not grammar.WORKS.isdisjoint((self.after.key, self.later.key))
        dated = self.after.word.calendar or self.later.word.calendar
        return self.before_noun and (counted or pictured or dated or self.after.key == "baby")

    @property
    def product(self) -> bool:
        """As in "PowerShot A620"."""
        return (
            bool(_PRODUCT_CODE.fullmatch(self.after.text))
            and not self.phrase.core[0].word.usual_given
        )

    @property
    def numbered(self) -> bool:
        """As in "Austin Healey 3000": the number is neither an age nor a year."""
        key = self.after.key
        return key.isdigit() and len(key) in (3, 4) and not _YEAR.fullmatch(key)

    @property
    def dated(self) -> bool:
        return any(_YEAR.fullmatch(token.key) for token in self.ahead)

    @property
    def personal_pronoun(self) -> bool:
        """As in "Hoar in his student days"."""
        for token in self.ahead:
            if token.key in _PRONOUNS or token.capital or token.word.role:
                return token.key in _PRONOUNS
        return False

    @property
    def subject(self) -> bool:
        """It opens the sentence, and not just as an adjective."""
        word = self.phrase.core[0].word
        return self.opens and (
            not self.before_noun
            or self.personal_pronoun
            or self.after.key in grammar.EFFIGIES
            or (
                word.given
                and not word.common
                and (word.usual_given or not (word.town or word.proper))
            )
        )

    @property
    def in_clause(self) -> bool:
        """It is the subject or the object of a verb."""
        return not self.preposition and (self.before.word.inflected or self.acts)

    @property
    def firm(self) -> bool:
        """As in "Tallis & Sons", "Johnson & Johnson" and "Victoria and Albert Museum"."""
        if len(self.phrase.core) > 1:
            return False
        twin = ("&", self.phrase.core[0].key)
        if twin in ((self.after.key, self.later.key), (self.before.key, self.earlier.key)):
            return True
        return self.after.key in ("&", "and") and any(
            self.later.capital
            and token.capital
            and (token.key in ("sons", "son") or (token.word.thing and token.word.plain))
            for token in self.ahead[1:3]
        )

    @property
    def rules_out(self) -> bool:
        """No evidence short of a title or a position could make a lone word a person here."""
        word, before = self.phrase.words[-1].word, self.before.key
        return (
            self.firm
            or self.article
            or self.thing
            or (self.located and not self.owner)
            or (self.modifies and not (self.described or self.before_occasion))
            or (self.owns_name and not (word.usual_given or word.usual_surname))
            or ((word.calendar or word.plain) and self.after.key[0].isdigit())  # "April 2009"
            or (before[0].isdigit() and before[-1].isalpha())  # "5D Mark III"
        )
