"""Spotting people without a model: each phrase is judged alone, then by the company it keeps."""

from itertools import pairwise

from mildml.captions.names.context import Context, link_between
from mildml.captions.names.full_names import judge_full_name
from mildml.captions.names.grades import DOUBTFUL, FAINT, FAIR, LIKELY
from mildml.captions.names.lone_words import judge_lone_word
from mildml.captions.names.runs import Phrase, find_phrases
from mildml.captions.tokens import LIST_MARK, Token

_QUOTES = {'"': '"', "“": "”", "„": "“", "«": "»"}
_JOINTS = (",", "and", "&")
_LONGEST_QUOTED_TITLE = 10
_TRANSCRIBING = (":", "inscribed", "captioned", "marked", "labelled", "labeled", "reads")


def spot_people(tokens: list[Token], language: str) -> list[Phrase]:
    """Every possible name, with its certainty. Those at 0 can only be later mentions."""
    quoted = quoted_titles(tokens)
    phrases = [phrase for phrase in find_phrases(tokens, language) if phrase.first not in quoted]
    contexts = [Context(tokens, phrase, language) for phrase in phrases]
    in_list = any(token.key == LIST_MARK for token in tokens)
    for phrase, context in zip(phrases, contexts, strict=True):
        judge = judge_lone_word if len(phrase.core) == 1 else judge_full_name
        phrase.certainty = judge(phrase, context)
        if in_list and _is_listed_given_name(context):
            phrase.certainty = max(phrase.certainty, FAIR)
    links = [
        (left, right, link)
        for left, right in pairwise(contexts)
        if (link := link_between(tokens, left.phrase, right.phrase, language))
    ]
    for known, other, link in [*links, *((b, a, link) for a, b, link in reversed(links))]:
        if other.phrase.certainty >= LIKELY or other.rules_out:
            continue
        if known.phrase.certainty or not known.rules_out:
            shared = _judge_companion(known, other, link, in_list)
            other.phrase.certainty = max(other.phrase.certainty, shared)
    return phrases


def _is_listed_given_name(context: Context) -> bool:
    """As in "L-R: Dad, Jo, me", where no neighbour is a name to vouch for it."""
    (token, *others), after = context.phrase.core, context.after
    alone = not (others or after.is_word or context.thing) and context.before.key in _JOINTS
    place = token.word.region or (token.word.town and not token.word.usual_given)
    return alone and token.word.given and not (place or token.word.calendar or token.word.title)


def _judge_companion(companion: Context, context: Context, link: str, in_list: bool) -> float:
    """People come with people: "Grace and Will", "Ann Lee, Xolile Dlamini and Huth"."""
    known, beside_placed = companion.phrase, companion.marked
    core, close = context.phrase.core, in_list or link == "and"
    if len(core) > 1:
        if known.certainty < DOUBTFUL or not close or all(token.word.plain for token in core):
            return 0
        return min(known.certainty, LIKELY if in_list or beside_placed else FAIR)
    if link == "with" and context.preposition:
        return 0
    word = core[0].word
    place = word.region or (word.town and not word.usual_given)
    if len(known.core) == 1 and (shared := _among_given_names(known, context, link, in_list)):
        return shared
    if not (close and known.certainty):
        return 0
    if (word.nationality and not word.name) or (word.title and not word.usual_surname):
        return 0
    if in_list and known.certainty >= DOUBTFUL and not context.preposition:
        return FAIR if word.name or word.unknown else 0
    if word.plain or place:
        return FAINT if word.name and not word.thing and known.certainty >= FAIR else 0
    if word.usual_given:
        return FAIR
    return min(known.certainty, DOUBTFUL) if word.name or word.unknown else 0


def _among_given_names(known: Phrase, context: Context, link: str, in_list: bool) -> float:
    word, friend = context.phrase.core[0].word, known.core[0].word
    place = word.region or (word.town and not word.usual_given)
    if not (word.given and friend.given):
        # "With Raj, Wei and Carlos": the tables lack many short forms.
        vouched = context.company or (word.unknown and known.certainty >= LIKELY)
        return DOUBTFUL if friend.usual_given and known.certainty and vouched and not place else 0
    if known.certainty < DOUBTFUL:
        # Neither is enough alone.
        doubts = place or friend.region or friend.town or (word.common and friend.common)
        return 0 if doubts or word.calendar or link == "with" else DOUBTFUL
    if not (word.usual_given or friend.usual_given or in_list):
        return 0 if word.common or place else DOUBTFUL
    if link == "with":
        return DOUBTFUL
    if place:
        return FAIR if in_list or link == "and" else 0
    return LIKELY


def quoted_titles(tokens: list[Token]) -> set[int]:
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
