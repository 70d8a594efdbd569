import numpy as np
import pytest
import tifffile

from mildml.archive.images.pixels import open_photo
from mildml.archive.metadata.photo import read_metadata
from mildml.errors import UnreadableFile
from tests.archive.samples import description, packet

Y, X = np.mgrid[:43, :64]
COLOUR = np.dstack([X * 4, Y * 6, (X + Y) * 2]).astype(np.uint8)
COLOUR[0, :2] = [0], [255]
GREY = COLOUR[..., :1]
OPAQUE = np.full_like(GREY, 255)
PLANAR = {"planarconfig": "separate"}
# Stored values, what they show, and how the file says so.
LAYOUTS = {
    "grey": (GREY, GREY, {"photometric": "minisblack"}),
    "white is zero": (255 - GREY, GREY, {"photometric": "miniswhite"}),
    "colour": (COLOUR, COLOUR, {"photometric": "rgb"}),
    "infrared": (np.dstack([COLOUR, GREY]), COLOUR, {"photometric": "rgb", "extrasamples": [0]}),
    "planar": (np.moveaxis(COLOUR, 2, 0), COLOUR, {"photometric": "rgb", **PLANAR}),
    "alpha": (np.dstack([GREY, OPAQUE]), GREY, {"photometric": "minisblack", "extrasamples": [2]}),
    "planar alpha": (
        np.stack([GREY, OPAQUE]),
        GREY,
        {"photometric": "minisblack", "extrasamples": [1], **PLANAR},
    ),
}


def write(path, layout, dtype, compression, thumbnail=None, **options):
    values, _, tags = LAYOUTS[layout]
    white = 1 if "f" in dtype else np.iinfo(dtype).max
    values = (values.squeeze() * (white / 255)).astype(dtype)
    with tifffile.TiffWriter(path, byteorder=dtype[0] if dtype[0] == ">" else "<") as file:
        if thumbnail is not None:
            file.write(COLOUR[::4, ::4], **thumbnail)
        deflate = "zlib" if compression == "deflate" else None
        file.write(values, compression=deflate, metadata=None, **tags, **options)
    if compression == "lzw":
        compress_with_lzw(path)
    return path


def compress_with_lzw(path):
    """The least that a decoder accepts: each byte as a code of 9 bits, and frequent resets."""
    with tifffile.TiffFile(path, mode="r+b") as file:
        page = file.pages[-1].pages[0] if file.pages[-1].subifds else file.pages[-1]
        content, offsets, counts = path.read_bytes(), [], []
        for offset, count in zip(page.dataoffsets, page.databytecounts, strict=True):
            strip = content[offset : offset + count]
            codes = [c for i in range(0, count, 200) for c in (256, *strip[i : i + 200])] + [257]
            bits = np.array(codes)[:, None] >> np.arange(8, -1, -1) & 1
            offsets.append(file.filehandle.seek(0, 2))
            counts.append(file.filehandle.write(np.packbits(bits).tobytes()))
        page.tags["StripOffsets"].overwrite(offsets)
        page.tags["StripByteCounts"].overwrite(counts)
        page.tags["Compression"].overwrite(5)


def shows(path, expected):
    return np.abs(open_photo(path).pixels().astype(int) - expected).max() <= 1


@pytest.mark.parametrize("compression", [None, "deflate", "lzw"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_and_depth_shows_the_same_picture(tmp_path, layout, compression):
    for dtype in ("u1", "u2", ">u2", "u4", "f2", "f4", "f8"):
        path = write(tmp_path / f"{dtype.replace('>', 'big')}.tif", layout, dtype, compression)
        deep, awkward = dtype in ("u4", "f4", "f8"), "planar" in layout or "alpha" in layout
        if compression == "lzw" and (dtype == "f2" or (deep and awkward)):
            with pytest.raises(UnreadableFile, match="imagecodecs"):
                open_photo(path).pixels()
        else:
            assert shows(path, LAYOUTS[layout][1]), dtype


@pytest.mark.parametrize("compression", [None, "deflate", "lzw"])
@pytest.mark.parametrize(("layout", "dtype"), [("grey", "u2"), ("alpha", "u2"), ("colour", "f4")])
def test_each_decoder_turns_the_photo_once(tmp_path, layout, dtype, compression):
    for orientation, quarters in ((3, 2), (6, -1), (8, 1)):
        tags = [(274, "H", 1, orientation)]
        path = write(tmp_path / f"{orientation}.tif", layout, dtype, compression, extratags=tags)
        assert shows(path, np.rot90(LAYOUTS[layout][1], quarters))


@pytest.mark.parametrize("compression", [None, "lzw"])
@pytest.mark.parametrize("layout", ["colour", "alpha"])
@pytest.mark.parametrize("thumbnail", [{"subfiletype": 1}, {"subfiletype": 1, "subifds": 1}, {}])
def test_a_thumbnail_on_the_first_page_is_passed_over(tmp_path, thumbnail, layout, compression):
    path = write(tmp_path / "a.tif", layout, "u2", compression, thumbnail)
    assert shows(path, LAYOUTS[layout][1])


def test_of_two_full_pages_the_first_is_the_photo(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(COLOUR[:-2, :-2])
        file.write(255 - COLOUR)
    assert shows(tmp_path / "a.tif", COLOUR[:-2, :-2])


def test_a_layout_that_pillow_refuses_keeps_its_caption(tmp_path):
    xmp = packet(description("Ada Byron at home"))
    write(tmp_path / "a.tif", "alpha", "u2", None, extratags=[(700, "B", len(xmp), xmp)])
    assert read_metadata(tmp_path, "a.tif").caption == "Ada Byron at home"


def test_a_small_file_that_claims_endless_channels_is_refused(tmp_path):
    path = write(tmp_path / "a.tif", "grey", "f8", "deflate")
    with tifffile.TiffFile(path, mode="r+b") as file:
        for tag, value in (("SamplesPerPixel", 60_000), ("ImageWidth", 60_000)):
            file.pages.first.tags[tag].overwrite(value)
    with pytest.raises(UnreadableFile, match="2 GiB, unpacked"):
        open_photo(path)
