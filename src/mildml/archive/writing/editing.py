"""Put our names into an XMP packet and take back outdated ones, leaving all else as it is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mildml.archive.metadata import xmp
from mildml.archive.metadata import xmp_regions as faces
from mildml.archive.metadata.photo import Sources
from mildml.archive.metadata.placeholders import is_placeholder
from mildml.archive.metadata.regions import Frame, Region, clip_area, same_drawing, same_face
from mildml.archive.metadata.written import (
    NOTE,
    Kind,
    Mark,
    Place,
    ProjectLog,
    Written,
    name_digest,
    without_ours,
)
from mildml.archive.metadata.xmp import PEOPLE
from mildml.names import name_key

# With one more, darktable can no longer save its edits in the sidecar, and exports no XMP at all:
# https://github.com/darktable-org/darktable/issues/17880
_MOST_IN_DARKTABLE = 9


@dataclass(frozen=True)
class Names:
    """What a photo's files should say, and what tells our earlier names from others'.

    The boxes are in the photo once turned by `turn` degrees clockwise. `ours` is its own log.
    """

    regions: Sequence[Region] = ()
    ours: Written = field(default_factory=Written)
    log: ProjectLog = field(default_factory=ProjectLog)
    turn: int = 0


@dataclass
class Edit:
    """`conflicts` are (our name, another tool's name) for one face: the file keeps both."""

    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    conflicts: list[tuple[str, str]] = field(default_factory=list)
    written: Written = field(default_factory=Written)
    without_region: list[str] = field(default_factory=list)  # listed only as a person


def edit_xmp(rdf: xmp.Element, place: Place, names: Names, photo: Sources | None) -> Edit:
    """Make `names` our regions and people in `rdf`. `photo` must not share that tree.

    With no photo, names can only be taken back.
    """
    frame = photo.frame if photo else Frame(*map(round, faces.declared_size(rdf) or (1, 1)))
    wanted, noted = _prepare(names, frame), faces.read_note(rdf)
    listed = faces.mwg_regions(rdf, frame) + faces.microsoft_regions(rdf, frame)
    ours = names.ours | names.log.recognise(listed, noted)
    edit = Edit()
    marks = _edit_regions(rdf, place, wanted, ours, frame, edit)
    marks += _edit_people(rdf, place, wanted, ours, edit)
    if photo:
        known = ours | photo.noted | noted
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


def _prepare(names: Names, frame: Frame) -> list[Region]:
    wanted = []
    for region in names.regions:
        name = faces.tidy_spelling(xmp.legal_text(region.name))
        if name and (area := clip_area(frame.turned(names.turn).to_area(region.box))):
            wanted.append(Region(name, frame.to_box(area), area))
    return wanted


def _edit_regions(
    rdf: xmp.Element, place: Place, wanted: list[Region], ours: Written, frame: Frame, edit: Edit
) -> list[Mark]:
    def is_wanted(region: Region) -> bool:
        """Tools go by the area alone. A rectangle that the user has adjusted stays as it is."""
        seen = Region(region.name, frame.to_box(region.area or region.box), region.area)
        same = same_drawing if ours.drew(region) else same_face
        return any(new.name == region.name and same(new, seen) for new in wanted)

    def is_ours(region: Region | None, place: Place | None) -> bool:
        # After we took a name back, the user may have drawn it again in another tool.
        return (
            region is not None
            and ours.owns_region(region, place)
            and (ours.drew(region) or noted.owns_region(region))
        )

    noted = faces.read_note(rdf)
    listed = [(item, faces.read_mwg(item, frame, rdf)) for item in faces.mwg_items(rdf)]
    # A list is made anew for a cropped photo, but others' regions keep the size they were drawn on.
    outgrown = all(r and is_ours(r, place) and not r.listing.has_shape(frame) for _, r in listed)
    kept = []
    for item, region in listed:
        if region and is_ours(region, place) and (outgrown or not is_wanted(region)):
            xmp.detach(item)
            edit.removed.append(region.name)
        elif region:
            kept.append(region)
    # digiKam copies every region into Microsoft's list.
    for item in faces.microsoft_items(rdf):
        region = faces.read_microsoft(item, frame, rdf)
        if region and is_ours(region, None) and not is_wanted(region):
            xmp.detach(item)
            edit.removed.append(region.name)

    new = []
    for region in wanted:
        others = [other.name for other in kept if other.name and same_face(region, other)]
        if name_key(region.name) not in map(name_key, others):
            new.append(region)
        rivals = [n for n in others if name_key(n) != name_key(region.name)]
        edit.conflicts += [(region.name, rival) for rival in rivals if not is_placeholder(rival)]
    room = _MOST_IN_DARKTABLE - len(faces.mwg_items(rdf))
    if 0 <= room < len(new) and place == "sidecar" and _is_darktables(rdf):
        new, edit.without_region = new[:room], [region.name for region in new[room:]]
    if new:
        _add_regions(rdf, new, frame)
        edit.added += [region.name for region in new]
    return [Mark.of_region(place, region) for region in new]


def _is_darktables(rdf: xmp.Element) -> bool:
    return xmp.field(rdf, "darktable:xmp_version") is not None


def _add_regions(rdf: xmp.Element, regions: list[Region], frame: Frame) -> None:
    bag = faces.mwg_list(rdf, frame)
    for region in regions:
        item = xmp.append_struct(bag, "rdf:li", {"mwg-rs:Name": region.name, "mwg-rs:Type": "Face"})
        faces.set_area(item, frame.to_area(region.box))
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
    for name in new:
        xmp.append(xmp.array(rdf, PEOPLE), "rdf:li", name)
    xmp.remove_entries(rdf, PEOPLE, outdated)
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
