"""Writing names as face regions, for the user's photo tools."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from mildml.archive.metadata.regions import Region
from mildml.archive.scan import scan_photos
from mildml.archive.writing.embed import BATCH_PHOTOS, apply_changes, plan_embedding
from mildml.archive.writing.sidecar import Change, plan_sidecar
from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.progress import counted
from mildml.pipeline.reading.examine import file_digest
from mildml.pipeline.reading.inventory import check_same_file
from mildml.pipeline.updating import names_are_behind, update_names
from mildml.store.exports import load_written, log_written, photos_written, results
from mildml.store.photos import StoredPhoto, note_rewritten, stored_photos
from mildml.store.project import Project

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


def export_regions(
    project: Project,
    *,
    to: Path | None = None,
    embed: bool = False,
    dry_run: bool = False,
    progress: bool = False,
) -> Export:
    """Write the named and confirmed faces, and take back names of ours that no longer are.

    Sidecars go beside the photos or under `to`. With `embed` the photos themselves are changed,
    after a backup in the project.
    """
    root, export = project.root, Export()
    if not root.is_dir():
        raise MildMLError(
            f"{root} is not there. Plug its drive in or, if it moved, run `mildml name` on it."
        )
    companions = {file.path: file.companions for file in scan_photos(root, [project.folder]).photos}
    if not companions:
        raise MildMLError(f"{root} holds no photos. If it is on a drive, plug that in.")

    def plan(photo: StoredPhoto, regions: list[Region]) -> Change:
        check_same_file(root, photo)
        if photo.path not in companions:
            raise UnreadableFile("it was renamed or cannot be listed; run `mildml name` first")
        beside, ours = companions[photo.path], load_written(project, photo.id)
        if embed:
            backups = project.folder / BACKUPS
            return plan_embedding(root, photo.path, regions, ours, backups, beside)
        return plan_sidecar(root, photo.path, beside, regions, ours, to)

    with project.alone():
        if names_are_behind(project):
            update_names(project, progress)
        work = _regions_by_photo(project)
        batch: list[tuple[StoredPhoto, Change]] = []
        for done, (photo, regions) in enumerate(counted(work, len(work), "Exporting", progress), 1):
            try:
                batch.append((photo, plan(photo, regions)))
            except (UnreadableFile, OSError) as error:
                export.skipped[photo.path] = _reason(error)
            if len(batch) == BATCH_PHOTOS or done == len(work):
                _carry_out(project, batch, export, embed, dry_run)
                batch = []
    return export


def _regions_by_photo(project: Project) -> list[tuple[StoredPhoto, list[Region]]]:
    """Photos with names to write, and those that may have names to take back."""
    regions: dict[int, list[Region]] = defaultdict(list)
    with project.transaction(write=False):
        for face in results(project):
            if face.person and face.status in ("named", "confirmed"):
                regions[face.photo_id].append(Region(face.person, face.box))
        photos = stored_photos(project, {*regions, *photos_written(project)})
    photos.sort(key=lambda photo: photo.path)
    return [(photo, regions[photo.id]) for photo in photos if not photo.missing]


def _carry_out(
    project: Project,
    batch: list[tuple[StoredPhoto, Change]],
    export: Export,
    embed: bool,
    dry_run: bool,
) -> None:
    errors = {}
    if not dry_run:
        # Logged first: a name on disk that the log lacks could never be taken back.
        log_written(project, {photo.id: change.written for photo, change in batch})
        errors = {c.path: error for c, error in apply_changes(c for _, c in batch) if error}
    for photo, change in batch:
        if change.path in errors:
            export.skipped[photo.path] = _reason(errors[change.path])
        elif change.changed:
            export.changes.append(FileChange(str(change.path), [*change.added], [*change.removed]))
            if embed and not dry_run:
                note_rewritten(project, photo.id, change.path.stat(), file_digest(change.path))
        else:
            export.unchanged += 1
        export.conflicts += [
            f"{photo.path}: {ours} is also marked as {theirs}" for ours, theirs in change.conflicts
        ]


def _reason(error: UnreadableFile | OSError) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
