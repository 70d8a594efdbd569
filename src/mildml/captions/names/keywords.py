"""The people among a photo's keywords."""

import re
from collections.abc import Sequence
from dataclasses import replace

from mildml.captions.finder import find_names
from mildml.captions.lexicon.words import look_up
from mildml.captions.names.grades import DOUBTFUL, FAINT, FAIR, LIKELY
from mildml.captions.names.headings import has_life_dates, main_heading, split_at_commas, tidy_name
from mildml.captions.names.roster import Roster
from mildml.captions.text import fold, plain_text
from mildml.mention import Mention
from mildml.names import name_key
from mildml.wordlists import FAMILY_WORDS

_LONGEST_NAME = 100
# "Nelson, B.C." is more likely a place, for libraries put a space between a person's initials.
_PROVINCE = re.compile(r", (?:[A-Z]\.){2,3}$")


def keyword_people(keywords: Sequence[str], roster: Roster | None = None) -> list[Mention]:
    """The keywords that are a person's name and nothing else, in the order given.

    There is no caption to point into, so `spans` is empty. A lone given name gets a low certainty.
    """
    people: dict[str, Mention] = {}
    for keyword in keywords:
        if len(keyword) <= _LONGEST_NAME and (person := _person_in(keyword, roster)):
            people.setdefault(name_key(person.name), replace(person, source="keyword"))
    return list(people.values())


def subject_people(cell: str, roster: Roster | None = None) -> list[Mention]:
    """The people among a catalogue's subject headings or keywords."""
    entries = re.split(r"[;|\n]", plain_text(cell))
    if len(entries) == 1 and not has_life_dates(cell):
        entries = split_at_commas(entries[0], listing=False)
    return keyword_people([entry.strip() for entry in entries], roster)


def _person_in(keyword: str, roster: Roster | None) -> Mention | None:
    keyword = main_heading(keyword)
    if not keyword:
        return None
    if roster and (listed := tidy_name(keyword)) in roster:
        # A lone "Rose" may still be the flower.
        return Mention(listed, certainty=LIKELY if " " in listed else FAIR)
    # "Austin, Texas" is not somebody called Texas Austin.
    if look_up(fold(keyword.rpartition(",")[2].strip()), "en").region:
        return None
    name = tidy_name(keyword)
    mentions = find_names(name)
    if has_life_dates(keyword) and len(mentions) == 1 and mentions[0].name == name:
        return Mention(name, certainty=LIKELY)
    if len(mentions) != 1 or not fold(name).endswith(fold(mentions[0].name.split()[-1])):
        return None
    person = replace(mentions[0], spans=(), position=None)
    if _PROVINCE.search(keyword):
        return replace(person, certainty=FAINT)
    if " " in name:
        sure = person.certainty >= FAIR
        return replace(person, certainty=min(person.certainty, LIKELY)) if sure else None
    if fold(name) in FAMILY_WORDS:
        return replace(person, certainty=DOUBTFUL) if person.certainty >= LIKELY else None
    word = look_up(fold(name), "en")
    given = word.given and (not word.common or (word.usual_given and word.proper))
    return replace(person, certainty=DOUBTFUL) if given else None
