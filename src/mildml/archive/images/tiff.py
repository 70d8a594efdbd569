"""TIFF files: which page is the photo, and which library reads that page right.

Pillow refuses or misreads several layouts. tifffile reads any layout, but LZW only with a package
of 80 MB. OpenCV has LZW, and reads most of the layouts that Pillow does not.
"""

import io
import logging
import struct
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, TiffImagePlugin
from tifffile import EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG, SAMPLEFORMAT, TIFF, TiffFile, TiffPage

from mildml.archive.images.formats import MAX_FILE_BYTES, MAX_PIXELS
from mildml.archive.images.raster import Raster, Samples, Source, loaded
from mildml.errors import UnreadableFile

_PAGES_SEARCHED = 16
_LARGEST_THUMBNAIL = 320  # when a larger page follows and the file does not say which is which
_GREY_OR_RGB = PHOTOMETRIC.MINISWHITE, PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB
_SENSOR_DATA = PHOTOMETRIC.CFA, PHOTOMETRIC.LINEAR_RAW
_ALPHA = (EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,)
_OLD_JPEG = 6

logging.getLogger("tifffile").disabled = True  # it logs each oddity to standard error


def holds_raw_data(path: Path, raw_suffix: bool) -> bool:
    """Most RAW formats are TIFF files. Not all mark their sensor data, but all name a camera."""
    with suppress(Exception), TiffFile(path) as file:
        first = file.pages.first
        marked = first.is_dng or any(page.photometric in _SENSOR_DATA for page in _pages(file))
        return marked or (raw_suffix and "Make" in first.tags)
    return raw_suffix


def open_tiff(path: Path) -> Source:
    with TiffFile(path) as file:
        page = _main_page(file)
        orientation = page.tags.valueof("Orientation") or file.pages.first.tags.valueof(
            "Orientation"
        )
        orientation = int(orientation) if orientation in range(1, 9) else 1
        size = page.imagewidth, page.imagelength
        # Few pixels can still hold thousands of channels. Too many pixels are refused later.
        if page.nbytes > MAX_FILE_BYTES and size[0] * size[1] <= MAX_PIXELS:
            raise UnreadableFile(f"larger than the limit of {MAX_FILE_BYTES >> 30} GiB, unpacked")
        other = _by_pillow if _suits_pillow(page) else _by_opencv
        decode = _by_tifffile if _suits_tifffile(page) else other
        return Source(size, orientation, orientation, partial(decode, path))


def _pages(file: TiffFile) -> list[TiffPage]:
    pages = [page.aspage() for page in islice(file.pages, _PAGES_SEARCHED)]
    return pages + [page.aspage() for page in islice(pages[0].pages or (), _PAGES_SEARCHED)]


def _main_page(file: TiffFile) -> TiffPage:
    """The first page, unless that is a thumbnail."""
    first = file.pages.first
    if not first.is_reduced and max(first.imagewidth, first.imagelength) > _LARGEST_THUMBNAIL:
        return first
    pages = [page for page in _pages(file) if not page.is_mask]
    largest = max(pages, key=lambda page: page.imagewidth * page.imagelength, default=first)
    return largest if first.is_reduced or largest.imagewidth >= 2 * first.imagewidth else first


def _suits_tifffile(page: TiffPage) -> bool:
    if page.photometric not in _GREY_OR_RGB or page.bitspersample not in (8, 16, 32, 64):
        return False
    # It is also the quickest way to a plain file, but leaves colours multiplied by their alpha.
    plain = page.compression == 1 and page.extrasamples != (EXTRASAMPLE.ASSOCALPHA,)
    wanted = plain or not _suits_pillow(page)
    codecs = page.compression in TIFF.DECOMPRESSORS and page.predictor in TIFF.UNPREDICTORS
    return wanted and codecs


def _suits_pillow(page: TiffPage) -> bool:
    if page.photometric not in _GREY_OR_RGB or page.compression == _OLD_JPEG:
        return True
    if page.bitspersample > 16 or page.sampleformat != SAMPLEFORMAT.UINT:
        return False
    if page.photometric == PHOTOMETRIC.RGB:
        return page.planarconfig == PLANARCONFIG.CONTIG
    negative = page.photometric == PHOTOMETRIC.MINISWHITE and page.bitspersample > 8
    return page.samplesperpixel == 1 and not negative


def _by_tifffile(path: Path, _: int) -> tuple[Raster, int]:
    with TiffFile(path) as file:
        page = _main_page(file)
        values: NDArray[Any]
        if page.is_contiguous and page.predictor == 1 and page.fillorder == 1:
            assert page.dtype
            if page.dataoffsets[0] + page.nbytes > file.filehandle.size:
                raise UnreadableFile("a damaged TIFF file: it is cut short")
            dtype = page.dtype.newbyteorder(file.byteorder)
            values = np.memmap(path, dtype, "r", page.dataoffsets[0], page.shaped)
        else:
            values = page.asarray(squeeze=False, maxworkers=1)
    values = np.moveaxis(values[:, 0, ..., 0], 0, 2) if len(values) > 1 else values[0, 0]
    colours = 3 if page.photometric == PHOTOMETRIC.RGB else 1
    # A scanner's fourth channel may be infrared.
    channels = colours + (page.extrasamples[:1] in _ALPHA)
    return Samples(values[..., :channels], page.photometric == PHOTOMETRIC.MINISWHITE), 1


def _by_pillow(path: Path, _: int) -> tuple[Raster, int]:
    with _plain_file(path) as file:
        image = TiffImagePlugin.TiffImageFile(file)
        image.getexif()[ExifTags.Base.Orientation] = 1  # or Pillow would follow one in XMP
        return loaded(image), 1


def _by_opencv(path: Path, _: int) -> tuple[Raster, int]:
    import cv2

    with TiffFile(path) as file:
        page = _main_page(file)
    # In colour, libtiff converts any layout of 8 or 16 bits. Deeper numbers come as stored.
    deep = page.bitspersample > 16
    flags = cv2.IMREAD_UNCHANGED if deep else cv2.IMREAD_COLOR
    with _plain_file(path) as stream:
        content = np.frombuffer(stream.read(), np.uint8)
    scrambled = deep and page.planarconfig == PLANARCONFIG.SEPARATE and page.samplesperpixel > 1
    values = None if scrambled else cv2.imdecode(content, flags)
    if values is None:
        raise UnreadableFile(
            "a damaged TIFF, or a rare compressed one that needs `pip install imagecodecs`"
        )
    inverted = deep and page.photometric == PHOTOMETRIC.MINISWHITE
    return Samples(np.atleast_3d(values)[..., 2::-1], inverted), 1


def _plain_file(path: Path) -> IO[bytes]:
    """The file, or a copy in memory that starts at the main page and asks for no turn.

    Neither Pillow nor OpenCV can be sent to a page that hangs below another, and both hold a scan
    twice to turn it.
    """
    with TiffFile(path) as file:
        page, layout = _main_page(file), file.tiff
        patches = {}
        if page.offset != file.pages.first.offset:
            patches[layout.offsetsize] = struct.pack(layout.offsetformat, page.offset)
        if (tag := page.tags.get("Orientation")) and tag.value != 1:
            patches[tag.valueoffset] = struct.pack(file.byteorder + tag.dataformat, 1)
    if not patches:
        return path.open("rb")
    copy = io.BytesIO(path.read_bytes())
    for offset, content in patches.items():
        copy.seek(offset)
        copy.write(content)
    copy.seek(0)
    return copy
