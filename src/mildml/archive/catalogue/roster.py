"""Read a roster: known people with their aliases, life dates and authority ids."""

import re
from datetime import date
from pathlib import Path

from mildml.archive.catalogue.columns import ROSTER, column_key, count_roles, find_columns
from mildml.archive.catalogue.entry import RosterEntry, life_limit
from mildml.archive.catalogue.gedcom import read_gedcom
from mildml.archive.catalogue.tables import Table, read_table
from mildml.archive.dates import find_day_order
from mildml.errors import MildMLError

__all__ = ["RosterEntry", "read_roster"]

AUTHORITIES = ("wikidata", "viaf", "gnd", "isni", "ulan", "orcid", "lccn", "lcnaf", "bnf", "bne")
_LIFE_DATES = re.compile(r"(?<=[\d?\s])[-–—](?!\d\d\b)|^[-–—]|\s(?:to|bis)\s")
_ACTIVE = re.compile(r"\W*(?:fl\b|active|tätig|acti[fv])", re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|count|summe|gesamt(summe|ergebnis)?|anzahl|total général)[\W\d]*",
    re.IGNORECASE,
)
_NOBODY = re.compile(rf"[\W\d_]*|{_TOTAL.pattern}", re.IGNORECASE)
_BORN = re.compile(r"^(?:b\.|born|geb\.|\*)", re.IGNORECASE)
_DIED = re.compile(r"^(?:d\.|died|gest\.|†)", re.IGNORECASE)


def read_roster(path: Path, *, day_first: bool | None = None) -> list[RosterEntry]:
    """Read a GEDCOM file, or a table with one person a row in any format of a catalogue's."""
    if path.suffix.lower() in (".ged", ".gedcom"):
        return read_gedcom(path)
    if path.suffix.lower() == ".gdz":
        raise MildMLError(f"{path} is a zip file. Unpack it, and give the gedcom.ged inside.")
    table = read_table(path, lambda cells: count_roles(cells, ROSTER))
    if _is_plain_list(table):
        rows = [(0, table.headings), *table.rows]
        names = (f"{table.delimiter} ".join(filter(None, cells)) for _, cells in rows)
        return [RosterEntry(name) for name in names if not _NOBODY.fullmatch(name)]
    if table.problems:
        raise MildMLError(f"{path} cannot be read: {table.problems[0]}.")
    columns = {
        role: [column for group in find_columns(table.headings, groups) for column in group]
        for role, groups in ROSTER.items()
    }
    if not columns["name"] + columns["surname"]:
        raise MildMLError(f'{path} has no column of names ({table.found}). Head one "name".')
    if day_first is None:
        dated = columns["born"] + columns["died"] + columns["life"]
        day_first = find_day_order(cells[c] for _, cells in table.rows for c in dated)[0]
    authorities = {
        column: key for column, heading in enumerate(table.headings) if (key := _authority(heading))
    }
    entries = []
    for line, cells in table.rows:
        if _is_footer(cells):
            continue
        try:
            if len(table.headings) == 1:  # a plain list, in which "Hallam, Frederick" is one name
                cells = [f"{table.delimiter} ".join(cells)]
            elif len(cells) > len(table.headings):
                raise ValueError(
                    "it has more cells than headings."
                    f" Put text that holds {table.delimiter!r} in quotation marks"
                )
            ids = {key: cells[column] for column, key in authorities.items() if cells[column]}
            entries.append(_read_entry(cells, columns, ids, day_first))
        except ValueError as error:
            raise MildMLError(f"{path}, line {line}: {error}.") from error
    return [entry for entry in entries if not _NOBODY.fullmatch(entry.name)]


def _is_footer(cells: list[str]) -> bool:
    """A spreadsheet's row of totals, whose numbers are no dates."""
    return bool(_TOTAL.fullmatch(next(filter(None, cells), "")))


def _is_plain_list(table: Table) -> bool:
    """Names with no heading, one a line. Some may be written "Hallam, Frederick"."""
    rows = [table.headings, *(cells for _, cells in table.rows)]
    return (
        not count_roles(table.headings, ROSTER)
        and all(len(cells) <= 2 and not re.search(r"\d", "".join(cells)) for cells in rows)
        and any(not "".join(cells[1:]) for cells in rows)
    )


def _authority(heading: str) -> str | None:
    key = column_key(heading)
    if key in ("id", "identifier"):
        return "id"
    return "wikidata" if key == "qid" else next((a for a in AUTHORITIES if a in key), None)


def _read_entry(
    cells: list[str], columns: dict[str, list[int]], ids: dict[str, str], day_first: bool | None
) -> RosterEntry:
    name, given, surname, _, born, died, life = (
        next((cells[column] for column in columns[role] if cells[column]), "") for role in ROSTER
    )
    # Beside "Vorname" or "Prénom", "Name" and "Nom" are the surname; beside "Apellidos", "Nombre"
    # is the given name.
    if not name or (given and surname and surname == name):
        name = f"{given} {surname}"
    elif given and not surname and given not in name:
        name = f"{given} {name}"
    elif surname and not given and surname not in name:
        name = f"{name} {surname}"
    aliases = [alias for column in columns["aliases"] for alias in _split_aliases(cells[column])]
    if life and not (born or died):
        born, died = _split_life(life)
    first, last = life_limit(born, day_first, 0), life_limit(died, day_first, 1)
    if last and (last.month, last.day) == (1, 1):  # how databases such as Wikidata store a year
        last = date(last.year, 12, 31)
    if first and last and first > last:
        raise ValueError(f"the birth ({born}) is after the death ({died}). Correct one")
    return RosterEntry(" ".join(name.split()), tuple(dict.fromkeys(aliases)), first, last, ids)


def _split_aliases(cell: str) -> list[str]:
    """Commas divide aliases too, but for the one in "Hallam, Fred" or "Fred Hallam, Jr."."""
    parts = re.split(r"[;|\n]", cell)
    if len(parts) == 1:
        pieces = re.split(r",(?!\s*(?:[JS]r|I+)\b)", cell)
        if len(pieces) > 2 or " " in pieces[0].strip():
            parts = pieces
    return [alias for part in parts if (alias := " ".join(part.split()))]


def _split_life(life: str) -> tuple[str, str]:
    if _ACTIVE.match(life):
        return "", ""
    if short := re.fullmatch(r"(\d\d)(\d\d)[-–](\d\d)", life):
        return short[1] + short[2], f"{int(short[1]) + (short[3] < short[2])}{short[3]}"
    born, *rest = _LIFE_DATES.split(life.strip("()"), maxsplit=1)
    if not rest and _DIED.match(born):
        born, rest = "", [born]
    return _BORN.sub("", born).strip(), _DIED.sub("", "".join(rest).strip()).strip()
