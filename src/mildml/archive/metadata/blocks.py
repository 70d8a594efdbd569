"""Find the XMP, IPTC and EXIF blocks inside a photo, without decoding its pixels."""

import hashlib
import io
import mmap
import struct
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from PIL import ExifTags, Image, PngImagePlugin, TiffImagePlugin, TiffTags

from mildml.archive.images.decoders import open_in_pillow
from mildml.archive.images.formats import one_line_reasons, photo_format

_XMP_SEGMENT = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENDED_XMP_SEGMENT = b"http://ns.adobe.com/xmp/extension/\0"
_PHOTOSHOP_SEGMENT = b"Photoshop 3.0\0"
_IPTC_RESOURCE, _XMP_RESOURCE, _IPTC_DIGEST_RESOURCE = 0x0404, 0x0424, 0x0425
_PNG_METADATA = (b"tEXt", b"zTXt", b"iTXt", b"eXIf")
_CR3_HEAD_BYTES = 1 << 20
_TAG_NAMES = """
    ImageDescription UserComment Artist Copyright Rating Orientation Make Model Software FileSource
    DateTime DateTimeOriginal SubsecTimeOriginal DateTimeDigitized XPTitle XPComment XPSubject
    XPKeywords XMLPacket IPTCNAA ImageResources
"""
_TAGS = frozenset(ExifTags.Base[name].value for name in _TAG_NAMES.split())
# JPEG 2000 keeps each block in a box that starts with a UUID.
_JP2_EXIF = b"uuidJpgTiffExif->JP2"
_JP2_IPTC = b"uuid" + bytes.fromhex("33c7a4d2b81d4723a0baf1a3e097ad38")


@dataclass
class Blocks:
    """`xmp` holds the main packet, then its extension. EXIF values are raw bytes, by tag."""

    xmp: list[bytes] = field(default_factory=list)
    iptc: bytes = b""
    iptc_digest: bytes = b""
    exif: dict[int, bytes] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def iptc_is_newer(self) -> bool:
        """Tools that know XMP store a digest of the IPTC block; older ones leave it stale."""
        digest = hashlib.md5(self.iptc, usedforsecurity=False).digest()
        return any(self.iptc_digest) and self.iptc_digest != digest


def read_blocks(path: Path) -> Blocks:
    blocks, format, exif = Blocks(), photo_format(path), None
    # Pillow warns on standard error about each oddity in EXIF.
    with warnings.catch_warnings(action="ignore"):
        if format == "RAW":
            with _noting(blocks, "RAW metadata"), path.open("rb") as file:
                _read_raw(file, blocks)
        if format == "TIFF":
            with _noting(blocks, "TIFF metadata"), path.open("rb") as file:
                _read_tiff(file, blocks)
        elif format == "PNG":
            with _noting(blocks, "PNG text"), path.open("rb") as file:
                _read_png(file, blocks)
        elif format in ("GIF", "JPEG2000"):
            with _noting(blocks, "metadata"), path.open("rb") as file:
                _search(file, blocks)
        elif format == "HEIF":
            import pillow_heif

            with one_line_reasons():
                info = pillow_heif.open_heif(path).info
            blocks.xmp += filter(None, [info.get("xmp")])
            exif = info.get("exif")
        else:
            with open_in_pillow(path, format) as image:
                if not blocks.xmp:
                    _read_segments(image, blocks)
                exif = image.info.get("exif")
        if exif:
            with _noting(blocks, "EXIF"):
                _read_exif(exif, blocks)
    return blocks


@contextmanager
def _noting(blocks: Blocks, what: str) -> Iterator[None]:
    try:
        yield
    except (OSError, SyntaxError, ValueError, IndexError, OverflowError, struct.error):
        blocks.problems.append(f"its {what} is damaged")


def _read_segments(image: Image.Image, blocks: Blocks) -> None:
    segments = [data for _, data in getattr(image, "applist", ())]

    def bodies(start: bytes) -> list[bytes]:
        return [data[len(start) :] for data in segments if data.startswith(start)]

    packets = bodies(_XMP_SEGMENT) or [image.info.get("xmp") or b""]
    blocks.xmp += filter(None, packets)
    # An extension's parts each start with its digest, its length and their offset.
    extensions = defaultdict(list)
    for part in sorted(set(bodies(_EXTENDED_XMP_SEGMENT))):
        extensions[part[:32]].append(part[40:])
    main = b"".join(packets)
    blocks.xmp += [b"".join(parts) for digest, parts in extensions.items() if digest in main]
    if resources := b"".join(bodies(_PHOTOSHOP_SEGMENT)):
        with _noting(blocks, "IPTC"):
            _read_photoshop(resources, blocks)


def _read_photoshop(data: bytes, blocks: Blocks) -> None:
    """Each resource is a signature, a number, a name and a length; name and data pad to even."""
    offset = 0
    while data.startswith((b"8BIM", b"PHUT", b"AgHg", b"DCSR"), offset):
        number, name_length = struct.unpack_from(">HB", data, offset + 4)
        offset += 6 + (name_length + 2) // 2 * 2
        (length,) = struct.unpack_from(">I", data, offset)
        body = data[offset + 4 : offset + 4 + length]
        offset += 4 + length + length % 2
        if number == _IPTC_RESOURCE:
            blocks.iptc = blocks.iptc or body
        elif number == _IPTC_DIGEST_RESOURCE:
            blocks.iptc_digest = body
        elif number == _XMP_RESOURCE and not blocks.xmp:
            blocks.xmp.append(body)


def _read_exif(data: bytes, blocks: Blocks) -> None:
    _read_tiff(io.BytesIO(data.removeprefix(b"Exif\0\0")), blocks)


def _read_tiff(file: IO[bytes], blocks: Blocks) -> None:
    header = file.read(16)
    order, big = header[:2], b"+" in header[2:4]
    # Olympus and Panasonic RAW files are TIFF but for the number after the byte order.
    if not big:
        header = order + (b"*\0" if order == b"II" else b"\0*") + header[4:8]
    directory = TiffImagePlugin.ImageFileDirectory_v2(header)
    offset, tags = directory.next, {}
    for _ in ("the first directory", "its EXIF directory"):
        if isinstance(offset, int):
            file.seek(offset)
            directory.load(file)
            offset = directory.get(ExifTags.IFD.Exif)
            # As their stated types, Pillow garbles UTF-8 and keeps only the first word of IPTC.
            for tag in _TAGS.intersection(directory):
                directory.tagtype[tag] = TiffTags.BYTE
                tags[tag] = directory[tag]
    if (packet := tags.pop(TiffImagePlugin.XMP, None)) and not blocks.xmp:
        blocks.xmp.append(packet)
    blocks.iptc = blocks.iptc or tags.pop(TiffImagePlugin.IPTC_NAA_CHUNK, b"")
    blocks.exif = tags | blocks.exif
    _read_photoshop(tags.get(TiffImagePlugin.PHOTOSHOP_CHUNK, b""), blocks)


def _read_raw(file: IO[bytes], blocks: Blocks) -> None:
    """Other kinds than these keep their metadata in the preview."""
    start = file.read(12)
    file.seek(0)
    if start[:2] in (b"II", b"MM") and start[6:10] != b"HEAP":
        _read_tiff(file, blocks)
    elif start[4:] == b"ftypcrx ":
        head = file.read(_CR3_HEAD_BYTES)
        for box in (b"CMT1II*\0", b"CMT2II*\0"):
            if (offset := head.find(box)) >= 0:
                _read_exif(head[offset + 4 :], blocks)
        first, last = head.find(b"<?xpacket begin"), head.find(b"<?xpacket end")
        if 0 <= first < last:
            blocks.xmp.append(head[first:last])


def _search(file: IO[bytes], blocks: Blocks) -> None:
    """Pillow reads no blocks in these formats. XMP is made to be found by its tags alone."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:

        def box(label: bytes) -> bytes:
            if (at := data.find(label, 0)) < 4:
                return b""
            return data[at + len(label) : at - 4 + int.from_bytes(data[at - 4 : at])]

        first, last = data.find(b"<x:xmpmeta", 0), data.find(end := b"</x:xmpmeta>", 0)
        if 0 <= first < last:
            blocks.xmp.append(data[first : last + len(end)])
        blocks.iptc = box(_JP2_IPTC)
        if exif := box(_JP2_EXIF):
            _read_exif(exif, blocks)


def _read_png(file: IO[bytes], blocks: Blocks) -> None:
    """Text may follow the pixels, where Pillow would look only after decoding them."""
    file.seek(8)
    stream = PngImagePlugin.PngStream(file)
    while len(header := file.read(8)) == 8 and header[4:] != b"IEND":
        length, start = int.from_bytes(header[:4]), file.tell()
        if header[4:] in _PNG_METADATA:
            stream.call(header[4:], start, length)
        file.seek(start + length + 4)
    texts = stream.im_text
    # ImageMagick writes blocks in hexadecimal, after an empty line, their type and their length.
    profiles = {
        key.removeprefix("Raw profile type "): bytes.fromhex(value.split("\n", 3)[-1])
        for key, value in texts.items()
        if key.startswith("Raw profile type ")
    }
    if packet := texts.get("XML:com.adobe.xmp", "").encode() or profiles.get("xmp"):
        blocks.xmp.append(packet)
    if description := texts.get("Description"):
        blocks.exif[ExifTags.Base.ImageDescription] = description.encode()
    resources = profiles.get("8bim") or profiles.get("iptc", b"")
    if resources.startswith(b"\x1c"):
        blocks.iptc = resources
    _read_photoshop(resources.removeprefix(_PHOTOSHOP_SEGMENT), blocks)
    if exif := stream.im_info.get("exif") or profiles.get("exif") or profiles.get("APP1"):
        _read_exif(exif, blocks)
