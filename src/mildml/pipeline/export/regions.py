"""Writing names as face regions, for the user's photo tools."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from mildml.archive.metadata.regions import Region
from mildml.archive.scan import scan_photos
from mildml.archive.writing.editing import Names
from mildml.archive.writing.embed import BATCH_PHOTOS, Embedding, apply_changes
from mildml.archive.writing.routes import Failure, Route
from mildml.archive.writing.sidecar import Change, read_stamp
from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.progress import counted
from mildml.pipeline.reading.examine import file_digest
from mildml.pipeline.reading.inventory import check_same_file
from mildml.pipeline.updating import names_are_behind, update_names
from mildml.store.exports import load_project_log, load_written, log_written, results
from mildml.store.photos import StoredPhoto, note_rewritten, stored_photos
from mildml.store.project import Project
from mildml.store.scans import Scanned, load_scans, note_scan_rewritten

BACKUPS = "backups"


@dataclass(frozen=True)
class FileChange:
    path: str
    added: list[str]
    removed: list[str]


@dataclass
class Export:
    """The files that were changed, or in a dry run would be."""

    changes: list[FileChange] = field(default_factory=list)
    unchanged: int = 0
    skipped: dict[str, str] = field(default_factory=dict)  # by photo, why it was not written
    conflicts: list[str] = field(default_factory=list)  # another tool has another name there
    awaiting_label: list[str] = field(default_factory=list)  # people whom we numbered
    without_region: list[str] = field(default_factory=list)  # darktable's sidecar had no room


class _Plan(NamedTuple):
    path: str
    photo: StoredPhoto | None
    outcomes: list[Change | Failure]
    has_names: bool  # now or in an earlier export; other files are only searched for our names


def export_regions(
    project: Project,
    *,
    to: Path | None = None,
    embed: bool = False,
    short_names: bool = False,
    dry_run: bool = False,
    progress: bool = False,
) -> Export:
    """Write the named and confirmed faces, and take back names of ours that no longer are.

    Sidecars go beside the photos or under `to`, as photo.xmp with `short_names`. With `embed` the
    photos themselves are changed, after a backup in the project.
    """
    root, export = project.root, Export()
    if not root.is_dir():
        raise MildMLError(
            f"{root} is not there. Plug its drive in or, if it moved, run `mildml name` on it."
        )
    scan = scan_photos(root, [project.folder])
    if not scan.photos:
        raise MildMLError(f"{root} holds no photos. If it is on a drive, plug that in.")
    route = Route(root, scan, to, short_names, project.folder / BACKUPS if embed else None)
    with project.alone():
        if names_are_behind(project):
            update_names(project, progress)
        with project.transaction(write=False):
            regions, photos = _regions_by_photo(project, export), stored_photos(project)
        batch = []
        for plan in _plan(project, route, photos, regions, progress):
            batch.append(plan)
            if len(batch) == BATCH_PHOTOS:
                _carry_out(project, batch, export, dry_run)
                batch = []
        _carry_out(project, batch, export, dry_run)
    return export


def _regions_by_photo(project: Project, export: Export) -> dict[int, list[Region]]:
    regions, waiting = defaultdict(list), set()
    for face in results(project):
        if face.person and face.status in ("named", "confirmed"):
            if face.awaits_label:
                waiting.add(face.person)
            else:
                regions[face.photo_id].append(Region(face.person, face.box))
    export.awaiting_label = sorted(waiting)
    return regions


def _plan(
    project: Project,
    route: Route,
    photos: list[StoredPhoto],
    regions: dict[int, list[Region]],
    progress: bool,
) -> Iterator[_Plan]:
    log = load_project_log(project)
    scans = load_scans(project).items()
    enhanced = {s.front: (path, s) for path, s in scans if s.attached and s.kind == "enhanced"}
    present = sorted((photo for photo in photos if not photo.missing), key=lambda p: p.path)
    for photo in counted(present, len(present), "Exporting", progress):
        names = Names(
            regions.get(photo.id, ()), load_written(project, photo.id), log, photo.turn or 0
        )
        has_names = bool(names.regions or names.ours)
        if has_names or route.may_hold_names(photo.path):
            try:
                check_same_file(route.root, photo)
            except (UnreadableFile, OSError) as error:
                yield _Plan(photo.path, photo, [error], has_names)
            else:
                yield _Plan(photo.path, photo, route.plan(photo.path, names), has_names)
                if has_names and photo.path in enhanced:
                    path, scan = enhanced[photo.path]
                    yield _Plan(path, photo, _plan_copy(route, path, scan, names), has_names)
    away = [photo.path for photo in photos if photo.missing]
    for sidecar, outcome in route.plan_clearing(Names(log=log), away):
        yield _Plan(sidecar, None, [outcome], has_names=False)


def _plan_copy(route: Route, path: str, scan: Scanned, names: Names) -> list[Change | Failure]:
    """A scanner's enhanced copy gets the names of its photo."""
    if read_stamp(route.root / path) != (scan.size, scan.modified):
        return [UnreadableFile("it has changed; run `mildml name` first")]
    regions = [Region(r.name, r.box.scaled(scan.scale, scan.scale)) for r in names.regions]
    return route.plan(path, replace(names, regions=regions, turn=scan.turn))


def _carry_out(project: Project, batch: list[_Plan], export: Export, dry_run: bool) -> None:
    planned = [(plan, c) for plan in batch for c in plan.outcomes if isinstance(c, Change)]
    errors, rewritten = {}, {}
    if not dry_run:
        # Logged first: a name on disk that the log lacks could never be taken back.
        log_written(project, [(plan.photo.id, c.written) for plan, c in planned if plan.photo])
        errors = {c.path: error for c, error in apply_changes(c for _, c in planned) if error}
    for path, photo, outcomes, has_names in batch:
        changes = [outcome for outcome in outcomes if isinstance(outcome, Change)]
        failures = [error for error in outcomes if has_names and not isinstance(error, Change)]
        failures += [errors[change.path] for change in changes if change.path in errors]
        made = [change for change in changes if change.changed and change.path not in errors]
        for change in made:
            export.changes.append(FileChange(str(change.path), change.added, change.removed))
            if photo and isinstance(change, Embedding) and not dry_run:
                rewritten[path] = status = change.path.stat()
                if photo.path == path:
                    note_rewritten(project, photo.id, status, file_digest(change.path))
        if failures:
            export.skipped[path] = _reason(failures[0])
        elif has_names and not made:
            export.unchanged += 1
        export.without_region += [f"{path}: {n}" for c in changes for n in c.without_region]
        conflicts = dict.fromkeys(pair for change in changes for pair in change.conflicts)
        export.conflicts += [f"{path}: {a} is also marked as {b}" for a, b in conflicts]
    if rewritten:
        note_scan_rewritten(project, rewritten)


def _reason(error: Failure) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
