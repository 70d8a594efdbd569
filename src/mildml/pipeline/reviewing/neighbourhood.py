"""Naming a few photos, and those that they bear on, without naming the whole collection.

The *focus* is the photos whose results are replaced. The *context* is a sample of the photos that
are evidence for the focus. Both are capped, so the work does not grow with the collection.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import Any

from mildml.naming.collection import Naming, name_collection
from mildml.pipeline.naming import place_new_faces
from mildml.pipeline.reviewing.indexes import Indexes, current_indexes
from mildml.store import nearby
from mildml.store.collection import Snapshot, load_snapshot
from mildml.store.freshness import load_habits
from mildml.store.people import load_people, people_called
from mildml.store.project import Project
from mildml.store.results import is_overtaken, save_naming
from mildml.store.vectors import load_points

# All in photos.
_GIVEN_AT_ONCE = 500
_FOCUS = 120  # besides the given ones, and one more for each of them
_PER_BYSTANDER = 20  # of the focus, for a person who is only beside an answered face
_CONTEXT, _CONTEXT_PER_GIVEN = 1_500, 20
_PER_NAME, _PER_RELATED_NAME, _PER_PERSON = 100, 25, 25
_NEAREST = 40
_WORTH_ANOTHER_ROUND = 40  # changed by an answer


@dataclass
class Renaming:
    named: set[int] = field(default_factory=set)  # photos
    namings: int = 0  # how often results were stored


def name_around(
    project: Project,
    photo_ids: Iterable[int],
    *,
    people: Sequence[int] = (),
    indexes: Indexes | None = None,
) -> Renaming:
    """Name the faces in these photos and in those that they bear on.

    The metric and the collection's habits stay as the last whole naming left them. `people` are
    those whom a decision was about: while it changes many of their photos, more of them follow.
    Keeping `indexes` from call to call saves reading every face again.
    """
    given, done = sorted(set(photo_ids)), Renaming()
    place_new_faces(project, given)
    indexes = current_indexes(project, indexes)
    if indexes is None:
        return done  # The photos stay stale, for the whole naming that the project awaits.
    alike = indexes.faces.photos_like(nearby.involved_in(project, given).faces, _NEAREST)
    for start in range(0, len(given), _GIVEN_AT_ONCE):
        part = given[start : start + _GIVEN_AT_ONCE]
        cause = nearby.involved_in(project, part)
        lookalikes = [alike.get(face, []) for face in cause.faces]
        affected = [*lookalikes, *_bystanders(project, indexes, cause)]
        while True:
            reach = _FOCUS + len(done.named)
            own = [nearby.photos_in_doubt(project, person, reach) for person in people]
            fresh = [[id for id in ids if id not in done.named] for ids in (*own, *affected)]
            focus = _in_turn(part, fresh, _FOCUS + len(part))
            evidence = [*lookalikes, *_evidence(project, indexes, focus)]
            context = _in_turn(focus, evidence, _CONTEXT + _CONTEXT_PER_GIVEN * len(part))
            changed = _name(project, indexes, focus, context)
            if changed is None:
                return done  # A whole naming came in between. What it missed is still stale.
            done.named.update(focus)
            done.namings += 1
            if not people or len(changed.difference(part)) < _WORTH_ANOTHER_ROUND:
                break
    return done


def load_namer(project: Project) -> None:
    """Name a few photos and keep nothing: the first naming has to load compiled code."""
    with project.transaction(write=False):
        habits, last = load_habits(project), nearby.last_photo(project)
        snapshot = habits and _load(project, habits, range(last - _PER_PERSON, last + 1))
    if snapshot:
        name_collection(snapshot.collection)


def _bystanders(project: Project, indexes: Indexes, cause: nearby.Involved) -> list[list[int]]:
    """Lists of photos that may change along with the cause."""
    names = [person.name for person in load_people(project, cause.people).values()]
    related = indexes.spellings.related([*cause.names, *names])
    people = sorted({*cause.people, *cause.listed})
    return [
        *(nearby.photos_of_group(project, group, _FOCUS) for group in cause.groups),
        *(nearby.photos_in_doubt(project, person, _PER_BYSTANDER) for person in people),
        *_listing(project, [*cause.names, *related], _PER_BYSTANDER),
    ]


def _evidence(project: Project, indexes: Indexes, focus: set[int]) -> list[list[int]]:
    """Lists of photos that tell what the names and people of the focus look like."""
    matter = nearby.involved_in(project, focus)
    meant = people_called(project, matter.names)  # A new mention has no person yet.
    people = sorted({*matter.people, *matter.listed, *meant})
    return [
        *_listing(project, matter.names, _PER_NAME),
        *_listing(project, indexes.spellings.related(matter.names), _PER_RELATED_NAME),
        *(nearby.photos_showing(project, person, _PER_PERSON) for person in people),
    ]


def _listing(project: Project, names: Iterable[str], limit: int) -> list[list[int]]:
    return [photos for name in names for photos in nearby.photos_listing(project, name, limit)]


def _in_turn(given: Iterable[int], lists: Sequence[list[int]], more: int) -> set[int]:
    """The `given` photos, and `more` from the lists by turns, so that short lists get in whole."""
    chosen = set(given)
    offered = dict.fromkeys(chain.from_iterable(zip_longest(*lists)))
    return chosen | set(islice((id for id in offered if id and id not in chosen), more))


def _name(
    project: Project, indexes: Indexes, focus: set[int], context: set[int]
) -> set[int] | None:
    """Returns the photos in which a face has another person or status; None if it gave up."""
    place_new_faces(project, context)
    with project.transaction(write=False):
        if load_habits(project) != indexes.habits:
            return None
        snapshot = _load(project, indexes.habits, context)
    naming = name_collection(snapshot.collection)
    with project.transaction():
        if is_overtaken(project, snapshot):
            return None
        before = nearby.outcomes(project, focus)
        save_naming(project, snapshot, naming, focus)
        _extend_groups(project, snapshot, naming)
        return {outcome.photo_id for outcome in nearby.outcomes(project, focus) - before}


def _load(project: Project, habits: dict[str, Any], photo_ids: Iterable[int]) -> Snapshot:
    snapshot = load_snapshot(project, photo_ids, habits)
    snapshot.collection.vectors = load_points(project, snapshot.face_ids)
    return snapshot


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
