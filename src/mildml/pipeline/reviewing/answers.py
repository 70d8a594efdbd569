"""Saving the user's answers about faces, and taking them back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from mildml.errors import MildMLError
from mildml.store.decisions import Decision, load_decisions, save_decisions
from mildml.store.forgotten import ForgottenNames
from mildml.store.people import typed_name
from mildml.store.project import Project
from mildml.store.review import answers as stored
from mildml.store.review.nearby import put_in_groups

Action = Literal["confirm", "reject", "nobody", "not_a_face", "clear"]


@dataclass(frozen=True)
class Answer:
    """One thing said about some faces.

    `faces` gives for each the `said` that the user was shown. Where another tab has said something
    else since, that stays.
    """

    action: Action
    faces: Mapping[int, str]
    person: str | None = None  # to confirm or reject
    apart_from: str | None = None  # a split: the person whom these faces are not
    checking: str | None = None  # a spot check: the name under test


@dataclass(frozen=True)
class Receipt:
    """What an answer changed."""

    before: dict[int, Decision]
    after: dict[int, Decision]
    standing: dict[int, stored.Standing]
    listed: list[stored.ListedPerson]
    checked: list[int]
    forgotten: int  # how many spellings the project had forgotten by then
    saved: int
    refused: int  # faces that keep what another tab said
    displaced: list[int]  # faces that lost their confirmation to another face of their photo

    @property
    def photos(self) -> list[int]:
        return sorted({face.photo_id for face in self.standing.values()})

    @property
    def people(self) -> list[str]:
        """Those whom the faces had before the answer, or have by it."""
        people = [face.person for face in self.standing.values()]
        people += [decision.person for decision in self.after.values()]
        return sorted({person for person in people if person})

    @property
    def groups(self) -> list[int]:
        return sorted({face.group for face in self.standing.values() if face.group is not None})


def said(verdict: str | None, person: str | None) -> str:
    """The user's word on a face, as one string. Empty if there is none."""
    return f"{verdict}:{person or ''}" if verdict else ""


def save_answer(project: Project, answer: Answer) -> Receipt:
    """Save at once. Related faces change only when the receipt's photos are named again."""
    with project.transaction():
        person = _person(project, answer) if answer.action in ("confirm", "reject") else ""
        decisions = {}
        for id, old in load_decisions(project, answer.faces).items():
            new = _decide(old, answer, person)
            expected = answer.faces[id], "", said(new.verdict, new.person)
            if said(old.verdict, old.person) in expected and old.verdict != "forgotten":
                decisions[id] = new
        standing = stored.standing_of(project, decisions)
        listed = stored.listed_people(project, {face.photo_id for face in standing.values()})
        before = save_decisions(project, decisions)
        checked = list(decisions) if answer.checking and answer.action != "clear" else []
        for id in checked:
            is_right = decisions[id].person == stored.present_name(project, answer.checking or "")
            stored.record_check(project, id, is_right)
        after, forgotten = load_decisions(project, before), stored.count_forgotten(project)
    refused = len(answer.faces) - len(decisions)
    wanted = before | decisions
    displaced = [id for id, decision in wanted.items() if decision.person != after[id].person]
    return Receipt(
        before, after, standing, listed, checked, forgotten, len(decisions), refused, displaced
    )


def undo_answer(project: Project, receipt: Receipt) -> None:
    with project.transaction():
        if load_decisions(project, receipt.after) != receipt.after:
            raise MildMLError("That answer cannot be undone: its faces have changed since.")
        if stored.count_forgotten(project) != receipt.forgotten:
            raise MildMLError("That answer cannot be undone: it might name someone now forgotten.")
        save_decisions(project, receipt.before)
        stored.restore_listed_people(project, receipt.listed)
        stored.erase_checks(project, receipt.checked)
        groups = {id: face.group for id, face in receipt.standing.items() if face.group is not None}
        put_in_groups(project, groups)


def _person(project: Project, answer: Answer) -> str:
    typed = answer.person or ""
    if not stored.is_known(project, typed):
        typed = typed_name(typed)
    person = stored.present_name(project, typed)
    if ForgottenNames(project).covers(person):
        raise MildMLError("That person was forgotten, and their name is not stored again.")
    if person == answer.apart_from:
        raise MildMLError(f"{typed} is a name of {person}. Give the other person another.")
    return person


def _decide(old: Decision, answer: Answer, person: str) -> Decision:
    match answer.action:
        case "confirm":
            return (old.rejecting(answer.apart_from) if answer.apart_from else old).confirming(
                person
            )
        case "reject":
            return old.rejecting(person)
        case "clear":
            return Decision()
        case verdict:
            return Decision(verdict, None, old.rejected)
