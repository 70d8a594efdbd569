"""How sure we are, without a model, that a phrase is a person's name."""

import re
from itertools import pairwise

from mildml.captions import grammar
from mildml.captions.lexicon import look_up
from mildml.captions.runs import Phrase, find_phrases
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token

SURE, LIKELY, FAIR, DOUBTFUL, FAINT = 0.98, 0.9, 0.7, 0.45, 0.3
_YEAR = re.compile(r"(?:1[5-9]|20)\d\ds?")
_QUOTES = {'"': '"', "“": "”", "„": "“", "«": "»"}
_LONGEST_QUOTED_TITLE = 10


def spot_people(tokens: list[Token], language: str) -> list[Phrase]:
    """Every possible name, with its certainty. Those at 0 can only be later mentions."""
    quoted = _quoted_titles(tokens)
    phrases = [phrase for phrase in find_phrases(tokens, language) if phrase.first not in quoted]
    for phrase in phrases:
        judge = _judge_lone_word if len(phrase.core) == 1 else _judge_full_name
        phrase.certainty = judge(phrase, _Context(tokens, phrase, language))
    in_list = any(token.key == LIST_MARK for token in tokens)
    pairs = [(a, b) for a, b in pairwise(phrases) if coordinated(tokens, a, b, language)]
    for known, other in [*pairs, *((b, a) for a, b in reversed(pairs))]:
        _share_certainty(known, other, _Context(tokens, other, language), in_list)
    return phrases


def coordinated(tokens: list[Token], left: Phrase, right: Phrase, language: str) -> bool:
    """Whether only a comma or an "and" lies between two phrases."""
    if not 1 < right.opening - left.last <= 4:
        return False
    between = tokens[left.last + 1 : right.opening]
    return all(
        t.key in (",", ";", POSITION_MARK) or t.key in grammar.AND[language] for t in between
    )


class _Context:
    """What the words around a phrase say about it."""

    def __init__(self, tokens: list[Token], phrase: Phrase, language: str) -> None:
        self.language = language
        self.before = before = tokens[phrase.opening - 1]
        self.earlier = earlier = tokens[max(phrase.opening - 2, 0)]
        self.after = after = tokens[phrase.last + 1]
        self.later = later = tokens[min(phrase.last + 2, len(tokens) - 1)]
        self.owner = phrase.words[-1].owner
        self.opens = tokens[phrase.opening].first or before.key in (":", LIST_MARK)
        self.ends = not after.is_word
        self.marked = (
            before.key == LIST_MARK
            or after.key == POSITION_MARK
            or (after.key == "," and later.key == POSITION_MARK)
        )
        self.described = (before.word.role and not before.word.thing and not before.owner) or (
            before.key == "," and earlier.key in grammar.RELATIVES and not earlier.capital
        )
        self.company = before.key in grammar.COMPANY[language]
        self.preposition = before.key in grammar.PREPOSITIONS[language]
        self.located = before.key in grammar.LOCATIVES[language] or (
            before.key in grammar.THINGS_BEFORE and language != "en"
        )
        self.article = before.key in grammar.DETERMINERS[language] or (
            before.key[0].isdigit() and earlier.key in grammar.DETERMINERS[language]
        )
        # "Wood in 1940", "Huth training": the caption is about this word.
        self.dated = any(_YEAR.fullmatch(t.key) for t in tokens[phrase.last + 1 : phrase.last + 5])
        content = after.is_word and not (after.capital or after.word.function or self.owner)
        self.acts = content and (after.word.inflected or language != "en") and not after.word.role
        # "Red Sox pitcher", "Morgan Stanley headquarters"
        self.modifies = content and language == "en" and (after.word.role or after.word.thing)
        self.modifies_noun = content and not self.acts
        # "Spain's Marta Quintero"
        self.owns_name = self.owner and after.capital
        self.firm = "&" in (after.key, before.key) and later.key in ("sons", "son", "co", "company")


def _judge_full_name(phrase: Phrase, context: _Context) -> float:
    core = phrase.core
    first, last = core[0].word, core[-1].word
    given = (first.given and not (first.plain and first.frequent)) or core[0].initial
    given = given or core[0].key in grammar.ABBREVIATIONS
    surname = not last.plain or (last.surname and not last.frequent)
    personal = (given and surname) or any(token.initial for token in core[1:-1])
    plain_words = sum(token.word.plain for token in core)
    if context.firm:
        return 0
    if phrase.titled:
        if last.thing and (context.article or context.located):
            return 0
        if context.article and context.modifies_noun and context.language == "en":
            return 0
        return SURE if personal else LIKELY if plain_words < len(core) else FAIR
    if context.marked:
        return SURE if personal else LIKELY
    if context.described and not context.modifies and plain_words < len(core):
        return SURE if personal else FAIR
    if context.article or (context.owns_name and not personal):
        return 0
    if context.located:
        # "Shouts at Ann Lee" and "at Ann Lee's wedding", but not "at Victoria Park".
        aimed = context.before.key in ("at", "on", "bei", "a") and not last.thing
        if personal and aimed and last.surname and context.earlier.word.inflected:
            return 0 if context.modifies_noun else DOUBTFUL
        return DOUBTFUL if personal and context.owner and not last.thing else 0
    if context.modifies and not (context.before.key in grammar.AND["en"] and personal):
        return DOUBTFUL if personal and not context.after.word.thing else 0
    if last.thing:
        return 0 if context.preposition and not first.usual_given else DOUBTFUL
    if personal:
        if first.common and last.common:
            return FAIR if first.usual_given and last.usual_surname else DOUBTFUL
        return SURE if last.name or not (last.common or last.region or last.town) else FAIR
    if first.given and (last.name or not last.frequent):
        return DOUBTFUL if last.plain else FAIR
    subject = context.opens or context.company or context.before.owner
    if plain_words:
        return DOUBTFUL if subject and last.surname and not last.plain else 0
    if last.region or first.region:
        return DOUBTFUL if subject and last.name else 0
    if first.name or last.name:
        return LIKELY if subject and first.surname else FAIR if subject else DOUBTFUL
    if context.before.key in ("for", "from", "to", "against", ","):
        return 0
    return FAIR if subject and context.acts else DOUBTFUL


def _judge_lone_word(phrase: Phrase, context: _Context) -> float:
    token = phrase.core[0]
    word = token.word
    if context.firm or len(token.key) < 2:
        return 0
    if phrase.titled:
        if word.calendar and not word.name or (word.nationality and not word.name):
            return 0
        if context.article and context.language == "en" and not word.name:
            return 0
        return LIKELY if word.name and not word.plain else FAIR if not word.plain else DOUBTFUL
    if word.title and not word.usual_surname:
        return 0
    if context.marked and not context.located and not context.preposition:
        return 0 if word.plain and not word.name else LIKELY if word.name else FAIR
    if word.calendar and (not word.given or context.after.key[0].isdigit() or context.preposition):
        return 0
    if context.article or (word.nationality and not word.given):
        return 0
    if context.owns_name and not (word.name and not word.region and not word.town):
        return 0
    if context.located and not context.owner:
        return 0
    if context.modifies and not context.described:
        return 0
    is_given = word.given and not word.plain and not word.calendar
    if context.described and not word.region and (word.name or word.unknown) and not word.frequent:
        return LIKELY if is_given else FAIR if word.surname else FAINT
    subject = context.opens and (not context.modifies_noun or context.after.key in grammar.EFFIGIES)
    if word.region:
        doing = context.company or (subject and context.after.key in ("with", "at", "as"))
        return FAINT if word.name and (doing or (subject and context.acts and is_given)) else 0
    depicted = context.before.key == "of" and (
        context.earlier.key in grammar.EFFIGIES or context.earlier.key in grammar.WORKS
    )
    if is_given:
        ambiguous = word.common or word.town or not word.usual_given
        if context.before.key in (",", "(", "to", "from", "for", "of", "de") and word.town:
            return FAINT if depicted else 0
        if context.modifies_noun and word.common:
            return 0
        if subject or context.company:
            return DOUBTFUL if ambiguous else FAIR
        return DOUBTFUL if word.usual_given else FAINT
    if word.plain:
        bare = subject and context.dated and context.after.key in ("in", "c.", "circa", ",", "(")
        acting = subject and context.acts and context.after.key.endswith("ing") and context.dated
        return FAINT if word.surname and (bare or acting or depicted) else 0
    if word.surname:
        if word.common:
            told = subject and (context.dated or context.after.word.function or context.acts)
            return FAINT if context.language == "en" and (told or depicted or context.owner) else 0
        if subject or context.company or depicted or context.owner:
            return DOUBTFUL
        return 0 if context.preposition or word.town or not context.before.is_word else FAINT
    if word.town or word.common:
        return 0
    if depicted or (context.company and not word.proper and not context.modifies_noun):
        return FAINT
    if not subject or _is_german_noun(token, context):
        return 0
    told = context.after.word.function or context.acts or context.owner
    if word.proper:
        return FAINT if context.acts or context.owner or context.after.key == "with" else 0
    return FAINT if told or (context.dated and not context.after.key[0].isdigit()) else 0


def _is_german_noun(token: Token, context: _Context) -> bool:
    """ "Urlaub in Italien" has no function word that English lacks."""
    undecided = (
        context.after.key == "in" and context.later.capital and not context.later.word.proper
    )
    return undecided and look_up(token.key, "de").common


def _share_certainty(known: Phrase, other: Phrase, context: _Context, in_list: bool) -> None:
    """People are listed with people: "Grace and Will", "Ann Lee, Xolile Dlamini and Huth"."""
    if known.certainty < DOUBTFUL or other.certainty >= LIKELY or context.firm:
        return
    core = other.core
    word = core[-1].word
    if context.located or context.article or context.modifies or context.owns_name:
        return
    beside_and = not grammar.AND[context.language].isdisjoint(
        (context.before.key, context.after.key)
    )
    if len(core) > 1:
        if (beside_and or in_list) and not all(token.word.plain for token in core):
            other.certainty = max(
                other.certainty, min(known.certainty, LIKELY if in_list else FAIR)
            )
        return
    if word.calendar and context.after.key[0].isdigit():
        return
    both_given = word.given and len(known.core) == 1 and known.core[0].word.given
    place = word.region or word.town
    if both_given and (beside_and or in_list or not place):
        agreed = word.usual_given or known.core[0].word.usual_given
        other.certainty = max(other.certainty, LIKELY if agreed and not place else FAIR)
    elif beside_and and word.given and not context.preposition:
        other.certainty = max(other.certainty, FAIR)
    elif (beside_and or in_list) and not (word.plain or word.region or word.nationality):
        if word.name or word.unknown:
            other.certainty = max(other.certainty, FAIR if in_list else DOUBTFUL)


def _quoted_titles(tokens: list[Token]) -> set[int]:
    """The tokens inside short quotations: films, ships, songs, roles."""
    quoted: set[int] = set()
    opening = None
    for index, token in enumerate(tokens):
        if opening is not None and token.key == _QUOTES[tokens[opening].key]:
            whole_caption = opening == 1 and index >= len(tokens) - 3
            if index - opening <= _LONGEST_QUOTED_TITLE and not whole_caption:
                quoted.update(range(opening, index))
            opening = None
        elif token.key in _QUOTES:
            opening = index
    return quoted
