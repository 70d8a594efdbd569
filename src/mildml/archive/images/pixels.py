"""A photo's pixels: upright, 8-bit RGB, and decoded no finer than they are needed."""

import io
import stat
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from mildml.archive.images.formats import RAW_SUFFIXES
from mildml.errors import UnreadableFile

MAX_PIXELS = 260_000_000
MAX_FILE_BYTES = 2 * 1024**3

# A file's content picks the decoder, whatever its suffix. Pillow's other decoders stay out of
# reach: one of them runs Ghostscript.
_COMMON_FORMATS = ("JPEG", "PNG")
_OTHER_FORMATS = ("TIFF", "WEBP", "HEIF")
_JPEG_END = b"\xff\xd9"
_JPEG_REDUCTIONS = (8, 4, 2, 1)
_JPEG_BLOCK_BYTES = 1 << 22
_STRIP_PIXELS = 4_000_000
# EXIF orientation: (mirror the stored columns, mirror the stored rows, then swap the axes).
_TURNS = {
    1: (False, False, False),
    2: (True, False, False),
    3: (True, True, False),
    4: (False, True, False),
    5: (False, False, True),
    6: (False, True, True),
    7: (True, True, True),
    8: (True, False, True),
}
_ORIENTATION_OF_LIBRAW_FLIP = dict(enumerate((1, 2, 4, 3, 5, 8, 6, 7)))

# Pillow warns from 89 megapixels, which archival scans pass. Ours is the limit that users meet.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
_TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"


def open_image(path: Path) -> Image.Image:
    """Open a photo, or a RAW file's embedded preview, without decoding it yet."""
    with _reasons():
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile("not a regular file")
        if status.st_size == 0:
            raise UnreadableFile("the file is empty")
        if status.st_size > MAX_FILE_BYTES:
            raise UnreadableFile(f"larger than the limit of {MAX_FILE_BYTES // 1024**3} GiB")
        image = _open_preview(path) if path.suffix.lower() in RAW_SUFFIXES else _open_file(path)
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise UnreadableFile(_TOO_MANY_PIXELS)
    return image


def open_photo(path: Path) -> "Picture":
    """Read a photo's size and orientation. Its pixels are decoded on first use."""
    return Picture(Path(path))


class Picture:
    """One photo. `width` and `height` are upright; `orientation` is that of the stored pixels."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._decoded: Image.Image | None = None
        self._decoded_reduction = 1
        self._whole: dict[int, NDArray[np.uint8]] = {}
        with open_image(path) as image, _reasons():
            self._is_jpeg = image.format in ("JPEG", "MPO")
            self.orientation = _orientation(image)
            # libheif turns the pixels itself; Pillow gives a TIFF's size as it will be once turned.
            self._turn = _TURNS[1 if image.format == "HEIF" else self.orientation]
            swapped = self._turn[2] and image.format != "TIFF"
            self.width, self.height = image.size[::-1] if swapped else image.size

    def pixels(self, max_side: int | None = None) -> NDArray[np.uint8]:
        """The whole photo, (height, width, 3), shrunk if need be to fit within `max_side`."""
        longest = max(self.width, self.height)
        if max_side is None or longest <= max_side:
            return self.window(1)
        reduced = self.window(1 << (longest // max_side).bit_length() - 1)
        size = [max(round(side * max_side / longest), 1) for side in (self.width, self.height)]
        return np.array(Image.fromarray(reduced).resize(size, Image.Resampling.BICUBIC))

    def reduced_size(self, reduction: int) -> tuple[int, int]:
        return -(-self.width // reduction), -(-self.height // reduction)

    def window(
        self, reduction: int, edges: tuple[int, int, int, int] | None = None
    ) -> NDArray[np.uint8]:
        """The photo at 1/`reduction` of its size, or the part within (left, top, right, bottom)."""
        if reduction not in self._whole:
            if edges:
                return self._read(reduction, *edges)
            self._whole = {reduction: self._read(reduction, 0, 0, *self.reduced_size(reduction))}
        left, top, right, bottom = edges or (0, 0, None, None)
        return self._whole[reduction][top:bottom, left:right]

    def _read(
        self, reduction: int, left: int, top: int, right: int, bottom: int
    ) -> NDArray[np.uint8]:
        mirror_columns, mirror_rows, swap = self._turn
        width, height = self.reduced_size(reduction)
        if swap:
            left, top, right, bottom, width, height = top, left, bottom, right, height, width
        if mirror_columns:
            left, right = width - right, width - left
        if mirror_rows:
            top, bottom = height - bottom, height - top
        with _reasons():
            image = self._decode(reduction)
            part = _reduce(image, reduction // self._decoded_reduction, left, top, right, bottom)
        part = part[:: -1 if mirror_rows else 1, :: -1 if mirror_columns else 1]
        return np.ascontiguousarray(part.swapaxes(0, 1) if swap else part)

    def _decode(self, reduction: int) -> Image.Image:
        if self._decoded is not None and reduction % self._decoded_reduction == 0:
            return self._decoded
        self._decoded = None
        with open_image(self._path) as image:
            if self._is_jpeg:
                self._decoded, self._decoded_reduction = _decode_jpeg(image, reduction)
            else:
                self._decoded = _decode_as_stored(image)
        return self._decoded


@contextmanager
def _reasons() -> Iterator[None]:
    """Decoders fail on damaged files with errors of every type; each becomes one line."""
    try:
        yield
    except UnreadableFile:
        raise
    except Image.DecompressionBombError:
        raise UnreadableFile(_TOO_MANY_PIXELS) from None
    except UnidentifiedImageError:
        raise UnreadableFile("not a JPEG, PNG, TIFF, WebP or HEIC image, or damaged") from None
    except MemoryError:
        raise UnreadableFile("not enough memory to decode it") from None
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableFile(error.strerror.lower()) from error
        raise UnreadableFile(f"damaged image ({' '.join(str(error).split())})") from error


def _open_file(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=_COMMON_FORMATS)
    except UnidentifiedImageError:
        _register_heif()
        return Image.open(path, formats=_OTHER_FORMATS)


@cache
def _register_heif() -> None:
    from pi_heif import register_heif_opener

    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


def _open_preview(path: Path) -> Image.Image:
    import rawpy

    try:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            flip = raw.sizes.flip
            preview = raw.extract_thumb()
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        raise UnreadableFile("this RAW file has no embedded preview; export a JPEG") from None
    except rawpy.LibRawError:
        raise UnreadableFile("a damaged RAW file, or from a camera that LibRaw lacks") from None
    if isinstance(preview.data, bytes):
        image: Image.Image = Image.open(io.BytesIO(preview.data), formats=["JPEG"])
    else:
        image = Image.fromarray(preview.data.squeeze())
    image.getexif()[ExifTags.Base.Orientation] = _ORIENTATION_OF_LIBRAW_FLIP.get(flip, 1)
    return image


def _orientation(image: Image.Image) -> int:
    if image.format == "HEIF":
        found = image.info.get("original_orientation")
    else:
        try:
            # PNG's own method decodes every pixel in search of EXIF after them, which viewers
            # do not apply.
            found = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
        except (SyntaxError, ValueError, OSError, TypeError):
            found = None  # damaged EXIF does not spoil the pixels
    return int(found) if found in _TURNS else 1


def _decode_jpeg(opened: Image.Image, reduction: int) -> tuple[Image.Image, int]:
    """Let libjpeg do what it can of the reduction, which is far quicker than decoding it all."""
    file = opened.fp  # type: ignore[attr-defined]
    file.seek(0)
    # With an end marker, a truncated file yields the part that survives.
    image = Image.open(io.BytesIO(file.read() + _JPEG_END), formats=["JPEG"])
    scale = next(s for s in _JPEG_REDUCTIONS if reduction % s == 0 and s <= min(image.size))
    image.draft(None, (image.width // scale, image.height // scale))
    image.decodermaxblock = _JPEG_BLOCK_BYTES
    image.load()
    return image, scale


def _decode_as_stored(image: Image.Image) -> Image.Image:
    if image.format == "TIFF" and (orientation := _orientation(image)) != 1:
        # Left to itself Pillow turns a TIFF on loading, and so holds a large scan twice.
        image.getexif()[ExifTags.Base.Orientation] = 1
        if _TURNS[orientation][2]:
            image._size = image.height, image.width
    image.load()
    return image


def _reduce(
    image: Image.Image, factor: int, left: int, top: int, right: int, bottom: int
) -> NDArray[np.uint8]:
    """Convert and shrink strip by strip, so that a large scan is never copied whole."""
    if factor == 1 and image.mode == "RGB" and (right - left, bottom - top) == image.size:
        return np.asarray(image)
    value_range = image.getextrema() if image.mode in ("I", "F") else (0, 65535)
    rows = max(_STRIP_PIXELS // ((right - left) * factor**2), 1)
    part = np.empty((bottom - top, right - left, 3), np.uint8)
    for start in range(top, bottom, rows):
        stop = min(start + rows, bottom)
        far_corner = min(right * factor, image.width), min(stop * factor, image.height)
        strip = image.crop((left * factor, start * factor, *far_corner))
        part[start - top : stop - top] = np.asarray(_as_rgb(strip, value_range).reduce(factor))
    return part


def _as_rgb(image: Image.Image, value_range: object) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow's `convert` clips deep grey at 255, which turns a 16-bit scan white.
        black, white = np.array(value_range, np.float32)
        grey = (np.asarray(image, np.float32) - black) * (255 / ((white - black) or 1))
        image = Image.fromarray(np.nan_to_num(grey).clip(0, 255).round().astype(np.uint8))
    elif image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")
