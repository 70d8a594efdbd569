"""Whether the results have seen every change. One clock tells."""

import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mildml.store.project import Project, among


class Clock(NamedTuple):
    now: int
    named: int  # the moment that the last whole naming saw
    namings: int  # how often results were stored, whole or in part


def read_clock(project: Project) -> Clock:
    return Clock(*project.db.execute("SELECT * FROM clock").fetchone())


def results_version(project: Project) -> int:
    """Grows whenever any program changes a photo, a decision or a result."""
    clock = read_clock(project)
    return clock.now + clock.namings


def note_change(project: Project, photo_ids: Iterable[int] | None) -> None:
    """Something that results depend on has changed: in these photos, or in all."""
    project.db.execute("UPDATE clock SET now = now + 1")
    project.db.execute(
        "UPDATE photo SET stale = 1, changed = (SELECT now FROM clock)"
        f" WHERE {among('id', photo_ids)}"
    )


def note_naming(project: Project, moment: int, photo_ids: Iterable[int] | None) -> None:
    """These photos, or all, have results that saw the project as it was at this moment."""
    project.db.execute(
        "UPDATE photo SET stale = changed > ?1"
        f" WHERE {among('id', photo_ids)} AND (stale OR changed > ?1)",
        (moment,),
    )
    project.db.execute(
        "UPDATE clock SET namings = namings + 1, named = iif(?, ?, named)",
        (photo_ids is None, moment),
    )


def stale_photos(project: Project) -> list[int]:
    """The photos whose results have not seen their last change, the latest first."""
    rows = project.db.execute(
        "SELECT id FROM photo INDEXED BY photo_stale WHERE stale AND features = ?"
        " ORDER BY changed DESC, id",
        (project.setting("features"),),
    )
    return [id for (id,) in rows]


def changed_since(project: Project, moment: int) -> list[int]:
    return [id for (id,) in project.db.execute("SELECT id FROM photo WHERE changed > ?", (moment,))]


def load_habits(project: Project) -> dict[str, Any] | None:
    """What the last whole naming learned. It is a cache, which only the same namer can read."""
    version, habits = project.setting("habits") or (None, None)
    return habits if version == _namer_version() else None


def save_habits(project: Project, habits: dict[str, Any]) -> None:
    project.remember(habits=(_namer_version(), habits))


def drop_habits(project: Project) -> None:
    """Call for a whole naming, however large the project."""
    project.remember(habits=None)
    note_change(project, [])


@cache
def _namer_version() -> int:
    files = sorted((Path(__file__).parents[1] / "naming").rglob("*.*"))
    return zlib.crc32(b"".join(f.read_bytes() for f in files if "__pycache__" not in f.parts))
