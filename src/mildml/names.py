"""The one way to compare names, whatever their case, accents and punctuation."""

import re
import unicodedata

_MARKS = re.compile("[\u0300-\u036f\xad\u200b-\u200f\u2060\ufeff]")
# Unicode does not take these apart into a letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | dict.fromkeys("ʻʼ", "'")
)
# Not \W, which would cut Indic and Thai words at their vowel signs.
_BETWEEN_WORDS = re.compile(r"[\s!-/:-@\[-`{-~\xa0-\xbf\u2010-\u2027\u2212\u3001\u3002\u30fb]+")


def name_words(name: str) -> tuple[str, ...]:
    """The words of a name in lower case, without accents: "Anne-Marie Weiß" has three."""
    if name.isascii():
        folded = name.lower()
    else:
        apart = unicodedata.normalize("NFKD", name).casefold()
        folded = _MARKS.sub("", apart).translate(_PLAIN_LETTERS)
    return tuple(filter(None, _BETWEEN_WORDS.split(folded)))


def name_key(name: str) -> str:
    """Equal for two ways to write one name, such as "José DiCarlo" and "JOSE DI CARLO"."""
    return "".join(name_words(name)) or name.strip()
