"""Telling which file in the folder is which stored photo."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mildml.archive.scan import PhotoFile
from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.reading.examine import file_digest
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


def check_same_file(root: Path, photo: StoredPhoto) -> None:
    """Names must not go onto a picture that has taken this one's place."""
    file = root / photo.path
    if not file.is_file():
        raise UnreadableFile("it has gone; run `mildml name` first")
    status = file.stat()
    untouched = is_unchanged(photo, PhotoFile(photo.path, status.st_size, status.st_mtime_ns))
    if not untouched and file_digest(file) != photo.digest:
        raise UnreadableFile("it has changed; run `mildml name` first")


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
    # Popped from the end: present photos before missing ones, each in the order of their paths.
    waiting = sorted(photos, key=lambda photo: (photo.missing, photo.path), reverse=True)
    matches: dict[str, StoredPhoto] = {}
    for same_path_only in (True, False):
        taken = {match.id for match in matches.values()}
        copies: dict[tuple[str | None, str], list[StoredPhoto]] = defaultdict(list)
        for photo in waiting:
            if photo.id not in taken:
                copies[photo.digest, photo.path if same_path_only else ""].append(photo)
        for file, content in zip(files, digests, strict=True):
            fits = copies[content, file.path if same_path_only else ""]
            if fits and file.path not in matches:
                matches[file.path] = fits.pop()._replace(path=file.path, modified=file.modified)
    return matches
