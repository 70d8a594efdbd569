"""How sure we are, without a model, that a phrase is a person's name."""

from itertools import pairwise

from mildml.captions import grammar
from mildml.captions.context import Context, link_between
from mildml.captions.lexicon import Word, look_up
from mildml.captions.runs import Phrase, find_phrases
from mildml.captions.tokens import LIST_MARK, Token

SURE, LIKELY, FAIR, DOUBTFUL, FAINT = 0.98, 0.9, 0.7, 0.45, 0.3
_QUOTES = {'"': '"', "“": "”", "„": "“", "«": "»"}
_LONGEST_QUOTED_TITLE = 10
_TRANSCRIBING = (":", "inscribed", "captioned", "marked", "labelled", "labeled", "reads")


def spot_people(tokens: list[Token], language: str) -> list[Phrase]:
    """Every possible name, with its certainty. Those at 0 can only be later mentions."""
    quoted = _quoted_titles(tokens)
    phrases = [phrase for phrase in find_phrases(tokens, language) if phrase.first not in quoted]
    contexts = [Context(tokens, phrase, language) for phrase in phrases]
    for phrase, context in zip(phrases, contexts, strict=True):
        judge = _judge_lone_word if len(phrase.core) == 1 else _judge_full_name
        phrase.certainty = 0 if context.firm else judge(phrase, context)
    in_list = any(token.key == LIST_MARK for token in tokens)
    links = [
        (n, n + 1, link)
        for n, (left, right) in enumerate(pairwise(phrases))
        if (link := link_between(tokens, left, right, language))
    ]
    for known, other, link in [*links, *((b, a, link) for a, b, link in reversed(links))]:
        if not contexts[other].rules_out and (
            phrases[known].certainty or not contexts[known].rules_out
        ):
            shared = _judge_companion(
                phrases[known], phrases[other], contexts[other], link, in_list
            )
            phrases[other].certainty = max(phrases[other].certainty, shared)
    return phrases


def _judge_full_name(phrase: Phrase, context: Context) -> float:
    core = phrase.core
    first, last = core[0].word, core[-1].word
    given = (first.given and not (first.plain and first.frequent)) or core[0].initial
    given = given or core[0].key in grammar.ABBREVIATIONS
    surname = not last.plain or (last.surname and not last.frequent)
    personal = (given and surname) or any(token.initial for token in core[1:-1])
    all_plain = all(token.word.plain for token in core)
    if phrase.titled:
        if last.thing and (context.article or context.located):
            return 0
        if context.article and context.modifies_noun and context.language == "en":
            return 0
        return SURE if personal else FAIR if all_plain else LIKELY
    if context.marked:
        return SURE if personal else LIKELY
    national = context.before.owner and context.before.word.region and not last.plain
    if (
        (context.described or (national and not last.proper))
        and not context.modifies
        and not all_plain
    ):
        return SURE if personal else FAIR
    if personal and phrase.opening < phrase.first and context.language != "en":
        return LIKELY  # "la ministre de la Culture Claire Roux"
    if context.article or (context.owns_name and not personal):
        return 0
    if context.located:
        if not personal or last.thing or context.modifies_noun:
            return 0
        # "Shouts at Ann Lee" and "at Ann Lee's wedding", but not "at Victoria Park".
        aimed = context.before.key in ("at", "on") and context.earlier.word.inflected
        return DOUBTFUL if context.owner or (aimed and first.usual_given and last.surname) else 0
    if context.modifies and not (context.before.key == "and" and personal):
        return DOUBTFUL if personal and not context.after.word.thing else 0
    if last.thing:
        return DOUBTFUL if first.usual_given else 0
    return _judge_by_words(core, personal, context)


def _judge_by_words(core: list[Token], personal: bool, context: Context) -> float:
    """A full name about which the context is silent."""
    first, last = core[0].word, core[-1].word
    subject = context.opens or context.company or context.before.owner
    team = context.before.key in ("for", "against", "versus", "vs")
    city = (last.region or last.town) and not last.usual_surname
    # "Hertha Berlin", "against Aston Villa"
    club = (city and not (subject and last.name)) or (team and (last.common or not personal))
    if club and not first.usual_given and not core[0].initial:
        return 0 if last.region or team or not first.given else DOUBTFUL
    if personal:
        if first.common and last.common:
            return FAIR if first.usual_given and last.usual_surname else DOUBTFUL
        if last.name or core[0].initial:
            return SURE
        return LIKELY if first.usual_given and not (last.common or city) else FAIR
    if context.modifies_noun and context.after.word.frequent and not (first.name and last.name):
        return 0
    if first.given and not (first.plain and last.common) and (last.name or not last.frequent):
        return DOUBTFUL if last.plain else FAIR
    if any(token.word.plain for token in core):
        named = (first.given and last.usual_surname) or (first.unknown and not last.frequent)
        acting = named and (context.acts or context.company or context.before.owner)
        return DOUBTFUL if subject and (acting or not (last.common or last.proper)) else 0
    if last.region or first.region:
        return DOUBTFUL if subject and last.name else 0
    if first.name or last.name:
        return LIKELY if subject and first.surname else FAIR if subject else DOUBTFUL
    if context.before.key in ("from", "to", ",", "of") and not (context.depicted or context.acts):
        return 0
    return FAIR if subject and context.acts else DOUBTFUL


def _judge_lone_word(phrase: Phrase, context: Context) -> float:
    token = phrase.core[0]
    word = token.word
    if len(token.key) < 2 or (word.title and not word.usual_surname):
        return 0
    # "Dean of Women", "Tintype of a soldier", but "Huth of Germany".
    if context.after.key == "of" and not phrase.titled and (word.common or not word.name):
        return FAINT if word.unknown and context.later.word.region else 0
    if phrase.titled:
        # "The Queen Mary" is a ship.
        vessel = context.article and context.language == "en" and not context.honorific
        venue = (word.thing and not context.honorific) or (
            context.located and context.before.key != "at"
        )
        if (
            vessel
            or (venue and not context.owner)
            or ((word.calendar or word.nationality) and not word.name)
        ):
            return 0
        return DOUBTFUL if word.plain else LIKELY if word.name else FAIR
    if context.marked and not context.located and not context.preposition:
        return LIKELY if word.name else 0 if word.plain else FAIR
    if context.rules_out or (word.nationality and not word.given):
        return 0
    if context.owns_name and (word.region or not word.usual_given):
        return 0
    if word.calendar and (not word.given or context.preposition):
        return 0
    if context.described and not (word.region or word.plain or word.nationality):
        return LIKELY if word.usual_given else FAIR if word.name else FAINT
    if len(phrase.words) > 1:
        # "De Bruyne", "Pedro II"
        return DOUBTFUL if context.subject or context.company or context.depicted else 0
    if word.region:
        doing = context.subject and (context.acts or context.after.key in ("with", "at", "as"))
        return FAINT if word.name and (doing or (context.company and word.usual_given)) else 0
    if word.given and not word.calendar and not (word.plain and token.first):
        return _judge_given_name(word, context)
    if word.common:
        return FAINT if _is_common_surname(word, context) else 0
    if word.surname:
        if context.subject or context.company or context.depicted or context.owner:
            return DOUBTFUL
        return FAINT if context.in_clause and not word.town else 0
    return FAINT if _is_unlisted_name(token, context) else 0


def _judge_given_name(word: Word, context: Context) -> float:
    if context.subject or context.company:
        return DOUBTFUL if word.common or word.town or not word.usual_given else FAIR
    if context.depicted or (context.owner and not word.plain):
        return DOUBTFUL
    if word.plain or context.modifies_noun or context.before.key == "as":
        return 0
    if (word.town or word.surname) and (context.preposition or not context.before.is_word):
        return 0
    return DOUBTFUL if word.usual_given else FAINT if context.in_clause else 0


def _is_common_surname(word: Word, context: Context) -> bool:
    """Whether "Wood" or "Power" is somebody: only where it is treated as a person would be."""
    if context.language != "en":
        return False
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
    word, after = token.word, context.after
    if context.depicted or (context.company and not context.modifies_noun):
        return not (word.town or word.proper) or context.earlier.key in grammar.EFFIGIES
    if not context.subject:
        return False
    if word.town or word.proper:
        return context.personal_pronoun or after.key in ("with", "as") or after.key.endswith("ing")
    # "Urlaub in Italien" has no function word that English lacks.
    if after.key == "in" and context.later.capital and not context.later.word.proper:
        return not look_up(token.key, "de").common
    described = after.key == "," and context.later.is_word and not context.later.capital
    return (
        after.is_word or described or context.owner or (context.dated and not after.key.isdigit())
    )


def _judge_companion(
    known: Phrase, other: Phrase, context: Context, link: str, in_list: bool
) -> float:
    """People come with people: "Grace and Will", "Ann Lee, Xolile Dlamini and Huth"."""
    core, firm_link = other.core, in_list or link == "and"
    if len(core) > 1:
        if known.certainty < DOUBTFUL or not firm_link or all(t.word.plain for t in core):
            return 0
        return min(known.certainty, LIKELY if in_list else FAIR)
    word, friend = core[0].word, known.core[0].word
    place = word.region or (word.town and not word.usual_given)
    if link == "with" and context.preposition:
        return 0
    both_given = word.given and friend.given and len(known.core) == 1
    if not known.certainty:
        unplaced = not (place or friend.region or friend.town or (word.common and friend.common))
        return DOUBTFUL if both_given and unplaced and not word.calendar and link != "with" else 0
    if both_given and known.certainty >= DOUBTFUL:
        if not (word.usual_given or friend.usual_given) and not in_list:
            return 0 if word.common or place else DOUBTFUL
        if link == "with":
            return DOUBTFUL
        return (FAIR if firm_link else 0) if place else LIKELY
    if friend.usual_given and len(known.core) == 1 and context.company and not place:
        return DOUBTFUL
    if (
        not firm_link
        or (word.nationality and not word.name)
        or (word.title and not word.usual_surname)
    ):
        return 0
    if in_list and known.certainty >= DOUBTFUL and not context.preposition:
        return FAIR if word.name or word.unknown else 0
    if word.plain or place:
        return FAINT if word.name and not word.thing and known.certainty >= FAIR else 0
    if word.usual_given:
        return FAIR
    return min(known.certainty, DOUBTFUL) if word.name or word.unknown else 0


def _quoted_titles(tokens: list[Token]) -> set[int]:
    """The tokens inside short quotations: films, ships, songs, roles."""
    quoted: set[int] = set()
    opening = None
    for index, token in enumerate(tokens):
        if opening is not None and token.key == _QUOTES[tokens[opening].key]:
            whole_caption = opening == 1 and index >= len(tokens) - 3
            transcribed = whole_caption or tokens[opening - 1].key in _TRANSCRIBING
            if index - opening <= _LONGEST_QUOTED_TITLE and not transcribed:
                quoted.update(range(opening, index))
            opening = None
        elif token.key in _QUOTES:
            opening = index
    return quoted
