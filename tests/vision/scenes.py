"""Photos with faces at known places, made from the ORL portraits."""

import io
import struct
from functools import cache

import numpy as np
from PIL import Image

from mildml.demo.portraits import load_portraits
from mildml.geometry import Box

portraits = cache(load_portraits)
# What a camera does to an upright scene to store it under each EXIF orientation.
STORE = {
    1: None,
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def scene(size, sitters, pose=0):
    """`sitters` are (person, left, top, width). Returns the photo and the box of each portrait."""
    photo, boxes = Image.new("RGB", size, (120, 130, 140)), []
    for person, left, top, width in sitters:
        height = round(width * 112 / 92)
        portrait = Image.fromarray(portraits()[person % 40, pose]).resize((width, height))
        photo.paste(portrait, (left, top))
        boxes.append(Box(left, top, width, height))
    return photo, boxes


def pair(first=0, second=4, pose=0):
    return scene((320, 200), [(first, 30, 20, 92), (second, 190, 60, 92)], pose)


def faded(photo):
    return Image.fromarray((np.asarray(photo) * 0.15 + (200, 185, 160)).astype(np.uint8))


def faces_per_box(faces, boxes):
    return [sum(box.shared_area(face.box) > 0.6 * face.box.area for face in faces) for box in boxes]


def save_turned(upright, path, orientation, **options):
    stored = upright if orientation == 1 else upright.transpose(STORE[orientation])
    exif = Image.Exif()
    exif[274] = orientation
    if path.suffix == ".dng":
        path.write_bytes(dng(stored, orientation))
    elif path.suffix == ".heic":
        import pillow_heif

        pillow_heif.encode("RGB", stored.size, stored.tobytes(), path, exif=exif.tobytes())
    else:
        stored.save(path, exif=exif, **options)


def dng(preview, orientation):
    """A least DNG file: a JPEG preview, if any, in the first directory, and a blank mosaic."""
    jpeg = io.BytesIO()
    if preview:
        preview.save(jpeg, "JPEG", quality=95)
    mosaic = np.zeros((400, 400), np.uint16).tobytes()
    sensor_at, mosaic_at = 512, 1024

    def directory(tags):
        entries = [
            struct.pack("<HHI4s", tag, 1, len(value), value)
            if isinstance(value, bytes)
            else struct.pack("<HHII", tag, 4 if value > 0xFFFF or tag == 330 else 3, 1, value)
            for tag, value in sorted(tags.items())
        ]
        return struct.pack("<H", len(entries)) + b"".join(entries) + bytes(4)

    first = {254: 1, 274: orientation, 330: sensor_at, 50706: b"\1\4\0\0"}
    if preview:
        first |= {256: preview.width, 257: preview.height, 258: 8, 259: 7, 262: 6, 277: 3}
        first |= {273: mosaic_at + len(mosaic), 279: jpeg.tell()}
    sensor = {254: 0, 256: 400, 257: 400, 258: 16, 259: 1, 262: 32803, 277: 1}
    sensor |= {273: mosaic_at, 279: len(mosaic), 33422: b"\0\1\1\2"}
    head = (b"II*\0\x08\0\0\0" + directory(first)).ljust(sensor_at, b"\0")
    return (head + directory(sensor)).ljust(mosaic_at, b"\0") + mosaic + jpeg.getvalue()
