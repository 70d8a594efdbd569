import json
import random
import struct
import subprocess
from datetime import date

import pytest
from PIL import Image, PngImagePlugin

from mildml.archive.metadata.photo import Metadata, read_metadata
from mildml.errors import UnreadableFile
from tests.archive.samples import bag, description, packet, photo, read, region, regions, write_tags
from tests.vision.scenes import save_turned

CAPTION = "Zoë Müller and João Peña"


def iptc(*datasets):
    return b"".join(struct.pack(">BBBH", 0x1C, *key, len(value)) + value for key, value in datasets)


def with_iptc(path, block, digest=b"", **options):
    def resource(number, data):
        return b"8BIM" + struct.pack(">HHI", number, 0, len(data)) + data + b"\0" * (len(data) % 2)

    body = b"Photoshop 3.0\0" + resource(0x404, block) + resource(0x425, digest)
    return photo(path, extra=b"\xff\xed" + struct.pack(">H", len(body) + 2) + body, **options)


def text_last(png):
    data = png.read_bytes()
    text, pixels = data.index(b"iTXt") - 4, data.index(b"IDAT") - 4
    png.write_bytes(data[:text] + data[pixels:-12] + data[text:pixels] + data[-12:])
    return png


def exif(main=(), **times):
    tags = Image.Exif()
    tags.update(main)
    tags[0x8769] = {{"taken": 36867, "digitized": 36868}[key]: time for key, time in times.items()}
    return tags


def test_a_bare_photo_says_nothing(tmp_path):
    assert read(photo(tmp_path / "a.jpg")) == Metadata()


@pytest.mark.parametrize(
    ("suffixes", "tags"),
    [
        (
            "jpg png tif webp heic dng",
            "XMP:Description={} Subject=Fair PersonInImage=Ann XMP:DateCreated={}",
        ),
        (
            "jpg png tif dng",
            "Caption-Abstract={} Keywords=Fair Keywords=People/Ann IPTC:DateCreated={}",
        ),
        (
            "jpg png tif webp heic dng",
            "EXIF:ImageDescription={} XPKeywords=Fair;People|Ann EXIF:DateTimeOriginal={}",
        ),
    ],
    ids=["xmp", "iptc", "exif"],
)
def test_what_exiftool_writes_is_read_in_every_format(tmp_path, exiftool, suffixes, tags):
    paths = [tmp_path / f"a.{suffix}" for suffix in suffixes.split()]
    for path in paths:
        save_turned(Image.new("RGB", (200, 100)), path, 1)
    first, *middle, last = (f"-{tag}" for tag in tags.split())
    write_tags(exiftool, first.format(CAPTION), *middle, last.format("1931:05:24 10:00:00"), *paths)
    day = date(1931, 5, 24)
    assert [read(path) for path in paths] == [
        Metadata(CAPTION, ("Ann",), ("Fair",), (day, day))
    ] * len(paths)


def test_png_text_after_the_pixels(tmp_path):
    info = PngImagePlugin.PngInfo()
    info.add_itxt("XML:com.adobe.xmp", packet(description(CAPTION)).decode(), zip=True)
    assert read(text_last(photo(tmp_path / "a.png", pnginfo=info))).caption == CAPTION


def test_xmp_too_long_for_one_segment(tmp_path, exiftool):
    (tmp_path / "long").write_text(caption := "Ann Lee. " * 16_000 + "End")
    write_tags(
        exiftool, f"-XMP:Description<={tmp_path / 'long'}", path := photo(tmp_path / "a.jpg")
    )
    assert path.read_bytes().count(b"/xmp/extension/") == 3
    assert read(path).caption == caption


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.jpg.xmp", "a.xmp", "a.txt", "a.jpg.json"])
def test_companions_in_any_usual_encoding(tmp_path, name, encoding):
    texts = {"xmp": packet(description(CAPTION)).decode(), "txt": CAPTION + "\r\n"}
    text = texts.get(name[-3:], json.dumps({"description": CAPTION}, ensure_ascii=False))
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert read(photo(tmp_path / "a.jpg")) == Metadata(CAPTION)


def test_a_short_windows_1252_keyword(tmp_path):
    assert read(with_iptc(tmp_path / "a.jpg", iptc(((2, 25), b"M\xfcller")))).keywords == (
        "Müller",
    )


@pytest.mark.parametrize("encoding", ["mac-roman", "cp1252", "utf-8"])
@pytest.mark.parametrize("text", ["Jürgen Möller at the fair.", "José García", "Grandma’s café"])
def test_iptc_that_declares_no_character_set(tmp_path, encoding, text):
    block = iptc(((2, 120), text.encode(encoding)), ((2, 25), "Köln".encode(encoding)))
    assert read(with_iptc(tmp_path / "a.jpg", block)) == Metadata(text, keywords=("Köln",))


@pytest.mark.parametrize("text", ["Bà Hà Trần", "Hà", "李明"])
def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path, text):
    assert read(with_iptc(tmp_path / "a.jpg", iptc(((2, 120), text.encode())))).caption == text
    (tmp_path / "b.txt").write_bytes(text.encode())
    assert read(photo(tmp_path / "b.jpg")).caption == text


def test_words_for_no_name_and_for_categories_are_not_people(tmp_path):
    tags = ["People|Unknown", "Personen|Unbestätigt", "Personnes|Homme inconnu", "People|Friends"]
    tags += ["Persone|Ada Neri", "Люди|Неизвестные", "People|Person 12", "People|Mum", "Sin nombre"]
    body = bag("d:subject", *tags) + bag(
        "ext:PersonInImage", "Unnamed", "未知", "N/A", "Na", "Cara"
    )
    metadata = read(photo(tmp_path / "a.jpg", xmp=packet(body)))
    assert (metadata.people, metadata.keywords) == (("Na", "Cara", "Ada Neri", "Mum"), ())


@pytest.mark.parametrize("suffix", ["gif", "jp2", "avif"])
def test_xmp_in_the_rarer_formats(tmp_path, exiftool, suffix):
    write_tags(exiftool, f"-XMP:Description={CAPTION}", path := photo(tmp_path / f"a.{suffix}"))
    assert read(path).caption == CAPTION


@pytest.mark.parametrize("declared", [True, False])
def test_utf8_iptc(tmp_path, declared):
    block = iptc(*[((1, 90), b"\x1b%G")] * declared, ((2, 120), "Łukasz Żak".encode()))
    assert read(with_iptc(tmp_path / "a.jpg", block)).caption == "Łukasz Żak"


def test_the_first_caption_wins_and_people_are_pooled(tmp_path):
    embedded = packet(description("embedded") + bag("ext:PersonInImage", "Ann"))
    block = iptc(((2, 120), b"iptc"))
    path = with_iptc(tmp_path / "a.jpg", block, xmp=embedded, exif=exif({270: "exif"}))
    (tmp_path / "a.jpg.xmp").write_bytes(packet(description("first") + bag("d:subject", "ANN")))
    (tmp_path / "a.xmp").write_bytes(packet(attributes='d:description="second"'))
    (tmp_path / "a.txt").write_text("text")
    (tmp_path / "a.jpg.json").write_text('{"description": "takeout", "people": [{"name": "Bo"}]}')
    assert (read(path).people, read(path).keywords) == (("Bo", "Ann"), ())
    captions = []
    for name in ("a.jpg.xmp", "a.xmp", "a.txt", "a.jpg.json"):
        captions.append(read(path).caption)
        (tmp_path / name).unlink()
    assert [*captions, read(path).caption] == ["first", "second", "text", "takeout", "embedded"]
    assert read(with_iptc(path, block, digest=b"stale" * 3 + b"!", xmp=embedded)).caption == "iptc"


def test_the_default_language_and_people_under_any_branch(tmp_path):
    body = """<d:description><r:Alt><r:li xml:lang="de">Jahrmarkt</r:li>
        <r:li xml:lang="x-default">Fair</r:li></r:Alt></d:description>"""
    body += bag("lr:hierarchicalSubject", "People|Family", "People|Family|Ann", "Places|York")
    body += bag("d:subject", "People", "Ann", "AC/DC")
    embedded = packet(body, 'xmlns:lr="http://ns.adobe.com/lightroom/1.0/"')
    assert read(photo(tmp_path / "a.jpg", xmp=embedded)) == Metadata(
        "Fair", ("Ann",), ("York", "AC/DC")
    )


@pytest.mark.parametrize(
    "text", ["OLYMPUS DIGITAL CAMERA  ", "SONY DSC", "Acme Z5", "IMG_0042", " "]
)
def test_camera_boilerplate_is_no_caption(tmp_path, text):
    assert (
        read(photo(tmp_path / "a.jpg", exif=exif({270: text, 271: "Acme", 272: "Z5"}))).caption
        == ""
    )


@pytest.mark.parametrize(
    "text", ["Ann Lee with her digital camera", "Created by Ann Lee and Bo Ek"]
)
def test_a_caption_that_resembles_boilerplate_stays(tmp_path, text):
    assert read(photo(tmp_path / "a.jpg", exif=exif({270: text}))).caption == text


@pytest.mark.parametrize(
    ("model", "taken", "expected"),
    [
        ("EOS 5D", "2019:03:04 10:00:00", date(2019, 3, 4)),
        ("CanoScan 9000F", "2019:03:04 10:00:00", None),
        ("CanoScan 9000F", "1931:05:24 12:00:00", date(1931, 5, 24)),
        ("EOS 5D", "2000:01:01 00:00:07", None),
    ],
)
def test_the_day_of_scanning_is_not_the_photos_date(tmp_path, model, taken, expected):
    tags = exif({272: model}, taken=taken, digitized="2019:03:04 10:00:00")
    assert read(photo(tmp_path / "a.jpg", exif=tags)).date == expected


def test_the_time_of_upload_is_not_the_photos_date(tmp_path):
    def period(taken):
        times = {
            "photoTakenTime": {"timestamp": taken},
            "creationTime": {"timestamp": "1551693600"},
        }
        (tmp_path / "a.jpg.json").write_text(json.dumps(times))
        return read(photo(tmp_path / "a.jpg")).period

    assert period("1551693600") is None
    assert period("-1218369600") == (date(1931, 5, 24), date(1931, 5, 25))


def boxes(path):
    return [(found.name, tuple(map(round, found.box))) for found in read(path).regions]


def test_only_faces_with_an_extent_are_regions(tmp_path):
    items = [region("", 0.5, 0.5), region("Ann", 0.05, 0.3), region("Rex", 0.8, 0.8, kind="Pet")]
    items += [region("Bo", "nan", 0.5, w="inf"), region("Cy", 3, 3), region("Di", 0.5, 0.5, w=0)]
    path = photo(tmp_path / "a.jpg", xmp=packet(regions(*items)))
    assert boxes(path) == [("", (80, 40, 40, 20)), ("Ann", (0, 20, 30, 20))]


def test_microsoft_regions_in_a_sideways_photo(tmp_path, exiftool):
    path = photo(tmp_path / "a.jpg", orientation=6)
    faces = "{PersonDisplayName=Ann,Rectangle=0.1|, 0.2|, 0.3|, 0.4},{PersonDisplayName=Bo}"
    write_tags(exiftool, f"-RegionInfoMP={{Regions=[{faces}]}}", path)
    assert (boxes(path), read(path).people) == ([("Ann", (40, 20, 40, 60))], ("Bo",))


@pytest.mark.parametrize(
    "data",
    [
        b'<!DOCTYPE x [<!ENTITY e "Ann">]>' + packet(description("&e;")),
        b'<!DOCTYPE x [<!ENTITY e SYSTEM "a.txt">]>' + packet(description("&e;")),
        packet("<own:a>" * 5000 + "</own:a>" * 5000),
        packet(description("Ann"))[:-30],
        packet(regions(*[region("Ann", 0.5, 0.5)] * 1001)),
        packet(bag("d:subject", *range(10_001))),
        b"<html/>",
        b" " * (33 << 20),
    ],
    ids=["entity", "file", "deep", "cut", "many", "keywords", "html", "large"],
)
def test_a_refused_sidecar_is_a_problem_and_spares_the_other_sources(tmp_path, data):
    (tmp_path / "a.xmp").write_bytes(data)
    (tmp_path / "a.txt").write_text("Bo Ek")
    metadata = read(photo(tmp_path / "a.jpg"))
    assert (metadata.caption, metadata.regions, len(metadata.problems)) == ("Bo Ek", (), 1)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp", "a.xmp", "a.json"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_mangled_files_never_crash_the_reader(tmp_path, name):
    xmp = packet(description(CAPTION) + regions(region("Ann", 0.5, 0.5)) + bag("d:subject", "A|B"))
    tags = exif({270: "Ann", 272: "Scan"}, taken="1931:05:24 10:00:00")
    block = iptc(((2, 120), b"Ann"), ((2, 55), b"19310524"))
    tiny, info = Image.new("L", (2, 1)), PngImagePlugin.PngInfo()
    info.add_itxt("XML:com.adobe.xmp", xmp.decode())
    info.add_text("Raw profile type iptc", f"\niptc\n{len(block)}\n{block.hex()}")
    with_iptc(tmp_path / "a.jpg", block, image=tiny, xmp=xmp, exif=tags)
    text_last(photo(tmp_path / "a.png", image=tiny, pnginfo=info, exif=tags))
    photo(tmp_path / "a.tif", image=tiny, tiffinfo={700: xmp, 270: "Ann", 33723: block})
    photo(tmp_path / "a.webp", image=tiny, xmp=xmp, exif=tags)
    (tmp_path / "a.xmp").write_bytes(xmp)
    (tmp_path / "a.json").write_text('{"people":[{"name":"A"}],"photoTakenTime":{"timestamp":"9"}}')
    path, beside = ("a.jpg", [name]) if name in ("a.xmp", "a.json") else (name, [])
    original, chance, survived = (tmp_path / name).read_bytes(), random.Random(0), 0
    for _ in range(150):
        data = bytearray(original)
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.choice(b'\0\1\x80\xff"[9-' + data)
        (tmp_path / name).write_bytes(data)
        try:
            metadata = read_metadata(tmp_path, path, beside)
        except UnreadableFile:
            continue
        survived += 1
        assert all(0 < found.box.area < float("inf") for found in metadata.regions)
    assert survived > 5


def test_windows_keywords_are_read_as_exiftool_writes_them(tmp_path, exiftool):
    Image.new("RGB", (40, 30)).save(tmp_path / "a.jpg")
    keyword = "-XMP-microsoft:LastKeywordXMP=People/Ann Lee"
    subprocess.run([exiftool, "-q", keyword, tmp_path / "a.jpg"], check=True)
    assert read_metadata(tmp_path, "a.jpg").people == ("Ann Lee",)
