"""Naming a few photos, and those that they bear on, without naming the whole collection.

The *focus* is the photos whose results are replaced. The *context* is a sample of the photos that
are evidence for the focus. Both are capped, so the work does not grow with the collection.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Any

from mildml.naming.collection import Naming, name_collection
from mildml.naming.people_known import KnownPeople, without_number
from mildml.pipeline.indexes import Indexes, current_indexes
from mildml.pipeline.naming import name_everything, place_new_faces
from mildml.store import review_nearby as nearby
from mildml.store.collection import Snapshot, known_people, load_snapshot, save_naming
from mildml.store.project import Project
from mildml.store.review_answers import standing_of
from mildml.store.vectors import load_points

# All in photos.
_CHANGED_AT_ONCE = 500
_FOCUS = 120  # besides the changed ones, and one more for each of them
_CONTEXT, _CONTEXT_PER_CHANGED = 1_500, 20
_PER_NAME, _PER_RELATED_NAME, _PER_PERSON = 100, 25, 25
_NEAREST = 40


def name_around(
    project: Project,
    photo_ids: Iterable[int],
    *,
    people: Sequence[str] = (),
    groups: Sequence[int] = (),
    indexes: Indexes | None = None,
) -> set[int]:
    """Name the faces in these photos and in those that they bear on, and return all of them.

    The metric and the collection's habits stay as the last whole naming left them. `people` and
    `groups` are affected too: those that an answer took its faces out of. Keeping `indexes` from
    call to call saves reading every face again.
    """
    changed = sorted(set(photo_ids))
    place_new_faces(project, changed)
    indexes = current_indexes(project, indexes)
    if indexes is None:
        name_everything(project)
        return set(changed)
    alike = indexes.faces.photos_like(nearby.involved_in(project, changed).faces, _NEAREST)
    named: set[int] = set()
    for start in range(0, len(changed), _CHANGED_AT_ONCE):
        part = changed[start : start + _CHANGED_AT_ONCE]
        with project.transaction(write=False):
            cause = nearby.involved_in(project, part)
            cause.people.extend(people)
            cause.groups.extend(groups)
            focus, context = _surroundings(project, indexes, part, cause, alike)
        place_new_faces(project, context)
        with project.transaction(write=False):
            if project.setting("habits") != indexes.habits:
                break  # A whole naming came in between. These photos are stale if it missed them.
            snapshot = _load(project, indexes.habits, focus, context)
        _save(project, snapshot, name_collection(snapshot.collection), focus)
        named |= focus
    return named


def load_namer(project: Project, face_ids: Iterable[int]) -> None:
    """Name these faces' photos and keep nothing: the first naming has to load compiled code."""
    with project.transaction(write=False):
        photos = {face.photo_id for face in standing_of(project, face_ids).values()}
        snapshot = _load(project, project.setting("habits"), set(), photos)
    if photos and snapshot.collection.habits:
        name_collection(snapshot.collection)


def _surroundings(
    project: Project,
    indexes: Indexes,
    changed: Sequence[int],
    cause: nearby.Involved,
    alike: Mapping[int, list[int]],
) -> tuple[set[int], set[int]]:
    known = KnownPeople(known_people(project))
    aliased = [
        known.current(p) for name in cause.names for p in (name, *known.entries_spelled(name))
    ]
    people = sorted({*cause.people, *cause.listed, *aliased})
    lookalikes = [alike.get(face, []) for face in cause.faces]
    related = indexes.spellings.related([*cause.names, *map(without_number, cause.people)])
    affected = [
        *lookalikes,
        *(nearby.photos_of_group(project, group, _FOCUS) for group in cause.groups),
        *(nearby.photos_in_doubt(project, person, _FOCUS) for person in people),
        *_listing(project, related, _PER_RELATED_NAME),
    ]
    focus = _in_turn(changed, affected, _FOCUS + len(changed))

    matter = nearby.involved_in(project, focus)
    shown = sorted({*people, *matter.people, *matter.listed})
    evidence = [
        *lookalikes,
        *_listing(project, matter.names, _PER_NAME),
        *_listing(project, indexes.spellings.related(matter.names), _PER_RELATED_NAME),
        *(nearby.photos_showing(project, person, _PER_PERSON) for person in shown),
    ]
    return focus, _in_turn(focus, evidence, _CONTEXT + _CONTEXT_PER_CHANGED * len(changed))


def _listing(project: Project, names: Iterable[str], limit: int) -> list[list[int]]:
    return [photos for name in names for photos in nearby.photos_listing(project, name, limit)]


def _in_turn(given: Iterable[int], lists: Sequence[list[int]], more: int) -> set[int]:
    """The `given` photos, and `more` from the lists by turns, so that short lists get in whole."""
    chosen = set(given)
    offered = dict.fromkeys(chain.from_iterable(zip_longest(*lists)))
    return chosen | set(islice((id for id in offered if id and id not in chosen), more))


def _load(project: Project, habits: dict[str, Any], focus: set[int], context: set[int]) -> Snapshot:
    snapshot = load_snapshot(project, context, settled=True)
    collection = snapshot.collection
    collection.vectors = load_points(project, snapshot.face_ids)
    collection.habits = habits
    _reopen_people(project, snapshot, focus)
    return snapshot


def _reopen_people(project: Project, snapshot: Snapshot, focus: set[int]) -> None:
    """Names keep their people, which a sample could group worse, unless there is cause for doubt.

    That is where the user split the person, or where no sure face bears a name that is only a
    variant of theirs or has namesakes.
    """
    collection = snapshot.collection
    answered = [face for face, person in collection.answers.items() if person]
    split = {person for face in answered for person in collection.rejections.get(face, ())}
    people = {listed.person for names in collection.names for listed in names if listed.person}
    shared = {without_number(person) for person in people if without_number(person) != person}
    sure = nearby.sure_people(project, focus)
    for id, names in zip(snapshot.photo_ids, collection.names, strict=True):
        for rank, listed in enumerate(names if id in focus else ()):
            is_vague = listed.person != listed.name or listed.name in shared
            if listed.person in split or (is_vague and (id, listed.person) not in sure):
                names[rank] = replace(listed, person=None)


def _save(project: Project, snapshot: Snapshot, naming: Naming, focus: set[int]) -> None:
    with project.transaction():
        save_naming(project, snapshot, naming, focus)
        _extend_groups(project, snapshot, naming)
        stale = zip(snapshot.photo_ids, snapshot.stale, strict=True)
        changes = sum(id in focus for id, count in stale if count)
        project.remember(changes=project.setting("changes", 0) + changes)


def _extend_groups(project: Project, snapshot: Snapshot, naming: Naming) -> None:
    """Unknown faces without a group join that of the faces they recur with, or found one."""
    found: dict[int, list[int]] = defaultdict(list)
    for face, group in zip(snapshot.face_ids.tolist(), naming.unknown_group.tolist(), strict=True):
        if group >= 0:
            found[group].append(face)
    stored = nearby.groups_of(project, chain.from_iterable(found.values()))
    for faces in found.values():
        groups = Counter(stored[face] for face in faces if face in stored)
        if loose := [face for face in faces if face not in stored]:
            group = groups.most_common(1)[0][0] if groups else nearby.next_group(project)
            nearby.put_in_groups(project, dict.fromkeys(loose, group))
