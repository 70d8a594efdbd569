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
_FOCUS = 40  # besides the given ones, and one more for each of them; later rounds double it
_PER_BYSTANDER = 10  # of the focus, for a person who is only beside an answered face
_CONTEXT, _CONTEXT_PER_GIVEN = 650, 10
_PER_NAME = _PER_PERSON = 25
_NEAREST = 40
# Another round follows if so many of a decided person's photos in the focus changed.
_LEAST_CHANGED, _LEAST_SHARE_CHANGED = 8, 0.8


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
        names = [*cause.names, *(p.name for p in load_people(project, cause.people).values())]
        listing = _listing(project, dict.fromkeys([*names, *indexes.spellings.related(names)]))
        affected = [*lookalikes, *_bystanders(project, cause, listing)]
        more = _FOCUS + len(part)
        while True:
            own = [nearby.photos_in_doubt(project, id, more + len(done.named)) for id in people]
            fresh = [[id for id in ids if id not in done.named] for ids in (*own, *affected)]
            focus = _in_turn(part, fresh, more)
            evidence = [*lookalikes, *listing, *_portraits(project, focus)]
            context = _in_turn(focus, evidence, _CONTEXT + _CONTEXT_PER_GIVEN * len(part))
            changed = _name(project, indexes, focus, context)
            if changed is None:
                return done  # A whole naming came in between. What it missed is still stale.
            done.named.update(focus)
            done.namings += 1
            theirs = focus.intersection(chain(*fresh[: len(own)])).difference(part)
            if len(theirs & changed) < max(_LEAST_CHANGED, _LEAST_SHARE_CHANGED * len(theirs)):
                break
            more = min(2 * more, _GIVEN_AT_ONCE)
    return done


def load_namer(project: Project) -> None:
    """Name a few photos and keep nothing: the first naming has to load compiled code."""
    with project.transaction(write=False):
        habits, last = load_habits(project), nearby.last_photo(project)
        snapshot = habits and _load(project, habits, range(last - _PER_PERSON, last + 1))
    if snapshot:
        name_collection(snapshot.collection)


def _bystanders(
    project: Project, cause: nearby.Involved, listing: list[list[int]]
) -> list[list[int]]:
    """Lists of photos that may change along with the cause."""
    people = sorted({*cause.people, *cause.listed})
    return [
        *(nearby.photos_of_group(project, group, _FOCUS) for group in cause.groups),
        *(nearby.photos_in_doubt(project, person, _PER_BYSTANDER) for person in people),
        *(photos[:_PER_BYSTANDER] for photos in listing),
    ]


def _portraits(project: Project, focus: set[int]) -> list[list[int]]:
    """Lists of photos that tell what the people of the focus look like."""
    matter = nearby.involved_in(project, focus)
    meant = people_called(project, matter.names)  # A new mention has no person yet.
    people = sorted({*matter.people, *matter.listed, *meant})
    return [nearby.photos_showing(project, person, _PER_PERSON) for person in people]


def _listing(project: Project, names: Iterable[str]) -> list[list[int]]:
    """Lists of photos that tell whom these spellings mean."""
    return [photos for name in names for photos in nearby.photos_listing(project, name, _PER_NAME)]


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
