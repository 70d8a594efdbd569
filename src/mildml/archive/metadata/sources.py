"""What each source says about a photo: XMP, IPTC, EXIF, Google Takeout and plain text."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from PIL.ExifTags import Base as Exif

from mildml.archive.dates import Period, read_period, widen
from mildml.archive.decoding import decode_text
from mildml.archive.metadata import xmp
from mildml.archive.metadata.legacy import exif_code, exif_text, iptc_texts
from mildml.archive.metadata.placeholders import is_people_branch
from mildml.archive.metadata.xmp_regions import detailed_people, unplaced_people
from mildml.errors import UnreadableFile

_HIERARCHIES = {
    "lr:hierarchicalSubject": "|",
    "digiKam:TagsList": "/",
    "MicrosoftPhoto:LastKeywordXMP": "/",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP": "/",  # as ExifTool spells the namespace
}
_SCANNER = re.compile(
    r"scan|perfection|fastfoto|silverfast|plustek|noritsu|sp-?3000|flextight", re.I
)
_SCANNED_SOURCES = ("negativeFilm", "positiveFilm", "print")
# EXIF FileSource: 1 is a film scanner, 2 a print scanner.
_SCANNER_FILE_SOURCES = ("1", "2")
_UPLOAD_SECONDS = 60


@dataclass
class Source:
    """`titles` stand in for a missing caption. `handled` are days on which the file was made."""

    captions: list[str] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    period: Period | None = None
    handled: Period | None = None
    scanned: bool = False
    cameras: list[str] = field(default_factory=list)

    def add_keyword(self, levels: list[str]) -> None:
        *branches, leaf = (level.strip() for level in levels)
        (self.people if any(map(is_people_branch, branches)) else self.keywords).append(leaf)

    def add_keywords(self, paths: list[list[str]]) -> None:
        """In People|Family|Ada, only Ada is a person, though People|Family may be listed too."""
        branches = {path[-2] for path in paths if len(path) > 1}
        for path in paths:
            if path[-1] not in branches:
                self.add_keyword(path)


def read_xmp(rdf: xmp.Element) -> Source:
    values = dict(reversed(list(xmp.fields(rdf))))

    def text(name: str) -> str:
        return xmp.text(values.get(xmp.tag(name)))

    def texts(name: str) -> list[str]:
        return xmp.texts(values.get(xmp.tag(name)))

    devices = [text("tiff:Make"), text("tiff:Model")]
    circa = _first_period(text("Iptc4xmpExt:CircaDateCreated"))
    source = Source(
        captions=[text("dc:description"), text("tiff:ImageDescription")],
        titles=[text("dc:title"), text("photoshop:Headline"), text("exif:UserComment")],
        people=texts(xmp.PEOPLE) + detailed_people(rdf) + unplaced_people(rdf),
        period=(circa and widen(circa))
        or _first_period(text("photoshop:DateCreated"), text("exif:DateTimeOriginal")),
        handled=_first_period(text("exif:DateTimeDigitized"), text("xmp:CreateDate")),
        scanned=text("Iptc4xmpExt:DigitalSourceType").endswith(_SCANNED_SOURCES)
        or text("exif:FileSource") in _SCANNER_FILE_SOURCES
        or any(map(_SCANNER.search, [*devices, text("xmp:CreatorTool")])),
        cameras=devices,
    )
    paths = [path.split(sign) for name, sign in _HIERARCHIES.items() for path in texts(name)]
    paths += _keyword_tree(xmp.field(rdf, "mwg-kw:Keywords", "mwg-kw:Hierarchy"), [])
    source.add_keywords(paths + list(map(_split_keyword, texts("dc:subject"))))
    return source


def read_iptc(block: bytes) -> Source:
    texts = iptc_texts(block)
    source = Source(
        captions=texts[120],
        titles=texts[5] + texts[105],
        period=_first_period(*texts[55]),
        handled=_first_period(*texts[62]),
    )
    source.add_keywords(list(map(_split_keyword, texts[25])))
    return source


def read_exif(tags: dict[int, bytes]) -> Source:
    def text(tag: int) -> str:
        return exif_code(tags, tag)

    def windows_text(tag: int) -> str:
        return tags.get(tag, b"").decode("utf-16-le", "ignore").partition("\0")[0]

    devices = [text(Exif.Make), text(Exif.Model)]
    source = Source(
        captions=[exif_text(tags, Exif.ImageDescription)],
        titles=[windows_text(tag) for tag in (Exif.XPTitle, Exif.XPComment, Exif.XPSubject)],
        period=_first_period(text(Exif.DateTimeOriginal)),
        handled=_first_period(text(Exif.DateTimeDigitized), text(Exif.DateTime)),
        scanned=tags.get(Exif.FileSource, b"")[:1] in (b"\1", b"\2")
        or any(map(_SCANNER.search, [*devices, text(Exif.Software)])),
        cameras=devices,
    )
    source.add_keywords(list(map(_split_keyword, windows_text(Exif.XPKeywords).split(";"))))
    return source


def read_takeout(data: bytes) -> Source:
    try:
        record = json.loads(decode_text(data))
    except (ValueError, RecursionError):
        raise UnreadableFile("it is not valid JSON") from None

    def value(holder: object, key: str) -> object:
        return holder.get(key) if isinstance(holder, dict) else None

    def text(holder: object, key: str) -> str:
        return found if isinstance(found := value(holder, key), str) else ""

    def seconds(key: str) -> int:
        digits = str(value(value(record, key), "timestamp"))
        return int(digits) if re.fullmatch(r"-?\d{1,10}", digits) else 0

    people = value(record, "people")
    source = Source(captions=[text(record, "description")])
    if isinstance(people, list):
        source.people = [text(person, "name") for person in people]
    # A photo with no date of its own is given the time of its upload.
    taken = seconds("photoTakenTime")
    if taken and abs(taken - seconds("creationTime")) > _UPLOAD_SECONDS:
        moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=taken)
        # The time zone is not recorded.
        source.period = Period(*((moment + timedelta(hours=h)).date() for h in (-12, 14)))
    return source


def read_plain_text(data: bytes) -> Source:
    return Source(captions=[decode_text(data)])


def _split_keyword(keyword: str) -> list[str]:
    levels = re.split(r"[|/]", keyword)
    return levels if "|" in keyword or is_people_branch(levels[0]) else [keyword]


def _keyword_tree(nodes: xmp.Value, above: list[str]) -> Iterator[list[str]]:
    for node in xmp.items(nodes):
        path = [*above, xmp.text(xmp.field(node, "mwg-kw:Keyword"))]
        yield path
        yield from _keyword_tree(xmp.field(node, "mwg-kw:Children"), path)


def _first_period(*texts: str) -> Period | None:
    for text in filter(None, texts):
        with contextlib.suppress(ValueError):
            # A camera whose clock was never set starts at one of these.
            unset = re.match(r"(1970|1980|2000)\D?01\D?01[ T]00:", text)
            if not unset and (period := read_period(text)):
                return period
    return None
