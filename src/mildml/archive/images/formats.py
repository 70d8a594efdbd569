"""Which files are photos, and of what format. Suffixes are in lower case, with their dot."""

import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mildml.errors import UnreadableFile

MAX_PIXELS = 260_000_000
MAX_FILE_BYTES = 2 * 1024**3
TOO_MANY_PIXELS = f"larger than the limit of {MAX_PIXELS // 10**6} megapixels"

RAW_SUFFIXES = frozenset(
    {".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".iiq", ".kdc", ".mef", ".mos"}
    | {".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".rw2", ".rwl", ".sr2", ".srf", ".srw"}
)
# The usual suffix comes first.
SUFFIXES = {
    "JPEG": (".jpg", ".jpeg", ".jpe", ".jfif"),
    "PNG": (".png",),
    "TIFF": (".tif", ".tiff"),
    "WEBP": (".webp",),
    "HEIF": (".heic", ".heif", ".hif"),
    "AVIF": (".avif",),
    "GIF": (".gif",),
    "BMP": (".bmp", ".dib"),
    "JPEG2000": (".jp2", ".jpf", ".jpx", ".j2k"),
}
# These are listed with the photos, so that each is reported and none is passed over in silence.
_UNREAD_FORMATS = {
    "JPEG XL": ((".jxl",), rb"\xff\x0a|\0\0\0\x0cJXL "),
    "JPEG XR": ((".jxr", ".wdp"), rb"II\xbc"),
    "Photoshop": ((".psd", ".psb"), rb"8BPS"),
    "GIMP": ((".xcf",), rb"gimp xcf"),
    "PDF": ((".pdf",), rb"%PDF"),
    "PostScript": ((".eps",), rb"%!PS|\xc5\xd0\xd3\xc6"),
    "DjVu": ((".djvu", ".djv"), rb"AT&TFORM"),
    "OpenEXR": ((".exr",), rb"v/1\x01"),
    "Netpbm": ((".ppm", ".pgm", ".pbm", ".pnm"), rb"P[1-7]\s"),
    "Sigma RAW": ((".x3f",), rb"FOVb"),
    "PCX": ((".pcx",), None),
    "Targa": ((".tga",), None),
    "PICT": ((".pct", ".pict"), None),
    "Photo CD": ((".pcd",), None),
    "FlashPix": ((".fpx",), None),
}
PHOTO_SUFFIXES = RAW_SUFFIXES.union(
    *SUFFIXES.values(), *(suffixes for suffixes, _ in _UNREAD_FORMATS.values())
)

# The first that matches counts.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "RAW": rb"II\*\0....CR|....ftypcrx |FUJIFILM|IIR[OS]|MMOR|IIU\0|II....HEAPCCDR|\0MRM",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....){1,6}avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
} | {name: signature for name, (_, signature) in _UNREAD_FORMATS.items() if signature}
_SIGNATURE_BYTES = 64


def photo_format(path: Path) -> str:
    """A key of `SUFFIXES`, or "RAW", by the file's content. Any other file is `UnreadableFile`."""
    with one_line_reasons():
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableFile("not a regular file")
        if status.st_size == 0:
            raise UnreadableFile("the file is empty")
        if status.st_size > MAX_FILE_BYTES:
            raise UnreadableFile(f"larger than the limit of {MAX_FILE_BYTES // 1024**3} GiB")
        with path.open("rb") as file:
            start = file.read(_SIGNATURE_BYTES)
    suffix = path.suffix.lower()
    found = next((name for name, s in _SIGNATURES.items() if re.match(s, start, re.DOTALL)), None)
    if found == "TIFF":
        from mildml.archive.images.tiff import holds_raw_data

        return "RAW" if holds_raw_data(path, suffix in RAW_SUFFIXES) else "TIFF"
    if found is None:
        if suffix in RAW_SUFFIXES:
            return "RAW"
        unsigned = (name for name, (ends, s) in _UNREAD_FORMATS.items() if suffix in ends and not s)
        found = next(unsigned, None)
    if found is None:
        raise UnreadableFile("not an image in a format that mildml reads, or damaged")
    if found in _UNREAD_FORMATS:
        raise UnreadableFile(f"mildml does not read {found} files; save it as TIFF or JPEG")
    return found


@contextmanager
def one_line_reasons() -> Iterator[None]:
    """Decoders fail on damaged files with errors of every type; each becomes one line."""
    try:
        yield
    except UnreadableFile:
        raise
    except MemoryError:
        raise UnreadableFile("not enough memory to decode it") from None
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise UnreadableFile(error.strerror.lower()) from error
        raise UnreadableFile(f"damaged image ({' '.join(str(error).split())})") from error
