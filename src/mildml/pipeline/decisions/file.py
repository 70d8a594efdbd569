"""The log as a file, which another project can load."""

import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from mildml.archive.writing.atomic import write_atomically
from mildml.errors import MildMLError
from mildml.geometry import Box
from mildml.store import log
from mildml.store.faces import erased_faces, load_faces
from mildml.store.forgotten import BLACK, load_blocks
from mildml.store.format_1 import OldFace, as_log
from mildml.store.log import Decision, Pin
from mildml.store.people import read_label
from mildml.store.photos import stored_photos
from mildml.store.project import Project

FORMAT = 2
_LARGEST = 1e7  # of a box's numbers, or a namesake's
_YEARS = range(1971, 3000)  # that every system turns into local time
_SUBJECTS = {"answer": 0, "forget": 0, "merge": 2, "split": 2, "apart": 2}  # others are about one
_NAME = re.compile(r"[^\x00-\x1f]+")  # one from a caption need not be one that could be typed
_Digest = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
_StandIn = Annotated[str, Meta(pattern=f"^{BLACK}[0-9a-f]{{8}}$")]


class SavedFace(Struct):
    id: int
    box: Box
    erased: bool = False

    def __post_init__(self) -> None:
        _check_box(self.box)


class SavedPhoto(Struct):
    """Its boxes are in the frame that `turn` gives it."""

    path: str
    digest: str
    fingerprint: str
    faces: list[SavedFace]
    forgotten: dict[_Digest, _StandIn | None]
    id: int = 0
    turn: Literal[0, 90, 180, 270] = 0


class SavedDecisions(Struct):
    """The ids of photos, faces and people hold only within the file."""

    photos: list[SavedPhoto]
    decisions: list[Decision]
    forgotten: dict[_Digest, _StandIn | None]
    mildml_decisions: int = FORMAT

    def __post_init__(self) -> None:
        for decision in self.decisions:
            _check_decision(decision)


def write_decisions(project: Project, path: Path) -> None:
    with project.transaction(write=False):
        decisions = list(log.load_log(project).values())
        ids = set(erased_faces(project))
        for decision in decisions:
            ids.update(decision.faces, (answer.face for answer in decision.answers))
            ids.update(*(pin.faces for pin in decision.pins))
        faces = defaultdict(list)
        for face in load_faces(project, ids):
            if not face.lost:
                faces[face.photo_id].append(SavedFace(face.id, face.box, bool(face.forgotten)))
        blocks: dict[int | None, dict[str, str | None]] = defaultdict(dict)
        for digest, photo_id, stand_in in load_blocks(project):
            blocks[photo_id][digest] = stand_in
        hiding = [hidden.photo for decision in decisions for hidden in decision.hidden]
        photos: list[Any] = stored_photos(project, [*faces, *filter(None, blocks), *hiding])
    photos = [
        SavedPhoto(p.path, p.digest, p.fingerprint, faces[p.id], blocks[p.id], p.id, p.turn or 0)
        for p in photos
    ]
    with write_atomically(path) as file:
        file.write(msgspec.json.encode(SavedDecisions(photos, decisions, blocks[None])))


def read_decisions(path: Path) -> SavedDecisions:
    try:
        text = path.read_text(encoding="utf-8-sig")
        format = msgspec.json.decode(text, type=_Marked).mildml_decisions
        if format > FORMAT:
            raise MildMLError(f"{path} was saved by a newer mildml. Upgrade to load it.")
        if format == 1:
            return _from_format_1(msgspec.json.decode(text, type=_OldFile))
        return msgspec.json.decode(text, type=SavedDecisions)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise MildMLError(
            f"{path} is not a file of decisions ({error}). "
            "Make one with `mildml export --decisions FILE`."
        ) from None


def _check_box(box: Box) -> None:
    if not (all(abs(value) < _LARGEST for value in box) and min(box[2:]) > 0):
        raise ValueError("a box is impossible")


def _check_decision(decision: Decision) -> None:
    """What the types cannot say."""
    kind, pins, answers = decision.kind, decision.pins, decision.answers
    subjects = _SUBJECTS.get(kind, 1)
    names = [decision.name, *(pin.name for pin in pins)]
    numbers = [decision.number, *(pin.number for pin in pins)]
    sound = (
        (decision.person is not None, decision.other is not None) == (subjects > 0, subjects > 1),
        subjects < 2 or decision.person != decision.other,
        {pin.person for pin in pins}.issuperset(decision.people()),
        decision.name is not None or kind not in ("rename", "accept"),
        kind in ("answer", "split", "accept") or not (answers or decision.hidden),
        *(name is None or _NAME.fullmatch(name) for name in names),
        *(number is None or 1 < number < _LARGEST for number in numbers),
        *((a.person is not None) == (a.action in ("confirm", "reject")) for a in answers),
        *((a.box is not None) == (a.action in ("draw", "move")) for a in answers),
    )
    if not all(sound):
        raise ValueError(f"a decision of the kind {kind!r} is damaged")
    for box in filter(None, (answer.box for answer in answers)):
        _check_box(box)
    if decision.made and datetime.fromisoformat(decision.made).year not in _YEARS:
        raise ValueError(f"{decision.made} is not when a decision was made")


class _Marked(Struct):
    mildml_decisions: int


class _OldAnswer(Struct):
    verdict: Literal["person", "nobody", "not_a_face", "forgotten"] | None
    person: str | None
    rejected: list[str]


class _OldPhoto(Struct):
    path: str
    digest: str
    fingerprint: str
    faces: list[tuple[Box, _OldAnswer]]
    forgotten: list[_Digest]


class _OldFile(Struct):
    photos: list[_OldPhoto]
    aliases: dict[str, str]
    forgotten: list[_Digest]
    kept_apart: list[tuple[str, str]] = []


def _from_format_1(old: _OldFile) -> SavedDecisions:
    """Such a file knows people only by their labels."""
    pins: dict[str, Pin] = {}

    def pin_of(label: str) -> Pin:
        name, number = read_label(label)
        return pins.setdefault(label, Pin(len(pins) + 1, name, number, spellings=(name,)))

    def blocks(digests: list[str]) -> dict[str, str | None]:
        return {digest: BLACK + digest[:8] for digest in digests}

    faces: list[OldFace] = []
    photos = []
    for photo in old.photos:
        own = []
        for box, said in photo.faces:
            drawn = None if said.verdict or said.rejected else box
            own.append(SavedFace(len(faces), box, said.verdict == "forgotten"))
            faces.append(OldFace(len(faces), drawn, said.verdict, said.person, said.rejected))
        identity = photo.path, photo.digest, photo.fingerprint
        photos.append(SavedPhoto(*identity, own, blocks(photo.forgotten)))
    # A renamed "John Smith (2)" must not take the other John Smith along.
    namesakes = [
        (name, alias)
        for alias, label in old.aliases.items()
        if (name := read_label(alias)[0]) != alias and old.aliases.get(name, name) != label
    ]
    decisions = as_log(faces, old.aliases, [*old.kept_apart, *namesakes], pin_of)
    return SavedDecisions(photos, decisions, blocks(old.forgotten))
