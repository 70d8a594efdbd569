"""People who have no name of their own in a caption: "Mum", and the "Mr." of "Mr. and Mrs. Roe"."""

from dataclasses import replace
from itertools import pairwise

from mildml.captions.lexicon import grammar
from mildml.captions.names.address import form_of_address, kind_of_elder, spell_elder
from mildml.captions.names.context import Context, link_between
from mildml.captions.names.grades import DOUBTFUL, FAIR, LIKELY
from mildml.captions.names.runs import Phrase
from mildml.captions.tokens import Token
from mildml.wordlists import ELDERS, WOMENS_TITLES


def add_family(tokens: list[Token], phrases: list[Phrase], language: str) -> list[Phrase]:
    """The phrases, and one more for each such person, in the order of the text."""
    phrases = phrases[:1] + [p for a, p in pairwise(phrases) if not _is_her_own(tokens, a, p)]
    _share_title(tokens, phrases, language)
    _share_surname(tokens, phrases)
    at = {index: p for p in phrases for index in range(p.opening, p.last + 1)}
    for index, token in enumerate(tokens):
        elder = token.is_word and kind_of_elder(token)
        if not (elder or token.word.title or token.key == "m."):
            continue
        known = at.get(index)
        if known and token.key == "mr" and tokens[index + 1].key == "mrs":  # "Mr_Mrs_Penn.jpg"
            known.opening = index + 1
            at[index] = _spouse(tokens, index, known, language) or known
            continue
        if known and known.certainty and (known.opening, known.last) != (index, index):
            continue
        joined = tokens[index + 1].key in grammar.AND[language] | {"/"}
        partner = at.get(index + 2) if joined else None
        if found := partner and _spouse(tokens, index, partner, language):
            at[index] = found
        elif elder and (found := _elder(tokens, index, at, language)):
            at[index] = known if known and known.certainty > found.certainty else found
    return sorted({p.first: p for p in at.values()}.values(), key=lambda p: p.first)


def _share_title(tokens: list[Token], phrases: list[Phrase], language: str) -> None:
    """Each of "Mesdames Tom Roe, Leo Marsh and Bob Hall" is a wife."""
    title = None
    for last, phrase in zip([None, *phrases], phrases, strict=False):
        if tokens[phrase.first - 1].key in ("mesdames", "mmes"):
            title = replace(tokens[phrase.first - 1], key="mme" if language == "fr" else "mrs")
        elif phrase.titled or not (last and title and link_between(tokens, last, phrase, language)):
            title = None
        if title:
            phrase.address = form_of_address([title], phrase.core, language)


def _share_surname(tokens: list[Token], phrases: list[Phrase]) -> None:
    """Beside Grandma Hollis, the "Hollis" of "Grandpa Hollis" is a surname too."""
    surnames = {p.core[0].key for p in phrases if p.address and len(p.core) == 1}
    for phrase in phrases:
        title = tokens[phrase.first - 1]
        if len(phrase.core) == 1 and phrase.core[0].key in surnames and kind_of_elder(title):
            phrase.address = phrase.address or spell_elder([title])


def _is_her_own(tokens: list[Token], wife: Phrase, phrase: Phrase) -> bool:
    """The second name of one woman: "Mrs. Walter Penn (Ida Rowe)"."""
    bracketed = phrase.opening == wife.last + 2 and tokens[wife.last + 1].key == "("
    return bracketed and bool(wife.address or phrase.address)


def _spouse(tokens: list[Token], index: int, partner: Phrase, language: str) -> Phrase | None:
    """The first of a couple who share the name after the second title."""
    title, other = tokens[index], tokens[partner.opening]
    if not (partner.titled and partner.certainty) or partner.opening == partner.first:
        return None
    if kind := kind_of_elder(title):
        couple = bool(partner.address) and kind == kind_of_elder(tokens[partner.first - 1])
    else:
        one_wife = (title.key in WOMENS_TITLES) != (other.key in WOMENS_TITLES)
        couple = one_wife and title.capital and title.key not in grammar.RELATIVES
    if not couple:
        return None
    if len(partner.core) == 1 and partner.core[0].word.usual_given and _names_her(tokens, partner):
        partner.address, partner.titled = "", False
        return None
    partner.coupled = True
    # "Mr. and Mrs. Ida Penn" does not give his name.
    borrowed = partner.address or title.key in WOMENS_TITLES
    words = partner.words if borrowed else partner.core[-1:]
    spouse = replace(partner, opening=index, first=index, last=index, words=words, nickname="")
    titles = tokens[index - (tokens[index - 1].key == "great") : index + 1]
    spouse.address = form_of_address(titles, spouse.core, language)
    return spouse


def _names_her(tokens: list[Token], phrase: Phrase) -> bool:
    """As in "Mr. and Mrs. Walter and Ida Penn"."""
    joint, *name = tokens[phrase.last + 1 : phrase.last + 4]
    return joint.key in ("and", "&") and all(t.capital and not t.word.title for t in name)


def _elder(tokens: list[Token], index: int, at: dict[int, Phrase], language: str) -> Phrase | None:
    """A family word that is used as a name."""
    first = index
    while tokens[first - 1].key == "great" and index - first < 3:
        first -= 1
    phrase = Phrase(first, first, index, tokens[first : index + 1], titled=True)
    context = Context(tokens, phrase, language)
    if _is_no_name(context) or _is_alias(tokens, phrase, at):
        return None
    phrase.certainty = _judge_elder(context)
    if context.preposition and not (context.depicted or context.marked):  # "a letter to Mum"
        phrase.certainty = min(phrase.certainty, DOUBTFUL)
    return phrase if phrase.certainty else None


def _is_no_name(context: Context) -> bool:
    """As in "her mum", "the grandma", "Mother's Day" and "Mother Teresa"."""
    token, before, after = context.phrase.words[-1], context.before, context.after
    opener = before.word.calendar or (before.first and before.word.plain)  # "Visiting Grandma"
    dated = after.word.calendar and token.key not in grammar.ALSO_NOUNS
    return (
        before.owner
        or before.key in grammar.THEIRS
        or after.key in ("of", "day")
        or context.article
        or (context.modifies and not context.before_occasion)
        or (context.located and not token.owner)
        or (after.capital and not (token.owner or dated or kind_of_elder(after)))
        or (before.capital and not (opener or kind_of_elder(before)))
    )


def _judge_elder(context: Context) -> float:
    token, language = context.phrase.words[-1], context.language
    joints = grammar.AND[language] | grammar.COMPANY[language] | {","}
    sides = ((context.before, context.earlier), (context.after, context.later))
    beside = [other for joint, other in sides if joint.key in joints]
    written = token.text[0].isupper()
    if context.before.key in grammar.OURS or context.marked or any(map(_is_kin, beside)):
        return LIKELY
    if token.key in grammar.ALSO_NAMES:  # "Gettysburg, Pa."
        return FAIR if written and token.first and not context.before_noun else 0
    if token.key not in grammar.ALSO_NOUNS:
        return LIKELY if token.capital or any(other.capital for other in beside) else 0
    if not written or context.before_noun:
        return 0
    if not token.first and token.text.istitle():
        return LIKELY
    with_stranger = any(other.word.role or not other.capital for other in beside)
    return 0 if with_stranger and context.after.key != "," else FAIR


def _is_kin(token: Token) -> bool:
    return token.key in ("me", "i") or token.key in ELDERS


def _is_alias(tokens: list[Token], phrase: Phrase, at: dict[int, Phrase]) -> bool:
    """It only says who another is: "Ida Rowe (Grandma)", "Grandma (Ida Rowe)", "my mum, Ida"."""
    start = phrase.first - (tokens[phrase.first - 1].key in grammar.OURS)
    before, after = tokens[start - 1].key, tokens[phrase.last + 1].key
    earlier, later = at.get(start - 2), at.get(phrase.last + 2)
    apposed = "(," if start < phrase.first or tokens[phrase.last].text.islower() else "("
    labelled = after in ("-", "–", "=") and start == 1 and later is not None and len(later.core) > 1
    beside = [earlier] * (before in apposed) + [later] * (after in apposed or labelled)
    return any(p and p.certainty and not kind_of_elder(p.words[-1]) for p in beside)
