"""Photos described in every way that real programs must still see after an export."""

import numpy as np
from PIL import Image, ImageOps

from mildml.archive.metadata.regions import Region
from mildml.archive.scan import scan_photos
from mildml.archive.writing.editing import Names
from mildml.archive.writing.routes import Route
from mildml.geometry import Box
from tests.archive.samples import photo, write_tags

CAPTION, TITLE, CREATOR, RIGHTS = "Zoë at the fair", "Summer", "Ida Rowe", "Rowe estate"
COMMENT = "On the back: 1931"
XMP = [f"-XMP:Description={CAPTION}", f"-XMP:Title={TITLE}", f"-XMP:Creator={CREATOR}"]
XMP += [f"-XMP:Rights={RIGHTS}", "-XMP:Subject=fair", "-XMP:Subject=horses", "-XMP:Rating=4"]
IPTC = ["-CodedCharacterSet=UTF8", f"-Caption-Abstract={CAPTION}", f"-ObjectName={TITLE}"]
IPTC += [f"-By-line={CREATOR}", f"-CopyrightNotice={RIGHTS}", "-Keywords=fair", "-Keywords=horses"]
IPTC += ["-IPTC:City=York", "-IPTC:Credit=County archive", "-IPTC:Sub-location=Green"]
EXIF = [f"-EXIF:ImageDescription={CAPTION}", f"-EXIF:Artist={CREATOR}", f"-EXIF:Copyright={RIGHTS}"]
EXIF += [f"-EXIF:UserComment={COMMENT}"]
SCANNED = ["-EXIF:DateTimeOriginal=2019:03:04 01:00:00", "-EXIF:CreateDate=2019:03:04 01:00:00"]
ZONED = ["-XMP:DateCreated=2019:03:04 01:00:00+09:00", "-XMP:CreateDate=2019:03:04 01:00:00+09:00"]
DESCRIPTIONS = {
    "xmp": XMP,
    "iptc": [*IPTC, *SCANNED],
    "exif": [*EXIF, *SCANNED],
    "zoned": [*XMP, *IPTC, *EXIF, *SCANNED, *ZONED, "-OffsetTimeOriginal=+09:00"],
    "edited": [*XMP, *SCANNED, "-XMP:ModifyDate=2021:05:06 07:08:09+02:00"],
    "redated": [*XMP, *SCANNED, "-XMP:DateCreated=1931:05:24"],
    "day": [*XMP, "-XMP:DateCreated=1931:05:24"],
    "year": [*XMP, *SCANNED, "-XMP:DateCreated=1931"],
}
# Two patches stand for faces. They are not symmetric, so no wrong frame puts a name on its patch.
PATCHES = {"Ann Lee": ((20, 10, 60, 40), "red"), "Bo Ek": ((130, 50, 180, 90), "blue")}


def describe(folder, exiftool):
    """One photo for each description, each in another orientation. Returns their faces, upright."""
    stored = Image.new("RGB", (200, 100), "grey")
    for edges, colour in PATCHES.values():
        stored.paste(colour, edges)
    faces, arguments = {}, []
    for orientation, (kind, tags) in enumerate(DESCRIPTIONS.items(), 1):
        path = photo(folder / f"{kind}.jpg", orientation, stored, quality=95)
        arguments += [*tags, path, "-execute"]
        with Image.open(path) as image:
            faces[path.name] = find_patches(ImageOps.exif_transpose(image))
    write_tags(exiftool, *arguments[:-1], "-common_args", "-overwrite_original")
    return faces


def find_patches(image):
    pixels = np.asarray(image.convert("RGB"), int)
    regions = []
    for name, sign in zip(PATCHES, (1, -1), strict=True):
        rows, columns = np.nonzero(sign * (pixels[..., 0] - pixels[..., 2]) > 120)
        left, top = int(columns.min()), int(rows.min())
        regions.append(
            Region(name, Box(left, top, int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1))
        )
    return regions


def export_faces(folder, faces, *, short=False):
    route = Route(folder, scan_photos(folder), None, short, None)
    for name, regions in faces.items():
        for change in route.plan(name, Names(regions)):
            change.apply()
