"""A caption to its people: the steps in order."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from mildml.captions.casing import recased, restore_capitals
from mildml.captions.names.credits import blank_credits
from mildml.captions.names.evidence import spot_people
from mildml.captions.names.grades import FAINT
from mildml.captions.names.joining import complete_names, group_mentions, spell
from mildml.captions.names.roster import Roster
from mildml.captions.names.runs import Phrase
from mildml.captions.positions.markers import Marker, find_markers
from mildml.captions.positions.mending import mend_lists
from mildml.captions.positions.placing import place_people
from mildml.captions.text import overwrite, plain_text
from mildml.captions.tokens import LIST_MARK, POSITION_MARK, Token, guess_language, tokenize
from mildml.mention import Mention
from mildml.position import Position


@dataclass(frozen=True, slots=True)
class _Caption:
    text: str
    language: str
    markers: list[Marker]
    tokens: list[Token]


def find_names(
    caption: str, *, model: str | Path | None = None, roster: Roster | None = None
) -> list[Mention]:
    """The people whom a caption names, in mention order.

    `model` is a token-classification model's name on the Hugging Face hub, or its folder, to spot
    names in place of the built-in rules. A `roster`'s names are found besides. A caption past
    `MAX_CAPTION_LENGTH` raises `UnreadableFile`.
    """
    return find_names_in([caption], model=model, roster=roster)[0]


def find_names_in(
    captions: Iterable[str], *, model: str | Path | None = None, roster: Roster | None = None
) -> list[list[Mention]]:
    """`find_names` for many captions, which a model reads faster in batches."""
    if model is None:
        return [_people(c, spot_people(c.tokens, c.language), roster) for c in map(_read, captions)]
    from mildml.captions.names.model import phrases_from, tag_people

    read = [_read(caption) for caption in captions]
    tagged = tag_people([recased(caption.text, caption.tokens) for caption in read], str(model))
    return [
        _people(caption, phrases_from(caption.tokens, spans, caption.language), roster)
        for caption, spans in zip(read, tagged, strict=True)
    ]


def _read(caption: str) -> _Caption:
    text = plain_text(caption)
    uncredited = blank_credits(text)
    language = guess_language(uncredited)
    markers = find_markers(uncredited, language)
    marks = [(m.start, m.end, LIST_MARK if m.heads else POSITION_MARK) for m in markers]
    tokens = tokenize(overwrite(uncredited, marks), language)
    restore_capitals(tokens, language)
    return _Caption(text, language, markers, mend_lists(tokens))


def _people(caption: _Caption, phrases: list[Phrase], roster: Roster | None) -> list[Mention]:
    tokens, language = caption.tokens, caption.language
    if roster and roster.spellings:
        phrases = roster.vouch(tokens, phrases, language)
    people = group_mentions(tokens, complete_names(tokens, phrases, language), language)
    mentions = sorted((phrase for person in people for phrase in person), key=lambda p: p.first)
    positions = place_people(tokens, mentions, caption.markers, language)
    positions = _for_couples(mentions, positions)
    stated = {phrase.first: position for phrase, position in zip(mentions, positions, strict=True)}
    return [
        Mention(
            name=spell(max(person, key=lambda phrase: len(phrase.words))),
            spans=tuple((tokens[p.first].start, tokens[p.last].end) for p in person),
            position=next(filter(None, (stated[phrase.first] for phrase in person)), None),
            certainty=FAINT if person[0].hedged else max(phrase.certainty for phrase in person),
        )
        for person in people
    ]


def _for_couples(mentions: list[Phrase], positions: list[Position | None]) -> list[Position | None]:
    """What is said of "Mr. and Mrs. Roe" holds for both, and does not tell which is which."""
    shared = list(positions)
    spouses = [n for n, phrase in enumerate(mentions) if phrase.coupled]
    for one, other in zip(spouses[::2], spouses[1::2], strict=False):
        first, second = positions[one], positions[other]
        if first and second:
            if (first.from_left, first.from_right) != (None, None):
                shared[one], shared[other] = (replace(p, couple=True) for p in (first, second))
        elif stated := first or second:
            both = replace(stated, from_left=None, from_right=None, centre=False)
            shared[one] = shared[other] = None if both == Position() else both
    return shared
