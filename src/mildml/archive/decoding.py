"""Bytes to text."""

from collections.abc import Sequence
from pathlib import Path

from mildml.errors import UnreadableFile

# Left to choose among all code pages, the detector takes Windows-1252 names for Czech or Urdu.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")
# Each further choice costs a few short texts their reading, so it is offered only where it occurs.
IPTC_ENCODINGS = ("ascii", "utf-8", "cp1252", "mac-roman")
TABLE_ENCODINGS = (*ENCODINGS, "utf-16-le", "mac-roman")


def find_encoding(data: bytes, encodings: Sequence[str] = ENCODINGS) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=encodings, max_bytes=len(data) + 1)["encoding"]
    if found is None:
        raise UnreadableFile("its text is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return found


def decode_text(data: bytes, encodings: Sequence[str] = ENCODINGS) -> str:
    return data.decode(find_encoding(data, encodings), "replace")


def read_limited(path: Path, limit: int) -> bytes:
    check_size(path.stat().st_size, limit)
    return path.read_bytes()


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableFile(f"it is larger than the limit of {limit >> 20} MB")
