import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image

from mildml.archive.images.formats import MAX_FILE_BYTES, SUFFIXES, photo_format
from mildml.archive.images.pixels import open_photo
from mildml.errors import UnreadableFile
from tests.vision.scenes import dng, pair, save_turned


@pytest.fixture(scope="module")
def upright():
    return pair()[0].crop((0, 0, 317, 197))  # no multiple of any reduction


def gap(pixels, expected):
    assert pixels.dtype == np.uint8
    return np.abs(pixels.astype(int) - np.asarray(expected)).mean()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    "suffix", [".jpg", ".png", ".tif", ".lzw.tif", ".webp", ".heic", ".avif", ".dng"]
)
def test_every_orientation_comes_out_upright(tmp_path, upright, suffix, orientation):
    path = tmp_path / f"photo{suffix}"
    options = {"compression": "tiff_lzw"} if "lzw" in suffix else {}
    save_turned(upright, path, orientation, **options)
    picture = open_photo(path)
    assert (picture.width, picture.height, picture.orientation) == (317, 197, orientation)
    part = picture.window(2, (10, 5, 70, 60))
    assert gap(part, upright.reduce(2).crop((10, 5, 70, 60))) < 8
    assert np.array_equal(part, picture.window(2)[5:60, 10:70])
    assert gap(picture.pixels(), upright) < 3
    for turn in (90, 180, 270):
        assert gap(picture.turned(turn).pixels(), np.rot90(picture.pixels(), -turn // 90)) == 0


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_heic_file_is_turned_by_its_own_boxes_with_no_exif(tmp_path, upright, orientation):
    path = tmp_path / "a.heic"
    save_turned(upright.crop((0, 0, 96, 64)), path, orientation)
    path.write_bytes(path.read_bytes().replace(b"Exif", b"none"))
    picture = open_photo(path)
    assert (picture.width, picture.height, picture.orientation) == (96, 64, orientation)


@pytest.mark.parametrize("orientation", [3, 6])
def test_a_turned_uncompressed_grey_scan(tmp_path, upright, orientation):
    save_turned(upright.convert("L"), tmp_path / "scan.tif", orientation)
    assert gap(open_photo(tmp_path / "scan.tif").pixels(), upright.convert("L").convert("RGB")) == 0


@pytest.mark.parametrize(
    ("name", "dtype", "white"),
    [
        ("a.png", "<u2", 65535),
        ("a.tif", "<u2", 65535),
        ("a.tif", ">u2", 65535),
        ("a.tif", "<i4", 65535),
        ("a.tif", "<f4", 1),
    ],
)
def test_deep_grey_keeps_its_tones(tmp_path, name, dtype, white):
    ramp = np.tile(np.arange(256), (8, 1))
    Image.fromarray((ramp * white / 255).astype(dtype)).save(tmp_path / name)
    assert gap(open_photo(tmp_path / name).pixels(), ramp[..., None]) == 0


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "CMYK"), ("a.tif", "CMYK"), ("a.png", "P"), ("a.png", "LA"), ("a.webp", "RGBA")],
)
def test_colour_modes(tmp_path, upright, name, mode):
    converted = upright.convert(mode)
    converted.save(tmp_path / name, quality=95)
    assert gap(open_photo(tmp_path / name).pixels(), converted.convert("RGB")) < 2


def test_what_is_transparent_shows_white(tmp_path):
    Image.new("RGBA", (9, 9), (0, 0, 0, 0)).save(tmp_path / "alpha.png")
    Image.new("P", (9, 9)).save(tmp_path / "palette.png", transparency=0)
    for path in tmp_path.iterdir():
        assert open_photo(path).pixels().min() == 255


def test_pixels_shrink_to_fit_and_never_grow(tmp_path, upright):
    upright.save(tmp_path / "a.jpg")
    picture = open_photo(tmp_path / "a.jpg")
    assert gap(picture.pixels(100), upright.resize((100, 62))) < 3
    assert picture.pixels(1000).shape == (197, 317, 3)


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (3, 3000)])
def test_slivers(tmp_path, size):
    Image.new("RGB", size, "white").save(tmp_path / "a.jpg")
    assert open_photo(tmp_path / "a.jpg").pixels(100).min() == 255


@pytest.mark.parametrize("progressive", [False, True])
def test_a_truncated_jpeg_gives_what_survives(tmp_path, upright, progressive):
    path = tmp_path / "a.jpg"
    upright.save(path, quality=95, progressive=progressive)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert gap(open_photo(path).pixels()[:80], np.asarray(upright)[:80]) < 3


@pytest.mark.parametrize("name", ["a.jpg", "a.heic", "a.tif", "a.nef", "a"])
@pytest.mark.parametrize("format", SUFFIXES)
def test_content_counts_and_not_the_suffix(tmp_path, upright, format, name):
    sample = upright.crop((30, 20, 94, 84))
    if format == "HEIF":
        pillow_heif.from_pillow(sample).save(tmp_path / name)
    else:
        sample.save(tmp_path / name, format)
    assert photo_format(tmp_path / name) == format
    assert gap(open_photo(tmp_path / name).pixels(), sample) < 4


@pytest.mark.parametrize("name", ["a.tif", "a.jpg"])
def test_raw_data_under_another_suffix(tmp_path, upright, name):
    (tmp_path / name).write_bytes(dng(upright, 1))
    assert photo_format(tmp_path / name) == "RAW"
    assert gap(open_photo(tmp_path / name).pixels(), upright) < 3


def test_a_png_with_a_large_profile(tmp_path, upright):
    upright.save(tmp_path / "a.png", icc_profile=bytes(3_000_000))
    assert gap(open_photo(tmp_path / "a.png").pixels(), upright) == 0


def test_damaged_exif_does_not_spoil_the_pixels(tmp_path, upright):
    upright.save(tmp_path / "a.jpg", exif=b"Exif\0\0rubbish")
    assert gap(open_photo(tmp_path / "a.jpg").pixels(), upright) < 3


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.jpg", b"", "empty"),
        ("a.jpg", b"<html>Not found</html>", "not an image"),
        ("a.jpg", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not read PostScript"),
        ("a.jxl", b"\xff\x0a" + bytes(99), "does not read JPEG XL"),
        ("a.tga", bytes(99), "does not read Targa"),
        ("a.tif", b"II*\0" + bytes(99), "damaged"),
        ("a.nef", bytes(5000), "RAW"),
        ("a.dng", dng(None, 1), "no embedded preview"),
    ],
    ids=["empty", "html", "postscript", "jxl", "targa", "tiff", "raw", "no preview"],
)
def test_what_is_no_photo_is_refused_with_a_reason(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UnreadableFile, match=reason):
        open_photo(tmp_path / name)


def claim_size(path, width, height):
    Image.new("RGB", (8, 8)).save(path)
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    path.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory the Linux way")
def test_limits_hold_under_a_memory_cap(tmp_path):
    claim_size(tmp_path / "1.png", 17_000, 17_000)
    claim_size(tmp_path / "2.png", 10**6, 10**6)
    claim_size(tmp_path / "3.png", 16_000, 16_000)
    with (tmp_path / "4.tif").open("wb") as sparse:
        sparse.truncate(MAX_FILE_BYTES + 1)
    os.mkfifo(tmp_path / "5.jpg")
    script = """
import pathlib, resource
from mildml.archive.images.pixels import UnreadableFile, open_photo
resource.setrlimit(resource.RLIMIT_AS, (700 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in sorted(pathlib.Path().iterdir()):
    try:
        open_photo(path).pixels(100)
    except UnreadableFile as error:
        print(error)
"""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command, cwd=tmp_path, env=environment, text=True) == (
        "larger than the limit of 260 megapixels\n"
        "larger than the limit of 260 megapixels\n"
        "not enough memory to decode it\n"
        "larger than the limit of 2 GiB\n"
        "not a regular file\n"
    )


@pytest.mark.parametrize("reduction", [1, 2, 4, 8, 16, 32])
@pytest.mark.parametrize("layout", ["colour", "grey", "deep grey", "premultiplied", "heic"])
def test_the_pixels_behind_stored_fingerprints_never_change(tmp_path, layout, reduction):
    """Release 0.1.0 made 8-bit RGB with Pillow, and took its `reduce` of that."""
    deep = np.random.default_rng(0).integers(0, 65536, (75, 101, 4), np.uint16)
    values, path = (deep >> 8).astype(np.uint8), tmp_path / "photo"
    if layout == "heic":
        pillow_heif.from_pillow(Image.fromarray(values[..., :3])).save(path)
        whole = pillow_heif.open_heif(path).to_pillow()
    elif layout == "deep grey":
        tifffile.imwrite(path, deep[..., 0])
        whole = Image.fromarray((deep[..., 0] / 257).round().astype(np.uint8))
    elif layout == "premultiplied":
        tifffile.imwrite(path, values, photometric="rgb", extrasamples=[1])
        with Image.open(path) as image:
            whole = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    else:
        whole = Image.fromarray(values[..., :3] if layout == "colour" else values[..., 0])
        whole.save(path, "TIFF")
    assert gap(open_photo(path).window(reduction), whole.convert("RGB").reduce(reduction)) == 0
