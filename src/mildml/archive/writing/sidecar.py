"""Plan and write a photo's photo.jpg.xmp or photo.xmp."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mildml.archive.companions import fold, without_suffix
from mildml.archive.decoding import read_limited
from mildml.archive.libraries import enclosing_library
from mildml.archive.metadata import copies, xmp
from mildml.archive.metadata.blocks import Blocks, read_blocks
from mildml.archive.metadata.carried import Statement, carried_statements, hidden_by
from mildml.archive.metadata.photo import Sources
from mildml.archive.metadata.xmp_regions import MWG, mwg_items
from mildml.archive.writing.atomic import write_atomically
from mildml.archive.writing.editing import Edit, Names, edit_xmp
from mildml.errors import UnreadableFile

Stamp = tuple[int, int] | None


@dataclass(kw_only=True)
class Change(Edit):
    """What an export would do to the file at `path`. Nothing is written until `apply`."""

    path: Path
    changed: bool
    packet: bytes
    stamp: Stamp

    def apply(self) -> None:
        """Replace the file in one step. Raises UnreadableFile or OSError, and then changes none."""
        if self.changed:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with write_atomically(self.path) as file:
                file.write(self.packet)
                self.check_untouched()

    def check_untouched(self) -> None:
        if read_stamp(self.path) != self.stamp:
            raise UnreadableFile(f"{self.path.name} changed during the export; export again")


def sidecar_name(path: str, companions: Sequence[str], *, short: bool) -> str:
    """photo.jpg.xmp or photo.xmp, spelled as it is on disk if it exists."""
    name = (without_suffix(path) if short else path) + ".xmp"
    return next((companion for companion in companions if fold(companion) == fold(name)), name)


def plan_sidecar(
    root: Path,
    path: str,
    companions: Sequence[str],
    names: Names,
    to: Path | None = None,
    *,
    short: bool = False,
    twins: Sequence[str] = (),
) -> Change:
    """Plan a sidecar with these names, beside the photo or under `to`.

    A `short` one is photo.xmp, which tools also apply to the photo's `twins` of the same stem.
    """
    name, shorter = (sidecar_name(path, companions, short=s) for s in (short, True))
    target = (to or root) / name
    stamp = read_stamp(target)
    # Under `to`, a new sidecar starts from the one in the archive.
    exists = bool(stamp or read_stamp(root / name))
    rdf = _read_sidecar(target if stamp else root / name) if exists else xmp.new_xmp()
    other = _read_sidecar(root / shorter) if shorter != name and shorter in companions else None

    photo = Sources(root, path, companions)
    before, was_following = copies.statements(rdf), copies.holds_copies(rdf)
    copies.start_copying(rdf)
    try:
        carried = _copy_into(rdf, other, photo)
    except UnreadableFile as error:
        if not exists:
            raise UnreadableFile(f"{error}, and a sidecar would hide what is left of it") from None
        carried = []
    edit = edit_xmp(rdf, "sidecar", names, photo)
    # An empty list is needed only to hide regions that were deleted.
    packets = [rdf, photo.embedded, *([] if other is None else [other])]
    if edit.removed and not any(map(mwg_items, packets)):
        xmp.delete(rdf, MWG)
    follows = stamp and (was_following or names.ours) and copies.statements(rdf) != before
    # Names that the photo itself holds need no sidecar, unless its tool looks nowhere else.
    needed = (to or short) and names.regions and not stamp
    changed = bool(edit.added or edit.removed or follows or needed)
    if changed:
        check_writable(target, to or root)
    if changed and not exists:
        for twin in twins:
            if hidden_by(carried, _carried(read_blocks(root / twin), None)):
                raise UnreadableFile(f"{target.name} would hide the caption or credits of {twin}")
    return Change(
        **vars(edit), path=target, changed=changed, packet=xmp.serialize(rdf), stamp=stamp
    )


def plan_clearing(root: Path, sidecar: str, names: Names) -> Change:
    """Plan to take our names out of a sidecar whose photo has gone."""
    target = root / sidecar
    stamp, rdf = read_stamp(target), _read_sidecar(target)
    edit = edit_xmp(rdf, "sidecar", names, None)
    if not mwg_items(rdf):
        xmp.delete(rdf, MWG)
    if edit.removed:
        check_writable(target, root)
    return Change(
        **vars(edit),
        path=target,
        changed=bool(edit.removed),
        packet=xmp.serialize(rdf),
        stamp=stamp,
    )


def _copy_into(rdf: xmp.Element, other: xmp.Element | None, photo: Sources) -> list[Statement]:
    if other is not None:
        copies.remove_copied_properties(other, None)
        copies.copy_faces(other, None, photo.embedded, photo.frame)
    carried = _carried(photo.blocks, other)
    copies.copy_properties(rdf, other, carried)
    copies.copy_faces(rdf, other, photo.embedded, photo.frame)
    return carried


def _carried(blocks: Blocks, other: xmp.Element | None) -> list[Statement]:
    # Cameras often damage their own EXIF, and what could be read of it is carried all the same.
    if problem := next((problem for problem in blocks.problems if "EXIF" not in problem), None):
        raise UnreadableFile(problem)
    return carried_statements(blocks, other)


def read_stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def check_writable(target: Path, folder: Path) -> None:
    real = Path(os.path.realpath(target))
    if library := enclosing_library(real):
        raise UnreadableFile(f"{library.name} is another program's library; use --to outside it")
    if not real.is_relative_to(os.path.realpath(folder)):
        raise UnreadableFile(f"{target.name} is behind a link that leaves {folder}; use --to")
    # Renaming over a file would ignore its write protection.
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise UnreadableFile(f"{target.name} is write-protected; allow writing, or use --to")


def _read_sidecar(file: Path) -> xmp.Element:
    try:
        return xmp.parse_xmp(read_limited(file, xmp.MAX_XMP_BYTES))
    except UnreadableFile as error:
        raise UnreadableFile(f"{file.name} was left alone: {error}") from error
