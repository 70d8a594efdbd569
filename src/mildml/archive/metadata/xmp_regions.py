"""Face regions in XMP: the Metadata Working Group's list, and Microsoft's."""

import math
import unicodedata

from mildml.archive.metadata import xmp
from mildml.archive.metadata.regions import Frame, Region, clip_area
from mildml.archive.metadata.xmp import Element, Value, field, text
from mildml.errors import UnreadableFile
from mildml.geometry import Box

MAX_REGIONS = 1000
MWG = "mwg-rs:Regions"
MICROSOFT = "MP:RegionInfo"
# What tools write for a face that nobody has named, or that the user chose to ignore.
_NO_NAME = frozenset({"unknown", "unnamed", "unconfirmed", "ignored", "ffffffffffffffff"})


def mwg_items(rdf: Element) -> list[Element]:
    return _limited(xmp.items(field(rdf, MWG, "mwg-rs:RegionList")))


def microsoft_items(rdf: Element) -> list[Element]:
    return _limited(xmp.items(field(rdf, MICROSOFT, "MPRI:Regions")))


def mwg_regions(rdf: Element, frame: Frame) -> list[Region]:
    declared = declared_frame(rdf, frame)
    regions = [r for item in mwg_items(rdf) if (r := read_mwg(item, declared or frame, rdf))]
    if not declared and any(region.name for region in regions):
        raise UnreadableFile("its face regions were drawn on a differently cropped image")
    return regions if declared else []


def microsoft_regions(rdf: Element, frame: Frame) -> list[Region]:
    """They state no image size, but were drawn together with the packet's MWG list, if any."""
    items = microsoft_items(rdf) if declared_frame(rdf, frame) else []
    return [region for item in items if (region := read_microsoft(item, frame))]


def declared_frame(rdf: Element, frame: Frame) -> Frame | None:
    """The frame of the MWG list; None if it was drawn on an image of other proportions."""
    width, height = _declared_size(rdf)
    return frame.as_declared(width, height) if min(width, height) > 0 else frame


def read_mwg(item: Element, frame: Frame, rdf: Element) -> Region | None:
    """None for a region that is not a face (a pet, a focus point) or has no extent."""
    if text(field(item, "mwg-rs:Type")).lower() not in ("face", ""):
        return None
    area = field(item, "mwg-rs:Area")
    x, y, width, height, diameter = (_number(field(area, f"stArea:{key}")) for key in "xywhd")
    if diameter and not (width and height):  # a circle, as a share of the shorter side
        across, down = frame.stored_size
        width, height = (diameter * min(across, down) / side for side in (across, down))
    share = Box(x - width / 2, y - height / 2, width, height)
    if text(field(area, "stArea:unit")).startswith("pixel") and max(width, height) > 1:
        declared = _declared_size(rdf)
        across, down = declared if min(declared) > 0 else frame.stored_size  # type: ignore[assignment]
        share = share.scaled(1 / across, 1 / down)
    return _region(field(item, "mwg-rs:Name"), share, frame)


def read_microsoft(item: Element, frame: Frame) -> Region | None:
    numbers = [_number(part) for part in text(field(item, "MPReg:Rectangle")).split(",")]
    name = field(item, "MPReg:PersonDisplayName")
    return _region(name, Box(*numbers), frame) if len(numbers) == 4 else None


def unplaced_people(rdf: Element) -> list[str]:
    """Windows can tag a person without marking a face."""
    return [
        region_name(field(item, "MPReg:PersonDisplayName"))
        for item in xmp.items(field(rdf, MICROSOFT, "MPRI:Regions"))
        if field(item, "MPReg:Rectangle") is None
    ]


def region_name(name: Value) -> str:
    tidy = unicodedata.normalize("NFC", " ".join(text(name).split()))
    return "" if tidy.lower() in _NO_NAME else tidy


def mwg_list(rdf: Element, frame: Frame) -> Element:
    """The array to which regions are added. An empty list is made anew, to the photo's size."""
    regions = field(rdf, MWG)
    if not mwg_items(rdf):
        xmp.delete(rdf, MWG)
        regions = xmp.append_struct(xmp.holder(rdf), MWG, {})
    if min(_declared_size(rdf)) <= 0:
        xmp.delete(regions, "mwg-rs:AppliedToDimensions")
        width, height = frame.stored_size
        size = {"stDim:w": str(width), "stDim:h": str(height), "stDim:unit": "pixel"}
        xmp.append_struct(xmp.holder(regions), "mwg-rs:AppliedToDimensions", size)
    return xmp.array(regions, "mwg-rs:RegionList")


def set_area(item: Element, area: Box) -> None:
    centred = (area.x + area.width / 2, area.y + area.height / 2, area.width, area.height)
    values = {f"stArea:{key}": f"{value:.6f}" for key, value in zip("xywh", centred, strict=True)}
    xmp.delete(item, "mwg-rs:Area")
    xmp.append_struct(xmp.holder(item), "mwg-rs:Area", values | {"stArea:unit": "normalized"})


def _region(name: Value, area: Box, frame: Frame) -> Region | None:
    clipped = clip_area(area)
    return clipped and Region(region_name(name), frame.to_box(clipped), clipped)


def _declared_size(rdf: Element) -> tuple[float, float]:
    size = field(rdf, MWG, "mwg-rs:AppliedToDimensions")
    return _number(field(size, "stDim:w")), _number(field(size, "stDim:h"))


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
