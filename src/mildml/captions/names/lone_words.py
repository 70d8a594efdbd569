"""How sure it is that one word names a person. 0 means that it does not.

Without a title, a position or a description, a lone word is never better than FAIR, and reaches
that only as a usual given name that is neither a word nor a place.
"""

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import Word, is_german_noun, look_up
from mildml.captions.names.context import Context
from mildml.captions.names.grades import DOUBTFUL, FAINT, FAIR, LIKELY
from mildml.captions.names.runs import Phrase
from mildml.captions.tokens import Token


def judge_lone_word(phrase: Phrase, context: Context) -> float:
    token = phrase.core[0]
    word = token.word
    if context.firm or len(token.key) < 2 or (word.title and not word.usual_surname):
        return 0
    if word.thing and token.key in grammar.ABBREVIATIONS:
        return 0
    if context.thing:
        return 0
    if phrase.titled:
        return _judge_titled(word, context)
    # "Dean of Women" and "Tintype of a soldier", but "Huth of Germany".
    if context.after.key == "of" and (word.common or not word.name):
        return FAINT if word.unknown and context.later.word.region else 0
    if context.marked and not (context.located or context.preposition):
        return LIKELY if word.name else 0 if word.plain else DOUBTFUL
    if context.opposed and word.surname and not word.region:
        return FAIR
    if _is_something_else(word, context):
        return 0
    if context.described and not (
        word.region or word.nationality or (word.plain and not word.given)
    ):
        return LIKELY if word.usual_given else FAIR if word.name else DOUBTFUL
    if len(phrase.words) > 1:
        # "De Bruyne", "Pedro II"
        return DOUBTFUL if context.subject or context.company or context.depicted else 0
    return _judge_bare_word(token, context)


def _judge_titled(word: Word, context: Context) -> float:
    ship = context.article and context.english and not context.honorific  # "the Queen Mary"
    venue = word.thing and not context.honorific  # "Soldier Field"
    venue = venue or (context.located and context.before.key != "at")
    if ship or context.product or (venue and not context.owner):
        return 0
    if (word.calendar or word.nationality) and not word.name:
        return 0
    if context.phrase.address in ("Gran", "Pop") and not word.name:  # "Gran Canaria"
        return 0
    if word.plain:
        return DOUBTFUL if word.name or context.english else 0
    return LIKELY if word.name else FAIR


def _is_something_else(word: Word, context: Context) -> bool:
    return (
        context.rules_out
        or (context.opens and context.later.key == ":" and _is_heading(word, context.after))
        or (word.nationality and not word.given)
        or (context.owns_name and (word.region or not word.usual_given))
        or (word.calendar and (not word.given or context.preposition))
    )


def _is_heading(word: Word, after: Token) -> bool:
    """As "Från vänster:" is, in a language that the tables lack."""
    return after.is_word and not (after.capital or after.word.inflected or word.usual_surname)


def _judge_bare_word(token: Token, context: Context) -> float:
    word = token.word
    if word.region:
        doing = context.subject and (context.acts or context.after.key in ("with", "at", "as"))
        return FAINT if word.name and (doing or (context.company and word.usual_given)) else 0
    if word.given and not word.calendar and not (word.plain and token.first):
        certainty = _judge_given_name(word, context)
        alone = not (context.acts or context.company)
        return min(certainty, FAINT) if alone and is_german_noun(token.key) else certainty
    if word.common:
        pastime = token.key.endswith("ing") and not word.usual_surname  # "Camping with Ann"
        return FAINT if context.english and not pastime and _is_common_surname(word, context) else 0
    if word.surname:
        if context.subject or context.company or context.depicted or context.owner:
            return DOUBTFUL
        return FAINT if context.in_clause and not word.town else 0
    return FAINT if _is_unlisted_name(token, context) else 0


def _judge_given_name(word: Word, context: Context) -> float:
    if word.common and context.after.key in ("over", "across", "above"):
        return 0  # "Dawn over the bay"
    if context.subject or context.company:
        return DOUBTFUL if word.common or word.town or not word.usual_given else FAIR
    if context.depicted or (context.owner and not word.plain):
        return DOUBTFUL
    if word.plain or context.before_noun or context.before.key == "as":
        return 0
    could_be_place = word.town or (word.surname and not word.usual_given)
    if could_be_place and (context.preposition or not context.before.is_word):
        return 0
    return DOUBTFUL if word.usual_given or context.in_clause else 0


def _is_common_surname(word: Word, context: Context) -> bool:
    """Whether "Wood" or "Power" is somebody: only where it is treated as a person would be."""
    if context.subject and context.personal_pronoun and not word.inflected and not word.role:
        return word.surname or not word.frequent
    if not word.surname:
        return False
    if context.depicted or (context.owner and word.usual_surname):
        return True
    if not context.subject:
        return False
    key = context.after.key
    if key in ("as", "with") or (context.acts and key.endswith("ing")):
        return word.usual_surname or context.dated or context.later.capital
    if word.usual_surname and word.proper and (context.acts or key in ("at", "in", "during")):
        return True
    return context.dated and key in ("in", "c.", "circa", "(", "at") and not word.thing


def _is_unlisted_name(token: Token, context: Context) -> bool:
    word, after, later = token.word, context.after, context.later
    tool = context.earlier.key.endswith(("ed", "aken"))  # "Edited with Snapseed"
    if context.depicted or (context.company and not context.before_noun and not tool):
        return not (word.town or word.proper) or context.earlier.key in grammar.EFFIGIES
    if not context.subject:
        return False
    if word.town or word.proper:
        return context.personal_pronoun or after.key in ("with", "as") or after.key.endswith("ing")
    # "Urlaub in Italien" has no function word that English lacks.
    if after.key == "in" and later.capital and not later.word.proper:
        return not look_up(token.key, "de").common
    apposed = after.key == "," and later.is_word and not later.capital
    return after.is_word or apposed or context.owner or (context.dated and not after.key.isdigit())
