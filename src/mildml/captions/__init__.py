"""Text to people and their stated positions."""

from mildml.captions.cells import split_people, tidy_name
from mildml.captions.text import MAX_CAPTION_LENGTH, plain_text

__all__ = ["MAX_CAPTION_LENGTH", "plain_text", "split_people", "tidy_name"]
