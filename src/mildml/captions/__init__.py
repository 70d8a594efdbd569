"""Text to people and their stated positions. The word lists are loaded on first use."""

from mildml.captions.finder import find_names, find_names_in
from mildml.captions.names.cells import cell_people, split_people
from mildml.captions.names.headings import tidy_name
from mildml.captions.names.keywords import keyword_people, subject_people
from mildml.captions.names.roster import Roster
from mildml.captions.paths import file_name_people, folder_name_people
from mildml.captions.text import MAX_CAPTION_LENGTH, plain_text
from mildml.mention import Mention

__all__ = [
    "MAX_CAPTION_LENGTH",
    "Mention",
    "Roster",
    "cell_people",
    "file_name_people",
    "find_names",
    "find_names_in",
    "folder_name_people",
    "keyword_people",
    "plain_text",
    "split_people",
    "subject_people",
    "tidy_name",
]
