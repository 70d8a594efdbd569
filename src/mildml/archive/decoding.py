"""Bytes to text."""

from collections.abc import Sequence
from pathlib import Path

from mildml.errors import UnreadableFile

# Left to choose among all code pages, the detector takes Windows-1252 names for Czech or Urdu.
ENCODINGS = ("ascii", "utf_8", "utf_16", "utf_32", "cp1252")
# UTF-16 with no byte-order mark can be told from Windows-1252 only in more than a word or two.
TABLE_ENCODINGS = (*ENCODINGS, "utf_16_le")


def decode_text(data: bytes, encodings: Sequence[str] = ENCODINGS) -> str:
    import charset_normalizer

    match = charset_normalizer.from_bytes(data, cp_isolation=list(encodings)).best()
    if match is None:
        raise UnreadableFile("its text is not UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return str(match)


def read_limited(path: Path, limit: int) -> bytes:
    check_size(path.stat().st_size, limit)
    return path.read_bytes()


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise UnreadableFile(f"it is larger than the limit of {limit >> 20} MB")
