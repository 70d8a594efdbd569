"""Read CSV, TSV, spreadsheets and JSON Lines as headings and rows of text."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from mildml.archive.decoding import TABLE_ENCODINGS, check_size, decode_text, read_limited
from mildml.errors import MildMLError, UnreadableFile

MAX_TABLE_BYTES = 512 << 20
MAX_CELLS = 50_000_000
HEADER_WITHIN_ROWS = 50
DELIMITERS = ",;\t|"
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

Record = tuple[int, list[str]]  # line number, cells
CountHeadings = Callable[[list[str]], int]


@dataclass
class Table:
    """Rows have a cell for each heading, or more where a delimiter was left unquoted."""

    headings: list[str]
    rows: list[Record]
    delimiter: str = ","
    problems: list[str] = field(default_factory=list)

    @property
    def found(self) -> str:
        """The headings, for an error message."""
        shown = [" ".join(heading.split())[:40] for heading in self.headings[:30] if heading]
        return f"found: {', '.join(shown)}"


def heading_key(heading: str) -> str:
    """One spelling for "File Name", "file_name" and "FILENAME"."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading.casefold()))


def read_table(path: Path, count_headings: CountHeadings) -> Table:
    """The header, with its delimiter or sheet, is the early row with most known headings."""
    try:
        data = read_limited(path, MAX_TABLE_BYTES)
        if data.startswith(_WORKBOOK_SIGNATURES):
            return _read_workbook(data, count_headings)
        text = decode_text(data, TABLE_ENCODINGS)
        if path.suffix.lower() in _JSON_SUFFIXES or re.match(r'\s*(\[\s*)?\{\s*"', text):
            return _read_json(text)
        return _read_delimited(text, count_headings)
    except OSError as error:
        raise MildMLError(f"{path} cannot be read: {error.strerror}.") from error
    except UnreadableFile as error:
        raise MildMLError(f"{path} cannot be read: {error}.") from error


def _rank_header(records: Iterable[Record], count_headings: CountHeadings) -> tuple[int, int, int]:
    """The best row's known headings, its filled cells (a title has few), and minus its line."""
    ranks = [
        (count_headings(cells), min(sum(map(bool, cells)), 3), -line)
        for line, cells in islice(records, HEADER_WITHIN_ROWS)
    ]
    if not ranks:
        raise UnreadableFile("it is empty")
    known, filled, line = max(ranks)
    # With no sign of a header, a table of one or two columns starts at its first line.
    return (known, filled, line) if known or filled > 2 else (0, filled, ranks[0][2])


def _build_table(records: Iterable[Record], header_line: int) -> Table:
    below = (record for record in records if record[0] >= header_line)
    headings = next(below)[1]
    while not headings[-1]:
        headings.pop()
    rows: list[Record] = []
    for line, cells in below:
        if len(cells) != len(headings):
            while len(cells) > len(headings) and not cells[-1]:
                cells.pop()
            _check_cells(len(headings) * len(rows))
            cells += [""] * (len(headings) - len(cells))
        if cells != headings:  # files joined end to end repeat the header
            rows.append((line, cells))
    return Table(headings, rows)


def _read_delimited(text: str, count_headings: CountHeadings) -> Table:
    lines = io.StringIO(text, newline=None).readlines()
    csv.field_size_limit(max(csv.field_size_limit(), 1 << 20))
    ranks = {d: _rank_header(_split_lines(lines, d, []), count_headings) for d in DELIMITERS}
    delimiter = max(ranks, key=lambda d: ranks[d])
    problems: list[str] = []
    table = _build_table(_split_lines(lines, delimiter, problems), -ranks[delimiter][2])
    table.delimiter, table.problems = delimiter, problems
    return table


def _split_lines(lines: list[str], delimiter: str, problems: list[str]) -> Iterator[Record]:
    """A stray quotation mark spoils its own line only, instead of swallowing those after it."""
    start = 0
    while start < len(lines):
        offset = start
        rest = (lines[number] for number in range(offset, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                if any(cells := [cell.strip() for cell in cells]):
                    yield start + 1, cells
                start = offset + reader.line_num
        except csv.Error:
            line = lines[start]
            start += 1
            if len(line) > csv.field_size_limit():
                problems.append(f"line {start} is too long, and was skipped")
                continue
            if line.count('"') % 2:
                problems.append(f"line {start} has a quotation mark that is never closed")
                line = line.replace('"', "")
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if any(cells := [cell.strip() for cell in cells]):
                yield start, cells


def _read_workbook(data: bytes, count_headings: CountHeadings) -> Table:
    import zipfile
    import zlib

    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as package:
                check_size(sum(part.file_size for part in package.infolist()), MAX_TABLE_BYTES)
                for name in package.namelist():
                    with package.open(name) as part:
                        _check_sheet_extent(part.read(4096))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise UnreadableFile(f"it is not a spreadsheet that opens ({error})") from error
    filled = [sheet for sheet in sheets if next(_sheet_records(sheet), None)] or [[]]
    ranks = [_rank_header(_sheet_records(sheet), count_headings) for sheet in filled]
    best = max(range(len(filled)), key=lambda index: ranks[index][:2])
    table = _build_table(_sheet_records(filled[best]), -ranks[best][2])
    # A collection may go on over further sheets with the same headings.
    for sheet, rank in zip(filled[best + 1 :], ranks[best + 1 :], strict=True):
        more = _build_table(_sheet_records(sheet), -rank[2])
        if more.headings == table.headings:
            table.rows += more.rows
        elif rank[0] == ranks[best][0]:
            table.problems.append("a later sheet has other headings, and was not read")
    for _, cells in table.rows:
        del cells[len(table.headings) :]
    return table


def _check_sheet_extent(start_of_part: bytes) -> None:
    """The reader allots memory for the whole rectangle up to a sheet's farthest cell."""
    if extent := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', start_of_part):
        columns = sum((c - 64) * 26**power for power, c in enumerate(reversed(extent[1])))
        _check_cells(columns * int(extent[2]))


def _check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise UnreadableFile(f"it spans over {MAX_CELLS:,} cells; delete what is not needed")


def _sheet_records(sheet: Iterable[Iterable[object]]) -> Iterator[Record]:
    for line, values in enumerate(sheet, 1):
        if any(cells := [_cell_text(value) for value in values]):
            yield line, cells


def _read_json(text: str) -> Table:
    lines = io.StringIO(text, newline=None)
    problems, decode = [], json.JSONDecoder().decode
    try:  # an array of objects, as many tools export
        whole = decode(text)
        objects = list(enumerate(whole if isinstance(whole, list) else [whole], 1))
    except (ValueError, RecursionError):
        objects = []
        for line, source in enumerate(lines, 1):
            try:
                objects.append((line, decode(source.rstrip(", \n"))))
            except (ValueError, RecursionError):
                if source.strip():
                    problems.append(f"line {line} is not valid JSON, and was skipped")
    objects = [(line, value) for line, value in objects if isinstance(value, dict)]
    if not objects:
        raise UnreadableFile("it is not valid JSON or JSON Lines")
    headings = list(dict.fromkeys(chain.from_iterable(value for _, value in objects)))
    _check_cells(len(headings) * len(objects))
    rows = [(line, list(map(_cell_text, map(value.get, headings)))) for line, value in objects]
    return Table(headings, rows, problems=problems)


def _cell_text(value: object) -> str:
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which no file or database takes.
        return (value if value.isascii() else value.encode(errors="replace").decode()).strip()
    if isinstance(value, list):
        entries = (entry.get("name") if isinstance(entry, dict) else entry for entry in value)
        return "; ".join(_cell_text(entry) for entry in entries if isinstance(entry, str))
    if isinstance(value, float):
        return f"{value:.15g}" if value == value else ""
    return "" if value is None or isinstance(value, dict) else str(value)
