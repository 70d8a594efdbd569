"""Photos: where they are, and what is said about them."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from typing import NamedTuple

from mildml.mention import Mention
from mildml.position import Position
from mildml.store.freshness import drop_habits, note_change
from mildml.store.log import drop_what_says_nothing
from mildml.store.project import Project, among, to_json


class StoredPhoto(NamedTuple):
    id: int
    path: str
    missing: bool
    size: int
    modified: int
    digest: str
    fingerprint: str
    width: int
    height: int
    features: str
    sources: str
    rules: int
    turn: int | None  # None where it was never sought
    sketch: bytes | None
    back: str | None


class Content(NamedTuple):
    """What reading a photo's file tells."""

    path: str
    size: int
    modified: int
    digest: str
    fingerprint: str
    width: int
    height: int
    features: str
    turn: int = 0
    sketch: bytes | None = None


@dataclass(frozen=True)
class Caption:
    """Everything said about one photo, from all its sources."""

    text: str
    mentions: tuple[Mention, ...]
    ordered: bool | None
    period: tuple[date, date] | None
    catalogue_id: str


_SELECT = f"SELECT {', '.join(StoredPhoto._fields)} FROM photo"


def stored_photos(project: Project, ids: Iterable[int] | None = None) -> list[StoredPhoto]:
    return list(map(StoredPhoto._make, project.db.execute(f"{_SELECT} WHERE {among('id', ids)}")))


def missing_photo_like(project: Project, fingerprint: str | None) -> StoredPhoto | None:
    row = project.db.execute(f"{_SELECT} WHERE missing AND fingerprint = ?", (fingerprint,))
    return next(map(StoredPhoto._make, row.fetchall()), None)


def relocate(
    project: Project, missing: Iterable[int], found: Sequence[tuple[int, str, int]]
) -> None:
    """Mark photos as missing, and others as found: (id, path, modified)."""
    paths = {photo.id: photo.path for photo in stored_photos(project, [id for id, _, _ in found])}
    if any(paths[id] != path for id, path, _ in found):
        note_change(project, [])  # The namer takes photos in the order of their paths.
    # The found ones let go of their paths first, as two may have swapped.
    leaving = [*missing, *(id for id, _, _ in found)]
    project.db.execute(f"UPDATE photo SET missing = 1 WHERE {among('id', leaving)}")
    project.db.executemany(
        "UPDATE photo SET missing = 0, path = ?, modified = ? WHERE id = ?",
        [(path, modified, id) for id, path, modified in found],
    )


def drop_missing(project: Project, keep: Iterable[str]) -> None:
    """Delete the missing photos, but for those at or under the paths in `keep`."""
    kept = tuple(f"{path}/" for path in keep)
    with project.transaction():
        missing = project.db.execute("SELECT id, path FROM photo WHERE missing").fetchall()
        if gone := [id for id, path in missing if not f"{path}/".startswith(kept)]:
            project.db.execute(f"DELETE FROM photo WHERE {among('id', gone)}")
            drop_what_says_nothing(project)
            drop_habits(project)


def save_content(project: Project, photo_id: int | None, content: Content) -> int:
    """Add a photo, or update the one with this id."""
    columns, marks = ", ".join(content._fields), ", ".join("?" * len(content))
    (row,) = project.db.execute(
        f"INSERT INTO photo (id, {columns}) VALUES (?, {marks}) ON CONFLICT (id) DO UPDATE"
        f" SET ({columns}) = ({marks}), missing = 0 RETURNING id",
        (photo_id, *content, *content),
    ).fetchall()
    note_change(project, row)
    return int(row[0])


def note_rewritten(project: Project, photo_id: int, status: os.stat_result, digest: str) -> None:
    """We changed the file's metadata ourselves, so its faces need not be sought again."""
    project.db.execute(
        "UPDATE photo SET size = ?, modified = ?, digest = ? WHERE id = ?",
        (status.st_size, status.st_mtime_ns, digest, photo_id),
    )


def save_caption(project: Project, photo_id: int, caption: Caption) -> None:
    if load_caption(project, photo_id) == caption:
        return
    period = "/".join(map(date.isoformat, caption.period)) if caption.period else None
    project.db.execute(
        "UPDATE photo SET caption = ?, ordered = ?, period = ?, catalogue_id = ? WHERE id = ?",
        (caption.text, caption.ordered, period, caption.catalogue_id, photo_id),
    )
    note_change(project, [photo_id])
    people = dict(
        project.db.execute(
            "DELETE FROM mention WHERE photo_id = ? RETURNING name, person_id", (photo_id,)
        ).fetchall()
    )
    project.db.executemany(
        "INSERT INTO mention VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                photo_id,
                rank,
                mention.name,
                mention.certainty,
                to_json(asdict(mention.position)) if mention.position else None,
                to_json(mention.spans),
                mention.source,
                people.get(mention.name),
            )
            for rank, mention in enumerate(caption.mentions)
        ],
    )


def load_caption(project: Project, photo_id: int) -> Caption:
    text, ordered, period, catalogue_id = project.db.execute(
        "SELECT caption, ordered, period, catalogue_id FROM photo WHERE id = ?", (photo_id,)
    ).fetchone()
    rows = project.db.execute(
        "SELECT name, position, certainty, spans, source FROM mention"
        " WHERE photo_id = ? ORDER BY rank",
        (photo_id,),
    )
    mentions = tuple(
        Mention(name, read_position(at), certainty, tuple(map(tuple, json.loads(spans))), source)
        for name, at, certainty, spans, source in rows
    )
    return Caption(text, mentions, read_order(ordered), read_period(period), catalogue_id)


def mark_read(
    project: Project, photo_id: int, sources: str, rules: int, problems: Sequence[str]
) -> None:
    project.db.execute(
        "UPDATE photo SET sources = ?, rules = ?, problems = ? WHERE id = ?",
        (sources, rules, to_json(problems), photo_id),
    )


def answered_without_sketches(project: Project) -> set[int]:
    """Photos whose answers could not follow them if they were turned."""
    rows = project.db.execute(
        "SELECT id FROM photo WHERE id IN (SELECT photo_id FROM face WHERE said) AND sketch IS NULL"
    )
    return {id for (id,) in rows}


def has_catalogue_ids(project: Project) -> bool:
    return bool(project.db.execute("SELECT 1 FROM photo WHERE catalogue_id != ''").fetchone())


def photos_lacking_faces(project: Project) -> list[str]:
    """Photos whose captions name somebody, and in which no face was ever found."""
    rows = project.db.execute(
        "SELECT path FROM photo WHERE NOT missing"
        " AND EXISTS (SELECT 1 FROM mention WHERE photo_id = photo.id AND certainty > 0.5"
        "  AND json_extract(position, '$.pictured') IS NOT 0)"
        " AND NOT EXISTS (SELECT 1 FROM face WHERE photo_id = photo.id) ORDER BY path"
    )
    return [path for (path,) in rows]


def problems_by_photo(project: Project) -> dict[str, list[str]]:
    problems = defaultdict(list)
    for path, problem in project.db.execute(
        "SELECT photo.path, problem.value FROM photo, json_each(problems) AS problem"
        " WHERE problems != '[]' AND NOT missing ORDER BY photo.path"
    ):
        problems[path].append(problem)
    return problems


def read_position(text: str | None) -> Position | None:
    return Position(**json.loads(text)) if text else None


def read_order(ordered: int | None) -> bool | None:
    return None if ordered is None else bool(ordered)


def read_period(text: str | None) -> tuple[date, date] | None:
    return (date.fromisoformat(text[:10]), date.fromisoformat(text[11:])) if text else None
