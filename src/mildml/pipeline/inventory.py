"""Telling which file in the folder is which stored photo."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mildml.archive.scan import PhotoFile
from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.examine import file_digest
from mildml.store.photos import StoredPhoto, relocate, stored_photos
from mildml.store.project import Project


def take_inventory(
    project: Project, root: Path, files: Sequence[PhotoFile]
) -> dict[str, StoredPhoto]:
    """Follow moved photos and mark absent ones. Returns the stored photos by their present path.

    A photo whose file was edited keeps its old size and time, which is how it is told apart.
    """
    stored = stored_photos(project)
    present = {photo.path: photo for photo in stored if not photo.missing}
    same_folder = project.setting("root") == str(root)
    untouched = {
        file.path: photo
        for file in files
        if (photo := present.get(file.path)) and same_folder and is_unchanged(photo, file)
    }
    others = [file for file in files if file.path not in untouched]
    taken = {photo.id for photo in untouched.values()}
    moved = _match_content(root, others, [photo for photo in stored if photo.id not in taken])
    if not same_folder and 2 * len(moved) < len(present):
        raise MildMLError(
            f"{project.folder} holds the photos of {project.root}, and {root} has others. "
            "Give this folder a project of its own with --project."
        )
    taken.update(photo.id for photo in moved.values())
    last_at = {p.path: p for p in sorted(stored, key=lambda p: not p.missing) if p.id not in taken}
    edited = {f.path: last_at[f.path] for f in others if f.path in last_at and f.path not in moved}
    taken.update(photo.id for photo in edited.values())
    with project.transaction():
        relocate(
            project,
            missing=[photo.id for photo in present.values() if photo.id not in taken],
            found=[(photo.id, path, photo.modified) for path, photo in (moved | edited).items()],
        )
        project.remember(root=str(root))
    return untouched | moved | edited


def is_unchanged(photo: StoredPhoto, file: PhotoFile) -> bool:
    return (photo.size, photo.modified) == (file.size, file.modified)


def _match_content(
    root: Path, files: Sequence[PhotoFile], photos: Sequence[StoredPhoto]
) -> dict[str, StoredPhoto]:
    """Pair files with photos of the same bytes. Of identical copies, each keeps its own record."""
    sizes = {photo.size for photo in photos}
    files = [file for file in files if file.size in sizes]

    def digest(file: PhotoFile) -> str | None:
        try:
            return file_digest(root / file.path)
        except (OSError, UnreadableFile):
            return None  # Examining it will report why.

    with ThreadPoolExecutor(4) as threads:
        digests = list(threads.map(digest, files))
    copies: dict[str | None, list[StoredPhoto]] = defaultdict(list)
    for photo in sorted(photos, key=lambda photo: (photo.missing, photo.path)):
        copies[photo.digest].append(photo)
    matches: dict[str, StoredPhoto] = {}
    for same_path_only in (True, False):
        for file, content in zip(files, digests, strict=True):
            fits = (p for p in copies[content] if p.path == file.path or not same_path_only)
            if file.path not in matches and (match := next(fits, None)):
                copies[content].remove(match)
                matches[file.path] = match._replace(path=file.path, modified=file.modified)
    return matches
