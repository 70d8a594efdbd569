"""The gathered tables, loaded on first use and kept in the user's cache folder."""

import json
import tempfile
import zlib
from bisect import bisect_left
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path

from mildml.captions import text
from mildml.captions.lexicon import sources


def listed(entry: str, table: str, group: str = "names") -> bool:
    """Whether a table has the folded entry. Bisection, because sets take too long to build."""
    entries = _load(group)[table]
    index = bisect_left(entries, entry)
    return index < len(entries) and entries[index] == entry


@cache
def _load(group: str) -> dict[str, list[str]]:
    path = user_cache_path("mildml") / f"captions-{group}-{_edition()}.json"
    with suppress(OSError, ValueError):
        kept: dict[str, list[str]] = json.loads(path.read_bytes())
        return kept
    tables = sources.gather(group)
    # Without a writable cache each process gathers the tables for itself.
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, path.name)
            draft.write_text(json.dumps(tables, separators=(",", ":")), encoding="ascii")
            draft.replace(path)
    return tables


@cache
def _edition() -> str:
    """Changes with the data and with the code that gathers it."""
    versions = " ".join(map(version, sources.PACKAGES))
    code = b"".join(Path(str(module.__file__)).read_bytes() for module in (sources, text))
    return f"{zlib.crc32(versions.encode() + code):08x}"
