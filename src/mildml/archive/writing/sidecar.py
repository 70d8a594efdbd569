"""Plan and write a photo's photo.jpg.xmp."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mildml.archive.companions import fold
from mildml.archive.decoding import read_limited
from mildml.archive.metadata import xmp
from mildml.archive.metadata.photo import Sources
from mildml.archive.metadata.regions import Region
from mildml.archive.metadata.written import Written
from mildml.archive.metadata.xmp_regions import MWG, mwg_items
from mildml.archive.writing.atomic import write_atomically
from mildml.archive.writing.editing import Edit, edit_xmp
from mildml.archive.writing.inheritance import inherit, inherits, start_inheriting, statements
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


def plan_sidecar(
    root: Path,
    path: str,
    companions: Sequence[str],
    regions: Sequence[Region],
    ours: Written,
    to: Path | None = None,
) -> Change:
    """Plan a sidecar beside the photo, or under `to`, in which our names are those of `regions`."""
    sidecars = [companion for companion in companions if companion.lower().endswith(".xmp")]
    name = next((s for s in sidecars if fold(s) == fold(path + ".xmp")), path + ".xmp")
    target = (to or root) / name
    stamp = read_stamp(target)
    # Under `to`, a new sidecar starts from the one in the archive.
    own = [target] if stamp else [root / name] if read_stamp(root / name) else []
    trees = [_read_sidecar(file) for file in [*own, *(root / s for s in sidecars if s != name)]]
    rdf, others = (trees[0], trees[1:]) if own else (xmp.new_xmp(), trees)

    photo = Sources(root, path, companions)
    before, was_inheriting = statements(rdf), inherits(rdf)
    start_inheriting(rdf, is_new=not own)
    inherit(rdf, others, photo.embedded, photo.frame)
    edit = edit_xmp(rdf, "sidecar", regions, ours, photo)
    # An empty list is needed only to hide regions that were deleted.
    if not any(map(mwg_items, [rdf, *others, photo.embedded])) and edit.removed:
        xmp.delete(rdf, MWG)
    follows = stamp and was_inheriting and statements(rdf) != before
    changed = bool(edit.added or edit.removed or follows or (to and regions and not stamp))
    if changed:
        check_writable(target, to or root)
    return Change(
        **vars(edit), path=target, changed=changed, packet=xmp.serialize(rdf), stamp=stamp
    )


def read_stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_size, status.st_mtime_ns


def check_writable(target: Path, folder: Path) -> None:
    if not Path(os.path.realpath(target)).is_relative_to(os.path.realpath(folder)):
        raise UnreadableFile(f"{target.name} is behind a link that leaves {folder}; use --to")
    # Renaming over a file would ignore its write protection.
    if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
        raise UnreadableFile(f"{target.name} is write-protected; allow writing, or use --to")


def _read_sidecar(file: Path) -> xmp.Element:
    try:
        return xmp.parse_xmp(read_limited(file, xmp.MAX_XMP_BYTES))
    except UnreadableFile as error:
        raise UnreadableFile(f"{file.name} was left alone: {error}") from error
