"""Text to people and their stated positions. The word lists are loaded on first use."""

from mildml.captions.finder import find_names, find_names_in
from mildml.captions.names.cells import split_people, tidy_name
from mildml.captions.names.joining import Mention
from mildml.captions.names.keywords import keyword_people
from mildml.captions.names.roster import Roster
from mildml.captions.text import MAX_CAPTION_LENGTH, plain_text

__all__ = [
    "MAX_CAPTION_LENGTH",
    "Mention",
    "Roster",
    "find_names",
    "find_names_in",
    "keyword_people",
    "plain_text",
    "split_people",
    "tidy_name",
]
