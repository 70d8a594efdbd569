"""A caption as stored, to the text that a person would read."""

import html
import re
import unicodedata
from functools import lru_cache

from mildml.errors import UnreadableFile

MAX_CAPTION_LENGTH = 50_000

# Only tags that HTML has: archivists also write "<unidentified>" and "<John Smith>".
_BREAKS = "p|br|div|li|ul|ol|tr|table|tbody|h[1-6]|hr|blockquote|figure|figcaption|html|body"
_INLINE = "a|b|i|u|s|em|strong|span|font|small|big|sup|sub|img|cite|abbr|time|bdi|td|th"
_TAG = re.compile(rf"</?(?:({_BREAKS})|(t[dh])|{_INLINE})(?:\s[^<>=]*+=[^<>]*+|\s*+)/?>", re.I)
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Composing a run of marks takes quadratic time, and no script stacks this many.
_EXCESS_MARKS = re.compile(r"(?<=[^\w\x00-\x7f]{30})[^\w\x00-\x7f]+")
_NESTED_ESCAPES = re.compile("&(?:amp;)+")


def check_length(text: str, what: str) -> None:
    if len(text) > MAX_CAPTION_LENGTH:
        raise UnreadableFile(
            f"its {what} has {len(text):,} characters (the limit is {MAX_CAPTION_LENGTH:,})"
        )


def plain_text(caption: str) -> str:
    """The caption without HTML or stray white space, in composed Unicode (NFC).

    Line breaks stay, one each, because they end names and rows. Idempotent.
    """
    check_length(caption, "caption")
    for _ in range(8):
        cleaned = _clean_once(caption)
        if cleaned == caption:
            return cleaned
        caption = cleaned
    # No real text is escaped this deeply, and unwrapping it to the end would take quadratic time.
    return _clean_once(re.sub("[<&]", " ", caption))


def _clean_once(text: str) -> str:
    if "&" in text:
        text = html.unescape(_NESTED_ESCAPES.sub("&", text))
    if "<" in text:
        text = _TAG.sub(lambda tag: "\n" if tag[1] else " " if tag[2] else "", text)
    text = compose(text)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def compose(text: str) -> str:
    """In composed Unicode (NFC), without control characters and invisible marks."""
    text = _INVISIBLE.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFC", _EXCESS_MARKS.sub("", text))


def fold(text: str) -> str:
    """The form in which words are compared: people drop accents and capitals freely."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold())).replace("’", "'")


def fold_in_place(text: str) -> str:
    """Folded at the same length, so that offsets into the text still hold."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    return (fold(character) or character)[0]


def overwrite(text: str, spans: list[tuple[int, int, str]]) -> str:
    """Fill each span with its character, so that offsets into the text still hold."""
    if not spans:
        return text
    characters = list(text)
    for start, end, filler in spans:
        characters[start:end] = filler * (end - start)
    return "".join(characters)
