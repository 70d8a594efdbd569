"""Photos and faces as JPEG, for showing. Nothing of them is kept outside the project's database."""

from threading import Lock

from mildml.archive.images import previews
from mildml.archive.images.view import View
from mildml.errors import UnreadableFile
from mildml.pipeline.reading.isolation import CALLS_AT_ONCE, in_worker
from mildml.store.photos import StoredPhoto, stored_photos
from mildml.store.project import Project
from mildml.store.review import thumbnails

_FACES_PER_DECODING = 24
# A page asks for all of a photo's faces at once, and the first request crops them all.
_CROPPING = [Lock() for _ in range(4 * CALLS_AT_ONCE)]


def open_stored_photo(project: Project, photo: StoredPhoto) -> View:
    """Raises `UnreadableFile` unless the file is there, and the stored boxes still fit it."""
    file = project.root / photo.path
    if photo.missing or not file.exists():
        raise UnreadableFile("it was moved or deleted, or its drive is unplugged")
    view = View(file, photo.turn or 0, (photo.width, photo.height))
    status = file.stat()
    if (status.st_size, status.st_mtime_ns) != (photo.size, photo.modified):
        in_worker(view.check)
    return view


def photo_jpeg(project: Project, photo_id: int, side: int) -> bytes | None:
    """The upright photo within this size, without its metadata. None if there is no such photo."""
    for photo in stored_photos(project, [photo_id]):
        return in_worker(previews.preview, open_stored_photo(project, photo), side)
    return None


def back_jpeg(project: Project, photo_id: int, side: int) -> bytes | None:
    """The scan of the photo's back, as it lies. None if there is none."""
    for photo in stored_photos(project, [photo_id]):
        if photo.back:
            return in_worker(previews.preview, View(project.root / photo.back), side)
    return None


def face_jpeg(project: Project, face_id: int) -> bytes | None:
    """A square around the face. None if there is no such face."""
    photo_id = thumbnails.photo_of(project, face_id)
    if photo_id is None:
        return None
    if cached := thumbnails.load_thumbnail(project, face_id):
        return cached
    with _CROPPING[photo_id % len(_CROPPING)]:
        boxes = thumbnails.boxes_to_crop(project, face_id, _FACES_PER_DECODING)
        if face_id not in boxes:
            return thumbnails.load_thumbnail(project, face_id)
        view = open_stored_photo(project, stored_photos(project, [photo_id])[0])
        squares = in_worker(previews.thumbnails, view, list(boxes.values()))
        crops = dict(zip(boxes, squares, strict=True))
        thumbnails.keep_thumbnails(project, crops)
    return crops[face_id]
