"""Check that ExifTool's copy of a photo differs from it in nothing but metadata."""

import hashlib
import io
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

from PIL import TiffImagePlugin

from mildml.archive.metadata.blocks import read_blocks
from mildml.errors import UnreadableFile

# What a part is, in the user's words, and what must stay the same of it.
Part = tuple[str, object]
_PICTURE, _ATTACHED = "its picture data", "the video or other data attached to it"

_APP1, _APP2, _START_OF_SCAN = 0xE1, 0xE2, 0xDA
_MPF_ENTRIES = 0xB002
_PNG_METADATA = (b"tEXt", b"zTXt", b"iTXt", b"eXIf")
_WEBP_METADATA = (b"VP8X", b"XMP ", b"EXIF")
_INDEX_BOXES = (b"meta", b"moov", b"free", b"skip")
_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")


def check_intact(original: Path, new: Path) -> None:
    try:
        before, after = list(_parts(original)), list(_parts(new))
    except (ValueError, IndexError, KeyError, SyntaxError, struct.error):
        raise UnreadableFile("its structure could not be checked, so it was left alone") from None
    if before != after:
        what = next((part[0] for part in before if part not in after), _PICTURE)
        raise UnreadableFile(
            f"embedding would move or change {what}, so it was left alone; use a sidecar for it"
        )


def _parts(path: Path) -> Iterator[Part]:
    with path.open("rb") as file:
        start = file.read(12)
    if start[:2] in (b"II", b"MM"):
        return _tiff_parts(path)
    data = memoryview(path.read_bytes())
    if start[:2] == b"\xff\xd8":
        return _jpeg_parts(data)
    if start[1:4] == b"PNG":
        return _png_parts(data)
    if start[8:] == b"WEBP":
        return _webp_parts(data)
    if start[4:8] == b"ftyp":
        return _box_parts(data, read_blocks(path).xmp)
    raise ValueError("an unknown container")


def _digest(data: bytes | memoryview) -> bytes:
    return hashlib.sha256(data).digest()


def _jpeg_parts(data: memoryview) -> Iterator[Part]:
    """A motion photo's video is found from the end of the file, so all after the header stays."""
    at = 2
    while (marker := data[at + 1]) != _START_OF_SCAN:
        if data[at] != 0xFF or marker == 0xFF:  # padding between segments
            at += 1
            continue
        end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
        if marker == _APP2 and bytes(data[at + 4 : at + 8]) == b"MPF\0":
            offsets = _further_pictures(bytes(data[at + 8 : end]))
            yield "the links to its further pictures", [len(data) - at - o for o in offsets]
        elif marker != _APP1:
            yield _PICTURE, _digest(data[at:end])
        at = end
    yield f"{_PICTURE} or {_ATTACHED}", _digest(data[at:])


def _further_pictures(index: bytes) -> list[int]:
    """Where a gain map or a depth map starts, counted from the index."""
    file = io.BytesIO(index)
    directory = TiffImagePlugin.ImageFileDirectory_v2(file.read(8))
    file.seek(directory.next)
    directory.load(file)
    layout = ("<" if index[:2] == b"II" else ">") + "8xI4x"
    return [at for (at,) in struct.iter_unpack(layout, directory.get(_MPF_ENTRIES, b"")) if at]


def _png_parts(data: memoryview) -> Iterator[Part]:
    at, kind = 8, b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind not in _PNG_METADATA:
            yield _PICTURE, _digest(data[at : at + length + 12])
        at += length + 12
    yield _ATTACHED, _digest(data[at:])


def _webp_parts(data: memoryview) -> Iterator[Part]:
    at, end = 12, 8 + int.from_bytes(data[4:8], "little")
    while at < end:
        kind, length = struct.unpack_from("<4sI", data, at)
        if kind not in _WEBP_METADATA:
            yield _PICTURE, _digest(data[at : at + length + 8])
        at += 8 + length + length % 2
    yield _ATTACHED, _digest(data[at:])


def _box_parts(data: memoryview, packets: Sequence[bytes]) -> Iterator[Part]:
    """Phones point at a box that follows the picture from either end of the file."""
    at, past_picture = 0, False
    while at < len(data):
        length, kind, body = int.from_bytes(data[at : at + 4]), bytes(data[at + 4 : at + 8]), at + 8
        if length == 1:
            length, body = int.from_bytes(data[body : body + 8]), body + 8
        end = at + length if length >= 8 else len(data)
        if kind == b"mdat":
            past_picture, content = True, bytes(data[body:end])
            for packet in packets:
                content = content.replace(packet, b"", 1)
            yield _PICTURE, _digest(content)
        elif kind not in _INDEX_BOXES and data[body : body + 16] != _XMP_BOX:
            yield _ATTACHED, (_digest(data[at:end]), past_picture and (at, len(data) - at))
        at = end


def _tiff_parts(path: Path) -> Iterator[Part]:
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        pages, seen = list(tiff.pages), set()
        while pages:
            page = pages.pop().aspage()
            if page.offset in seen:
                continue
            seen.add(page.offset)
            pages += page.pages or ()
            content = hashlib.sha256()
            for offset, length in zip(page.dataoffsets, page.databytecounts, strict=True):
                tiff.filehandle.seek(offset)
                content.update(tiff.filehandle.read(length))
            yield _PICTURE, content.digest()
            yield "its other tags", {tag.code for tag in page.tags} - {TiffImagePlugin.XMP}
