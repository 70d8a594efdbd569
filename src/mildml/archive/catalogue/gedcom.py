"""Read a family tree's GEDCOM file as a roster."""

import io
import re
import unicodedata
from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import NamedTuple

from fastgedcom.base import Document, TrueLine
from fastgedcom.parser import parse

from mildml.archive.catalogue.entry import RosterEntry, life_limit
from mildml.archive.catalogue.tables import MAX_TABLE_BYTES
from mildml.archive.decoding import TABLE_ENCODINGS, decode_text, read_limited
from mildml.errors import MildMLError, UnreadableFile

# ANSEL is the standard's own character set, which fastgedcom registers as a codec.
_CODECS = {b"ANSEL": "gedcom", b"ANSI": "cp1252", b"MACINTOSH": "mac-roman", b"IBMPC": "cp437"}
_CHARSET = re.compile(rb"[\r\n]\s*1 +CHAR +(%b)\b" % b"|".join(_CODECS))
_IDS = {"_FSFTID": "familysearch", "_FID": "familysearch", "UID": "uid", "_UID": "uid"}
_NICKNAME = re.compile(r'["“(]([^"”()]*+)["”)]')
_PLACEHOLDER = re.compile(r"(?i)[\W_]*+(?:unknown|unk|living|private|[fl]nu|n\.? ?n|unbekannt)?\W*")
_MOST_NAMES = 20


class _Name(NamedTuple):
    given: str
    surname: str
    suffix: str
    called: tuple[str, ...]  # what a caption may have in place of the given names


def read_gedcom(path: Path) -> list[RosterEntry]:
    """Everybody who has a given name and a surname. A date that is not understood is left out."""
    tree = _read_tree(path)
    people = {person.tag: person for person in tree.get_records("INDI")}
    if not people:
        raise MildMLError(f"{path} holds no people. Export the family tree again as GEDCOM.")
    names = {id: _read_names(person) for id, person in people.items()}
    husbands = defaultdict(list)
    for family in tree.get_records("FAM"):
        if his := names.get(family.get_sub_line_payload("HUSB")):
            husbands[family.get_sub_line_payload("WIFE")].append(his[0])
    entries = []
    for id, person in people.items():
        if spellings := _spell(names[id], husbands[id][:_MOST_NAMES]):
            ids = {key: value for tag, key in _IDS.items() if (value := _text(person, tag))}
            ids = {"gedcom": id.strip("@")} | ids
            entries.append(RosterEntry(spellings[0], tuple(spellings[1:]), *_life(person), ids))
    return entries


def _read_tree(path: Path) -> Document:
    try:
        data = read_limited(path, MAX_TABLE_BYTES)
        declared = _CHARSET.search(data, 0, 10_000) if data.startswith(b"0") else None
        if declared and not _is_utf8(data):
            text = data.decode(_CODECS[declared[1]], "replace")
        else:
            text = decode_text(data, TABLE_ENCODINGS)
    except OSError as error:
        raise MildMLError(f"{path} cannot be read: {error.strerror}.") from error
    except UnreadableFile as error:
        raise MildMLError(f"{path} cannot be read: {error}.") from error
    lines = io.StringIO(unicodedata.normalize("NFC", text), newline=None)
    return parse(" ".join(line.split()) + "\n" for line in lines)[0]


def _is_utf8(data: bytes) -> bool:
    """Programs go on writing "ANSEL" in the header of what they save as UTF-8."""
    return data.decode(errors="ignore").encode() == data


def _text(line: TrueLine, tag: str) -> str:
    return line.get_sub_line_payload(tag)


def _read_names(person: TrueLine) -> list[_Name]:
    """The preferred name comes first."""
    names: list[_Name] = []
    for line in person.get_sub_lines("NAME")[:_MOST_NAMES]:
        before, surname, after, *_ = [*line.payload.split("/"), "", ""]
        nicknames = [*_NICKNAME.findall(before), *_text(line, "NICK").split(",")]
        given = _NICKNAME.sub("", before) or _text(line, "GIVN")
        if not given:  # a name that is written surname first
            given, after = after, ""
        if "/" not in line.payload and not _text(line, "SURN"):
            given, _, surname = given.strip().rpartition(" ")
        given, surname = _known(given), _known(surname or _text(line, "SURN"))
        if not given:
            if names and surname:  # a married name, given as the surname alone
                names.append(names[0]._replace(surname=surname))
            continue
        called = [given.split()[0], _text(line, "_RUFNAME"), *nicknames[:_MOST_NAMES]]
        suffix = _known(after or _text(line, "NSFX")).strip(", ")
        name = _Name(given, surname, suffix, tuple(filter(None, map(_known, called))))
        names.append(name)
        if married := _known(_text(line, "_MARNM")):
            # Some programs keep the whole name here, and others the surname.
            married = married.split("/")[1] if "/" in married else married.removeprefix(given)
            names.append(name._replace(surname=married.strip()))
    return names


def _known(text: str) -> str:
    return "" if _PLACEHOLDER.fullmatch(text.strip()) else " ".join(text.split())


def _spell(names: list[_Name], husbands: list[_Name]) -> list[str]:
    """Each way in which a caption may write the person. A wife may go by her husband's name."""
    married = [name._replace(surname=his.surname) for name in names[:1] for his in husbands]
    spellings = [
        f"{given} {name.surname} {name.suffix}".strip()
        for name in names + married
        if name.surname
        for given in (name.given, *name.called)
    ]
    spellings += [
        f"Mrs. {given} {his.surname}"
        for his in husbands
        if spellings and his.surname
        for given in (his.given, *his.called)
    ]
    return list(dict.fromkeys(spellings))


def _life(person: TrueLine) -> tuple[date | None, date | None]:
    """A christening or a burial stands in for a missing date, with room for the delay."""
    born, died = _limit(person, "BIRT", 0), _limit(person, "DEAT", 1)
    if not born and (christened := _limit(person, "CHR", 0)):
        born = date(christened.year - 1, 1, 1)
    died = died or _limit(person, "BURI", 1)
    return (None, None) if born and died and born > died else (born, died)


def _limit(person: TrueLine, event: str, end: int) -> date | None:
    """The widest of the dates that the tree has for an event."""
    limits = []
    for line in person.get_sub_lines(event):
        text = _text(line, "DATE").upper()
        # Calculated dates, and those of the Julian calendar, are as good as "about".
        text = re.sub(r"\b(?:CAL|INT)\b|@#DJULIAN@|\bJULIAN\b", "ABT", text)
        text = re.sub(r"\bBET\b|@#DGREGORIAN@|\bGREGORIAN\b|\(.*", "", text)
        text = re.sub(r"^TO\b", "BEF", re.sub(r"^FROM\b(?!.* TO )", "AFT", text))
        try:
            limits.append(life_limit(text, None, end))
        except ValueError:
            continue
    return (max if end else min)(filter(None, limits), default=None)
