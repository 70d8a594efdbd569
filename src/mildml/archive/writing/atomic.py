"""Replace a file whole or not at all."""

import contextlib
import functools
import os
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

TEMPORARY_PREFIX = ".mildml-tmp-"
ABANDONED_AFTER_SECONDS = 3600


@contextlib.contextmanager
def write_atomically(path: Path) -> Iterator[BinaryIO]:
    """Open a binary file that becomes `path` when the block ends without an error."""
    if path.exists() and not path.is_file():
        # A device or a pipe, such as /dev/stdout, must not be swapped for a file.
        with path.open("wb") as stream:
            yield stream
    else:
        with replacing(path) as temporary, temporary.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, temporary)
            yield stream


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a free name, with the same suffix, for a file that then takes the place of `path`."""
    path = Path(os.path.realpath(path))
    stem = f"{TEMPORARY_PREFIX}{zlib.crc32(os.fsencode(path.name)):08x}"
    _sweep(path.parent, stem)
    temporary = path.with_name(f"{stem}-{secrets.token_hex(4)}{path.suffix}")
    try:
        yield temporary
        # Windows syncs only what is open for writing; elsewhere the file may be read-only.
        with temporary.open("r+b" if os.name == "nt" else "rb") as stream:
            os.fsync(stream.fileno())
        if path.exists():
            _copy_permissions(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    # Only root may give a file away, and some file systems have no permissions.
    if hasattr(os, "chown"):
        with contextlib.suppress(OSError):
            os.chown(target, source.stat().st_uid, source.stat().st_gid)
    with contextlib.suppress(OSError):
        shutil.copystat(source, target)  # with access lists and other extended attributes
    with contextlib.suppress(OSError):
        os.utime(target)


def _sweep(folder: Path, stem: str) -> None:
    """Delete what a killed run left: old files, and attempts at the file now being written."""
    for leftover in _leftovers(folder):
        with contextlib.suppress(OSError):
            age = time.time() - leftover.stat().st_ctime
            if leftover.name.startswith(stem) or age > ABANDONED_AFTER_SECONDS:
                leftover.unlink()


@functools.cache  # one listing per folder, however many files go into it
def _leftovers(folder: Path) -> list[Path]:
    return list(folder.glob(f"{TEMPORARY_PREFIX}*"))
