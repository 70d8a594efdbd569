"""The stored photos and the log, as the namer's input."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mildml.archive.catalogue.roster import RosterEntry
from mildml.mention import Mention
from mildml.names import name_key
from mildml.naming.records import (
    Collection,
    DecidedPerson,
    Decisions,
    Earlier,
    KnownPerson,
    Person,
)
from mildml.store import in_force, log
from mildml.store.forgotten import is_stand_in
from mildml.store.freshness import Clock, read_clock
from mildml.store.people import load_people, with_merged
from mildml.store.photos import read_order, read_period, read_position
from mildml.store.pins import find_entries, latest_pins
from mildml.store.project import Project, among, to_json
from mildml.store.roster import load_roster


@dataclass
class Snapshot:
    """A collection, whose vectors are yet to be filled in, with the ids of its rows."""

    collection: Collection
    face_ids: NDArray[np.int64]
    photo_ids: list[int]
    clock: Clock
    last_forgetting: int
    renames: dict[int, tuple[str, int | None]]
    last_person: int  # the highest id


def load_snapshot(
    project: Project, photo_ids: Iterable[int] | None = None, habits: dict[str, Any] | None = None
) -> Snapshot:
    """These photos, or all. It reads no result, unless `habits` makes it part of a larger naming.

    Rows are ordered by path and place, so that results do not depend on which worker was first.
    """
    chosen = None if photo_ids is None else list(photo_ids)
    with project.transaction(write=False):
        photos = project.db.execute(
            "SELECT id, width, height, period, ordered FROM photo"
            f" WHERE features = ? AND {among('id', chosen)} ORDER BY path, id",
            (project.setting("features"),),
        ).fetchall()
        index = {photo[0]: i for i, photo in enumerate(photos)}
        mentions, settled = _load_mentions(project, chosen, index)
        faces = project.db.execute(
            "SELECT photo_id, x, y, width, height, score, id, verdict, person_id, rejected,"
            f" imported, hint FROM face WHERE active AND {among('photo_id', chosen)}"
            " AND EXISTS (SELECT 1 FROM vector WHERE face_id = id)"
        ).fetchall()
        faces = sorted((f for f in faces if f[0] in index), key=lambda f: (index[f[0]], f[1], f[2]))
        numbers = np.array([face[1:6] for face in faces], dtype=np.float64).reshape(-1, 5)
        roster = load_roster(project)
        collection = Collection(
            vectors=np.zeros((len(faces), 0), dtype=np.float32),
            photo_of_face=np.array([index[face[0]] for face in faces], dtype=np.intp),
            boxes=numbers[:, :4],
            detector_scores=numbers[:, 4],
            photo_sizes=np.array([photo[1:3] for photo in photos], np.float64).reshape(-1, 2),
            dates=[read_period(photo[3]) for photo in photos],
            mentions=mentions,
            ordered=[read_order(photo[4]) for photo in photos],
            roster=[KnownPerson(p.name, p.aliases, p.born, p.died) for p in roster],
            imported={row: face[10] for row, face in enumerate(faces) if face[10]},
            hints={row: face[11] for row, face in enumerate(faces) if face[11]},
            forgotten={m.name for own in mentions for m in own if is_stand_in(m.name)},
            weak_features=project.setting("features") == "sift",
        )
        hidden = in_force.hidden_people(project, chosen)
        decisions = collection.decisions = _answers(faces, hidden)
        near = None if habits is None else _people_near(project, collection, settled)
        row_of = {face[6]: row for row, face in enumerate(faces)}
        decisions.people = _decided_people(project, near, row_of, roster)
        decided = {own.person.id: own for own in decisions.people}
        decisions.apart = {pair for pair in in_force.kept_apart(project) if pair <= decided.keys()}
        _mark_unseen(project, mentions, index, hidden, decided)
        if habits is not None:
            people = {
                id: decided[id].person
                if id in decided
                else Person(p.name, p.number, id, False, p.entry)
                for id, p in load_people(project, near).items()
            }
            earlier = [[people.get(id or 0) for id in own] for own in settled]
            collection.earlier = Earlier(habits, earlier)
        moment = read_clock(project), log.last_forgetting(project), log.renames(project)
        (last_person,) = project.db.execute("SELECT coalesce(max(id), 0) FROM person").fetchone()
    face_ids = np.array(list(row_of), np.int64)
    return Snapshot(collection, face_ids, list(index), *moment, last_person)


def _load_mentions(
    project: Project, photo_ids: list[int] | None, index: Mapping[int, int]
) -> tuple[list[list[Mention]], list[list[int | None]]]:
    """For each photo, its mentions and the people whom they were last taken for."""
    mentions: list[list[Mention]] = [[] for _ in index]
    people: list[list[int | None]] = [[] for _ in index]
    for photo_id, name, position, certainty, source, person in project.db.execute(
        "SELECT photo_id, name, position, certainty, source, person_id FROM mention"
        f" WHERE {among('photo_id', photo_ids)} ORDER BY photo_id, rank"
    ):
        if (i := index.get(photo_id)) is not None:
            mentions[i].append(Mention(name, read_position(position), certainty, (), source))
            people[i].append(person)
    return mentions, people


def _answers(faces: Sequence[Any], hidden: Mapping[int, set[int]]) -> Decisions:
    decisions = Decisions()
    for row, face in enumerate(faces):
        photo_id, (verdict, person, rejected) = face[0], face[7:10]
        if verdict:
            decisions.answers[row] = person
        if rejected != "[]" or photo_id in hidden:
            refused = {*json.loads(rejected), *hidden.get(photo_id, ())}
            decisions.rejections[row] = refused - {person} if verdict else refused
    return decisions


def _people_near(
    project: Project, collection: Collection, settled: Sequence[Sequence[int | None]]
) -> set[int]:
    """Everyone whom a part of the collection may be about."""
    decisions = collection.decisions
    names = {mention.name for own in collection.mentions for mention in own}
    names.update(collection.imported.values())
    rows = project.db.execute(
        "SELECT coalesce(merged_into, id) FROM person, (SELECT person_id, spellings,"
        " max(decision_id) FROM pin GROUP BY person_id) WHERE id = person_id"
        " AND (entry IS NOT NULL OR key IN (SELECT value FROM json_each(?1)) OR EXISTS"
        " (SELECT 1 FROM json_each(spellings) WHERE value IN (SELECT value FROM json_each(?2))))",
        (to_json(list(map(name_key, names))), to_json(list(names))),
    )
    ids = {id for (id,) in rows}.union(
        decisions.answers.values(), *decisions.rejections.values(), *settled
    )
    return {id for id in ids if id is not None}


def _decided_people(
    project: Project, ids: set[int] | None, row_of: Mapping[int, int], roster: list[RosterEntry]
) -> list[DecidedPerson]:
    """The people whom the log speaks of, in the order in which it first did."""
    pins = latest_pins(project, None if ids is None else with_merged(project, ids))
    into, renames = in_force.merges(project), log.renames(project)
    entries, vouched = find_entries(pins.values(), roster), in_force.vouched_for(project, pins)
    parts: dict[int, list[log.Pin]] = defaultdict(list)
    together: dict[int, list[int]] = defaultdict(list)
    for id in log.pinned_people(project):
        if id in pins:
            parts[into.get(id, id)].append(pins[id])
    for id, faces in log.kept_together(project):
        together[into.get(id, id)] += faces
    people = []
    for id, own in parts.items():
        name, number = renames.get(id, (pins[id].name, pins[id].number))
        entry = next(
            (entries[pin.person] for pin in (pins[id], *own) if pin.person in entries), None
        )
        spellings = dict.fromkeys(name for pin in own for name in (pin.name, *pin.spellings))
        held = dict.fromkeys([*(face for pin in own for face in pin.faces), *together[id]])
        people.append(
            DecidedPerson(
                Person(name, number, id, id in vouched, entry),
                tuple(spellings),
                tuple(row_of[face] for face in held if face in row_of),
                merged=len(own) > 1 or bool(together[id]),
            )
        )
    return people


def _mark_unseen(
    project: Project,
    mentions: list[list[Mention]],
    index: Mapping[int, int],
    hidden: Mapping[int, set[int]],
    decided: Mapping[int | None, DecidedPerson],
) -> None:
    """A mention whose face is hidden or erased keeps its place in its row, but has no face."""
    rows = project.db.execute(
        "SELECT DISTINCT photo_id FROM face INDEXED BY face_forgotten WHERE verdict = 'forgotten'"
    )
    erased = {id for (id,) in rows}
    for photo_id in (erased | hidden.keys()) & index.keys():
        people = [decided[id] for id in hidden.get(photo_id, ()) if id in decided]
        keys = {name_key(name) for p in people for name in (p.person.name, *p.spellings)}
        own, placed = mentions[index[photo_id]], False
        for rank, mention in enumerate(own):
            gone = photo_id in erased and is_stand_in(mention.name)
            if mention.position and (gone or name_key(mention.name) in keys):
                own[rank] = replace(mention, position=replace(mention.position, hidden=True))
                placed |= gone
        if photo_id in erased and not placed:
            # "Second from left" may have counted the face that is gone.
            own[:] = [
                replace(m, position=None) if m.position and m.position.pictured else m for m in own
            ]
