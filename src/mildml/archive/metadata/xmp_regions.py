"""Face regions in XMP: the Metadata Working Group's list, Microsoft's and the IPTC's."""

import copy
import math
import unicodedata

from mildml.archive.metadata import xmp
from mildml.archive.metadata.regions import Frame, Listing, Region, clip_area
from mildml.archive.metadata.written import NOTE, Written
from mildml.archive.metadata.xmp import Element, Value, field, text
from mildml.errors import UnreadableFile
from mildml.geometry import Box

MAX_REGIONS = 1000
MAX_NOTE_LENGTH = 300_000
MWG = "mwg-rs:Regions"
MICROSOFT = "MP:RegionInfo"
IPTC = "Iptc4xmpExt:ImageRegion"
_SIZE = "mwg-rs:AppliedToDimensions"
_HUMAN = "imageregiontype/human"


def read_note(rdf: Element) -> Written:
    try:
        return Written.from_json(text(field(rdf, NOTE))[:MAX_NOTE_LENGTH] or "[]")
    except ValueError:
        return Written()


def mwg_items(rdf: Element) -> list[Element]:
    return _limited(xmp.items(field(rdf, MWG, "mwg-rs:RegionList")))


def microsoft_items(rdf: Element) -> list[Element]:
    return _limited(xmp.items(field(rdf, MICROSOFT, "MPRI:Regions")))


def mwg_regions(rdf: Element, frame: Frame) -> list[Region]:
    return [region for item in mwg_items(rdf) if (region := read_mwg(item, frame, rdf))]


def microsoft_regions(rdf: Element, frame: Frame) -> list[Region]:
    return [region for item in microsoft_items(rdf) if (region := read_microsoft(item, frame, rdf))]


def iptc_regions(rdf: Element, frame: Frame) -> list[Region]:
    """Those that hold one person."""
    regions = []
    for item in _limited(xmp.items(field(rdf, IPTC))):
        names, area = _iptc_people(item), _iptc_area(item, frame)
        if len(names) == 1 and area:
            regions.append(_region(names[0], area, frame, Listing(whole_people=True)))
    return list(filter(None, regions))


def declared_size(rdf: Element) -> tuple[float, float] | None:
    size = field(rdf, MWG, _SIZE)
    width, height = _number(field(size, "stDim:w")), _number(field(size, "stDim:h"))
    return (width, height) if min(width, height) >= 1 else None


def read_mwg(item: Element, frame: Frame, rdf: Element) -> Region | None:
    """None for a region that is not a face (a pet, a focus point) or has no extent."""
    if text(field(item, "mwg-rs:Type")).lower() not in ("face", ""):
        return None
    area = field(item, "mwg-rs:Area")
    x, y, width, height, diameter = (_number(field(area, f"stArea:{key}")) for key in "xywhd")
    across, down = size = declared_size(rdf) or frame.stored_size
    if diameter and not (width and height):  # a circle, as a share of the shorter side
        width, height = (diameter * min(across, down) / side for side in (across, down))
    share = Box(x - width / 2, y - height / 2, width, height)
    if text(field(area, "stArea:unit")).startswith("pixel") and max(width, height) > 1:
        share = share.scaled(1 / across, 1 / down)
    listing, upright = Listing(size), frame._replace(orientation=1)
    if listing.has_shape(upright) and not listing.has_shape(frame):
        frame = upright
    return _region(text(field(item, "mwg-rs:Name")), share, frame, listing)


def read_microsoft(item: Element, frame: Frame, rdf: Element) -> Region | None:
    """Its list states no image size, but was drawn together with the packet's MWG list, if any."""
    numbers = [_number(part) for part in text(field(item, "MPReg:Rectangle")).split(",")]
    name, listing = text(field(item, "MPReg:PersonDisplayName")), Listing(declared_size(rdf))
    return _region(name, Box(*numbers), frame, listing) if len(numbers) == 4 else None


def unplaced_people(rdf: Element) -> list[str]:
    """Windows can tag a person without marking a face, and an IPTC region can hold several."""
    names = [
        text(field(item, "MPReg:PersonDisplayName"))
        for item in xmp.items(field(rdf, MICROSOFT, "MPRI:Regions"))
        if field(item, "MPReg:Rectangle") is None
    ]
    groups = map(_iptc_people, xmp.items(field(rdf, IPTC)))
    return names + [name for group in groups if len(group) > 1 for name in group]


def detailed_people(struct: Element) -> list[str]:
    people = xmp.items(field(struct, "Iptc4xmpExt:PersonInImageWDetails"))
    return [text(field(person, "Iptc4xmpExt:PersonName")) for person in people]


def tidy_spelling(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def mwg_list(rdf: Element, frame: Frame) -> Element:
    """The array to which regions are added. An empty list is made anew, to the photo's size."""
    regions = field(rdf, MWG)
    if not mwg_items(rdf):
        xmp.delete(rdf, MWG)
        regions = xmp.append_struct(xmp.holder(rdf), MWG, {})
    if not declared_size(rdf):
        xmp.delete(regions, _SIZE)
        width, height = frame.stored_size
        size = {"stDim:w": str(width), "stDim:h": str(height), "stDim:unit": "pixel"}
        xmp.append_struct(xmp.holder(regions), _SIZE, size)
    return xmp.array(regions, "mwg-rs:RegionList")


def copy_size(source: Element, target: Element) -> None:
    if declared_size(source) not in (None, declared_size(target)):
        xmp.delete(regions := field(target, MWG), _SIZE)
        xmp.holder(regions).append(copy.deepcopy(field(source, MWG, _SIZE)))


def set_area(item: Element, area: Box) -> None:
    centred = (area.x + area.width / 2, area.y + area.height / 2, area.width, area.height)
    values = {f"stArea:{key}": f"{value:.6f}" for key, value in zip("xywh", centred, strict=True)}
    xmp.delete(item, "mwg-rs:Area")
    xmp.append_struct(xmp.holder(item), "mwg-rs:Area", values | {"stArea:unit": "normalized"})


def _region(name: str, area: Box, frame: Frame, listing: Listing) -> Region | None:
    clipped = clip_area(area)
    return clipped and Region(tidy_spelling(name), frame.to_box(clipped), clipped, listing)


def _iptc_people(item: Element) -> list[str]:
    """A region's own name is a mere label, such as "Listener 1", unless it stands for a human."""
    names = xmp.texts(field(item, xmp.PEOPLE)) or detailed_people(item)
    label, kind = text(field(item, "Iptc4xmpExt:Name")), field(item, "Iptc4xmpExt:rCtype")
    if not names and kind is not None and _HUMAN in xmp.content(kind) and not label[-1:].isdigit():
        names = [label]
    return list(filter(None, names))


def _iptc_area(item: Element, frame: Frame) -> Box | None:
    """The box around a rectangle, a circle or a polygon."""
    boundary = field(item, "Iptc4xmpExt:RegionBoundary")

    def number(struct: Value, key: str) -> float:
        return _number(field(struct, f"Iptc4xmpExt:rb{key}"))

    across, down = frame.stored_size
    in_pixels = text(field(boundary, "Iptc4xmpExt:rbUnit")).lower() == "pixel"
    x, y, width, height, radius = (number(boundary, key) for key in ("X", "Y", "W", "H", "Rx"))
    if corners := xmp.items(field(boundary, "Iptc4xmpExt:rbVertices")):
        xs, ys = ([number(corner, key) for corner in corners] for key in "XY")
        x, y, width, height = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    elif radius:  # measured along the x axis
        tall = radius if in_pixels else radius * across / down
        x, y, width, height = x - radius, y - tall, 2 * radius, 2 * tall
    box = Box(x, y, width, height)
    return clip_area(box.scaled(1 / across, 1 / down) if in_pixels else box)


def _number(value: Value) -> float:
    try:
        number = float(text(value).replace(",", "."))
    except ValueError:
        return 0.0
    return number if math.isfinite(number) else 0.0


def _limited(items: list[Element]) -> list[Element]:
    if len(items) > MAX_REGIONS:
        raise UnreadableFile(f"it has more than the limit of {MAX_REGIONS:,} regions")
    return items
