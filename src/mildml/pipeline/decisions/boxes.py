"""Drawing a face that the detector missed, and moving a face's box."""

from mildml.errors import MildMLError
from mildml.geometry import Box, pair_boxes
from mildml.pipeline.decisions.answers import unchanged_faces
from mildml.pipeline.decisions.describing import face_in
from mildml.pipeline.decisions.entries import Entry, Outdated, decide
from mildml.store.faces import StoredFace, add_face, describe_face, faces_of
from mildml.store.in_force import said_about
from mildml.store.log import Decision, LoggedAnswer
from mildml.store.photos import StoredPhoto, stored_photos
from mildml.store.project import Project

SMALLEST_SIDE = 8


def draw_face(project: Project, photo_id: int, box: Box) -> Entry:
    """The entry's first face is the new one. A box drawn on a face that is there moves that."""
    photo, box = _within_photo(project, photo_id, box)
    found = face_in(project, photo, box)
    with project.transaction():
        known = [face for face in faces_of(project, photo_id) if not face.lost]
        same = pair_boxes([box], [face.box for face in known]).get(0)
        if same is None:
            id = add_face(project, photo_id, box)
            answers = [LoggedAnswer(id, "draw", box=box)]
        else:
            id, answers = known[same].id, _redrawing(project, known[same], box)
        entry = decide(project, Decision("answer", answers=answers))
        if same is None or known[same].drawn:
            describe_face(project, id, found.score, found.landmarks, found.vector)
    return entry


def move_face(project: Project, face_id: int, box: Box, seen: int | None = None) -> Entry:
    """A detected face keeps its vector, so its box has to stay on it."""
    face = unchanged_faces(project, {face_id: seen})[face_id]
    photo, box = _within_photo(project, face.photo_id, box)
    found = face_in(project, photo, box) if face.drawn else None
    if not face.drawn and not pair_boxes([box], [face.found or face.box]):
        raise MildMLError("The box has left its face. For another face, draw a new box.")
    with project.transaction():
        unchanged_faces(project, {face_id: seen})
        entry = decide(
            project, Decision("answer", answers=[LoggedAnswer(face_id, "move", box=box)])
        )
        if found:
            describe_face(project, face_id, found.score, found.landmarks, found.vector)
    return entry


def _redrawing(project: Project, face: StoredFace, box: Box) -> list[LoggedAnswer]:
    if face.forgotten:
        raise MildMLError("This face is of a person who was forgotten, and is not stored again.")
    dismissed = said_about(project, [face.id])[face.id].verdict == "not_a_face"
    return [LoggedAnswer(face.id, "move", box=box), *[LoggedAnswer(face.id, "clear")] * dismissed]


def _within_photo(project: Project, photo_id: int, box: Box) -> tuple[StoredPhoto, Box]:
    photo = next(iter(stored_photos(project, [photo_id])), None)
    if photo is None:
        raise Outdated("This photo is no longer in the project.")
    left, top = max(box.x, 0), max(box.y, 0)
    right, bottom = min(box.x + box.width, photo.width), min(box.y + box.height, photo.height)
    if not (right - left >= SMALLEST_SIDE and bottom - top >= SMALLEST_SIDE):
        raise MildMLError(f"A face needs at least {SMALLEST_SIDE} pixels each way, in the photo.")
    return photo, Box(*map(float, (left, top, right - left, bottom - top)))
