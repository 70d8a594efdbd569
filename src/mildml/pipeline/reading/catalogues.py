"""The catalogues and the roster that a run reads, remembered from one run to the next."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mildml.archive.catalogue.roster import read_roster
from mildml.archive.catalogue.rows import Row, match_rows, read_catalogue
from mildml.archive.scan import Scan
from mildml.captions import tidy_name
from mildml.errors import MildMLError
from mildml.store.forgotten import ForgottenNames
from mildml.store.project import Project
from mildml.store.roster import save_roster


@dataclass
class CatalogueRows:
    by_photo: dict[str, Row] = field(default_factory=dict)
    unmatched: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def choose_catalogue(
    project: Project, root: Path, given: Path | bool | None, columns: Mapping[str, Any]
) -> dict[str, Any] | None:
    """The catalogue to read and how: the one given, none for False, or else the last run's."""
    if isinstance(given, Path):
        return {"path": _portable(given, root), "columns": dict(columns)}
    last: dict[str, Any] | None = None if given is False else project.setting("catalogue")
    if last is None:
        if set(columns) - {"day_first"}:
            raise MildMLError("Column options describe a catalogue. Add --captions FILE.")
        return None
    if not (root / last["path"]).exists():
        raise MildMLError(
            f"{root / last['path']}, the catalogue of earlier runs, is gone. "
            "Give its new place with --captions, or go on without it with --no-catalogue."
        )
    return {"path": last["path"], "columns": last["columns"] | dict(columns)}


def read_rows(root: Path, scan: Scan, chosen: Mapping[str, Any] | None) -> CatalogueRows:
    """Rows of the chosen catalogue and, for other photos, of metadata files in the folder."""
    rows = CatalogueRows()
    paths = [photo.path for photo in scan.photos]
    named = root / chosen["path"] if chosen else None
    for file in scan.catalogues:
        if file != named:
            try:
                _add_rows(rows, file, {}, file.parent, root, paths)
            except MildMLError as error:
                rows.problems.append(str(error))
    if chosen and named:
        _add_rows(rows, named, chosen["columns"], root, root, paths)
    return rows


def _add_rows(
    rows: CatalogueRows,
    file: Path,
    columns: Mapping[str, Any],
    folder: Path,
    root: Path,
    paths: list[str],
) -> None:
    catalogue = read_catalogue(file, **columns)
    prefix = "" if folder == root else f"{folder.relative_to(root).as_posix()}/"
    # The paths are sorted, so a folder's photos stand together.
    start, stop = (bisect_left(paths, prefix + end) for end in ("", chr(0x10FFFF)))
    inside = [path.removeprefix(prefix) for path in paths[start:stop]]
    matched = match_rows(catalogue.rows, inside, folder)
    rows.by_photo.update((prefix + path, row) for path, row in matched.by_photo.items())
    rows.unmatched += [
        f"{file.name}, line {row.line}: {row.photo}: {reason}" for row, reason in matched.unmatched
    ]
    rows.problems += catalogue.problems


def update_roster(project: Project, root: Path, given: Path | None, day_first: bool | None) -> None:
    """Store the given roster, or the last one again if its file is still there."""
    path, last_order = project.setting("roster", (None, None))
    path = _portable(given, root) if given else path
    day_first = last_order if day_first is None else day_first
    if path and (given or (root / path).exists()):
        roster = [
            replace(entry, name=tidy_name(entry.name), aliases=tuple(map(tidy_name, entry.aliases)))
            for entry in read_roster(root / path, day_first=day_first)
        ]
        with project.transaction():
            save_roster(project, ForgottenNames(project).redact_roster(roster))
            project.remember(roster=(path, day_first))


def _portable(file: Path, root: Path) -> str:
    """A file inside the photo folder is remembered relative to it, and so moves along."""
    file = file.resolve()
    return str(file.relative_to(root) if file.is_relative_to(root) else file)
