"""Keep a sidecar of ours from hiding what the photo, and a photo.xmp beside it, say.

Photo tools let the first sidecar replace the other and the photo's own metadata, so those are
copied into it. The sidecar notes a checksum of each copy. That tells a copy, which follows its
original, from something edited or deleted in the sidecar, which stays as it was left.
"""

import copy
import zlib
from collections.abc import Iterable, Sequence

from mildml.archive.metadata import xmp
from mildml.archive.metadata.carried import LISTS, Statement
from mildml.archive.metadata.regions import Frame, same_face
from mildml.archive.metadata.written import NOTE
from mildml.archive.metadata.xmp import PEOPLE, Element
from mildml.archive.metadata.xmp_regions import MWG, copy_size, mwg_items, mwg_list, read_mwg

_COPIED_PROPERTIES = "mildml:CopiedProperties"
_COPIED_PEOPLE = "mildml:CopiedPeople"
_COPIED_REGIONS = "mildml:CopiedRegions"
_NOTES = (_COPIED_PROPERTIES, _COPIED_PEOPLE, _COPIED_REGIONS)
_ABOUT_FACES = frozenset(map(xmp.tag, (MWG, PEOPLE, NOTE, *_NOTES)))
# A checksum in a note is preceded by where its original is. Release 0.1 did not say.
_FROM_PHOTO, _FROM_SIDECAR = "p", "s"
_DIGITS = 8


def holds_copies(sidecar: Element) -> bool:
    return any(xmp.field(sidecar, note) is not None for note in _NOTES)


def statements(sidecar: Element) -> dict[str, str]:
    """What the sidecar says about the photo, without the checksums."""
    notes = set(map(xmp.tag, _NOTES))
    return {name: words for name, words in xmp.contents(sidecar).items() if name not in notes}


def start_copying(sidecar: Element) -> None:
    """From now on, follow the originals in whatever the sidecar has nothing of its own for."""
    present = {name for name, _ in xmp.fields(sidecar)}
    vacant = (present <= _ABOUT_FACES, xmp.tag(PEOPLE) not in present, xmp.tag(MWG) not in present)
    for note, is_vacant in zip(_NOTES, vacant, strict=True):
        if is_vacant and xmp.tag(note) not in present:
            _write_note(sidecar, note, {})


def remove_copied_properties(sidecar: Element, other: Element | None) -> set[str]:
    """Leave what the sidecar says of its own. Returns the checksums of copies deleted from it."""
    note = _read_note(sidecar, _COPIED_PROPERTIES, _FROM_SIDECAR) or {}
    copies, deleted = _with_originals(note, other), set(note)
    for name, value in list(xmp.fields(sidecar)):
        deleted.discard(checksum := _checksum(name, xmp.content(value)))
        if checksum in copies:
            xmp.delete(sidecar, name)
        elif name in LISTS:
            entries = {_checksum(name, text): text for text in xmp.texts(value)}
            deleted -= entries.keys()
            xmp.remove_entries(sidecar, LISTS[name], {entries[c] for c in copies & entries.keys()})
    return deleted


def copy_properties(sidecar: Element, other: Element | None, carried: Sequence[Statement]) -> None:
    """Bring the copies of captions, credits, keywords and the like up to date."""
    if xmp.field(sidecar, _COPIED_PROPERTIES) is None:
        return
    deleted = remove_copied_properties(sidecar, other)
    own = {name for name, value in xmp.fields(sidecar) if xmp.content(value)}
    listed = {name: set(xmp.texts(xmp.field(sidecar, name))) for name in LISTS}
    note = {}
    for name, value, from_photo in carried:
        note[checksum := _checksum(name, xmp.content(value))] = _origin(from_photo)
        if checksum in deleted:
            continue
        if name in LISTS:
            if (text := xmp.text(value)) not in listed[name]:
                xmp.append(xmp.array(sidecar, LISTS[name]), "rdf:li", text)
        elif name not in own:
            xmp.delete(sidecar, name)
            xmp.append_copy(xmp.holder(sidecar), name, value)
    _write_note(sidecar, _COPIED_PROPERTIES, note)


def copy_faces(sidecar: Element, other: Element | None, embedded: Element, frame: Frame) -> None:
    """Bring the copies of the people and the regions up to date."""
    for name, note, follow in (
        (PEOPLE, _COPIED_PEOPLE, _follow_people),
        (MWG, _COPIED_REGIONS, _follow_regions),
    ):
        in_photo = xmp.field(embedded, name) is not None
        origin = _origin(in_photo and other is None)
        if (copied := _read_note(sidecar, note, origin)) is not None:
            from_photo = other is None or xmp.field(other, name) is None
            original = embedded if other is None or from_photo else other
            checksums = follow(
                sidecar, original, set(copied), _with_originals(copied, other), frame
            )
            _write_note(sidecar, note, dict.fromkeys(checksums, _origin(from_photo)))


def _follow_people(
    sidecar: Element, original: Element, copied: set[str], following: set[str], _: Frame
) -> Iterable[str]:
    originals = {_checksum(name): name for name in xmp.texts(xmp.field(original, PEOPLE))}
    own = {_checksum(name): name for name in xmp.texts(xmp.field(sidecar, PEOPLE))}
    xmp.remove_entries(sidecar, PEOPLE, {own[c] for c in own.keys() & following - originals.keys()})
    for checksum, name in originals.items():
        if checksum not in own and checksum not in copied:
            xmp.append(xmp.array(sidecar, PEOPLE), "rdf:li", name)
    return originals


def _follow_regions(
    sidecar: Element, original: Element, copied: set[str], following: set[str], frame: Frame
) -> Iterable[str]:
    """A region is copied to the letter, with the size that it was drawn on, right or wrong."""
    originals = {_checksum(xmp.content(item)): item for item in mwg_items(original)}
    own = {}
    for item in mwg_items(sidecar):
        if (checksum := _checksum(xmp.content(item))) in following and checksum not in originals:
            xmp.detach(item)
        else:
            own[checksum] = read_mwg(item, frame, sidecar)
    for checksum, item in originals.items():
        if checksum in copied or checksum in own:
            continue
        region = read_mwg(item, frame, original)
        if not any(
            region and mine and mine.name == region.name and same_face(mine, region)
            for mine in own.values()
        ):
            mwg_list(sidecar, frame).append(copy.deepcopy(item))
            copy_size(original, sidecar)
    return originals


def _with_originals(note: dict[str, str], other: Element | None) -> set[str]:
    """With photo.xmp gone, its copies are all that is left of it."""
    return {c for c, origin in note.items() if origin == _FROM_PHOTO or other is not None}


def _origin(from_photo: bool) -> str:
    return _FROM_PHOTO if from_photo else _FROM_SIDECAR


def _checksum(*texts: str) -> str:
    return f"{zlib.crc32(' '.join(texts).encode()):0{_DIGITS}x}"


def _read_note(sidecar: Element, note: str, default_origin: str) -> dict[str, str] | None:
    if (value := xmp.field(sidecar, note)) is None:
        return None
    words = (word for word in xmp.text(value).split() if word != "none")
    return {word[-_DIGITS:]: word[:-_DIGITS] or default_origin for word in words}


def _write_note(sidecar: Element, note: str, origins: dict[str, str]) -> None:
    xmp.delete(sidecar, note)
    words = sorted(origin + checksum for checksum, origin in origins.items())
    xmp.append(xmp.holder(sidecar), note, " ".join(words) or "none")
