"""Keeping a photo's stored faces, and the decisions on them, in step with what is found in it."""

from collections.abc import Sequence

import numpy as np

from mildml.archive.metadata.regions import Region
from mildml.captions import tidy_name
from mildml.geometry import pair_boxes
from mildml.pipeline.reading.examine import Examined, Face
from mildml.store import faces as stored
from mildml.store.decisions import load_decisions
from mildml.store.faces import StoredFace
from mildml.store.forgotten import ForgottenNames, forget_faces
from mildml.store.photos import StoredPhoto, mark_stale
from mildml.store.project import Project
from mildml.store.vectors import erase_vectors, load_vectors

# Cosines that one face keeps through cropping, scaling and retouching, and two people never reach.
_SAME_FACE_COSINE = {"sface": 0.8, "sift": 0.96}


def same_pixels(before: StoredPhoto, photo: Examined) -> bool:
    """The same bytes count too, as another release of a decoder may round differently."""
    return before.digest == photo.digest or before.fingerprint == photo.fingerprint


def track_faces(
    project: Project, photo_id: int, before: StoredPhoto | None, photo: Examined, features: str
) -> None:
    """Store newly described faces, each in the record that it had before, if it had one."""
    found = photo.faces or []
    old = stored.faces_of(project, photo_id) if before else []
    unedited = before is not None and same_pixels(before, photo)
    pairs: dict[int, StoredFace] = {}
    if before:
        # Where the picture was edited, a place no longer proves that a face is the same one.
        by_place = [face for face in old if (unedited and not face.lost) or face.forgotten]
        scale = photo.width / before.width, photo.height / before.height
        places = pair_boxes([f.box for f in found], [f.box.scaled(*scale) for f in by_place])
        pairs = {i: by_place[j] for i, j in places.items()}
        if before.features == features:
            rest = [face for face in old if face not in by_place and face.described]
            pairs = _pair_by_looks(project, found, rest, _SAME_FACE_COSINE[features]) | pairs
    for i, face in enumerate(found):
        record = pairs.get(i)
        if record is None and not face.score:
            continue  # Only a box that we asked for. A region gets its face back below.
        id = record.id if record else stored.add_face(project, photo_id, face.box)
        if record:
            stored.place_face(project, id, face.box)
        if not (record and record.forgotten):
            stored.describe_face(project, id, face.score, face.landmarks, face.vector)
    if before:
        gone = [face for face in old if face not in pairs.values() and not face.forgotten]
        stored.remove_faces(project, [face.id for face in gone if not face.decided])
        # In the same picture, it was decided on during the reading, and is described afterwards.
        if not unedited:
            stored.mark_lost(project, [face.id for face in gone if face.decided])
        if before.features != features:
            erase_vectors(project, [face.id for face in gone])
        mark_stale(project, [photo_id])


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
    project: Project,
    photo_id: int,
    regions: Sequence[Region],
    described: Sequence[Face],
    forgotten: ForgottenNames,
) -> None:
    """Give faces the names in the photo's own regions; add those that the detector missed."""
    named = [region for region in regions if tidy_name(region.name)]
    faces = [face for face in stored.faces_of(project, photo_id) if not face.lost]
    if not named and not any(face.imported for face in faces):
        return
    boxes = [region.box for region in named]
    records = {i: faces[j].id for i, j in pair_boxes(boxes, [f.box for f in faces]).items()}
    descriptions = pair_boxes(boxes, [face.box for face in described])
    names = {}
    for i, region in enumerate(named):
        if i not in records:
            records[i] = stored.add_face(project, photo_id, region.box)
            if i in descriptions:
                face = described[descriptions[i]]
                stored.describe_face(project, records[i], face.score, face.landmarks, face.vector)
        names[records[i]] = tidy_name(region.name)
    erased = {face.id for face in faces if face.forgotten}
    blocked = {id for id, name in names.items() if forgotten.covers(name, photo_id)}
    # The user's own word on a face outranks another tool's.
    said = load_decisions(project, blocked)
    erased |= {id for id, decision in said.items() if decision.verdict is None}
    names = {id: name for id, name in names.items() if id not in erased | blocked}
    if names != {face.id: face.imported for face in faces if face.imported} or erased:
        for id in {*names, *(face.id for face in faces)}:
            stored.set_imported(project, id, names.get(id))
        forget_faces(project, list(erased))
        mark_stale(project, [photo_id])
    unfounded = [f.id for f in faces if not (f.score or f.decided or f.id in records.values())]
    stored.remove_faces(project, unfounded)
