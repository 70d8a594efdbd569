"""People whom a caption speaks of without saying that the photo shows them."""

import re

from mildml.captions.lexicon import grammar
from mildml.captions.names.grades import FAINT
from mildml.captions.names.runs import Phrase
from mildml.captions.tokens import SENTENCE_ENDS, Token

_HEDGE = "|".join(sorted(grammar.HEDGES))
_HEDGE_BEFORE = re.compile(
    rf"\b(?:{_HEDGE}|or|oder|not|nicht|(?:thought|believed|said|may|might|could)(?: to)? be"
    r"|(?:(?:formerly|previously|once|wrongly|incorrectly|tentatively) \w+|mis\w+ed) as"
    r"|mistaken for|resembl\w+|looks like)(?: [.:,])?$"
)
_HEDGE_AFTER = re.compile(rf"\?|[(\[] (?:\?|(?:{_HEDGE}) [.)\]])|(?:or|oder) (?!so\b)")
_OF = frozenset(["of", "de", "d'", "von", "van"])
# Nouns for people that the tables do not know as such.
_DEPENDANTS = re.compile(
    r"(?:grand)?(?:child(?:ren)?|parents?)|family|wives|pupils?|relatives?|kinder|eltern|familie"
    r"|witwe|enfants|famille|femme|veuve|hijos|familia|viuda|kinderen"
)
_OFFSPRING = re.compile(r"(?:grand)?(?:sons?|daughters?|child(?:ren)?)|sohn|tochter|kinder")
_SENT = frozenset(["sent", "addressed", "mailed", "posted", "inscribed", "dedicated", "letter"])
_ELSEWHERE = re.compile(r"named (?:after|for)|(?:dressed|costume) as|who married|married to")
_HONORIFICS = grammar.SHORT_TITLES | {"miss", "sir", "herr", "frau"}
_LONGEST_TITLE = 12


def doubt_references(tokens: list[Token], phrases: list[Phrase]) -> None:
    """Lower the certainty of owners, relatives and namesakes, and mark guesses as hedged."""
    for last, phrase in zip([None, *phrases], phrases, strict=False):
        if not phrase.certainty:
            continue
        if _is_referred_to(tokens, phrase) or (
            last and (_shares_reference(tokens, last, phrase) or _is_part(tokens, last, phrase))
        ):
            phrase.certainty = min(phrase.certainty, FAINT)
        phrase.hedged = _is_hedged(tokens, phrase)


def _is_hedged(tokens: list[Token], phrase: Phrase) -> bool:
    """As in "possibly Ann Lee", "Ann Lee (?)", "Ann Lee or Sue Dunn" and "not Ann Lee"."""
    before = " ".join(token.key for token in tokens[max(phrase.opening - 3, 0) : phrase.opening])
    after = " ".join(token.key for token in tokens[phrase.last + 1 : phrase.last + 4])
    return bool(_HEDGE_BEFORE.search(before) or _HEDGE_AFTER.match(after))


def _is_referred_to(tokens: list[Token], phrase: Phrase) -> bool:
    """An owner ("Lucy's wedding"), a namesake, a relative, an addressee or a maker."""
    before, earlier = tokens[phrase.opening - 1], tokens[max(phrase.opening - 2, 0)]
    after = tokens[phrase.last + 1]
    if phrase.words[-1].owner or tokens[phrase.last].owner or after.key in grammar.EFFIGIES:
        return True
    if before.key in _OF:
        return earlier.key in grammar.EFFIGIES or _belongs_to(tokens, phrase)
    if _ELSEWHERE.fullmatch(f"{earlier.key} {before.key}"):
        return True
    if before.key in ("to", "for"):
        dedicated = before.key == "to" and before.text.istitle() and not earlier.is_word
        return dedicated or earlier.key in grammar.EFFIGIES or earlier.key in _SENT
    made = before.key == "by" and not earlier.word.inflected
    return made and _follows_a_work(tokens, phrase.opening)


def _belongs_to(tokens: list[Token], phrase: Phrase) -> bool:
    """As in "pupils of", "farm of" and "holding a photo of", but not "Bank of Ghana's Ann Lee"."""
    if phrase.opening < phrase.first and tokens[phrase.opening].key not in _HONORIFICS:
        return False
    *lead, noun = tokens[max(phrase.opening - 5, 0) : phrase.opening - 1]
    if noun.key in grammar.WORKS:
        return any(token.key in ("holding", "holds", "beside", "beneath") for token in lead)
    kin = noun.key.removesuffix("s") in grammar.RELATIVES or _DEPENDANTS.fullmatch(noun.key)
    return bool(kin) or noun.word.thing


def _is_part(tokens: list[Token], actor: Phrase, phrase: Phrase) -> bool:
    """As in "Ida Rowe as Lady Macbeth", but not in "Ida Rowe as Tom Roe looks on"."""
    if phrase.opening != actor.last + 2 or tokens[actor.last + 1].key != "as":
        return False
    after = tokens[phrase.last + 1]
    goes_on = after.key == "," or (after.is_word and not after.word.function)
    return not goes_on and bool(actor.certainty or tokens[actor.opening].first)


def _follows_a_work(tokens: list[Token], index: int) -> bool:
    """As the maker does in "Portrait of a girl by Tom Roe"."""
    for back in range(index - 2, max(index - _LONGEST_TITLE, 0), -1):
        if tokens[back].key in SENTENCE_ENDS:
            break
        if tokens[back].key in grammar.WORKS and tokens[back + 1].key == "of":
            return True
    return False


def _shares_reference(tokens: list[Token], last: Phrase, phrase: Phrase) -> bool:
    """The second of "daughter of Tom and Ann Roe" or of "the home of Mr. and Mrs. Roe"."""
    if phrase.opening != last.last + 2 or tokens[last.last + 1].key not in ("and", "&", "und"):
        return False
    parents = _OFFSPRING.fullmatch(tokens[max(last.opening - 2, 0)].key)
    pair = parents or last.first == last.last
    return bool(pair) and tokens[last.opening - 1].key in _OF and _is_referred_to(tokens, last)
