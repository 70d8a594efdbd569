"""Photos and faces as JPEG, for showing. Nothing of them is kept outside the project's database."""

import io
from threading import Lock

from PIL import Image

from mildml.archive.images.pixels import Picture, open_photo
from mildml.errors import UnreadableFile
from mildml.geometry import Box
from mildml.store.photos import StoredPhoto, stored_photos
from mildml.store.project import Project
from mildml.store.review import thumbnails

THUMBNAIL_SIDE = 176
_MARGIN = 1.45  # a thumbnail's side, in the longer side of its face
_FACES_PER_DECODING = 24
# A scan can take a gigabyte to decode. One lock for each photo would allow too many at a time.
_DECODING = (Lock(), Lock())


def open_stored_photo(project: Project, photo: StoredPhoto) -> Picture:
    """Raises `UnreadableFile` unless the file is there, and the stored boxes still fit it."""
    file = project.root / photo.path
    if photo.missing or not file.exists():
        raise UnreadableFile("it was moved or deleted, or its drive is unplugged")
    picture = open_photo(file)
    if (picture.width, picture.height) != (photo.width, photo.height):
        raise UnreadableFile("it was edited after `mildml name` last read it")
    return picture


def photo_jpeg(project: Project, photo_id: int, side: int) -> bytes | None:
    """The upright photo within this size, without its metadata. None if there is no such photo."""
    for photo in stored_photos(project, [photo_id]):
        with _DECODING[photo_id % len(_DECODING)]:
            return _jpeg(Image.fromarray(open_stored_photo(project, photo).pixels(side)))
    return None


def face_jpeg(project: Project, face_id: int) -> bytes | None:
    """A square around the face. None if there is no such face."""
    photo_id = thumbnails.photo_of(project, face_id)
    if photo_id is None:
        return None
    if cached := thumbnails.load_thumbnail(project, face_id):
        return cached
    with _DECODING[photo_id % len(_DECODING)]:
        boxes = thumbnails.boxes_to_crop(project, face_id, _FACES_PER_DECODING)
        if face_id not in boxes:
            return thumbnails.load_thumbnail(project, face_id)
        picture = open_stored_photo(project, stored_photos(project, [photo_id])[0])
        # The smallest face first, as the decoding that it needs serves the others too.
        crops = {id: _crop(picture, boxes[id]) for id in sorted(boxes, key=lambda i: boxes[i].area)}
        thumbnails.keep_thumbnails(project, crops)
    return crops[face_id]


def _crop(picture: Picture, box: Box) -> bytes:
    side = min(_MARGIN * max(box.width, box.height), picture.width, picture.height)
    reduction = 1 << max(int(side / THUMBNAIL_SIDE).bit_length() - 1, 0)
    width, height = picture.reduced_size(reduction)
    size = max(int(side / reduction), 1)
    left = min(max(round((box.x + box.width / 2 - side / 2) / reduction), 0), width - size)
    top = min(max(round((box.y + box.height / 2 - side / 2) / reduction), 0), height - size)
    square = Image.fromarray(picture.window(reduction, (left, top, left + size, top + size)))
    square.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.LANCZOS)
    return _jpeg(square)


def _jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88)
    return file.getvalue()
