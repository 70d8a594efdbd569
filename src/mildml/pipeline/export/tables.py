"""The faces as a table: CSV and JSON Lines."""

import codecs
import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mildml.archive.companions import COMPANION_SUFFIXES, find_companions
from mildml.archive.images.formats import PHOTO_SUFFIXES
from mildml.archive.scan import CATALOGUE_NAMES
from mildml.archive.writing.atomic import write_atomically
from mildml.errors import MildMLError
from mildml.store.exports import name_sources, results
from mildml.store.photos import has_catalogue_ids
from mildml.store.project import Project, to_json
from mildml.store.roster import authority_ids

COLUMNS = ("photo", "x", "y", "width", "height", "name", "caption_name", "confidence", "status")
# Where a name came from, by its status, when its photo does not mention it.
_UNLISTED = {"confirmed": "answer", "imported": "region"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "＝", "＋", "－", "＠")


def check_output(project: Project, output: Path, root: Path, inputs: Iterable[object] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace input."""
    if output.is_dir() or not output.resolve().parent.is_dir():
        raise MildMLError(f"{output} cannot be written: give a file name in an existing folder.")
    if _is_read_by_runs(output.resolve(), root):
        raise MildMLError(f"{output} is where captions are read from. Write to another file.")
    catalogue = project.setting("catalogue") or {}
    roster, _ = project.setting("roster", (None, None))
    sources = [root / path for path in (catalogue.get("path"), roster) if path]
    sources += [Path(path) for path in inputs if isinstance(path, str | Path)]
    sources += project.folder.glob("project.sqlite*")
    if output.exists() and (
        output.suffix.lower() in PHOTO_SUFFIXES
        or any(source.exists() and source.samefile(output) for source in sources)
    ):
        raise MildMLError(f"{output} is one of the project's own sources. Write to another file.")


def _is_read_by_runs(file: Path, root: Path) -> bool:
    """Such a file holds the user's work or, if new, would bring our guesses back as evidence."""
    if not file.is_relative_to(root):
        return False
    if file.suffix.lower() not in COMPANION_SUFFIXES:
        return file.name.lower() in CATALOGUE_NAMES
    photos = [
        other.name for other in file.parent.iterdir() if other.suffix.lower() in PHOTO_SUFFIXES
    ]
    return any(find_companions(photos, [file.name]).values())


def write_csv(project: Project, path: Path) -> None:
    """One row for each face. Columns for ids follow where the catalogue or the roster has any."""
    with project.transaction(write=False), write_atomically(path) as file:
        columns, records = _records(project)
        # Without a byte-order mark, Excel garbles accents.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file))
        writer.writerow(map(_cell, columns))
        writer.writerows(map(_cell, record) for record in records)


def write_json_lines(project: Project, path: Path) -> None:
    with project.transaction(write=False), write_atomically(path) as file:
        columns, records = _records(project)
        for record in records:
            file.write(f"{to_json(dict(zip(columns, record, strict=True)))}\n".encode())


def _records(project: Project) -> tuple[list[str], Iterator[list[Any]]]:
    ids = authority_ids(project)
    authorities = sorted({authority for person in ids.values() for authority in person})
    catalogued, sources = has_catalogue_ids(project), name_sources(project)
    records = (
        [
            face.path,
            *map(round, face.box),
            face.person,
            face.caption_name,
            round(face.confidence, 4) if face.person else 0.0,
            face.status,
            face.person and sources.get(face.face_id, _UNLISTED.get(face.status, "likeness")),
            *([face.catalogue_id or None] if catalogued else []),
            *(ids.get(face.person_id or 0, {}).get(authority) for authority in authorities),
        ]
        for face in results(project)
    )
    return [*COLUMNS, "source", *(["catalogue_id"] if catalogued else []), *authorities], records


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which keeps it text."""
    if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value
