"""Merge what a photo and its companion files say: caption, people, keywords, date and regions."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property, reduce
from operator import or_
from pathlib import Path
from typing import TypeVar

from PIL.ExifTags import Base as Exif

from mildml.archive.dates import Period
from mildml.archive.decoding import read_limited
from mildml.archive.images.orientation import turned_orientation
from mildml.archive.images.pixels import open_photo
from mildml.archive.metadata import copies, sources, xmp, xmp_regions
from mildml.archive.metadata.blocks import Blocks, read_blocks
from mildml.archive.metadata.legacy import exif_number
from mildml.archive.metadata.placeholders import is_boilerplate, is_placeholder
from mildml.archive.metadata.record import Metadata
from mildml.archive.metadata.regions import Frame, Region
from mildml.archive.metadata.sources import Source
from mildml.archive.metadata.written import Written, without_ours
from mildml.errors import UnreadableFile
from mildml.geometry import pair_boxes
from mildml.names import name_key

__all__ = ["Metadata", "Region", "Sources", "read_metadata"]

T = TypeVar("T")

MAX_COMPANION_BYTES = 1 << 20
FIRST_YEAR_OF_SCANNING = 1990
_REGION_READERS = (xmp_regions.mwg_regions, xmp_regions.microsoft_regions, xmp_regions.iptc_regions)


def read_metadata(root: Path, path: str, companions: Sequence[str] = ()) -> Metadata:
    """A damaged companion or block is a line in `problems`; a damaged photo is UnreadableFile.

    Names that the files themselves mark as exported by mildml are left out.
    """
    photo = Sources(root, path, companions)
    if not companions and photo.blocks == Blocks():
        return Metadata()
    return without_ours(photo.merge(), photo.noted)


class Sources:
    """Everything that speaks about one photo, each part read when it is first needed."""

    def __init__(self, root: Path, path: str, companions: Sequence[str]) -> None:
        self.root, self.path, self.companions = root, path, companions
        self.blocks = read_blocks(root / path)
        self.problems = list(self.blocks.problems)

    @cached_property
    def frame(self) -> Frame:
        picture = open_photo(self.root / self.path)
        return Frame(picture.width, picture.height, picture.orientation)

    @cached_property
    def embedded(self) -> xmp.Element:
        for packets in (self.blocks.xmp, self.blocks.xmp[:1]):  # its extension may be the damage
            with self._noting():
                return xmp.merge(packets)
        return xmp.new_xmp()

    @cached_property
    def sidecars(self) -> list[xmp.Element]:
        """Without the captions and keywords that export copied into them, which rank lower."""
        sidecars = self._read_companions(".xmp", xmp.parse_xmp, xmp.MAX_XMP_BYTES)
        other = None
        for sidecar in reversed(sidecars):
            if copies.holds_copies(sidecar):
                with self._noting():
                    copies.remove_copied_properties(sidecar, other)
                    copies.copy_faces(sidecar, other, self.embedded, self.frame)
            other = sidecar
        return sidecars

    @property
    def packets(self) -> list[xmp.Element]:
        return [*self.sidecars, self.embedded]

    @property
    def noted(self) -> Written:
        return reduce(or_, map(xmp_regions.read_note, self.packets))

    def merge(self) -> Metadata:
        texts = self._read_companions(".txt", sources.read_plain_text, MAX_COMPANION_BYTES)
        takeout = self._read_companions(".json", sources.read_takeout, MAX_COMPANION_BYTES)
        sidecars, inside = self._read_xmp(self.sidecars), self._read_inside()
        ranked = [*sidecars, *texts, *takeout, *inside]
        people = _distinct(name for source in ranked for name in source.people)
        keywords = _distinct(word for source in ranked for word in source.keywords)
        regions = self._read_regions()
        return Metadata(
            _choose_caption(ranked),
            tuple(people.values()),
            tuple(word for key, word in keywords.items() if key not in people),
            # Takeout's dates come last: they lack a time zone, and mostly repeat the camera's.
            _choose_period([*sidecars, *inside, *takeout]),
            tuple(regions),
            tuple(dict.fromkeys(self.problems)),
            self.frame if regions else None,
            self._asked_turn(),
        )

    def all_regions(self) -> list[Region]:
        """The regions of every list, including those that an earlier list replaces."""
        regions = []
        for rdf in self.packets:
            for read in _REGION_READERS:
                with self._noting():
                    regions += read(rdf, self.frame)
        return regions

    def _read_regions(self) -> list[Region]:
        """The first MWG list, and what the first Microsoft and IPTC lists add to it."""
        regions: list[Region] = []
        if (rdf := xmp.first_with(self.packets, xmp_regions.MWG)) is not None:
            with self._noting():
                regions = xmp_regions.mwg_regions(rdf, self.frame)
        if (rdf := xmp.first_with(self.packets, xmp_regions.MICROSOFT)) is not None:
            with self._noting():
                more = xmp_regions.microsoft_regions(rdf, self.frame)
                pairs = pair_boxes([r.box for r in more], [r.box for r in regions])
                regions += [
                    region
                    for i, region in enumerate(more)
                    if i not in pairs or is_placeholder(regions[pairs[i]].name)
                ]
        if (rdf := xmp.first_with(self.packets, xmp_regions.IPTC)) is not None:
            with self._noting():
                named = {name_key(region.name) for region in regions}
                more = xmp_regions.iptc_regions(rdf, self.frame)
                regions += [r for r in more if name_key(r.name) not in named]
        # A tool that goes by EXIF alone misses a turn that only the container holds.
        if regions and self.frame.orientation != (self._exif_orientation or 1):
            return [r._replace(listing=r.listing._replace(doubtful=True)) for r in regions]
        return regions

    @property
    def _exif_orientation(self) -> int:
        return exif_number(self.blocks.exif, Exif.Orientation)

    def _asked_turn(self) -> int:
        if (sidecar := xmp.first_with(self.sidecars, "tiff:Orientation")) is None:
            return 0
        own, asked = self.frame.orientation, xmp.text(xmp.field(sidecar, "tiff:Orientation"))
        return next((t for t in (90, 180, 270) if str(turned_orientation(own, t)) == asked), 0)

    def _read_xmp(self, packets: list[xmp.Element]) -> list[Source]:
        found = []
        for rdf in packets:
            with self._noting():
                found.append(sources.read_xmp(rdf))
        return found

    def _read_inside(self) -> list[Source]:
        inside = self._read_xmp([self.embedded] if self.blocks.xmp else [])
        if self.blocks.iptc:
            with self._noting():
                iptc = sources.read_iptc(self.blocks.iptc)
                # IPTC clips a caption at 2,000 bytes, and a clipped one is not a newer one.
                clipped = inside and inside[0].captions[0].startswith("".join(iptc.captions))
                inside.insert(0 if self.blocks.iptc_is_newer and not clipped else 1, iptc)
        return [*inside, sources.read_exif(self.blocks.exif)]

    def _read_companions(self, suffix: str, read: Callable[[bytes], T], limit: int) -> list[T]:
        found = []
        for companion in self.companions:
            if companion.lower().endswith(suffix):
                with self._noting(f"{companion.rpartition('/')[2]} was not read: "):
                    found.append(read(read_limited(self.root / companion, limit)))
        return found

    @contextmanager
    def _noting(self, start: str = "") -> Iterator[None]:
        try:
            yield
        except UnreadableFile as error:
            self.problems.append(f"{start}{error}")
        except OSError as error:
            self.problems.append(f"{start}{error.strerror}")


def _clean(text: str) -> str:
    return re.sub("[\0\ud800-\udfff]", "", text).strip()


def _distinct(names: Iterable[str]) -> dict[str, str]:
    distinct: dict[str, str] = {}
    for name in map(_clean, names):
        if not is_placeholder(name):
            distinct.setdefault(name_key(name), name)
    return distinct


def _choose_caption(ranked: list[Source]) -> str:
    cameras = [name for source in ranked for name in (*source.cameras, " ".join(source.cameras))]
    captions = [text for source in ranked for text in source.captions]
    titles = [text for source in ranked for text in source.titles]
    texts = map(_clean, captions + titles)
    return next((text for text in texts if not is_boilerplate(text, cameras)), "")


def _choose_period(ranked: list[Source]) -> Period | None:
    """The first date that is not just the day of scanning."""
    scans = [source for source in ranked if source.scanned]
    handled = [source.handled for source in ranked if scans and source.handled]
    scan_days = [
        period.earliest
        for period in handled or filter(None, (scan.period for scan in scans))
        if period.earliest.year >= FIRST_YEAR_OF_SCANNING
    ]
    for period in filter(None, (source.period for source in ranked)):
        if all(abs(period.earliest - day) > timedelta(2) for day in scan_days):
            return period
    return None
