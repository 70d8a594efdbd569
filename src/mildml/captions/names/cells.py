"""A catalogue's people cell, to its people.

An entry there is a name unless something says otherwise, and keeps its spelling. Whatever is more
than a name is read as a caption.
"""

import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

from mildml.captions.finder import find_names
from mildml.captions.lexicon import grammar
from mildml.captions.lexicon.words import is_place_or_firm, look_up
from mildml.captions.names.grades import DOUBTFUL, FAINT, FAIR
from mildml.captions.names.headings import is_given_name, main_heading, split_at_commas
from mildml.captions.names.roster import Roster
from mildml.captions.positions.markers import find_markers
from mildml.captions.text import check_length, fold, overwrite, plain_text
from mildml.captions.tokens import guess_language
from mildml.mention import Mention
from mildml.names import name_key, name_words
from mildml.wordlists import FAMILY_WORDS, WOMENS_TITLES, listed

_SEPARATOR = re.compile(r"[;|\n]| / ")
_CONJUNCTION = re.compile(r" (?:and|&|\+|und|et|en) ")
_QUOTED_ITEM = re.compile(r"""(?:^\[|,) ?(?:'([^']*+)'|"([^"]*+)")(?= ?[,\]])""")
_NOBODY = re.compile(
    rf"[\W\d_]*+(?:(?:\w+ )?(?:{'|'.join(sorted(grammar.UNNAMED))})\b.*"
    r"|(?:\w+ )?(?:not|no|non|nicht|sin|niet|keine?) (?:yet )?"
    r"(?:(?:i?dentif|known|name|record|listed|given|applic|avail|bekan|beken|connu|person)\w*"
    r"|people|one|angaben?)(?: \w+)?"
    r"|n/?[ak]|none|null|nil|nan|n\.? ?n|x+|tb[acd]|nobody|anon|anonymous|keine?|div|diverse"
    r"|(?:\w+ )?others|various|several|u\. ?a|etc|et al|true|false|value)?[\W\d]*"
)
_AND_OTHERS = re.compile(r"(?i),? \b(?:et al|etc|u\. ?a|usw|e\. ?a)\b\.?")
_HEDGE = re.compile(
    rf"(?i)\b(?:{'|'.join(sorted(grammar.HEDGES))}|möglicherweise|peut-être|quizás"
    r"|(?:thought|believed|said) to be)\b[.:]?|(?<=[\w.(\[]) ?\?"
)
_REMARK = re.compile(r"(?<=[\w.\"”]) ?(?:\((?![JS]r\b)[^()]*+\)|\[[^][]*+\])| [-–—] (?=[a-z]).*")
_ONLY_NAMES = re.compile(r"(?:[A-Z][a-z]++[ \n]?)*+")
_DASH = re.compile(r" [-–—] ")
_NUMBER = re.compile(r"(?:^|(?<= ))\(?\d\d?[.)] ")
_TITLES = grammar.SHORT_TITLES | FAMILY_WORDS - grammar.ALSO_NAMES | WOMENS_TITLES.keys()
_LONGEST_CELL_WITH_PLACES = 5_000


def cell_people(cell: str, roster: Roster | None = None) -> list[Mention]:
    """The people in a cell, in order, each once, with any positions that it gives them."""
    check_length(cell, "list of people")
    text = "\n".join(filter(None, map(main_heading, _pieces(cell.strip()))))
    markers = [] if _ONLY_NAMES.fullmatch(text) else find_markers(text, guess_language(text))
    bare = overwrite(text, [(m.start, m.end, ";" if m.heads else "\0") for m in markers])
    people: dict[str, Mention] = {}
    spoken = text
    for piece in re.split(r"[;\n]", bare):
        found = _read_piece(piece.replace("\0", ""), roster)
        for person in found:
            people.setdefault(name_key(person.name), person)
        if markers and len(found) == 1 and "," in (entry := piece.partition("\0")[0].strip(" ,(")):
            spoken = spoken.replace(entry, found[0].name)
    if (markers or _NUMBER.match(text)) and len(text) <= _LONGEST_CELL_WITH_PLACES:
        return _with_positions(list(people.values()), spoken.replace("\n", "; "))
    return list(people.values())


def split_people(cell: str) -> list[str]:
    """The names in a cell, in order, each once."""
    return [person.name for person in cell_people(cell)]


def is_nobody(entry: str) -> bool:
    """Whether it stands in for a name: "unknown", "not identified", "NULL"."""
    return entry != "Nan" and bool(_NOBODY.fullmatch(fold(entry)))


def _with_positions(people: list[Mention], text: str) -> list[Mention]:
    placed = find_names(text, roster=Roster(person.name for person in people))
    words = [set(name_words(person.name)) for person in people]
    for mention in placed:
        own = set(name_words(mention.name))
        fits = [n for n, all_words in enumerate(words) if own == all_words]
        fits = fits or [n for n, all_words in enumerate(words) if own < all_words]
        if len(fits) == 1:
            people[fits[0]] = replace(people[fits[0]], position=mention.position)
    return people


@lru_cache(maxsize=2**14)
def _read_piece(piece: str, roster: Roster | None) -> tuple[Mention, ...]:
    piece = _NUMBER.sub(", ", _AND_OTHERS.sub("", piece))
    doubted = set(name_words(" ".join(filter(_HEDGE.search, piece.split(",")))))
    piece = _REMARK.sub("", _HEDGE.sub("", piece)).strip(" :[]<>")
    # A comma also brings an office or an age: "Tom Roe, mayor", "Roe, Tom, aged 3".
    fields = [field.strip(" :") for field in _DASH.sub(", ", piece).split(",")]
    cased = not piece.islower()
    kept = [f for f in fields if not (is_nobody(f) or (cased and _is_lower_case_remark(f)))]
    piece = ", ".join(kept)
    parts = _CONJUNCTION.split(piece)
    # "Tom, Lee and Sam" is a list; "Roe, Tom and Lee, Sam" is two people.
    listing = len(parts) > 1 and "," not in parts[-1]
    names = [name for part in parts for name in split_at_commas(part, listing)]
    if any(map(_is_more_than_a_name, names)) and not (roster and piece in roster):
        text = piece if listing else "; ".join(names)
        people = [m for m in find_names(text, roster=roster) if m.certainty > FAINT]
        certainties = {m.name: 1.0 if m.certainty >= FAIR else m.certainty for m in people}
    else:
        names = [name for name in names if not is_nobody(name)]
        names = _as_family(names) if listing else names
        certainties = {name: _judge(name, roster) for name in names}
    return tuple(
        Mention(name, None, FAINT if doubted & {*name_words(name)} else grade, (), "people column")
        for name, grade in certainties.items()
        if grade
    )


def _is_lower_case_remark(field: str) -> bool:
    return field.islower() and field not in grammar.PARTICLES and field[0].isalpha()


def _is_more_than_a_name(entry: str) -> bool:
    """It has a title, or words of a sentence: "Mrs. Tom Roe", "Tom Roe with his dog"."""
    words = entry.split()
    keys = [fold(word).rstrip(".") for word in words]
    if keys[0] in _TITLES and (len(keys) > 1 or keys[0] not in FAMILY_WORDS):
        return not look_up(keys[0], "en").given or keys[0] not in FAMILY_WORDS
    return not entry.islower() and any(
        word.islower()
        and key not in grammar.PARTICLES
        and (key in grammar.FUNCTION_WORDS["en"] or look_up(key, "en").plain)
        and (len(key) > 4 or look_up(key, "en").frequent or not look_up(key, "en").name)
        for word, key in zip(words, keys, strict=True)
    )


def _judge(name: str, roster: Roster | None) -> float:
    """0 for a topic, a country or a body among the names; FAINT for what may be one."""
    keys = [fold(word).strip(".") for word in name.split()]
    if (roster and name in roster) or keys[-1] in FAMILY_WORDS:
        return 1.0
    if len(keys) == 1:
        return _judge_word(keys[0])
    words = [look_up(key, "en") for key in keys if len(key) > 1]
    if len(words) < 2 or (words[0].usual_given and (words[-1].surname or not words[-1].thing)):
        return 1.0
    first, last = words[0], words[-1]
    described = not first.given and (words[-2].plain or (first.proper and not first.name))
    if last.thing and (described or (last.plain and not last.name)):
        return 0
    if all(word.plain for word in words) and not last.name:
        return FAINT if first.given and not first.frequent else 0
    return FAINT if is_place_or_firm(" ".join(keys)) and not last.surname else 1.0


def _judge_word(key: str) -> float:
    word = look_up(key, "en")
    if word.usual_given or word.usual_surname:
        return 1.0
    if word.name and not (word.frequent and (word.inflected or word.title)):
        return DOUBTFUL if word.region or word.inflected else 1.0
    if word.region or word.inflected or word.frequent or word.title:
        return 0
    foreign = len(key) > 5 and any(listed(key, "common", code) for code in ("de", "fr", "es"))
    return FAINT if word.town or word.common or foreign else 1.0


def _as_family(names: list[str]) -> list[str]:
    """Read "Anna and Peter Novak" as two Novaks."""
    if len(names) < 2:
        return names
    opening = look_up(fold(names[0]), "en")
    inverted = len(names) > 2 and opening.surname and not opening.given
    if inverted and all(map(is_given_name, names[1:])):
        return [f"{given} {names[0]}" for given in names[1:]]  # "Novak, Anna and Peter"
    *others, last = names
    given, _, surname = last.partition(" ")
    if surname and all(map(is_given_name, [given, *others])):
        return [f"{other} {surname.split()[-1]}" for other in others] + [last]
    return names


def _pieces(cell: str) -> list[str]:
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            return [entry for entry in json.loads(cell) if isinstance(entry, str)]
        # pandas writes a list the way Python prints it.
        if items := _QUOTED_ITEM.findall(cell):
            return [single or double for single, double in items]
    return _SEPARATOR.split(plain_text(cell.replace("\t", "\n")))
