"""The photos that bear on one another: by a name, a person or an unknown group."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Vectors
from mildml.store.forgotten import is_stand_in
from mildml.store.project import Project, among
from mildml.store.vectors import POINT, from_blob

# A fair sample that is the same every time.
_SHUFFLED = "photo_id * 2654435761 % 4294967296"
# The same condition as the index face_decided, so that SQLite uses it.
_DECIDED = "EXISTS (SELECT 1 FROM face WHERE face.photo_id = mention.photo_id AND said)"
_LEAST_CANDIDATE = 0.05


class Involved(NamedTuple):
    """What some photos are about."""

    faces: list[int]
    names: list[str]
    people: list[int]  # whom the faces are, may be, or were said not to be
    listed: list[int]  # whom the names were taken for
    groups: list[int]


class Outcome(NamedTuple):
    photo_id: int
    face_id: int
    person: int | None
    status: str


def involved_in(project: Project, photo_ids: Iterable[int]) -> Involved:
    photos = among("photo_id", photo_ids)
    mentions = project.db.execute(f"SELECT name, person_id FROM mention WHERE {photos}").fetchall()
    faces = project.db.execute(
        "SELECT id, person_id, candidates, rejected, unknown_group, imported"
        f" FROM face WHERE active AND {photos}"
    ).fetchall()
    people = set()
    for _, person, candidates, rejected, _, _ in faces:
        likely = (id for id, p in json.loads(candidates) if p >= _LEAST_CANDIDATE)
        people.update([person, *likely, *json.loads(rejected)])
    names = {name for name, _ in mentions} | {face["imported"] for face in faces}
    return Involved(
        [face["id"] for face in faces],
        sorted(name for name in names if name and not is_stand_in(name)),
        sorted(people - {None}),
        sorted({person for _, person in mentions} - {None}),
        sorted({face["unknown_group"] for face in faces} - {None}),
    )


def photos_listing(project: Project, name: str, limit: int) -> list[list[int]]:
    """For each person with this spelling, a sample of photos. Those with answers come first."""
    people = project.db.execute("SELECT DISTINCT person_id FROM mention WHERE name = ?", (name,))
    return [
        _ids(
            project,
            "SELECT photo_id FROM mention WHERE name = ? AND person_id IS ?"
            f" ORDER BY NOT {_DECIDED}, {_SHUFFLED} LIMIT ?",
            (name, person, limit),
        )
        for (person,) in people.fetchall()
    ]


def photos_showing(project: Project, person: int, limit: int) -> list[int]:
    """A sample of the photos in which a face has this person, the surer statuses first."""
    return _ids(
        project,
        f"SELECT photo_id FROM face WHERE person_id = ? AND active"
        f" ORDER BY status, {_SHUFFLED} LIMIT ?",
        (person, limit),
    )


def photos_in_doubt(project: Project, person: int, limit: int) -> list[int]:
    """Photos that list or show the person, those in which the person is least settled first."""
    suggested = _ids(
        project,
        "SELECT photo_id FROM face WHERE person_id = ? AND status = 'suggested'"
        " ORDER BY confidence DESC LIMIT ?",
        (person, limit),
    )
    listed = _ids(
        project,
        "SELECT photo_id FROM mention WHERE person_id = ?1 ORDER BY photo_id IN"
        f" (SELECT photo_id FROM face WHERE person_id = ?1), {_SHUFFLED} LIMIT ?2",
        (person, limit),
    )
    return suggested + listed


def photos_of_group(project: Project, group: int, limit: int) -> list[int]:
    return _ids(
        project, "SELECT photo_id FROM face WHERE unknown_group = ? LIMIT ?", (group, limit)
    )


def outcomes(project: Project, photo_ids: Iterable[int]) -> set[Outcome]:
    rows = project.db.execute(
        f"SELECT photo_id, id, person_id, status FROM face WHERE {among('photo_id', photo_ids)}"
    )
    return set(map(Outcome._make, rows))


def listed_names(project: Project, after_photo: int) -> list[str]:
    rows = project.db.execute("SELECT name FROM mention WHERE photo_id > ?", (after_photo,))
    return [name for (name,) in rows]


def last_photo(project: Project) -> int:
    return int(project.db.execute("SELECT coalesce(max(id), 0) FROM photo").fetchone()[0])


def points_after(
    project: Project, face_id: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], Vectors]:
    """The faces with a higher id, ascending: their ids, their photos and their points."""
    rows = project.db.execute(
        f"SELECT face_id, photo_id, {POINT} FROM point JOIN face ON id = face_id"
        " WHERE face_id > ? ORDER BY face_id",
        (face_id,),
    ).fetchall()
    ids, photos = (np.array([row[column] for row in rows], np.int64) for column in (0, 1))
    points = from_blob(b"".join(row[2] for row in rows))
    return ids, photos, points.reshape(len(rows), len(points) // max(len(rows), 1))


def groups_of(project: Project, face_ids: Iterable[int]) -> dict[int, int]:
    rows = project.db.execute(
        "SELECT id, unknown_group FROM face WHERE unknown_group IS NOT NULL"
        f" AND {among('id', face_ids)}"
    )
    return dict(rows.fetchall())


def next_group(project: Project) -> int:
    (last,) = project.db.execute(
        "SELECT coalesce(max(unknown_group), -1) FROM face WHERE unknown_group IS NOT NULL"
    ).fetchone()
    return int(last) + 1


def put_in_groups(project: Project, group_of_face: Mapping[int, int]) -> None:
    project.db.executemany(
        "UPDATE face SET unknown_group = ?2 WHERE id = ?1 AND person_id IS NULL AND active",
        group_of_face.items(),
    )


def _ids(project: Project, query: str, parameters: tuple[object, ...]) -> list[int]:
    return [id for (id,) in project.db.execute(query, parameters)]
