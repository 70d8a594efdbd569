"""The decoder of each format. Pillow's others stay out of reach: one of them runs Ghostscript."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError

from mildml.archive.images.formats import MAX_PIXELS, TOO_MANY_PIXELS, one_line_reasons
from mildml.archive.images.raster import Raster, Source, loaded
from mildml.errors import UnreadableFile

_JPEG_END = b"\xff\xd9"
_JPEG_REDUCTIONS = (8, 4, 2, 1)
_ORIENTATION_OF_LIBRAW_FLIP = dict(enumerate((1, 2, 4, 3, 5, 8, 6, 7)))

# Pillow warns from 89 megapixels, which archival scans pass. Ours is the limit that users meet.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# A scanner's colour profile, or an editor's history in XMP, passes Pillow's limit of 1 MB.
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY


def open_source(path: Path, format: str) -> Source:
    if format == "TIFF":
        from mildml.archive.images.tiff import open_tiff

        return open_tiff(path)
    if format == "HEIF":
        from mildml.archive.images.heif import open_heif

        return open_heif(path)
    with open_in_pillow(path, format) as image:
        orientation = _orientation(image)
        decode: Callable[[int], tuple[Raster, int]] = partial(_decode_whole, path, format)
        if image.format in ("JPEG", "MPO"):
            decode = partial(_decode_jpeg, path, format)
        return Source(image.size, orientation, orientation, decode)


def open_in_pillow(path: Path, format: str) -> Image.Image:
    """A photo that is not TIFF or HEIF, or a RAW file's preview, without decoding it yet."""
    with _opening(format):
        if format != "RAW":
            return Image.open(path, formats=[format])
        preview, orientation = _raw_preview(path)
        image = Image.open(io.BytesIO(preview), formats=["JPEG", "BMP"])
        image.getexif()[ExifTags.Base.Orientation] = orientation
        return image


@contextmanager
def _opening(format: str) -> Iterator[None]:
    with one_line_reasons():
        try:
            yield
        except Image.DecompressionBombError:
            raise UnreadableFile(TOO_MANY_PIXELS) from None
        except UnidentifiedImageError:
            raise UnreadableFile(f"a damaged {format} file") from None


def _orientation(image: Image.Image) -> int:
    try:
        # PNG's own method decodes every pixel in search of EXIF after them, which viewers do not
        # apply.
        found = Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, OSError, TypeError):
        found = None  # damaged EXIF does not spoil the pixels
    return int(found) if found and found in range(1, 9) else 1


def _decode_whole(path: Path, format: str, _: int) -> tuple[Raster, int]:
    with open_in_pillow(path, format) as image:
        return loaded(image), 1


def _decode_jpeg(path: Path, format: str, reduction: int) -> tuple[Raster, int]:
    """Let libjpeg do what it can of the reduction, which is far quicker than decoding it all."""
    content = _raw_preview(path)[0] if format == "RAW" else path.read_bytes()
    # With an end marker, a truncated file yields the part that survives.
    image = Image.open(io.BytesIO(content + _JPEG_END), formats=["JPEG"])
    scale = next(s for s in _JPEG_REDUCTIONS if reduction % s == 0 and s <= min(image.size))
    image.draft(None, (image.width // scale, image.height // scale))
    return loaded(image), scale


def _raw_preview(path: Path) -> tuple[bytes, int]:
    """The preview as a file of its own, and its orientation."""
    import rawpy

    try:
        with path.open("rb") as file, rawpy.imread(file) as raw:
            orientation = _ORIENTATION_OF_LIBRAW_FLIP.get(raw.sizes.flip, 1)
            preview = raw.extract_thumb().data
    except (rawpy.LibRawNoThumbnailError, rawpy.LibRawUnsupportedThumbnailError):
        raise UnreadableFile("this RAW file has no embedded preview; export a JPEG") from None
    except rawpy.LibRawError:
        raise UnreadableFile("a damaged RAW file, or from a camera that LibRaw lacks") from None
    if isinstance(preview, bytes):
        return preview, orientation
    bitmap = io.BytesIO()
    Image.fromarray(preview.squeeze()).save(bitmap, "BMP")
    return bitmap.getvalue(), orientation
