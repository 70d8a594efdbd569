"""The people in the name of a photo's file, or of a folder above it."""

import re
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote

from mildml.captions.finder import find_names
from mildml.captions.lexicon.words import look_up
from mildml.captions.names.grades import DOUBTFUL, FAIR
from mildml.captions.names.roster import Roster
from mildml.captions.text import fold
from mildml.mention import Mention
from mildml.wordlists import listed

# Whose photos they are, not who is in them.
_OWNER = re.compile(r"(?i)(?:^|[ _])(?:from|von|by|ex)[ _]")


def file_name_people(name: str, roster: Roster | None = None) -> list[Mention]:
    """The people in a file's name, with their positions. `spans` is empty."""
    people = _read(name.rpartition(".")[0] or name, roster)
    return [replace(person, source="file name") for person in people]


def folder_name_people(name: str, roster: Roster | None = None) -> list[Mention]:
    """The people for whom a folder is named. "Ann's album" and "From Ann" name nobody."""
    return [
        replace(person, position=None, source="folder name")
        for person in _read(_OWNER.split(name)[0], roster)
        if person.certainty >= DOUBTFUL
    ]


@lru_cache(maxsize=1024)
def _read(title: str, roster: Roster | None) -> tuple[Mention, ...]:
    people = find_names(f"{unquote(title)}.jpg", roster=roster)
    return tuple(replace(person, spans=()) for person in people if _is_person(person))


def _is_person(mention: Mention) -> bool:
    """A lone surname names a family's photos, and a lone strange word may be anything."""
    key = fold(mention.name)
    word = look_up(key, "en")
    given = word.given and not (word.usual_surname and listed(key, "popular"))
    return given or " " in mention.name or mention.certainty >= FAIR
