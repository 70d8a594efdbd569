"""The stored photos as the namer's input, and its output as stored results."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mildml.naming.collection import Collection, KnownPerson, Listed, Naming
from mildml.store.people import load_roster
from mildml.store.photos import read_order, read_period, read_position
from mildml.store.project import Project, among, to_json


@dataclass
class Snapshot:
    """A collection, whose vectors are yet to be filled in, with the ids of its rows."""

    collection: Collection
    face_ids: NDArray[np.int64]
    photo_ids: list[int]
    stale: list[int]
    revisions: list[int]


def load_snapshot(
    project: Project, photo_ids: Iterable[int] | None = None, *, settled: bool = False
) -> Snapshot:
    """These photos, or all. With `settled`, names keep the people that they were grouped into.

    Rows are ordered by path and place, so that results do not depend on which worker was first.
    """
    chosen = None if photo_ids is None else list(photo_ids)
    with project.transaction(write=False):
        photos = project.db.execute(
            "SELECT id, width, height, period, ordered, stale, revision FROM photo"
            f" WHERE features = ? AND {among('id', chosen)} ORDER BY path, id",
            (project.setting("features"),),
        ).fetchall()
        index = {photo[0]: i for i, photo in enumerate(photos)}
        names: list[list[Listed]] = [[] for _ in photos]
        for photo_id, name, position, weight, person in project.db.execute(
            "SELECT photo_id, name, position, weight, person FROM mention"
            f" WHERE {among('photo_id', chosen)} ORDER BY photo_id, rank"
        ):
            if photo_id in index:
                listed = Listed(name, read_position(position), weight, person if settled else None)
                names[index[photo_id]].append(listed)
        faces = project.db.execute(
            "SELECT photo_id, x, y, width, height, score, id, verdict, answer, rejected, imported"
            f" FROM face WHERE active AND {among('photo_id', chosen)}"
            " AND EXISTS (SELECT 1 FROM vector WHERE face_id = id)"
        ).fetchall()
        known = known_people(project)
    faces = sorted((f for f in faces if f[0] in index), key=lambda f: (index[f[0]], f[1], f[2]))
    numbers = np.array([face[1:6] for face in faces], dtype=np.float64).reshape(-1, 5)
    collection = Collection(
        vectors=np.zeros((len(faces), 0), dtype=np.float32),
        photo_of_face=np.array([index[face[0]] for face in faces], dtype=np.intp),
        boxes=numbers[:, :4],
        detector_scores=numbers[:, 4],
        photo_sizes=np.array([photo[1:3] for photo in photos], dtype=np.float64).reshape(-1, 2),
        dates=[read_period(photo[3]) for photo in photos],
        names=names,
        ordered=[read_order(photo[4]) for photo in photos],
        known=known,
        weak_features=project.setting("features") == "sift",
        answers={row: face[8] for row, face in enumerate(faces) if face[7]},
        rejections={row: set(json.loads(f[9])) for row, f in enumerate(faces) if f[9] != "[]"},
        imported={row: face[10] for row, face in enumerate(faces) if face[10]},
    )
    face_ids = np.array([face[6] for face in faces], dtype=np.int64)
    stale, revisions = ([photo[column] for photo in photos] for column in (5, 6))
    return Snapshot(collection, face_ids, list(index), stale, revisions)


def known_people(project: Project) -> list[KnownPerson]:
    """The roster's people, then those whom the user renamed or merged."""
    chosen = project.db.execute("SELECT person, json_group_array(alias) FROM alias GROUP BY person")
    return [KnownPerson(p.name, p.aliases, p.born, p.died) for p in load_roster(project)] + [
        KnownPerson(name, tuple(json.loads(aliases)), chosen=True) for name, aliases in chosen
    ]


def save_naming(
    project: Project, snapshot: Snapshot, naming: Naming, focus: Iterable[int] | None = None
) -> None:
    """Store the results for the photos in `focus`, or all, unless they changed meanwhile.

    Unknown groups and proposals concern the whole collection, so a part leaves them as they are.
    """
    whole = focus is None
    with project.transaction():
        now = dict(
            project.db.execute(
                f"SELECT id, revision FROM photo WHERE {among('id', focus)}"
            ).fetchall()
        )
        then = zip(snapshot.photo_ids, snapshot.revisions, strict=True)
        kept = {i: id for i, (id, revision) in enumerate(then) if now.get(id) == revision}
        photo_of_face = snapshot.collection.photo_of_face.tolist()
        project.db.executemany(
            "UPDATE face SET person = ?1, caption_name = ?2, confidence = ?3, status = ?4,"
            " candidates = ?5, unknown_group = iif(?6, nullif(?7, -1),"
            "  iif(?1 IS NULL, unknown_group, NULL)) WHERE id = ?8",
            (
                (
                    naming.person[row],
                    naming.caption_name[row],
                    float(naming.confidence[row]),
                    naming.status[row],
                    to_json([(name, round(float(p), 4)) for name, p in naming.candidates[row]]),
                    whole,
                    int(naming.unknown_group[row]),
                    int(snapshot.face_ids[row]),
                )
                for row in np.argsort(snapshot.face_ids).tolist()
                if photo_of_face[row] in kept
            ),
        )
        project.db.executemany(
            "UPDATE mention SET person = ?1 WHERE photo_id = ?2 AND rank = ?3 AND person IS NOT ?1",
            (
                (person, id, rank)
                for i, id in kept.items()
                for rank, person in enumerate(naming.person_of_name[i])
            ),
        )
        project.db.execute(
            f"UPDATE photo SET stale = 0 WHERE stale AND {among('id', kept.values())}"
        )
        if whole:
            project.db.execute("DELETE FROM proposal")
            project.db.executemany(
                "INSERT INTO proposal VALUES (?, ?, ?)",
                [(first, second, float(p)) for first, second, p in naming.proposals],
            )
