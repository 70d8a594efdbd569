"""Answers about faces. However many are given together, they are one decision."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mildml.errors import MildMLError
from mildml.pipeline.decisions.entries import Entry, Outdated, decide, present_person
from mildml.store import in_force
from mildml.store.faces import StoredFace, load_faces
from mildml.store.forgotten import ForgottenNames
from mildml.store.log import Decision, Hidden, LoggedAnswer
from mildml.store.people import add_person, person_labelled, present_id, read_label, typed_name
from mildml.store.photos import stored_photos
from mildml.store.project import Project

Action = Literal["confirm", "reject", "nobody", "not_a_face", "clear"]


@dataclass(frozen=True)
class Answer:
    """One thing said about one face.

    `person` is an id or a typed name. A name that is nobody's label makes a new person. `seen` is
    the face's `said` as the user was shown it: if it has changed since, nothing is saved.
    """

    face: int
    action: Action
    person: int | str | None = None
    seen: int | None = None


def answer(project: Project, answers: Sequence[Answer], hidden: Sequence[Hidden] = ()) -> Entry:
    """Save all of these, or none."""
    if not answers and not hidden:
        raise MildMLError("There is nothing to save.")
    with project.transaction():
        faces = unchanged_faces(project, {given.face: given.seen for given in answers})
        photos = {entry.photo for entry in hidden}
        if len(stored_photos(project, photos)) < len(photos):
            raise Outdated("That photo is no longer in the project, so nothing was saved.")
        named = dict.fromkeys(a.person for a in answers if a.action in ("confirm", "reject"))
        id_of = {person: _person_id(project, person) for person in named}
        decision = Decision(
            "answer",
            answers=[
                LoggedAnswer(a.face, a.action, id_of[a.person])
                if a.action in ("confirm", "reject")
                else LoggedAnswer(a.face, a.action)
                for a in answers
            ],
            hidden=[replace(h, person=present_person(project, h.person).id) for h in hidden],
        )
        overrule(project, decision, faces)
        return decide(project, decision)


def unchanged_faces(project: Project, seen: Mapping[int, int | None]) -> dict[int, StoredFace]:
    """These faces, provided that the last decision about each is the one that the user saw."""
    faces = {face.id: face for face in load_faces(project, seen)}
    if len(faces) < len(seen) or any(face.forgotten or face.lost for face in faces.values()):
        raise Outdated("That face is no longer in the project, so nothing was saved.")
    said = in_force.said_about(project, seen)
    if any(number not in (None, said[id].latest) for id, number in seen.items()):
        raise Outdated("That face was answered elsewhere in the meantime, so nothing was saved.")
    return faces


def allowed_name(project: Project, text: str) -> str:
    name = typed_name(text)
    if ForgottenNames(project).covers(read_label(name)[0]):
        raise MildMLError("That person was forgotten, and their name is not stored again.")
    return name


def overrule(project: Project, decision: Decision, faces: Mapping[int, StoredFace]) -> None:
    """Add to a decision what it takes back of earlier ones, so that undoing it restores them."""
    photos = {face.photo_id for face in faces.values()} | {h.photo for h in decision.hidden}
    confirmed = {(faces[a.face].photo_id, a.person) for a in _of(decision, "confirm")}
    rejected = {(a.face, a.person) for a in _of(decision, "reject")}
    hiding = {(h.photo, h.person) for h in decision.hidden if h.hidden}
    restated = {a.face for a in decision.answers if a.action != "reject"}
    earlier = in_force.confirmed_in(project, photos)
    for face, said in in_force.said_about(project, earlier.keys() - restated).items():
        # Someone is in a photo once, unless one decision says otherwise.
        displaced = earlier[face] in confirmed or earlier[face] in hiding
        refused = (face, present_id(project, said.person or 0)) in rejected
        if (displaced or refused) and (face, said.person) not in rejected:
            decision.answers.append(LoggedAnswer(face, "reject", said.person))
    for photo, people in in_force.hidden_people(project, photos).items():
        decision.hidden += [Hidden(photo, id, False) for id in people if (photo, id) in confirmed]


def _of(decision: Decision, action: Action) -> Iterable[LoggedAnswer]:
    return (answer for answer in decision.answers if answer.action == action)


def _person_id(project: Project, person: int | str | None) -> int:
    if isinstance(person, int):
        return present_person(project, person).id
    label = allowed_name(project, person or "")
    known = person_labelled(project, label)
    return known.id if known else add_person(project, *read_label(label))
