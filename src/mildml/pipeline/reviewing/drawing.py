"""Adding a face that the detector missed."""

from mildml.errors import MildMLError, UnreadableFile
from mildml.geometry import Box, pair_boxes
from mildml.pipeline.reading.features import project_features
from mildml.pipeline.reading.portraits import describe_box
from mildml.pipeline.reviewing.pictures import open_stored_photo
from mildml.store.decisions import Decision, load_decisions, save_decisions
from mildml.store.faces import add_face, describe_face, faces_of
from mildml.store.photos import mark_stale, stored_photos
from mildml.store.project import Project

SMALLEST_SIDE = 8


def draw_face(project: Project, photo_id: int, drawn: Box) -> int:
    """Returns the id of the new face, or of the one that was there already."""
    photos = stored_photos(project, [photo_id])
    if not photos:
        raise MildMLError("This photo is no longer in the project.")
    photo = photos[0]
    if photo.features != project.setting("features"):
        raise MildMLError("The project is changing its features. Let `mildml name` finish first.")
    left, top = max(drawn.x, 0), max(drawn.y, 0)
    right = min(drawn.x + drawn.width, photo.width)
    bottom = min(drawn.y + drawn.height, photo.height)
    box = Box(left, top, right - left, bottom - top)
    if not (box.width >= SMALLEST_SIDE and box.height >= SMALLEST_SIDE):
        raise MildMLError(f"A face needs at least {SMALLEST_SIDE} pixels each way, in the photo.")
    try:
        face = describe_box(open_stored_photo(project, photo), box, project_features(project))
    except UnreadableFile as error:
        raise MildMLError(f"{photo.path} cannot be read: {error}.") from None

    with project.transaction():
        known = [other for other in faces_of(project, photo_id) if not other.lost]
        if (same := pair_boxes([box], [other.box for other in known]).get(0)) is not None:
            return _bring_back(project, known[same].id)
        face_id = add_face(project, photo_id, box, drawn=True)
        describe_face(project, face_id, face.score, face.landmarks, face.vector)
        mark_stale(project, [photo_id])
    return face_id


def _bring_back(project: Project, face_id: int) -> int:
    verdict = load_decisions(project, [face_id])[face_id].verdict
    if verdict == "forgotten":
        raise MildMLError("This face is of a person who was forgotten, and is not stored again.")
    if verdict == "not_a_face":
        save_decisions(project, {face_id: Decision()})
    return face_id
