"""IPTC and EXIF as text, and as the XMP properties that stand for them."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Mapping

from PIL.ExifTags import Base as Exif

from mildml.archive.decoding import IPTC_ENCODINGS, decode_text, find_encoding
from mildml.archive.metadata import xmp
from mildml.archive.metadata.placeholders import is_boilerplate
from mildml.errors import UnreadableFile

# By their number in IPTC's application record. The pairs are those of the IPTC Core standard.
_IPTC_PROPERTIES = {
    5: "dc:title",
    10: "photoshop:Urgency",
    15: "photoshop:Category",
    20: "photoshop:SupplementalCategories",
    25: "dc:subject",
    40: "photoshop:Instructions",
    80: "dc:creator",
    85: "photoshop:AuthorsPosition",
    90: "photoshop:City",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    100: "Iptc4xmpCore:CountryCode",
    101: "photoshop:Country",
    103: "photoshop:TransmissionReference",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    116: "dc:rights",
    120: "dc:description",
    122: "photoshop:CaptionWriter",
}
_IPTC_DATES = (55, 62)
_CONTROL_BYTES = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]")


def iptc_texts(block: bytes) -> dict[int, list[str]]:
    """The text datasets of the application record, by number."""
    datasets = defaultdict(list)
    offset = 0
    while block.startswith(b"\x1c", offset) and offset + 5 <= len(block):
        key, length = tuple(block[offset + 1 : offset + 3]), block[offset + 3 : offset + 5]
        offset += 5
        if length[0] & 0x80:  # the length of a long value is itself in the next bytes
            start, offset = offset, offset + length[1]
            length = block[start:offset]
        start, offset = offset, offset + int.from_bytes(length)
        datasets[key].append(block[start:offset])
        if len(datasets[key]) > xmp.MAX_KEYWORDS:
            raise UnreadableFile(f"its IPTC is past the limit of {xmp.MAX_KEYWORDS:,} keywords")
    raw = {n: list(map(_printable, datasets[2, n])) for n in (*_IPTC_PROPERTIES, *_IPTC_DATES)}
    # One program wrote them all, and a keyword alone is too short to tell in what encoding.
    together = b"\n".join(value for values in raw.values() for value in values)
    declared_utf8 = datasets[1, 90] == [b"\x1b%G"]
    encoding = "utf-8" if declared_utf8 else find_encoding(together, IPTC_ENCODINGS)
    return {n: [v.decode(encoding, "ignore") for v in values if v] for n, values in raw.items()}


def exif_text(tags: Mapping[int, bytes], tag: int) -> str:
    return _decode_field(tags.get(tag, b"").partition(b"\0")[0])


def exif_code(tags: Mapping[int, bytes], tag: int) -> str:
    """A date or a device's name, which need no more than ASCII."""
    return tags.get(tag, b"").partition(b"\0")[0].decode("ascii", "ignore").strip()


def exif_number(tags: Mapping[int, bytes], tag: int) -> int:
    """A number below 256, whatever the byte order; 0 if there is none."""
    return max(tags.get(tag, b""), default=0)


def iptc_as_xmp(block: bytes) -> xmp.Element:
    texts = iptc_texts(block) if block else {}
    return _packet({name: texts.get(number, []) for number, name in _IPTC_PROPERTIES.items()})


def exif_as_xmp(tags: Mapping[int, bytes]) -> xmp.Element:
    """Only what tools drop when a sidecar lacks it. They keep reading the rest from the photo."""
    make, model = exif_code(tags, Exif.Make), exif_code(tags, Exif.Model)
    comment = _user_comment(tags.get(Exif.UserComment, b""))
    captions = [
        text
        for text in (exif_text(tags, Exif.ImageDescription), comment)
        if not is_boilerplate(text, (make, model, make + model))
    ]
    rating = exif_number(tags, Exif.Rating)
    return _packet(
        {
            "dc:description": captions[:1],
            "exif:UserComment": [comment],
            "dc:creator": exif_text(tags, Exif.Artist).split(";"),
            # The photographer's notice and the editor's are parted by a null.
            "dc:rights": [_decode_field(tags.get(Exif.Copyright, b""))],
            "xmp:Rating": [str(rating)] if 1 <= rating <= 5 else [],
        }
    )


def _user_comment(value: bytes) -> str:
    """It starts with eight bytes that name its character set."""
    charset, body = value[:8], value[8:]
    if charset == b"UNICODE\0":
        # The byte order is not stated. The high bytes of Latin letters and of spaces are zero.
        order = "be" if body[::2].count(0) > body[1::2].count(0) else "le"
        marked = body.startswith((b"\xff\xfe", b"\xfe\xff"))
        return body.decode("utf-16" if marked else f"utf-16-{order}", "ignore").strip("\0 ")
    text = body.partition(b"\0")[0]
    return "" if _CONTROL_BYTES.search(text) else _decode_field(text)


def _decode_field(value: bytes) -> str:
    if value := _printable(value):
        with contextlib.suppress(UnreadableFile):  # cameras leave these fields full of anything
            return decode_text(value)
    return ""


def _printable(value: bytes) -> bytes:
    return _CONTROL_BYTES.sub(b" ", value).strip()


def _packet(properties: Mapping[str, list[str]]) -> xmp.Element:
    rdf = xmp.new_xmp()
    for name, values in properties.items():
        if values := list(filter(None, map(xmp.legal_text, values))):
            xmp.append_property(rdf, name, values)
    return rdf
