"""Keeping a photo's stored faces, and the decisions on them, in step with what is found in it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mildml.archive.metadata.placing import Placed
from mildml.captions import tidy_name
from mildml.geometry import Box, pair_boxes
from mildml.pipeline.reading.examine import Examined, Face
from mildml.pipeline.reading.sketches import turn_between
from mildml.store import faces as stored
from mildml.store.erasing import erase_faces
from mildml.store.faces import StoredFace
from mildml.store.forgotten import ForgottenNames
from mildml.store.freshness import note_change
from mildml.store.in_force import said_about
from mildml.store.photos import StoredPhoto
from mildml.store.project import Project
from mildml.store.vectors import erase_vectors, load_vectors

# Cosines that one face keeps through cropping, scaling and retouching, and two people never reach.
SAME_FACE_COSINE = {"sface": 0.8, "sift": 0.96}


def same_pixels(before: StoredPhoto, photo: Examined) -> bool:
    """The same bytes count too, as another release of a decoder may round differently."""
    return before.digest == photo.digest or before.fingerprint == photo.fingerprint


def track_faces(
    project: Project, photo_id: int, before: StoredPhoto | None, photo: Examined, features: str
) -> None:
    """Store newly described faces, each in the record that it had before, if it had one."""
    found = photo.faces or []
    turn = before and _turn_since(before, photo)
    if before and (turn or (before.width, before.height) != (photo.width, photo.height)):
        _reframe(project, before, photo, turn)
    old = stored.faces_of(project, photo_id) if before else []
    # Where the picture was edited, a place no longer proves that a face is the same one.
    by_place = [face for face in old if (turn is not None and not face.lost) or face.forgotten]
    places = pair_boxes([f.box for f in found], [f.found or f.box for f in by_place])
    pairs = {i: by_place[j] for i, j in places.items()}
    if before and before.features == features:
        rest = [face for face in old if face not in by_place and face.described]
        pairs = _pair_by_looks(project, found, rest, SAME_FACE_COSINE[features]) | pairs
    for i, face in enumerate(found):
        record = pairs.get(i)
        if record is None and not face.score:
            continue  # Only a box that we asked for. A region gets its face back below.
        id = record.id if record else stored.add_face(project, photo_id, face.box)
        if record and not (record.drawn or record.found):
            stored.place_face(project, id, face.box)
        elif record and i not in places:  # The user's own box follows the face.
            stored.carry_face(
                project, record, partial(_follow, record.found or record.box, face.box)
            )
        if not (record and record.forgotten):
            stored.describe_face(project, id, face.score, face.landmarks, face.vector)
    if before:
        gone = [face for face in old if face not in pairs.values() and not face.forgotten]
        stored.remove_faces(project, [face.id for face in gone if not face.decided])
        # In the same picture, a face with an answer stays, and is described afterwards.
        if turn is None:
            stored.mark_lost(project, [face.id for face in gone if face.decided])
        if turn or before.features != features:
            erase_vectors(project, [face.id for face in gone])


def _turn_since(before: StoredPhoto, photo: Examined) -> int | None:
    """The degrees clockwise by which the same picture is turned now. None if it was edited."""
    if before.digest == photo.digest:
        return (photo.turn - (before.turn or 0)) % 360
    if before.fingerprint == photo.fingerprint and photo.turn == (before.turn or 0):
        return 0
    turn = turn_between(before.sketch, photo.sketch) if before.sketch and photo.sketch else None
    # A sketch is too coarse to show a retouched face, so it counts only where something turned.
    return turn if turn or photo.turn != (before.turn or 0) else None


def _reframe(project: Project, before: StoredPhoto, photo: Examined, turn: int | None) -> None:
    """Take the stored boxes into the photo's new frame."""
    size = before.width, before.height
    frame = Box(0, 0, *size).turned(turn or 0, *size)
    scale = photo.width / frame.width, photo.height / frame.height
    for face in stored.faces_of(project, before.id):
        if not face.lost:
            stored.carry_face(
                project, face, lambda box: box.turned(turn or 0, *size).scaled(*scale)
            )


def _follow(old: Box, new: Box, box: Box) -> Box:
    """The box that is to `new` what `box` was to `old`."""
    moved = box._replace(x=box.x - old.x, y=box.y - old.y)
    x, y, width, height = moved.scaled(new.width / old.width, new.height / old.height)
    return Box(new.x + x, new.y + y, width, height)


def _pair_by_looks(
    project: Project, found: Sequence[Face], old: Sequence[StoredFace], least_cosine: float
) -> dict[int, StoredFace]:
    if not found or not old:
        return {}
    cosines = (
        np.array([face.vector for face in found]) @ load_vectors(project, [f.id for f in old]).T
    )
    return {
        i: old[j]
        for i, j in enumerate(cosines.argmax(axis=1))
        if cosines[:, j].argmax() == i and cosines[i, j] >= least_cosine
    }


def import_regions(
    project: Project, photo_id: int, placed: Placed, forgotten: ForgottenNames
) -> None:
    """Give faces the names in the photo's own regions; add those that the detector missed."""
    named = [region for region in placed.named if tidy_name(region.name)]
    faces = [face for face in stored.faces_of(project, photo_id) if not face.lost]
    if not (named or placed.hints or any(face.imported or face.hint for face in faces)):
        return
    boxes = [face.box for face in faces]
    records = {i: faces[j].id for i, j in pair_boxes([r.box for r in named], boxes).items()}
    names = {}
    for i, region in enumerate(named):
        if i not in records:
            records[i] = stored.add_face(project, photo_id, region.box)
        names[records[i]] = tidy_name(region.name)
    hints = {
        faces[j].id: name
        for i, j in pair_boxes([region.box for region in placed.hints], boxes).items()
        if (name := tidy_name(placed.hints[i].name))
        and not (faces[j].forgotten or forgotten.stand_in(name, photo_id))
    }
    erased = {face.id for face in faces if face.forgotten}
    blocked = {id for id, name in names.items() if forgotten.stand_in(name, photo_id)}
    # The user's own word on a face outranks another tool's.
    said = said_about(project, blocked)
    erased |= {id for id, decision in said.items() if decision.verdict is None}
    names = {id: name for id, name in names.items() if id not in erased | blocked}
    before = {f.id: (f.imported, f.hint) for f in faces if f.imported or f.hint}
    after = {id: (names.get(id), hints.get(id)) for id in {*names, *hints}}
    if after != before or erased:
        for id in {*before, *after}:
            stored.set_imported(project, id, *after.get(id, (None, None)))
        erase_faces(project, erased)
        note_change(project, [photo_id])
    unfounded = [f.id for f in faces if not (f.score or f.decided or f.id in records.values())]
    stored.remove_faces(project, unfounded)
