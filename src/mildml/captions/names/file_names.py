"""A file's name, as the words of a caption."""

import re

from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import Word, look_up
from mildml.captions.text import fold

_SUFFIX = re.compile(r"\.(?:jpe?g|png|tiff?|heic|webp|gif|bmp|dng|cr[23]|nef|arw)$", re.I)
_LETTER = r"[^\W\d_]"
_NOT_AFTER_LETTER, _NOT_BEFORE_LETTER = rf"(?<!{_LETTER})", rf"(?!{_LETTER})"
# What cameras, scanners and editors put into a name. Each pattern sees what the last has left.
_NOISE = [
    # The camera standard (DCF): four capitals or an underscore, then four digits.
    re.compile(r"^(?:[A-Z]{3}_|_[A-Z]{2}[A-Z_]|[A-Z]{3}\d)\d{4}(?![^\W_])"),
    # Hashes and serial numbers.
    re.compile(r"(?<![^\W_])(?=[a-f]++\d)[\da-f]{4,}+(?![^\W_])"),
    re.compile(r"(?<![^\W_])(?=[a-zA-Z]*+\d++(?!s\b|st|nd|rd|th|[A-Z][a-z]{2})[a-zA-Z])[^\W_]++"),
    re.compile(
        rf"(?i){_NOT_AFTER_LETTER}(?:img|dsc[nf]?|dcim|pxl|pict|mvimg|gopr|dji|whatsapp|signal"
        r"|screenshot|screen shot|snapchat|fastfoto|untitled|scan(?:ned)?|copy|kopie|edit(?:ed)?"
        r"|enhanced|restored|colou?ri[sz]ed|repaired|crop(?:ped)?|resized|retouched|final|[hl]i-?res"
        rf"|\d+ ?dpi){_NOT_BEFORE_LETTER}"
    ),
    # Numbers that are stuck to a word, or tied to it.
    re.compile(rf"(?<={_LETTER}{{2}})-?\d++(?![a-z])|(?<![\d-])\d[\d-]*+(?=[A-ZÀ-Þ][a-zà-ÿ])"),
    # The side of a print, or its size.
    re.compile(r"(?i)(?:(?<=\w)_[a-d]|[_ -]+(?:front|back|recto|verso|small|large|bw))(?=\n*+$)"),
    # Counters, but not years, ages or the parts of a date.
    re.compile(r"(?<!\d)(?!(?:18|19|20)\d\d(?!\d))\d{3,}+|\(\d++\)(?=\s*+$)"),
]
_HYPHEN = re.compile(rf"{_NOT_AFTER_LETTER}({_LETTER}++)-(?=({_LETTER}++))")
_OPENING_NAMES = re.compile(rf"([\W\d]*+)({_LETTER}{{2,}}+(?:-{_LETTER}++)?)(, ?| )({_LETTER}.*)")
_GIVEN_NAMES = re.compile(rf"{_LETTER}++(?: (?:and |& )?{_LETTER}++(?:-{_LETTER}++)?\.?){{0,4}}")


def is_file_name(text: str) -> bool:
    return len(text) < 256 and bool(_SUFFIX.search(text) or ("_" in text and " " not in text))


def file_name_as_words(name: str) -> str:
    """At the same length, with spaces between the words and line breaks in place of the noise."""
    text = _SUFFIX.sub(_blank, name)
    if "_" not in text and " " not in text:
        text = re.sub(rf"-|(?<={_LETTER}{{2}})\.", " ", text)
    for noise in _NOISE:
        text = noise.sub(_blank, text)
    text = _HYPHEN.sub(_part_words, text)
    return _surname_last(_part_given_names(text.replace("_-_", " - ")).replace("_", " "))


def _blank(match: re.Match[str]) -> str:
    return "\n" * len(match[0])


def _part_words(match: re.Match[str]) -> str:
    """A hyphen stays inside a name only: "Anne-Marie", but not "Penn-portrait" or "Penn-Ida"."""
    left, right = _word(match[1]), _word(match[2])
    if fold(match[1]) in grammar.PARTICLES or fold(match[1]) == "great":
        return match[0]
    if left.function or right.function or left.calendar or (right.plain and not right.name):
        return f"{match[1]} "
    another = right.usual_given and not (left.given or right.usual_surname)
    return f"{match[1]}," if another else match[0]


def _word(spelling: str) -> Word:
    return look_up(fold(spelling), "en")


def _part_given_names(text: str) -> str:
    """Three given names and no surname are three people: "Tom_Ellie_Sam"."""

    def listed(match: re.Match[str]) -> str:
        words = [_word(part) for part in match[0].split("_")]
        people = all(word.given and not (word.usual_surname or word.plain) for word in words)
        return match[0].replace("_", ",") if people and words[-1].usual_given else match[0]

    return re.sub(rf"{_NOT_AFTER_LETTER}{_LETTER}++(?:_{_LETTER}++){{2,}}+", listed, text)


def _surname_last(text: str) -> str:
    """Files are often named to sort by surname: "Penn Walter J" and "Penn Walter and Ida"."""
    opening = _OPENING_NAMES.match(text)
    names = opening and _GIVEN_NAMES.match(opening[4])
    if not (opening and names) or not _is_surname(opening[2], after_comma="," in opening[3]):
        return text
    given: list[str] = []
    for part in names[0].split():
        word = _word(part)
        is_given = word.usual_given or (word.given and not (word.surname or word.common))
        if not (is_given or (given and (len(part.rstrip(".")) == 1 or part == "and"))):
            break
        given.append(part)
    if given and given[-1] in ("and", "&"):
        given.pop()
    rest = text[opening.start(4) + len(" ".join(given)) :]
    # In "Winnipeg Walter Penn" the name has a surname of its own.
    following = re.match(rf" ({_LETTER}++)", rest)
    complete = following and not _word(following[1]).plain and not _word(following[1]).calendar
    if not given or complete or (_word(given[0]).calendar and not _word(opening[2]).usual_surname):
        return text
    return f"{opening[1]}{' '.join(given)} {opening[2]}{' ' * (len(opening[3]) - 1)}{rest}"


def _is_surname(spelling: str, after_comma: bool) -> bool:
    word = _word(spelling)
    if word.title or word.calendar or word.function or word.region or word.usual_given:
        return False
    if fold(spelling) in grammar.THINGS_BEFORE | grammar.SAINTS | grammar.PARTICLES:
        return False
    # "Helmer, Esther" may be two people.
    if after_comma and word.given:
        return False
    return word.usual_surname or (word.surname and not word.common) or word.unknown
