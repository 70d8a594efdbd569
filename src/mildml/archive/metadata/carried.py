"""What a sidecar must repeat of its photo, as tools let it stand for the whole of the photo."""

import contextlib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from PIL.ExifTags import Base as Exif

from mildml.archive.metadata import xmp
from mildml.archive.metadata.blocks import Blocks
from mildml.archive.metadata.legacy import exif_as_xmp, exif_code, exif_number, iptc_as_xmp
from mildml.archive.metadata.xmp import Element
from mildml.errors import UnreadableFile
from mildml.names import name_key

# Where two sources disagree on a field, this list keeps the value that the field cannot hold.
OTHER_VALUES = "mildml:OtherValues"
# These are pooled from all sources, and followed entry by entry.
LISTS = {
    xmp.tag(name): name
    for name in ("dc:subject", "lr:hierarchicalSubject", "digiKam:TagsList", OTHER_VALUES)
}
_DESCRIPTIVE = tuple(map(xmp.tag, ("dc:", "photoshop:", "Iptc4xmpCore:", "exif:UserComment")))
# In a sidecar, the history of a picture that darktable exported would be applied a second time.
_NOT_CARRIED = tuple(
    map(xmp.tag, ("darktable:", "mildml:Copied", "mildml:Written", "mwg-rs:Regions"))
)
# A phone's depth map stays in the JPEG's extension segments, where no tool touches it.
_LARGEST_EXTENDED_VALUE = 30_000

# exiv2, and so digiKam, overwrites these EXIF dates from a sidecar's.
_OVERWRITING_DATES = {
    "photoshop:DateCreated": Exif.DateTimeOriginal,
    "xmp:CreateDate": Exif.DateTimeDigitized,
    "xmp:ModifyDate": Exif.DateTime,
}
_OTHER_DATES = ("exif:DateTimeDigitized", "exif:GPSTimeStamp")
_MOMENT = re.compile(r"(\d{4})[-:](\d\d)[-:](\d\d)(?:[T ](\d\d:\d\d)(:\d\d)?(\.\d+)?)?")


class Statement(NamedTuple):
    """One property, or one entry of a list. `name` is in lxml's form."""

    name: str
    value: Element | str
    from_photo: bool = True


def carried_statements(blocks: Blocks, other: Element | None) -> list[Statement]:
    """All but the people and regions of `other`, another sidecar, and then of the photo itself."""
    properties: dict[str, Statement] = {}
    entries: dict[tuple[str, str], Statement] = {}

    def enter(name: str, text: str, from_photo: bool) -> None:
        entries.setdefault((name, text), Statement(name, text, from_photo))

    def set_aside(statement: Statement) -> None:
        text = f"{statement.name.partition('}')[2]}: {_text(statement.value)}"
        enter(xmp.tag(OTHER_VALUES), text, statement.from_photo)

    theirs = [] if other is None else [Statement(*pair, False) for pair in xmp.as_elements(other)]
    for statement in (*theirs, *_photo_statements(blocks)):
        name, value, from_photo = statement
        if name in LISTS:
            for text in xmp.texts(value):
                enter(name, text, from_photo)
        elif not (name.startswith(_NOT_CARRIED) or name == xmp.tag(xmp.PEOPLE)):
            if name not in properties or not xmp.content(properties[name].value):
                properties[name] = statement
            elif name.startswith(_DESCRIPTIVE) and not _covers(properties[name].value, value):
                set_aside(statement)
    for statement in _settle_dates(properties, blocks.exif):
        set_aside(statement)
    return [*properties.values(), *entries.values()]


def hidden_by(carried: Sequence[Statement], others: Sequence[Statement]) -> bool:
    """Whether `others` describe the photo in a way that a sidecar with `carried` would not."""
    said = {(name, _text(value)) for name, value, _ in carried}
    return any(
        name.startswith(_DESCRIPTIVE) and (name, _text(value)) not in said
        for name, value, _ in others
        if name != xmp.tag("dc:format")
    )


def _photo_statements(blocks: Blocks) -> list[Statement]:
    own = dict(reversed(xmp.as_elements(xmp.merge(blocks.xmp[:1]))))
    with contextlib.suppress(UnreadableFile):  # editors often cut an extension short
        for name, value in xmp.as_elements(xmp.merge(blocks.xmp[1:])):
            if len(xmp.content(value)) <= _LARGEST_EXTENDED_VALUE:
                own.setdefault(name, value)
    if exif_number(blocks.exif, Exif.Orientation):
        # A sidecar's would override it, also after the photo has been turned.
        own.pop(xmp.tag("tiff:Orientation"), None)
    iptc = [
        (name, value)
        for name, value in xmp.as_elements(iptc_as_xmp(blocks.iptc))
        if name in LISTS or not _covers(own.get(name, ""), value)
    ]
    packet = list(reversed(own.items()))
    ranked = iptc + packet if blocks.iptc_is_newer else packet + iptc
    return [Statement(*pair) for pair in (*ranked, *xmp.fields(exif_as_xmp(blocks.exif)))]


def _settle_dates(
    properties: dict[str, Statement], exif: Mapping[int, bytes]
) -> Iterator[Statement]:
    """Leave dates that change none that a tool shows, and yield those that had to give way.

    exiv2 moves a date to the computer's time zone unless it has a time and no zone, and makes
    nonsense of a bare year. Immich drops all of a photo's dates once a sidecar has any.
    """
    for short_name, tag in _OVERWRITING_DATES.items():
        if statement := properties.pop(name := xmp.tag(short_name), None):
            text = xmp.text(statement.value)
            moment, in_exif = _wall_clock(text), _wall_clock(exif_code(exif, tag))
            taken = tag == Exif.DateTimeOriginal
            if moment and (taken or not in_exif or moment.startswith(in_exif)):
                properties[name] = statement._replace(value=moment)
            elif taken and not moment:
                circa = xmp.tag("Iptc4xmpExt:CircaDateCreated")
                properties.setdefault(circa, statement._replace(name=circa, value=text))
            if name not in properties or not moment.startswith(text):
                yield statement
    dated = any(xmp.tag(name) in properties for name in (*_OVERWRITING_DATES, *_OTHER_DATES))
    if dated and (moment := _wall_clock(exif_code(exif, Exif.DateTimeOriginal))):
        if (fraction := exif_code(exif, Exif.SubsecTimeOriginal)).isdigit():
            moment += f".{fraction}"
        name = xmp.tag("exif:DateTimeOriginal")
        properties.setdefault(name, Statement(name, moment))


def _wall_clock(text: str) -> str:
    """The day and time without their zone; empty unless the day is known."""
    match = _MOMENT.match(text)
    if not match or "00" in match.group(2, 3):
        return ""
    year, month, day, minute, second, fraction = match.groups("")
    return f"{year}-{month}-{day}T{minute or '00:00'}{second or ':00'}{fraction}"


def _text(value: Element | str) -> str:
    return "; ".join(xmp.texts(value))


def _covers(kept: Element | str, other: Element | str) -> bool:
    """IPTC clips long values, and EXIF joins lists."""
    return name_key(_text(other)) in name_key(_text(kept))
