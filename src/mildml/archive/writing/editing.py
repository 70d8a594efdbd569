"""Put our names into an XMP packet and take back outdated ones, leaving all else as it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from mildml.archive.metadata import xmp
from mildml.archive.metadata import xmp_regions as faces
from mildml.archive.metadata.photo import Sources, read_note
from mildml.archive.metadata.regions import Frame, Region, clip_area, same_face
from mildml.archive.metadata.written import (
    NOTE,
    Kind,
    Mark,
    Place,
    Written,
    name_digest,
    name_key,
    without_ours,
)
from mildml.archive.writing.inheritance import PEOPLE
from mildml.errors import UnreadableFile

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Edit:
    """`conflicts` are (our name, another tool's name) for one face: the file keeps both."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    conflicts: list[tuple[str, str]] = field(default_factory=list)
    written: Written = field(default_factory=Written)


def edit_xmp(
    rdf: xmp.Element, place: Place, regions: Sequence[Region], ours: Written, photo: Sources
) -> Edit:
    """Make `regions` our regions and people in `rdf`. `photo` must not share that tree."""
    wanted = _prepare(regions, photo.frame)
    noted = read_note(rdf)
    known = ours | photo.noted | noted
    edit = Edit()
    marks = _edit_regions(rdf, place, wanted, ours, photo.frame, edit)
    marks += _edit_people(rdf, place, wanted, ours, edit)
    # What an earlier project wrote becomes ours to take back once we stand behind it too.
    edit.written = known.about(region.name for region in wanted) | Written(frozenset(marks))
    if marks:
        edit.written |= _said_before(photo, known, marks)
    edit.added = list(dict.fromkeys(edit.added))
    edit.removed = list(dict.fromkeys(edit.removed))
    if edit.added or edit.removed:
        present = xmp.texts(xmp.field(rdf, PEOPLE)) + _region_names(rdf)
        xmp.delete(rdf, NOTE)
        if note := (noted | edit.written).about(present):
            xmp.append(xmp.holder(rdf), NOTE, note.to_json())
    return edit


def _region_names(rdf: xmp.Element) -> list[str]:
    return [xmp.text(xmp.field(item, "mwg-rs:Name")) for item in faces.mwg_items(rdf)]


def _prepare(regions: Sequence[Region], frame: Frame) -> list[Region]:
    wanted = []
    for region in regions:
        name = faces.region_name(_NOT_IN_XML.sub(" ", region.name))
        if name and (area := clip_area(frame.to_area(region.box))):
            wanted.append(Region(name, frame.to_box(area), area))
    return wanted


def _edit_regions(
    rdf: xmp.Element, place: Place, wanted: list[Region], ours: Written, frame: Frame, edit: Edit
) -> list[Mark]:
    def is_wanted(region: Region) -> bool:
        return any(new.name == region.name and same_face(new, region) for new in wanted)

    def is_ours(region: Region, place: Place | None) -> bool:
        # After we took a name back, the user may have drawn it again in another tool.
        return ours.owns_region(region, place) and (ours.drew(region) or noted.owns_region(region))

    declared, noted = faces.declared_frame(rdf, frame), read_note(rdf)
    kept = []
    for item in faces.mwg_items(rdf):
        if region := faces.read_mwg(item, declared or frame, rdf):
            if is_ours(region, place) and not (declared and is_wanted(region)):
                xmp.detach(item)
                edit.removed.append(region.name)
            else:
                kept.append(region)
    # digiKam copies every region into Microsoft's list.
    for item in faces.microsoft_items(rdf):
        region = faces.read_microsoft(item, frame)
        if region and is_ours(region, None) and not is_wanted(region):
            xmp.detach(item)
            edit.removed.append(region.name)
    if wanted and not declared and faces.mwg_items(rdf):
        raise UnreadableFile(
            "it has regions that were drawn on a differently cropped image; redraw or delete them"
        )

    new = []
    for region in wanted:
        others = [other.name for other in kept if other.name and same_face(region, other)]
        if name_key(region.name) not in map(name_key, others):
            new.append(region)
        edit.conflicts += [(region.name, n) for n in others if name_key(n) != name_key(region.name)]
    if new:
        _add_regions(rdf, new, frame)
        edit.added += [region.name for region in new]
    return [Mark.of_region(place, region) for region in new]


def _add_regions(rdf: xmp.Element, regions: list[Region], frame: Frame) -> None:
    bag = faces.mwg_list(rdf, frame)
    declared = faces.declared_frame(rdf, frame) or frame
    for region in regions:
        item = xmp.append_struct(bag, "rdf:li", {"mwg-rs:Name": region.name, "mwg-rs:Type": "Face"})
        faces.set_area(item, declared.to_area(region.box))
    # digiKam stops reading at the first region without a name.
    listed = zip(faces.mwg_items(rdf), _region_names(rdf), strict=True)
    bag.extend([item for item, name in listed if not name])


def _edit_people(
    rdf: xmp.Element, place: Place, wanted: list[Region], ours: Written, edit: Edit
) -> list[Mark]:
    names = list(dict.fromkeys(region.name for region in wanted))
    present = xmp.texts(xmp.field(rdf, PEOPLE))
    needed = {*names, *_region_names(rdf)}
    outdated = [n for n in present if n not in needed and ours.owns_name(n, "person", place)]
    remaining = {name_key(name) for name in present if name not in outdated}
    new = [name for name in names if name_key(name) not in remaining]
    if outdated or new:
        bag = xmp.array(rdf, PEOPLE)
        for item in list(bag.iterchildren("*")):
            if xmp.text(item) in outdated:
                xmp.detach(item)
        for name in new:
            xmp.append(bag, "rdf:li", name)
        if not len(bag):
            xmp.delete(rdf, PEOPLE)
    edit.added += new
    edit.removed += outdated
    return [Mark("person", place, name_digest(name)) for name in new]


def _said_before(photo: Sources, known: Written, new: list[Mark]) -> Written:
    """Where the photo already gives the names that we are adding, which must stay evidence."""
    said = without_ours(photo.merge(), known)
    lists: dict[Kind, tuple[str, ...]] = {"person": said.people, "keyword": said.keywords}
    marks = [Mark(kind, "before", name_digest(name)) for kind in lists for name in lists[kind]]
    marks += [Mark.of_region("before", r) for r in photo.all_regions() if not known.owns_region(r)]
    digests = {mark.digest for mark in new}
    return Written(frozenset(mark for mark in marks if mark.digest in digests))
