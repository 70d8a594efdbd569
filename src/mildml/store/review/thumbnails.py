"""The cache of face thumbnails. Forgetting a face erases its entry."""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress

from mildml.geometry import Box
from mildml.store.project import Project
from mildml.store.review.rows import VISIBLE


def photo_of(project: Project, face_id: int) -> int | None:
    row = project.db.execute(
        f"SELECT photo_id FROM face WHERE id = ? AND {VISIBLE}", (face_id,)
    ).fetchone()
    return int(row[0]) if row else None


def load_thumbnail(project: Project, face_id: int) -> bytes | None:
    row = project.db.execute("SELECT jpeg FROM thumbnail WHERE face_id = ?", (face_id,)).fetchone()
    return bytes(row[0]) if row else None


def boxes_to_crop(project: Project, face_id: int, limit: int) -> dict[int, Box]:
    """The faces without a thumbnail in this face's photo, starting with itself."""
    rows = project.db.execute(
        "SELECT id, x, y, width, height FROM face"
        f" WHERE photo_id = (SELECT photo_id FROM face WHERE id = ?1) AND {VISIBLE}"
        " AND id NOT IN (SELECT face_id FROM thumbnail) ORDER BY id != ?1, id LIMIT ?2",
        (face_id, limit),
    )
    return {row[0]: Box(*row[1:]) for row in rows}


def keep_thumbnails(project: Project, jpegs: Mapping[int, bytes]) -> None:
    """Save them if that is quick: a busy, full or read-only project still shows its faces.

    The connection is left impatient, and without the sync that answers need.
    """
    project.db.executescript("PRAGMA busy_timeout = 30; PRAGMA synchronous = NORMAL")
    with suppress(sqlite3.OperationalError), project.transaction():
        project.db.executemany(
            f"REPLACE INTO thumbnail SELECT id, ?2 FROM face WHERE id = ?1 AND {VISIBLE}",
            jpegs.items(),
        )
