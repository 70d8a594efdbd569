"""Write names into the photo itself, through ExifTool, after a backup."""

import filecmp
import itertools
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mildml.archive.images.formats import SUFFIXES, photo_format
from mildml.archive.metadata import xmp
from mildml.archive.metadata.blocks import read_blocks
from mildml.archive.metadata.photo import Sources
from mildml.archive.metadata.xmp_regions import MWG, mwg_items, mwg_regions
from mildml.archive.writing.atomic import replacing
from mildml.archive.writing.editing import Names, edit_xmp
from mildml.archive.writing.intact import check_intact
from mildml.archive.writing.sidecar import Change, check_writable, read_stamp
from mildml.errors import MildMLError, UnreadableFile

# Starting ExifTool takes as long as writing ten photos.
BATCH_PHOTOS = 100
BATCH_BYTES = 256 << 20
SECONDS_PER_BATCH = 600
JPEG_SEGMENT_BYTES = 60_000
WORK_FOLDER = ".work"
# Photo tools look for no names inside the other formats.
EMBEDDING_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF", "RAW")

_TAGS = ("-XMP:RegionInfo", "-XMP:RegionInfoMP", "-XMP:PersonInImage", "-XMP-mildml:Written")
# ExifTool writes only the tags that it knows. This also keeps the user's own settings out.
_CONFIG = f"""
%Image::ExifTool::UserDefined = ('Image::ExifTool::XMP::Main' => {{
    mildml => {{SubDirectory => {{TagTable => 'Image::ExifTool::UserDefined::mildml'}}}}}});
%Image::ExifTool::UserDefined::mildml = (GROUPS => {{0 => 'XMP', 1 => 'XMP-mildml'}},
    NAMESPACE => {{mildml => '{xmp.NAMESPACES["mildml"]}'}}, WRITABLE => 'string', Written => {{}});
1;
"""


@dataclass(kw_only=True)
class Embedding(Change):
    backups: Path
    backup: Path
    format: str

    @property
    def suffix(self) -> str:
        """ExifTool refuses a file whose suffix does not match its content."""
        return SUFFIXES[self.format][0] if self.format in SUFFIXES else self.path.suffix

    def apply(self) -> None:
        for _, error in apply_changes([self]):
            if error:
                raise error


def plan_embedding(
    root: Path, path: str, companions: Sequence[str], names: Names, backups: Path
) -> Embedding:
    """Plan new XMP for the photo, with these names."""
    _find_exiftool()
    stamp = read_stamp(root / path)
    photo = Sources(root, path, companions)
    if photo.blocks.problems:
        raise UnreadableFile(f"{photo.blocks.problems[0]}, so it was left alone")
    rdf = xmp.merge(photo.blocks.xmp)
    edit = edit_xmp(rdf, "photo", names, photo)
    if (format := photo_format(root / path)) not in EMBEDDING_FORMATS and edit.added:
        raise UnreadableFile(f"photo tools read no names in a {format} file; use a sidecar for it")
    frames = photo.frame, photo.frame._replace(orientation=1)
    listings = {region.listing for region in mwg_regions(rdf, photo.frame)}
    if edit.added and not all(any(map(listing.has_shape, frames)) for listing in listings):
        # The standard tells tools to ignore the whole of such a list.
        raise UnreadableFile(
            "it has regions that were drawn on a differently cropped image; redraw or delete them"
        )
    if not mwg_items(rdf):
        xmp.delete(rdf, MWG)
    if changed := bool(edit.added or edit.removed):
        check_writable(root / path, root)
    return Embedding(
        **vars(edit),
        path=root / path,
        changed=changed,
        packet=xmp.serialize(rdf),
        stamp=stamp,
        backups=backups,
        backup=backups / path,
        format=format,
    )


def apply_changes(
    changes: Iterable[Change],
) -> Iterator[tuple[Change, UnreadableFile | OSError | None]]:
    """Apply sidecars or embeddings, the latter in batches. Yields each with its error, if any."""
    batch: list[Embedding] = []
    size = 0
    for change in changes:
        if isinstance(change, Embedding):
            if not change.changed:
                yield change, None
                continue
            batch.append(change)
            size += change.stamp[0] if change.stamp else 0
            if len(batch) == BATCH_PHOTOS or size > BATCH_BYTES:
                yield from _embed(batch)
                batch, size = [], 0
        else:
            try:
                change.apply()
            except (UnreadableFile, OSError) as error:
                yield change, error
            else:
                yield change, None
    if batch:
        yield from _embed(batch)


def _find_exiftool() -> str:
    if not (program := shutil.which("exiftool")):
        raise MildMLError("Embedding needs ExifTool, which is not installed. See exiftool.org.")
    return str(Path(program).absolute())  # it is run in another folder


def _embed(batch: list[Embedding]) -> list[tuple[Embedding, UnreadableFile | OSError | None]]:
    """ExifTool works on numbered copies, so no name or path of the user's reaches its arguments."""
    work = batch[0].backups / WORK_FOLDER
    shutil.rmtree(work, ignore_errors=True)  # left by a killed run
    work.mkdir(parents=True)
    errors: dict[int, UnreadableFile | OSError] = {}
    try:
        arguments = []
        for number, change in enumerate(batch):
            name = f"{number}{change.suffix}"
            try:
                shutil.copyfile(change.path, work / name)
                (work / f"{number}.xmp").write_bytes(change.packet)
            except OSError as error:
                errors[number] = error
            else:
                arguments += _command(f"{number}.xmp", name, change)
        complaints = _run_exiftool(arguments[:-1], work) if arguments else []
        for number, change in enumerate(batch):
            if number not in errors:
                try:
                    _install(change, work / f"{number}{change.suffix}", complaints)
                except (UnreadableFile, OSError) as error:
                    errors[number] = error
    finally:
        shutil.rmtree(work, ignore_errors=True)
    return [(change, errors.get(number)) for number, change in enumerate(batch)]


def _command(packet: str, copy: str, change: Embedding) -> list[str]:
    """ExifTool keeps each file as it was under the name 1.jpg_original."""
    # The whole packet is quicker and goes in verbatim. But ExifTool would not split a long one
    # over JPEG segments, and a RAW file may hold XMP where we do not look.
    if len(change.packet) <= JPEG_SEGMENT_BYTES and change.format != "RAW":
        return [f"-xmp<={packet}", copy, "-execute"]
    return ["-n", *(f"{tag}=" for tag in _TAGS), "-tagsFromFile", packet, *_TAGS, copy, "-execute"]


def _run_exiftool(arguments: list[str], work: Path) -> list[str]:
    (work / "config").write_text(_CONFIG)
    try:
        result = subprocess.run(
            [_find_exiftool(), "-config", "./config", "-@", "-"],
            input="\n".join(arguments).encode(),
            cwd=work,
            capture_output=True,
            timeout=SECONDS_PER_BATCH,
        )
    except subprocess.TimeoutExpired:
        raise MildMLError(f"ExifTool did not finish within {SECONDS_PER_BATCH} seconds.") from None
    if result.returncode < 0:  # its last file may be half written
        raise MildMLError("ExifTool was stopped before it finished. Export again.")
    return result.stderr.decode(errors="replace").splitlines()


def _install(change: Embedding, new: Path, complaints: list[str]) -> None:
    original = new.with_name(f"{new.name}_original")
    ending = f" - {new.name}"
    reasons = [line.removesuffix(ending) for line in complaints if line.endswith(ending)]
    if not original.exists() or any(reason.startswith("Error") for reason in reasons):
        raise UnreadableFile(f"ExifTool cannot write it ({'; '.join(reasons) or 'no reason'})")
    if xmp.contents(xmp.merge(read_blocks(new).xmp)) != xmp.contents(xmp.parse_xmp(change.packet)):
        raise UnreadableFile("ExifTool's copy does not read back right, so it was left alone")
    check_intact(original, new)
    _back_up(change, original)
    with replacing(change.path) as temporary:
        shutil.copyfile(new, temporary)
        change.check_untouched()


def _back_up(change: Embedding, original: Path) -> None:
    """The first backup keeps the photo's name. Later versions are numbered; none is replaced."""
    first = change.backup
    numbered = (first.with_stem(f"{first.stem}~{number}") for number in itertools.count(2))
    for backup in itertools.chain([first], numbered):
        if not backup.exists():
            backup.parent.mkdir(parents=True, exist_ok=True)
            with replacing(backup) as temporary:
                original.replace(temporary)
                shutil.copystat(change.path, temporary)
            return
        if filecmp.cmp(backup, original, shallow=False):
            return
