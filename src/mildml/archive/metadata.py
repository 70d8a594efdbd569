"""Merge what a photo and its companion files say: caption, people, keywords, date and regions."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from mildml.archive import sources, xmp, xmp_regions
from mildml.archive.blocks import read_blocks
from mildml.archive.companions import split_suffix
from mildml.archive.dates import Dated, Period
from mildml.archive.decoding import read_limited
from mildml.archive.inheritance import inherit, inherits
from mildml.archive.pixels import open_photo
from mildml.archive.regions import Frame, Region
from mildml.archive.sources import Source
from mildml.errors import UnreadableFile
from mildml.geometry import pair_boxes

__all__ = ["Metadata", "Region", "read_frame", "read_metadata"]

MAX_COMPANION_BYTES = 1 << 20
MAX_KEYWORDS = 10_000

_BOILERPLATE = re.compile(
    r"(?i)[\W\d_]*|(\w+ )?digital (still )?camera|.{0,30} (digital camera|dsc|camera phone)"
    r"|default|untitled|unknown|none|null|image|picture|my beautiful picture|exif_jpeg_\w+"
    r"|<.{0,60}>|dcim\W.*|(img|dsc[fn]?|pict|p|dji|gopr|scan)[\W_]*\d+(\.\w+)?|created with gimp"
    r"|(jpeg|lead technologies) .*|cof|dav|sdr|hdr|mde|rbt|ptr|btf|bty|nor|oznor\w*|smart"
    r"|created by .*|processed with .*|(auto|user)_?(mode|comment)?"
)


@dataclass(frozen=True)
class Metadata(Dated):
    """`people` are in no order and spelled as found; `keywords` are the rest, people or not."""

    caption: str = ""
    people: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    period: Period | None = None
    regions: tuple[Region, ...] = ()
    problems: tuple[str, ...] = ()


def read_frame(path: Path) -> Frame:
    picture = open_photo(path)
    return Frame(picture.width, picture.height, picture.orientation)


def read_metadata(root: Path, path: str, companions: Sequence[str] = ()) -> Metadata:
    """A damaged companion or block is a line in `problems`; a damaged photo is UnreadableFile."""
    blocks = read_blocks(root / path)
    if not (companions or blocks.xmp or blocks.iptc or blocks.exif or blocks.problems):
        return Metadata()
    problems = [f"{path}: {problem}" for problem in blocks.problems]

    @contextmanager
    def noting(file: str) -> Iterator[None]:
        try:
            yield
        except UnreadableFile as error:
            problems.append(f"{file}: {error}")
        except OSError as error:
            problems.append(f"{file}: {error.strerror}")

    sidecars, beside, inside = [], [], []
    for companion in companions:
        with noting(companion):
            suffix = split_suffix(companion)[1].lower()
            if suffix == ".xmp":
                sidecars.append(xmp.parse_xmp(read_limited(root / companion, xmp.MAX_XMP_BYTES)))
            else:
                read = sources.read_takeout if suffix == ".json" else sources.read_plain_text
                beside.append(read(read_limited(root / companion, MAX_COMPANION_BYTES)))
    embedded = xmp.new_xmp()
    for count in range(1, len(blocks.xmp) + 1)[:3]:  # a damaged extension spares the main packet
        with noting(path):
            embedded = xmp.merge(blocks.xmp[:count])
    if blocks.xmp:
        inside.append(sources.read_xmp(embedded))
    if blocks.iptc:
        with noting(path):
            iptc = sources.read_iptc(blocks.iptc)
            # IPTC clips a caption at 2,000 bytes, and a clipped one is not a newer one.
            clipped = inside and inside[0].captions[0].startswith("".join(iptc.captions))
            inside.insert(0 if blocks.iptc_is_newer and not clipped else len(inside), iptc)
    if blocks.exif:
        inside.append(sources.read_exif(blocks.exif))

    packets = [*sidecars, embedded]
    regions: list[Region] = []
    lists = (xmp_regions.MWG, xmp_regions.MICROSOFT)
    if any(inherits(rdf) or any(xmp.field(rdf, n) is not None for n in lists) for rdf in packets):
        frame = read_frame(root / path)
        with noting(path):
            if sidecars:
                inherit(sidecars[0], sidecars[1:], embedded, frame)
            regions = _read_regions(packets, frame)
    ranked = [*map(sources.read_xmp, sidecars), *beside, *inside]
    # Windows can tag a person without marking a face.
    ranked += [Source(people=xmp_regions.unplaced_people(rdf)) for rdf in packets]
    people = _distinct(name for source in ranked for name in source.people)
    keywords = _distinct(word for source in ranked for word in source.keywords)
    if max(len(people), len(keywords)) > MAX_KEYWORDS:
        problems.append(f"{path}: it has more than the limit of {MAX_KEYWORDS:,} keywords")
        people = keywords = {}
    return Metadata(
        _choose_caption(ranked),
        tuple(people.values()),
        tuple(word for key, word in keywords.items() if key not in people),
        _choose_period(ranked, beside),
        tuple(regions),
        tuple(dict.fromkeys(problems)),
    )


def name_key(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def _clean(text: str) -> str:
    return re.sub("[\0\ud800-\udfff]", "", text).strip()


def _distinct(names: Iterable[str]) -> dict[str, str]:
    distinct: dict[str, str] = {}
    for name in filter(None, map(_clean, names)):
        distinct.setdefault(name_key(name), name)
    return distinct


def _choose_caption(ranked: list[Source]) -> str:
    cameras = {
        name_key(name) for source in ranked for name in (*source.cameras, " ".join(source.cameras))
    }
    captions = [text for source in ranked for text in source.captions]
    titles = [text for source in ranked for text in source.titles]
    for text in map(_clean, captions + titles):
        if len(text) > 100 or not (name_key(text) in cameras or _BOILERPLATE.fullmatch(text)):
            return text
    return ""


def _choose_period(ranked: list[Source], beside: list[Source]) -> Period | None:
    """The first date that is not just the day of scanning."""
    # Takeout's dates come last: they lack a time zone, and mostly repeat the camera's.
    ranked = sorted(ranked, key=lambda source: any(source is other for other in beside))
    scanned = any(source.scanned for source in ranked)
    scan_days = [source.handled.earliest for source in ranked if scanned and source.handled]
    if scanned and not scan_days:
        scan_days = [s.period.earliest for s in ranked if s.scanned and s.period]
        scan_days = [day for day in scan_days if day.year >= 1990]
    for source in ranked:
        if source.period and all(
            abs(source.period.earliest - day) > timedelta(2) for day in scan_days
        ):
            return source.period
    return None


def _read_regions(packets: list[xmp.Element], frame: Frame) -> list[Region]:
    """The first MWG list, and those of the first Microsoft list that add a name or a face."""

    def first_with(name: str) -> xmp.Element:
        return next((rdf for rdf in packets if xmp.field(rdf, name) is not None), packets[0])

    rdf = first_with(xmp_regions.MWG)
    items = xmp_regions.mwg_items(rdf)
    if not (declared := xmp_regions.declared_frame(rdf, frame)):
        raise UnreadableFile("its face regions were drawn on a differently cropped image")
    regions = [region for item in items if (region := xmp_regions.read_mwg(item, declared, rdf))]
    items = xmp_regions.microsoft_items(first_with(xmp_regions.MICROSOFT))
    more = [region for item in items if (region := xmp_regions.read_microsoft(item, frame))]
    pairs = pair_boxes([region.box for region in more], [region.box for region in regions])
    return regions + [
        region
        for i, region in enumerate(more)
        if i not in pairs or (region.name and not regions[pairs[i]].name)
    ]
