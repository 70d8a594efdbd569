"""The namer's output as stored results, in which people keep their ids."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from mildml.names import name_key
from mildml.naming.records import Naming, Person
from mildml.store import in_force, log
from mildml.store import people as stored
from mildml.store.collection import Snapshot
from mildml.store.freshness import changed_since, note_naming, read_clock
from mildml.store.project import Project, among, to_json

# Two people who are always together can swap all their faces, and must not swap their ids.
_FACE_VOTE, _MENTION_VOTE, _LABEL_VOTE = 0.25, 1.0, 0.5


def is_overtaken(project: Project, snapshot: Snapshot) -> bool:
    """Whether its results are no longer wanted. They could bring back someone since forgotten."""
    named = read_clock(project).named
    renamed = named != snapshot.clock.named and (
        snapshot.collection.earlier is not None or named > snapshot.clock.now
    )
    return renamed or log.last_forgetting(project) != snapshot.last_forgetting


def save_naming(
    project: Project, snapshot: Snapshot, naming: Naming, focus: Collection[int] | None = None
) -> None:
    """Store the results for the photos in `focus`, or all, unless they changed meanwhile.

    Unknown groups and proposals concern the whole collection, so a part leaves them as they are.
    """
    changed = set(changed_since(project, snapshot.clock.now))
    kept = {
        i: id
        for i, id in enumerate(snapshot.photo_ids)
        if id not in changed and (focus is None or id in focus)
    }
    photo_of_face = snapshot.collection.photo_of_face.tolist()
    rows = [row for row in np.argsort(snapshot.face_ids).tolist() if photo_of_face[row] in kept]
    if focus is None:
        id_of = _identify_all(project, snapshot, naming, kept, rows)
        leaving = stored.load_people(project).keys() - id_of.values()
        _save_proposals(project, snapshot, naming, id_of)
    else:
        id_of = _identify_some(project, naming, kept, rows)
        leaving = _unlisted_people_in(project, kept.values())
    _save_faces(project, snapshot, naming, rows, id_of, whole=focus is None)
    project.db.executemany(
        "UPDATE mention SET person_id = ?1 WHERE photo_id = ?2 AND rank = ?3"
        " AND person_id IS NOT ?1",
        (
            (person and id_of[person], id, rank)
            for i, id in kept.items()
            for rank, person in enumerate(naming.person_of_mention[i])
        ),
    )
    stored.drop_unused_people(project, leaving)
    if read_clock(project).now != snapshot.clock.now:
        in_force.show_merges(project)
        for person, _ in log.renames(project).items() ^ snapshot.renames.items():
            in_force.show_label(project, person)
    in_force.show_acceptance(project, None if focus is None else id_of.values())
    note_naming(project, snapshot.clock.now, focus)


def _identify_all(
    project: Project, snapshot: Snapshot, naming: Naming, kept: Mapping[int, int], rows: list[int]
) -> dict[Person, int]:
    """Each undecided person gets the id of whoever held most of their mentions and faces."""
    old = stored.load_people(project)
    id_of = {person: person.id for person in naming.people if person.id and person.id in old}
    free = {id for id, person in old.items() if not person.merged_into} - set(id_of.values())
    votes: dict[tuple[int, Person], float] = defaultdict(float)
    for id, person, vote in _continuities(project, snapshot, naming, kept, rows, old):
        if not (id and id in free and person) or person in id_of:
            continue
        # Someone who came after the snapshot may be a name just typed, which must stay.
        if id <= snapshot.last_person or old[id].label == person.label:
            votes[id, person] += vote
    for id, person in sorted(votes, key=lambda pair: -votes[pair]):
        if id in free and person not in id_of:
            id_of[person] = id
            free.remove(id)
    for person in naming.people:
        if person not in id_of:
            id_of[person] = stored.add_person(project, person.name, person.number, person.entry)
        elif (row := old[id_of[person]])[1:3] != person[:2] or row.entry != person.entry:
            stored.set_label(project, row.id, person.name, person.number)
            project.db.execute("UPDATE person SET entry = ? WHERE id = ?", (person.entry, row.id))
    return id_of


def _continuities(
    project: Project,
    snapshot: Snapshot,
    naming: Naming,
    kept: Mapping[int, int],
    rows: list[int],
    old: Mapping[int, stored.StoredPerson],
) -> Iterable[tuple[int | None, Person | None, float]]:
    """The id that a label, a mention or a face had, the person that it has now, and its weight."""
    labelled = {(name_key(person.name), person.number): person for person in naming.people}
    for id, person in old.items():
        yield id, labelled.get((name_key(person.name), person.number)), _LABEL_VOTE
    index = {id: i for i, id in kept.items()}
    for photo_id, rank, id in project.db.execute("SELECT photo_id, rank, person_id FROM mention"):
        if id and photo_id in index:
            yield id, naming.person_of_mention[index[photo_id]][rank], _MENTION_VOTE
    held = dict(project.db.execute("SELECT id, person_id FROM face WHERE person_id").fetchall())
    face_ids = snapshot.face_ids.tolist()
    for row in rows if held else ():
        yield held.get(face_ids[row]), naming.person[row], _FACE_VOTE


def _identify_some(
    project: Project, naming: Naming, kept: Mapping[int, int], rows: list[int]
) -> dict[Person, int]:
    """A part of the collection relabels nobody: a label that is there already is that person."""
    people = [person for i in kept for person in naming.person_of_mention[i]]
    for row in rows:
        people += [naming.person[row], *(person for person, _ in naming.candidates[row])]
    known = stored.load_people(project, {person.id for person in people if person and person.id})
    id_of: dict[Person, int] = {}
    taken = {person.id for person in naming.people}
    for person in filter(None, dict.fromkeys(people)):
        if person.id and person.id in known:
            id_of[person] = person.id
        elif (same := stored.person_labelled(project, person.label)) and same.id not in taken:
            id_of[person] = same.id
        else:
            number = stored.free_number(project, person.name, person.number)
            id_of[person] = stored.add_person(project, person.name, number, person.entry)
        taken.add(id_of[person])
    return id_of


def _unlisted_people_in(project: Project, photo_ids: Iterable[int]) -> set[int]:
    """The people of these photos who are not on the roster."""
    photos = among("photo_id", photo_ids)
    rows = project.db.execute(
        "SELECT id FROM person WHERE +entry IS NULL AND id IN (SELECT person_id FROM mention"
        f" WHERE {photos} UNION SELECT person_id FROM face WHERE {photos})"
    )
    return {id for (id,) in rows}


def _save_faces(
    project: Project,
    snapshot: Snapshot,
    naming: Naming,
    rows: list[int],
    id_of: Mapping[Person, int],
    *,
    whole: bool,
) -> None:
    mentions, photos = snapshot.collection.mentions, snapshot.collection.photo_of_face.tolist()
    ranks, groups = naming.mention.tolist(), naming.unknown_group.tolist()
    project.db.executemany(
        "UPDATE face SET person_id = ?1, caption_name = ?2, confidence = ?3, status = ?4,"
        " candidates = ?5, unknown_group = iif(?6, nullif(?7, -1),"
        "  iif(?1 IS NULL, unknown_group, NULL)) WHERE id = ?8",
        (
            (
                (person := naming.person[row]) and id_of[person],
                mentions[photos[row]][ranks[row]].name if person and ranks[row] >= 0 else None,
                float(naming.confidence[row]),
                naming.status[row],
                to_json([(id_of[who], round(float(p), 4)) for who, p in naming.candidates[row]]),
                whole,
                groups[row],
                int(snapshot.face_ids[row]),
            )
            for row in rows
        ),
    )


def _save_proposals(
    project: Project, snapshot: Snapshot, naming: Naming, id_of: Mapping[Person, int]
) -> None:
    apart = in_force.kept_apart(project)
    merges = [(id_of[person], id_of[into], float(p)) for person, into, p in naming.merges]
    splits = [
        (id_of[person], to_json(snapshot.face_ids[list(rows)].tolist()), float(p))
        for person, rows, p in naming.splits
    ]
    for table, proposals in (
        ("proposed_merge", [merge for merge in merges if frozenset(merge[:2]) not in apart]),
        ("proposed_split", splits),
    ):
        project.db.execute(f"DELETE FROM {table}")
        project.db.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", proposals)
