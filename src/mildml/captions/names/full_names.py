"""How sure it is that two or more words name a person. 0 means that they do not."""

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import Word, is_place_or_firm
from mildml.captions.names.context import Context
from mildml.captions.names.grades import DOUBTFUL, FAINT, FAIR, LIKELY, SURE
from mildml.captions.names.runs import Phrase


def judge_full_name(phrase: Phrase, context: Context) -> float:
    """Cues for a person first, then cues against, and only then the words themselves."""
    personal = _has_personal_form(phrase)
    certainty = _cues_for(phrase, personal, context)
    if certainty is None:
        certainty = _cues_against(phrase, personal, context)
    if certainty is not None:
        return certainty
    if personal:
        return _judge_personal_form(phrase, context)
    first, last = phrase.core[0].word, phrase.core[-1].word
    if any(token.word.plain for token in phrase.core):
        return _judge_dictionary_words(first, last, context)
    return _judge_proper_words(first, last, context)


def _has_personal_form(phrase: Phrase) -> bool:
    """A given name or an initial, and then something that could be a surname."""
    opening, last = phrase.core[0], phrase.core[-1].word
    given = opening.word.given and not (opening.word.plain and opening.word.frequent)
    given = given or opening.initial or opening.key in grammar.ABBREVIATIONS
    surname = not last.plain or (last.surname and not last.frequent)
    surname = surname or phrase.words[-2].key in grammar.PARTICLES
    return (given and surname) or any(token.initial for token in phrase.core[1:-1])


def _cues_for(phrase: Phrase, personal: bool, context: Context) -> float | None:
    last = phrase.core[-1].word
    all_plain = all(token.word.plain for token in phrase.core)
    if phrase.titled:
        # "At Queen Anne Park", "the King Edward locomotive"
        odd = last.thing or (not personal and phrase.core[0].word.plain)
        venue = odd and (context.article or context.located)
        if venue or (context.article and context.before_noun and context.english):
            return 0
        return SURE if personal else FAIR if all_plain else LIKELY
    if context.thing:
        return 0
    if context.marked:
        return SURE if personal else LIKELY
    # "Jamaica's Usain Frater"
    national = context.before.owner and context.before.word.region
    described = context.described or (national and not (last.plain or last.proper))
    if described and not (context.modifies or all_plain):
        return SURE if personal else FAIR
    if personal and phrase.opening < phrase.first and not context.english:
        return LIKELY  # "la ministre de la Culture Claire Roux"
    return None


def _cues_against(phrase: Phrase, personal: bool, context: Context) -> float | None:
    first, last = phrase.core[0].word, phrase.core[-1].word
    if context.product or context.article or (context.owns_name and not personal):
        return 0
    if context.located:
        if not personal or last.thing or context.before_noun:
            return 0
        # "Shouts at Ann Lee" and "at Ann Lee's wedding", but not "at Victoria Park".
        aimed = context.before.key in ("at", "on") and context.earlier.word.inflected
        aimed = aimed and first.usual_given and last.surname
        return DOUBTFUL if context.owner or (aimed and not _is_namesake(phrase)) else 0
    if context.numbered and not first.usual_given:
        return FAINT
    if _spelled(phrase) in grammar.EPONYMS:
        return FAIR if context.acts and not context.before_thing else FAINT
    if context.before_occasion and personal and not last.thing:
        return None
    if context.modifies and not (context.before.key == "and" and personal):
        return FAINT if personal and not context.after.word.thing else 0
    if last.thing:
        # "Harriet Lane"
        if first.usual_given and last.usual_surname and not first.region:
            return LIKELY if context.acts else FAIR
        return FAINT if first.usual_given else 0
    # "Hertha Berlin", "against Aston Villa"
    team = context.before.key in ("for", "against", "versus", "vs")
    club = (team and (last.common or not personal)) or (
        _is_city(last) and not (last.name and _is_prominent(context))
    )
    if club and not first.usual_given and not any(token.initial for token in phrase.core):
        return 0 if last.region or team or not first.given else DOUBTFUL
    return None


def _judge_personal_form(phrase: Phrase, context: Context) -> float:
    first, last = phrase.core[0].word, phrase.core[-1].word
    if _is_namesake(phrase) and not context.acts:
        return FAINT
    if context.before_thing and not context.before_occasion:
        return FAINT
    if first.calendar and not last.usual_surname:
        return DOUBTFUL
    if first.common and last.common:
        if not (first.usual_given and last.surname):
            return DOUBTFUL
        return LIKELY if first.proper and last.usual_surname else FAIR
    if last.name or phrase.core[0].initial:
        return SURE
    given = first.usual_given or (not first.common and _is_prominent(context))
    return LIKELY if given and not (last.common or _is_city(last)) else FAIR


def _judge_dictionary_words(first: Word, last: Word, context: Context) -> float:
    if last.plain and not last.name and (last.frequent or last.inflected):
        # "Jack Straw speaks", but not "Victoria Sponge".
        introduced = context.opens and context.after.word.function and not last.inflected
        told = context.acts or (introduced and first.usual_given and not first.region)
        return DOUBTFUL if first.given and told and not context.preposition else 0
    if first.plain and not first.name and (_is_city(last) or last.common or context.preposition):
        return 0
    if _is_adjective(first, last, context):
        return 0
    if first.given and not (first.plain and last.common):
        return DOUBTFUL if last.plain else LIKELY if last.usual_surname else FAIR
    if last.surname and not last.common and context.acts:
        return DOUBTFUL  # "Buzz Hargrove speaks"
    named = (first.given and last.usual_surname) or (
        (first.unknown or first.name) and not last.frequent
    )
    acting = named and (context.acts or context.company or context.before.owner)
    return (
        DOUBTFUL if _is_prominent(context) and (acting or not (last.common or last.proper)) else 0
    )


def _judge_proper_words(first: Word, last: Word, context: Context) -> float:
    """Names that the tables lack, mostly."""
    prominent = _is_prominent(context)
    if _is_adjective(first, last, context):
        return 0
    if last.region or first.region:
        return DOUBTFUL if prominent and last.name else 0
    # "Massey Ferguson": firms are named for their partners.
    partners = first.usual_surname and last.usual_surname and not first.given
    if partners and not (context.acts or context.company or context.personal_pronoun):
        return DOUBTFUL
    if first.name or last.name:
        return (
            LIKELY
            if prominent and (first.surname or last.surname)
            else FAIR
            if prominent
            else DOUBTFUL
        )
    if context.before.key in ("from", "to", ",", "of") and not (context.depicted or context.acts):
        return 0
    unlisted = first.unknown and last.unknown and context.after.word.function
    return FAIR if prominent and (context.acts or context.greeted or unlisted) else DOUBTFUL


def _spelled(phrase: Phrase) -> str:
    return " ".join(token.key for token in phrase.core).replace("-", " ")


def _is_namesake(phrase: Phrase) -> bool:
    """As "Monte Carlo" is."""
    return is_place_or_firm(_spelled(phrase))


def _is_adjective(first: Word, last: Word, context: Context) -> bool:
    """As in "Konica Minolta digital camera"."""
    return context.before_noun and context.after.word.frequent and not (first.name and last.name)


def _is_city(word: Word) -> bool:
    return (word.region or word.town) and not word.usual_surname


def _is_prominent(context: Context) -> bool:
    return context.opens or context.company or context.before.owner or context.greeted
