"""A photo, or squares around its faces, as JPEG without any of its metadata."""

import io
from collections.abc import Sequence

from PIL import Image

from mildml.archive.images.pixels import Picture
from mildml.archive.images.view import View
from mildml.geometry import Box

THUMBNAIL_SIDE = 176
_MARGIN = 1.45  # a thumbnail's side, in the longer side of its face


def preview(view: View, side: int) -> bytes:
    return _jpeg(Image.fromarray(view.open().pixels(side)))


def thumbnails(view: View, boxes: Sequence[Box]) -> list[bytes]:
    picture = view.open()
    # The smallest face first, as the decoding that it needs serves the others too.
    crops = {box: _square(picture, box) for box in sorted(boxes, key=lambda box: box.area)}
    return [crops[box] for box in boxes]


def _square(picture: Picture, box: Box) -> bytes:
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
