"""Keep a new photo.jpg.xmp from hiding what photo.xmp and the photo itself say.

Photo tools let the first sidecar replace the others and the embedded lists, so those are copied
into it. The sidecar notes a checksum of each copy. That tells a copy, which follows its original,
from something edited or deleted in the sidecar, which stays as it was left.
"""

import copy
import zlib
from collections.abc import Sequence

from mildml.archive.metadata import xmp
from mildml.archive.metadata.regions import Frame
from mildml.archive.metadata.written import NOTE
from mildml.archive.metadata.xmp import Element
from mildml.archive.metadata.xmp_regions import (
    MWG,
    declared_frame,
    mwg_items,
    mwg_list,
    read_mwg,
    set_area,
)
from mildml.geometry import pair_boxes

PEOPLE = "Iptc4xmpExt:PersonInImage"
_COPIED_PROPERTIES = "mildml:CopiedProperties"
_COPIED_PEOPLE = "mildml:CopiedPeople"
_COPIED_REGIONS = "mildml:CopiedRegions"
_NOTES = (_COPIED_PROPERTIES, _COPIED_PEOPLE, _COPIED_REGIONS)
_NOT_COPIED_WHOLE = frozenset(map(xmp.tag, (MWG, PEOPLE, NOTE, *_NOTES)))


def inherits(sidecar: Element) -> bool:
    return any(xmp.field(sidecar, note) is not None for note in _NOTES)


def statements(sidecar: Element) -> dict[str, str]:
    """What the sidecar says about the photo, without the checksums."""
    notes = set(map(xmp.tag, _NOTES))
    return {name: words for name, words in xmp.contents(sidecar).items() if name not in notes}


def start_inheriting(sidecar: Element, *, is_new: bool) -> None:
    """From now on, follow the originals in whatever the sidecar has nothing of its own for."""
    vacant = (is_new, xmp.field(sidecar, PEOPLE) is None, xmp.field(sidecar, MWG) is None)
    for note, is_vacant in zip(_NOTES, vacant, strict=True):
        if is_vacant and xmp.field(sidecar, note) is None:
            _write_note(sidecar, note, [])


def inherit(sidecar: Element, others: Sequence[Element], embedded: Element, frame: Frame) -> None:
    """Bring the sidecar's copies up to date with the other sidecars and the embedded XMP."""

    def first_with(name: str) -> Element:
        found = xmp.first_with(others, name)
        return embedded if found is None else found

    if (copied := _read_note(sidecar, _COPIED_PROPERTIES)) is not None:
        _write_note(sidecar, _COPIED_PROPERTIES, _copy_properties(sidecar, others, copied))
    if (copied := _read_note(sidecar, _COPIED_PEOPLE)) is not None:
        _write_note(sidecar, _COPIED_PEOPLE, _copy_people(sidecar, first_with(PEOPLE), copied))
    if (copied := _read_note(sidecar, _COPIED_REGIONS)) is not None:
        checksums = _copy_regions(sidecar, first_with(MWG), copied, frame)
        _write_note(sidecar, _COPIED_REGIONS, checksums)


def _copy_properties(sidecar: Element, others: Sequence[Element], copied: set[str]) -> list[str]:
    originals = {
        name: value
        for other in reversed(others)
        for name, value in xmp.fields(other)
        if name not in _NOT_COPIED_WHOLE
    }
    checksums = {name: _checksum(name, xmp.content(value)) for name, value in originals.items()}
    own = {name: _checksum(name, xmp.content(value)) for name, value in xmp.fields(sidecar)}
    for name, checksum in list(own.items()):
        # With photo.xmp gone, the copies are all that is left of it.
        if others and checksum in copied and checksum != checksums.get(name):
            xmp.delete(sidecar, name)
            del own[name]
    prefixes = {p: uri for rdf in others for node in rdf for p, uri in node.nsmap.items()}
    for name, value in originals.items():
        if name not in own and checksums[name] not in copied:
            if isinstance(value, str):
                xmp.append_foreign(xmp.holder(sidecar), name, value, prefixes)
            else:
                xmp.holder(sidecar).append(copy.deepcopy(value))
    return list(checksums.values())


def _copy_people(sidecar: Element, original: Element, copied: set[str]) -> list[str]:
    names = xmp.texts(xmp.field(original, PEOPLE))
    own = set(xmp.texts(xmp.field(sidecar, PEOPLE)))
    new = [name for name in names if name not in own and _checksum(name) not in copied]
    if new:
        bag = xmp.array(sidecar, PEOPLE)
        for name in new:
            xmp.append(bag, "rdf:li", name)
    return list(map(_checksum, names))


def _copy_regions(sidecar: Element, original: Element, copied: set[str], frame: Frame) -> list[str]:
    source_frame, own_frame = declared_frame(original, frame), declared_frame(sidecar, frame)
    if not source_frame or not own_frame or not mwg_items(original):
        return list(copied)
    originals = {_checksum(xmp.content(item)): item for item in mwg_items(original)}
    for item in mwg_items(sidecar):
        if (checksum := _checksum(xmp.content(item))) in copied and checksum not in originals:
            xmp.detach(item)
    own = [region for item in mwg_items(sidecar) if (region := read_mwg(item, own_frame, sidecar))]
    own_checksums = {_checksum(xmp.content(item)) for item in mwg_items(sidecar)}
    bag = mwg_list(sidecar, frame)
    for checksum, item in originals.items():
        if checksum in copied or checksum in own_checksums:
            continue
        region = read_mwg(item, source_frame, original)
        same_name = [other.box for other in own if region and other.name == region.name]
        if not (region and pair_boxes([region.box], same_name)):
            bag.append(duplicate := copy.deepcopy(item))
            if region and read_mwg(duplicate, own_frame, sidecar) != region:
                set_area(duplicate, own_frame.to_area(region.box))
    return list(originals)


def _checksum(*texts: str) -> str:
    return f"{zlib.crc32(' '.join(texts).encode()):08x}"


def _read_note(sidecar: Element, note: str) -> set[str] | None:
    value = xmp.field(sidecar, note)
    return None if value is None else set(xmp.text(value).split()) - {"none"}


def _write_note(sidecar: Element, note: str, checksums: Sequence[str]) -> None:
    if _read_note(sidecar, note) != set(checksums):
        xmp.delete(sidecar, note)
        xmp.append(xmp.holder(sidecar), note, " ".join(sorted(set(checksums))) or "none")
