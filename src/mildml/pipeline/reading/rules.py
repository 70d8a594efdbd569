"""The version of the rules that turn a photo's texts into names and dates.

It is a checksum of those rules, so that nobody has to remember to raise it. A stored reading with
another version is read again.
"""

import zlib
from pathlib import Path

_PACKAGE = Path(__file__).parents[2]
_RULES = (
    "archive/dates.py",
    "archive/metadata/*.py",
    "captions/**/*.py",
    "names.py",
    "pipeline/reading/mentions.py",
    "wordlists/*.py",
    "wordlists/*.gz",
)


def _checksum() -> int:
    total = 0
    for pattern in _RULES:
        for file in sorted(_PACKAGE.glob(pattern), key=Path.as_posix):
            # A checkout on Windows may have other line ends.
            total = zlib.crc32(file.read_bytes().replace(b"\r\n", b"\n"), total)
    return total


RULES_VERSION = _checksum()
