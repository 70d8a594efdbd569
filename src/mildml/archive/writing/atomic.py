"""Replace a file whole or not at all."""

import contextlib
import ctypes
import errno
import functools
import os
import secrets
import shutil
import sys
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

TEMPORARY_PREFIX = ".mildml-tmp-"
ABANDONED_AFTER_SECONDS = 3600
_COPYFILE_ACL, _COPYFILE_XATTR = 1, 4
_REPLACEFILE_IGNORE_MERGE_ERRORS = 2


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
        if path.exists() and sys.platform == "win32":
            _replace_on_windows(path, temporary)
        else:
            temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def _copy_permissions(source: Path, target: Path) -> None:
    # Only root may give a file away, and some file systems have no permissions.
    if hasattr(os, "chown"):
        with contextlib.suppress(OSError):
            os.chown(target, source.stat().st_uid, source.stat().st_gid)
    with contextlib.suppress(OSError):
        shutil.copystat(source, target)  # on Linux, with access lists and extended attributes
    if sys.platform == "darwin":
        _copy_attributes_on_macos(source, target)
    with contextlib.suppress(OSError):
        os.utime(target)


def _copy_attributes_on_macos(source: Path, target: Path) -> None:
    """Finder's tags and comments are extended attributes. See copyfile(3)."""
    system = ctypes.CDLL(None, use_errno=True)
    flags = _COPYFILE_ACL | _COPYFILE_XATTR
    failed = system.copyfile(os.fsencode(source), os.fsencode(target), None, flags) < 0
    if failed and (code := ctypes.get_errno()) != errno.ENOTSUP:
        raise OSError(code, f"its attributes cannot be kept ({os.strerror(code)})")


def _replace_on_windows(path: Path, new: Path) -> None:
    """ReplaceFileW keeps the access list, the named streams and the time of creation.

    Unless it is given a name for the old file, it can fail after deleting that.
    """
    windows: Any = ctypes
    old = path.with_name(f"{path.name}~{secrets.token_hex(4)}")
    replace = windows.WinDLL("kernel32", use_last_error=True).ReplaceFileW
    if not replace(str(path), str(new), str(old), _REPLACEFILE_IGNORE_MERGE_ERRORS, None, None):
        error = windows.WinError(windows.get_last_error())
        if old.exists() and not path.exists():
            old.rename(path)
        raise error
    with contextlib.suppress(OSError):
        old.unlink()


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
