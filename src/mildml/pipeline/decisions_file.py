"""The user's decisions as a file that another project can load."""

import json
import math
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import get_args

from mildml.archive.writing.atomic import write_atomically
from mildml.errors import MildMLError
from mildml.geometry import Box, pair_boxes
from mildml.store.decisions import Decision, Verdict, load_decisions, save_decisions
from mildml.store.faces import add_face, faces_of
from mildml.store.forgotten import ForgottenNames, add_digests, forget_faces, redact_photos
from mildml.store.people import former_names, rename_person, typed_name
from mildml.store.photos import stored_photos
from mildml.store.project import Project

FORMAT = 1


@dataclass(frozen=True)
class PhotoDecisions:
    path: str
    digest: str
    fingerprint: str
    faces: list[tuple[Box, Decision]]
    forgotten: list[str]


@dataclass(frozen=True)
class SavedDecisions:
    photos: list[PhotoDecisions]
    aliases: dict[str, str]
    kept_apart: list[tuple[str, str]]
    forgotten: list[str]


def write_decisions(project: Project, path: Path) -> None:
    with project.transaction(write=False):
        digests: dict[int | None, list[str]] = defaultdict(list)
        for digest, photo_id in project.db.execute("SELECT digest, photo_id FROM forgotten"):
            digests[photo_id].append(digest)
        photos = []
        for photo in stored_photos(project):
            faces = [face for face in faces_of(project, photo.id) if face.decided and not face.lost]
            if faces or photo.id in digests:
                said = load_decisions(project, [face.id for face in faces])
                decided = [(face.box, said[face.id]) for face in faces]
                identity = photo.path, photo.digest, photo.fingerprint
                photos.append(PhotoDecisions(*identity, decided, digests[photo.id]))
        apart = [(a, b) for a, b in project.db.execute("SELECT first, second FROM kept_apart")]
        decisions = SavedDecisions(photos, former_names(project), apart, digests[None])
    saved = {"mildml_decisions": FORMAT} | asdict(decisions)
    with write_atomically(path) as file:
        file.write(json.dumps(saved, ensure_ascii=False).encode())


def read_decisions(path: Path) -> SavedDecisions:
    try:
        saved = json.loads(path.read_bytes())
        if saved["mildml_decisions"] > FORMAT:
            raise MildMLError(f"{path} was saved by a newer mildml. Upgrade to load it.")
        return SavedDecisions(
            [
                PhotoDecisions(
                    str(photo["path"]),
                    str(photo["digest"]),
                    str(photo["fingerprint"]),
                    [(_box(box), _decision(**said)) for box, said in photo["faces"]],
                    list(map(str, photo["forgotten"])),
                )
                for photo in saved["photos"]
            ],
            {typed_name(alias): typed_name(person) for alias, person in saved["aliases"].items()},
            [(typed_name(a), typed_name(b)) for a, b in saved.get("kept_apart", ())],
            list(map(str, saved["forgotten"])),
        )
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError):
        raise MildMLError(
            f"{path} is not a file of decisions. Make one with `mildml export --decisions FILE`."
        ) from None


def _box(numbers: list[float]) -> Box:
    box = Box(*map(float, numbers))
    if not all(map(math.isfinite, box)) or min(box.width, box.height) <= 0:
        raise ValueError(box)
    return box


def _decision(verdict: Verdict | None, person: str | None, rejected: list[str]) -> Decision:
    if verdict not in (None, *get_args(Verdict)) or (verdict == "person") != bool(person):
        raise ValueError(verdict)
    return Decision(
        verdict, typed_name(person) if person else None, tuple(map(typed_name, rejected))
    )


def apply_decisions(project: Project, saved: SavedDecisions) -> list[str]:
    """Take over decisions for the same pictures, wherever they now are. This project's own stay.

    Returns a line for each photo that the project lacks.
    """
    alike = defaultdict(list)
    for photo in stored_photos(project):
        alike[photo.digest].append(photo)
        alike[photo.fingerprint].append(photo)
    unplaced = []
    with project.transaction():
        add_digests(project, [(digest, None) for digest in saved.forgotten])
        forgetting, forgotten = bool(saved.forgotten), ForgottenNames(project)
        for entry in saved.photos:
            copies = alike[entry.digest] or alike[entry.fingerprint]
            if not copies:
                unplaced.append(f"{entry.path}: not in this folder, so its decisions were left out")
            for photo in [copy for copy in copies if copy.path == entry.path] or copies:
                add_digests(project, [(digest, photo.id) for digest in entry.forgotten])
                forgetting |= bool(entry.forgotten)
                faces = [(box, _redact(said, forgotten)) for box, said in entry.faces]
                forgetting |= _apply_to_photo(project, photo.id, faces)
        own = {name for pair in former_names(project).items() for name in pair}
        for alias, person in saved.aliases.items():
            if alias not in own and not any(map(forgotten.covers, (alias, person))):
                rename_person(project, alias, person)
        project.db.executemany(
            "REPLACE INTO kept_apart VALUES (?, ?)",
            [pair for pair in saved.kept_apart if not any(map(forgotten.covers, pair))],
        )
        if forgetting:
            redact_photos(project, [photo.id for photo in stored_photos(project)])
    return unplaced


def _redact(decision: Decision, forgotten: ForgottenNames) -> Decision:
    """The file may be older than a `people forget`."""
    if decision.person and forgotten.covers(decision.person):
        return Decision()
    rejected = tuple(name for name in decision.rejected if not forgotten.covers(name))
    return replace(decision, rejected=rejected)


def _apply_to_photo(project: Project, photo_id: int, decided: list[tuple[Box, Decision]]) -> bool:
    """Returns whether a face was erased."""
    faces = [face for face in faces_of(project, photo_id) if not face.lost]
    own = load_decisions(project, [face.id for face in faces])
    confirmed = {decision.person for decision in own.values()} - {None}
    pairs = pair_boxes([box for box, _ in decided], [face.box for face in faces])
    erased = []
    for i, (box, decision) in enumerate(decided):
        id = faces[pairs[i]].id if i in pairs else add_face(project, photo_id, box, drawn=True)
        mine = own.get(id, Decision())
        if decision.verdict == "forgotten":
            if mine.verdict != "forgotten":
                erased.append(id)
        elif mine == Decision() and decision.person not in confirmed:
            save_decisions(project, {id: decision})
    forget_faces(project, erased)
    return bool(erased)
