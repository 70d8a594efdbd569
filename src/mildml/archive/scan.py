"""List a folder's photos, with the files that accompany each."""

import os
import stat
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mildml.archive.companions import COMPANION_SUFFIXES, find_companions, split_suffix
from mildml.archive.images.formats import PHOTO_SUFFIXES, photo_format
from mildml.archive.libraries import library_notice
from mildml.errors import MildMLError, UnreadableFile

PROJECT_MARKER = "project.sqlite"
CATALOGUE_NAMES = frozenset({"metadata.jsonl", "metadata.csv"})
# Thumbnails and deleted files of network drives, operating systems and photo tools.
SKIPPED_FOLDERS = frozenset(
    {
        "@eadir",
        "@recycle",
        "@recently-snapshot",
        "#recycle",
        "#snapshot",
        "$recycle.bin",
        "__macosx",
        "lost+found",
        "system volume information",
    }
)
SKIPPED_FOLDER_SUFFIXES = (".lrdata", ".lrcat-data")


class PhotoFile(NamedTuple):
    """Paths are relative, with `/`. The stamp changes when any companion does."""

    path: str
    size: int
    modified: int
    companions: tuple[str, ...] = ()
    companions_stamp: str = ""


@dataclass
class Scan:
    """`unreadable` holds (path, reason) for files and folders: their photos may still exist.

    `orphans` are the XMP sidecars that belong to no photo.
    """

    photos: list[PhotoFile] = field(default_factory=list)
    unreadable: list[tuple[str, str]] = field(default_factory=list)
    catalogues: list[Path] = field(default_factory=list)
    orphans: list[str] = field(default_factory=list)


def scan_photos(root: Path, exclude: Iterable[Path] = ()) -> Scan:
    """Find every photo under `root`, once, sorted by path."""
    if notice := library_notice(Path(os.path.realpath(root)).name):
        raise MildMLError(f"{root} is not read: {notice}.")
    walk = _Walk(root, exclude)
    while walk.folders:
        walk.read_folder(*walk.folders.popleft())
    scan = walk.scan
    scan.photos = sorted(
        photo for photo in scan.photos if walk.link_targets.get(photo.path) not in walk.photo_paths
    )
    scan.unreadable.sort()
    scan.catalogues.sort()
    scan.orphans.sort()
    return scan


class _Walk:
    def __init__(self, root: Path, exclude: Iterable[Path]) -> None:
        self.root = root
        self.scan = Scan()
        real_root = Path(os.path.realpath(root))
        # The prefix of a folder's relative paths, and where the folder really is.
        self.folders = deque([("", real_root)])
        # A link to a folder above the root would bring in everything beside the root.
        self.visited = {*real_root.parents, *(Path(os.path.realpath(path)) for path in exclude)}
        self.visited.discard(real_root)
        self.photo_paths: set[str] = set()
        self.link_targets: dict[str, str] = {}

    def read_folder(self, prefix: str, folder: Path) -> None:
        if folder in self.visited:
            return
        self.visited.add(folder)
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing if entry.name[0] != "."}
        except OSError as error:
            if not prefix:
                raise MildMLError(f"{self.root} cannot be read: {error.strerror}.") from error
            self.report(prefix[:-1], error.strerror)
            return
        if PROJECT_MARKER in entries and prefix:
            return
        photos: dict[str, os.stat_result] = {}
        others: dict[str, os.stat_result] = {}
        for name in sorted(entries):
            try:
                self.sort_entry(prefix, entries[name], photos, others)
            except OSError as error:
                self.report(prefix + name, error.strerror)
        companions = find_companions(list(photos), others)
        unclaimed = set(others).difference(*companions.values())
        self.scan.orphans += [prefix + name for name in unclaimed if name.lower().endswith(".xmp")]
        for name, status in photos.items():
            own = companions.get(name, ())
            stamp = " ".join([f"{others[c].st_size}:{others[c].st_mtime_ns}" for c in own])
            paths = tuple([prefix + companion for companion in own])
            self.scan.photos.append(
                PhotoFile(prefix + name, status.st_size, status.st_mtime_ns, paths, stamp)
            )

    def sort_entry(
        self,
        prefix: str,
        entry: os.DirEntry[str],
        photos: dict[str, os.stat_result],
        others: dict[str, os.stat_result],
    ) -> None:
        path, name, is_link = prefix + entry.name, entry.name.lower(), entry.is_symlink()
        if is_link:
            entry.stat()  # a broken link may be an unplugged drive, so it is reported
        suffix = split_suffix(name)[1]
        if entry.is_dir():
            if name in SKIPPED_FOLDERS or suffix in SKIPPED_FOLDER_SUFFIXES:
                return
            real = Path(os.path.realpath(entry.path))
            if notice := library_notice(real.name):
                self.report(path, notice)
            elif self.check_name(path):
                # Links wait, so that a folder is listed under its own name if it has one here.
                enqueue = self.folders.append if is_link else self.folders.appendleft
                enqueue((path + "/", real))
        elif suffix in PHOTO_SUFFIXES or (not suffix and _is_photo(entry.path)):
            status = entry.stat()
            if stat.S_ISREG(status.st_mode) and self.check_name(path):
                photos[entry.name] = status
                if is_link:
                    self.link_targets[path] = os.path.realpath(entry.path)
                else:
                    self.photo_paths.add(entry.path)
        elif suffix in COMPANION_SUFFIXES and entry.is_file() and _printable(path) == path:
            others[entry.name] = entry.stat()
        elif name in CATALOGUE_NAMES and entry.is_file():
            self.scan.catalogues.append(self.root / path)

    def check_name(self, path: str) -> bool:
        if valid := path.isascii() or _printable(path) == path:
            return valid
        self.report(path, "its name is not valid Unicode; rename it")
        return False

    def report(self, path: str, reason: str | None) -> None:
        self.scan.unreadable.append((_printable(path), reason or "it cannot be read"))


def _is_photo(path: str) -> bool:
    """Old Macs gave files no suffix."""
    try:
        return bool(photo_format(Path(path)))
    except UnreadableFile:
        return False


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()
