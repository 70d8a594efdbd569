"""The vector of a face that the user drew."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mildml.errors import MildMLError, UnreadableFile
from mildml.geometry import Box
from mildml.store.faces import describe_face, load_faces
from mildml.store.freshness import note_change
from mildml.store.photos import StoredPhoto, stored_photos
from mildml.store.project import Project

if TYPE_CHECKING:
    from mildml.vision.face import Face


def face_in(project: Project, photo: StoredPhoto, box: Box) -> "Face":
    from mildml.pipeline.reading.features import project_features
    from mildml.pipeline.reading.portraits import describe_box
    from mildml.pipeline.reviewing.pictures import open_stored_photo

    if photo.features != project.setting("features"):
        raise MildMLError("The project is changing its features. Let `mildml name` finish first.")
    try:
        return describe_box(open_stored_photo(project, photo), box, project_features(project))
    except UnreadableFile as error:
        raise MildMLError(f"{photo.path} cannot be read: {error}.") from None


def describe_again(project: Project, face_ids: Iterable[int]) -> None:
    """Describe those of these faces that lost their vector when their box moved."""
    for face in load_faces(project, face_ids):
        if not face.described and not face.lost:
            found = face_in(project, stored_photos(project, [face.photo_id])[0], face.box)
            with project.transaction():
                if load_faces(project, [face.id]) == [face]:
                    describe_face(project, face.id, found.score, found.landmarks, found.vector)
                    note_change(project, [face.photo_id])
