"""Read a catalogue: rows that give a photo's caption, people, date and id."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mildml.archive.catalogue.columns import CATALOGUE, count_roles, find_columns
from mildml.archive.catalogue.matching import Matched, Row, match_rows
from mildml.archive.catalogue.tables import Table, heading_key, read_table
from mildml.archive.companions import split_suffix
from mildml.archive.dates import Period, find_day_order, read_period
from mildml.archive.images.formats import PHOTO_SUFFIXES
from mildml.errors import MildMLError

__all__ = ["Catalogue", "Matched", "Row", "match_rows", "read_catalogue"]

SAMPLED_ROWS = 200
_OPTIONS = ("photo", "caption", "people", "date", "id")
# Museums name a sitter in the title as often as in the description, so both are read.
_TEXTS = ("caption", "description", "title")
_WORDED = ("people", "subjects", *_TEXTS)


@dataclass(frozen=True)
class Catalogue:
    rows: list[Row]
    problems: list[str]


def read_catalogue(
    path: Path,
    *,
    photo_column: str | None = None,
    caption_column: str | None = None,
    people_column: str | None = None,
    date_column: str | None = None,
    id_column: str | None = None,
    day_first: bool | None = None,
) -> Catalogue:
    """Read a CSV, TSV, spreadsheet or JSON Lines file. Columns not named are found by heading."""
    given = (photo_column, caption_column, people_column, date_column, id_column)
    named = {role: name for role, name in zip(_OPTIONS, given, strict=True) if name}
    keys = {heading_key(name) for name in named.values()}
    table = read_table(
        path,
        lambda cells: count_roles(cells, CATALOGUE) + len(keys & set(map(heading_key, cells))),
    )
    columns = _choose_columns(path, table, named)
    _mend_long_rows(table, _text_columns(columns))

    def cells(role: str, separator: str = "") -> list[str]:
        if len(columns[role]) == 1:
            (column,) = columns[role]
            return [row[column] for _, row in table.rows]
        if not columns[role]:
            return [""] * len(table.rows)
        return [
            separator.join(dict.fromkeys(row[c] for c in columns[role] if row[c]))
            for _, row in table.rows
        ]

    lines = [line for line, _ in table.rows]
    periods = _read_dates(path, cells("date"), lines, day_first, table.problems)
    captions = (
        [
            "\n".join(dict.fromkeys(filter(None, (caption or description, title))))
            for caption, description, title in zip(*(cells(r, "\n") for r in _TEXTS), strict=True)
        ]
        if columns["description"] + columns["title"]
        else cells("caption", "\n")
    )
    fields = (cells("photo"), captions, cells("people", "; "), periods, cells("id"))
    rows = list(map(Row, *fields, lines, cells("subjects", "; ")))
    problems = table.problems + [
        f"line {row.line} names no photo"
        for row in rows
        if not row.photo and (row.caption or row.people)
    ]
    if not rows:
        problems.append("it has headings but no rows")
    return Catalogue([row for row in rows if row.photo], [f"{path.name}: {p}" for p in problems])


def _choose_columns(path: Path, table: Table, named: dict[str, str]) -> dict[str, list[int]]:
    columns = {role: [_named_column(path, table, role, name)] for role, name in named.items()}
    free = ["" if [i] in columns.values() else text for i, text in enumerate(table.headings)]
    if "caption" in named:
        columns["description"] = columns["title"] = []
    for role in CATALOGUE:
        if role not in columns:
            # The column that names the photos may be the id as well.
            headings = table.headings if role == "id" else free
            columns[role] = _usual_columns(path, table, role, headings)
    if not columns["photo"]:
        raise MildMLError(
            f"{path} has no column of file names ({table.found}). Name one with --photo-column."
        )
    # Beside a caption, "Name" is as likely the object's or the donor's.
    if _text_columns(columns) == columns["subjects"]:
        columns["people"] = [
            c
            for c, heading in enumerate(free)
            if heading_key(heading) in ("name", "nom", "nombre") and c not in columns["photo"]
        ]
    if not _text_columns(columns):
        raise MildMLError(
            f"{path} has no column of captions or people ({table.found})."
            " Name one with --caption-column or --people-column."
        )
    return columns


def _named_column(path: Path, table: Table, role: str, name: str) -> int:
    if name in table.headings:
        return table.headings.index(name)
    if heading_key(name) in (keys := list(map(heading_key, table.headings))):
        return keys.index(heading_key(name))
    raise MildMLError(f"{path} has no column {name!r} ({table.found}). Check --{role}-column.")


def _usual_columns(path: Path, table: Table, role: str, headings: list[str]) -> list[int]:
    candidates = find_columns(headings, CATALOGUE[role])
    filled = ([c for c in group if any(row[c] for _, row in table.rows)] for group in candidates)
    groups = list(filter(None, filled)) or candidates
    if role == "photo":
        groups = _prefer_file_names(table, groups)
    best = groups[0] if groups else []
    if role in _WORDED:  # "Person 1", "Person 2"
        return best
    if role != "id" and any(_differ(table, best[0], other) for other in best[1:]):
        choices = ", ".join(" ".join(table.headings[column].split()) for column in best)
        raise MildMLError(
            f"{path} has several {role} columns ({choices}). Choose one with --{role}-column."
        )
    return best[:1]


def _text_columns(columns: dict[str, list[int]]) -> list[int]:
    return [column for role in _WORDED for column in columns[role]]


def _differ(table: Table, first: int, second: int) -> bool:
    return any(row[first] != row[second] for _, row in table.rows)


def _prefer_file_names(table: Table, groups: list[list[int]]) -> list[list[int]]:
    """A column whose cells end in .jpg and the like beats one that only has a likely heading."""
    sample = [row for _, row in table.rows[:SAMPLED_ROWS]]

    def holds_files(column: int) -> bool:
        suffixes = [split_suffix(row[column])[1].lower() for row in sample if row[column]]
        return 2 * sum(suffix in PHOTO_SUFFIXES for suffix in suffixes) > len(suffixes)

    with_files = [c for c in range(len(table.headings)) if holds_files(c)]
    headed = [both for group in groups if (both := [c for c in group if c in with_files])]
    return headed or groups or ([with_files] if with_files else [])


def _mend_long_rows(table: Table, text_columns: Sequence[int]) -> None:
    """Surplus cells come from an unquoted delimiter, which is harmless only in a last text."""
    last = len(table.headings) - 1
    for line, cells in table.rows:
        if len(cells) <= last + 1:
            continue
        if list(text_columns) == [last]:
            cells[last:] = [f"{table.delimiter} ".join(cells[last:])]
        else:
            table.problems.append(
                f"line {line} has more cells than headings, and was skipped;"
                f" put text that holds {table.delimiter!r} in quotation marks"
            )
            cells[:] = [""] * (last + 1)


def _read_dates(
    path: Path, texts: list[str], lines: list[int], day_first: bool | None, problems: list[str]
) -> list[Period | None]:
    line_of = dict(zip(reversed(texts), reversed(lines), strict=True))
    distinct = list(dict.fromkeys(texts))
    if day_first is None:
        day_first, doubtful = find_day_order(distinct)
        if doubtful:
            raise MildMLError(
                f"{path}, line {line_of[doubtful]}: the date {doubtful!r} can be read two ways."
                " Give --day-first or --month-first."
            )
    periods = {}
    for text in distinct:
        try:
            periods[text] = read_period(text, day_first)
        except ValueError:
            problems.append(
                f"line {line_of[text]}: the date {text[:40]!r} is not understood"
                " (write 1931-05-24, 1931 or ca. 1931), and was left out"
            )
    return list(map(periods.get, texts))
