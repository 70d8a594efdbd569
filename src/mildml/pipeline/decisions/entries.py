"""The log as the user sees it: making an entry, listing them, and undoing one."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from mildml.errors import MildMLError
from mildml.pipeline.decisions.describing import describe_again
from mildml.pipeline.decisions.wording import in_words
from mildml.store import in_force, log
from mildml.store.faces import load_faces
from mildml.store.log import Decision, Kind
from mildml.store.people import StoredPerson, load_people, present_id
from mildml.store.project import Project


class Outdated(MildMLError):
    """What the user was shown has changed since, so nothing was saved."""


@dataclass(frozen=True)
class Entry:
    """A decision in plain words, with the ids of what it is about."""

    number: int
    made: str | None  # ISO time in UTC
    kind: Kind
    words: str
    faces: list[int]
    photos: list[int]
    people: list[int]
    final: bool  # it cannot be undone


def decide(project: Project, decision: Decision) -> Entry:
    return _entries(project, [in_force.record(project, decision)])[0]


def present_person(project: Project, person: int) -> StoredPerson:
    """The person with this id, or the one whom they were merged into."""
    id = present_id(project, person)
    if id is None:
        raise Outdated("That person is no longer in the project, so nothing was saved.")
    return load_people(project, [id])[id]


def history(project: Project, start: int = 0, count: int | None = None) -> list[Entry]:
    """The decisions in force, the latest first."""
    with project.transaction(write=False):
        return _entries(project, log.latest_numbers(project, start, count))[::-1]


def undo(project: Project, number: int | None = None) -> Entry:
    """Withdraw the decision with this number, or the last one, and return it."""
    with project.transaction():
        numbers = log.latest_numbers(project, 0, 1) if number is None else [number]
        entry = next(iter(_entries(project, numbers)), None)
        if entry is None:
            raise MildMLError(
                "There is no decision to undo."
                if number is None
                else f"There is no decision {number}. It may have been undone already."
            )
        if entry.final:
            raise MildMLError(
                "Forgetting cannot be undone. Earlier decisions can, by their numbers."
            )
        decision = log.load_log(project, numbers)[entry.number]
        in_force.withdraw(project, entry.number, decision)
    with suppress(MildMLError):  # Without its photo, the face waits for the next `mildml name`.
        describe_again(project, [a.face for a in decision.answers if a.action == "move"])
    return entry


def _entries(project: Project, numbers: Iterable[int]) -> list[Entry]:
    entries = []
    for number, decision in log.load_log(project, numbers).items():
        faces = list(dict.fromkeys([*(a.face for a in decision.answers), *decision.faces]))
        photos = {face.photo_id for face in load_faces(project, faces)}
        photos.update(hidden.photo for hidden in decision.hidden)
        words = in_words(project, number, decision, photos)
        about = faces, sorted(photos), decision.people()
        kind = decision.kind
        entries.append(Entry(number, decision.made, kind, words, *about, final=kind == "forget"))
    return entries
