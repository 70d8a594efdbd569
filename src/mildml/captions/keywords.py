"""The people among a photo's keywords."""

from collections.abc import Sequence
from dataclasses import replace

from mildml.captions.cells import tidy_name
from mildml.captions.evidence import DOUBTFUL, FAIR, LIKELY
from mildml.captions.finder import find_names
from mildml.captions.joining import Mention
from mildml.captions.lexicon import look_up
from mildml.captions.text import fold

_LONGEST_NAME = 100


def keyword_people(keywords: Sequence[str]) -> list[Mention]:
    """The keywords that are a person's name and nothing else, in the order given.

    There is no caption to point into, so `spans` is empty. A lone given name gets a low certainty.
    """
    people: dict[str, Mention] = {}
    for keyword in keywords:
        name = tidy_name(keyword) if len(keyword) <= _LONGEST_NAME else ""
        mentions = find_names(name)
        if len(mentions) != 1 or not fold(name).endswith(fold(mentions[0].name.split()[-1])):
            continue
        person = mentions[0]
        if " " in person.name or " " in name:
            certainty = min(person.certainty, LIKELY) if person.certainty >= FAIR else 0
        else:
            word = look_up(fold(name), "en")
            certainty = DOUBTFUL if word.given and not (word.common or word.region) else 0
        if certainty:
            people.setdefault(fold(person.name), replace(person, spans=(), certainty=certainty))
    return list(people.values())
