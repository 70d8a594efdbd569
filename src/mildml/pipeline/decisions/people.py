"""Decisions about people: their labels, and who is the same as whom."""

from collections.abc import Sequence

from mildml.errors import MildMLError
from mildml.pipeline.decisions.answers import allowed_name, overrule, unchanged_faces
from mildml.pipeline.decisions.entries import Entry, Outdated, decide, present_person
from mildml.store import people as stored
from mildml.store.faces import caption_names
from mildml.store.in_force import kept_apart
from mildml.store.log import Decision, LoggedAnswer, Pin
from mildml.store.people import StoredPerson
from mildml.store.pins import take_pin
from mildml.store.project import Project


class NameTaken(MildMLError):
    """The name is that of another `person`, whether or not they have a face yet."""

    def __init__(self, person: StoredPerson) -> None:
        super().__init__(f"{person.label} is somebody already. Merge the two if they are one.")
        self.person = person


def rename(project: Project, person: int, name: str, namesake: bool = False) -> Entry:
    """Never a merge. A name that somebody has is refused or, for a `namesake`, numbered."""
    with project.transaction():
        own, label = present_person(project, person), allowed_name(project, name)
        holder = stored.person_labelled(project, label)
        if holder and holder.id != own.id and not namesake:
            raise NameTaken(holder)
        name, number = stored.read_label(label)
        number = stored.free_number(project, name, number, but=own.id)
        return _decide(project, Decision("rename", own.id, name=name, number=number))


def accept_label(project: Project, person: int) -> Entry:
    """Let a label that we numbered, such as "John Smith (2)", be exported."""
    with project.transaction():
        own = present_person(project, person)
        return _decide(project, Decision("accept", own.id, name=own.name, number=own.number))


def merge(project: Project, person: int, into: int) -> Entry:
    with project.transaction():
        return _decide(project, Decision("merge", *_two_people(project, person, into)))


def keep_apart(project: Project, person: int, other: int) -> Entry:
    with project.transaction():
        pair = _two_people(project, person, other)
        if frozenset(pair) in kept_apart(project):
            raise MildMLError("These two are kept apart already.")
        return _decide(project, Decision("apart", *pair))


def keep_together(project: Project, person: int, faces: Sequence[int]) -> Entry:
    """Decline a proposed split: these faces are the same person as the others."""
    with project.transaction():
        own = _holder(project, person, faces)
        return _decide(project, Decision("together", own.id, faces=tuple(faces)))


def split(project: Project, person: int, faces: Sequence[int], name: str | None = None) -> Entry:
    """Confirm some of a person's faces as a new person, who is numbered if the name is taken."""
    with project.transaction():
        own = _holder(project, person, faces)
        typed = stored.read_label(allowed_name(project, name)) if name else None
        name, number = typed or (own.name, None)
        number = stored.free_number(project, name, number)
        other = stored.add_person(project, name, number)
        decision = Decision("split", own.id, other)
        if typed == (name, number):
            decision.name, decision.number = typed
        for face in dict.fromkeys(faces):
            decision.answers.append(LoggedAnswer(face, "reject", own.id))
            decision.answers.append(LoggedAnswer(face, "confirm", other))
        decision.pins.append(Pin(other, name, number, spellings=caption_names(project, faces)))
        overrule(project, decision, unchanged_faces(project, dict.fromkeys(faces)))
        return _decide(project, decision)


def _decide(project: Project, decision: Decision) -> Entry:
    """Namesakes are pinned too: the user meant this one and not those, so they must stay two."""
    subjects = stored.load_people(project, decision.people()).values()
    namesakes = {other.id for own in subjects for other in stored.people_named(project, own.name)}
    others = sorted(namesakes.difference(decision.people()))
    decision.pins += [take_pin(project, id, renew=False) for id in others]
    return decide(project, decision)


def _two_people(project: Project, person: int, other: int) -> tuple[int, int]:
    first, second = present_person(project, person), present_person(project, other)
    if first == second:
        raise MildMLError(f"Both are {first.label}. Choose two people.")
    return first.id, second.id


def _holder(project: Project, person: int, faces: Sequence[int]) -> StoredPerson:
    own = present_person(project, person)
    if not faces:
        raise MildMLError("Choose at least one face.")
    if not set(faces) <= set(stored.faces_held(project, [own.id])):
        raise Outdated(f"Some of these faces are no longer {own.label}'s, so nothing was saved.")
    return own
