"""exiv2 and darktable see our names, and all that they saw before there was a sidecar."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from mildml.archive.metadata.regions import Region
from mildml.geometry import Box
from tests.archive.described import CAPTION, describe, export_faces
from tests.archive.samples import read_tags

# West of the dates' zone and of Greenwich, so that a date which exiv2 moves falls on another day.
ZONE = {"TZ": "EST5", "LC_ALL": "C.UTF-8"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, exiftool):
    folder = tmp_path_factory.mktemp("tools")
    faces = describe(folder / "plain", exiftool)
    export_faces(shutil.copytree(folder / "plain", folder / "ours"), faces)
    return folder


def exiv2_tags(exiv2, path):
    """For a sidecar, these include the EXIF and IPTC values that digiKam puts over the photo's."""
    lines = subprocess.check_output([exiv2, "-q", "-PEIXkv", path], env=ZONE, text=True)
    tags = {}
    for key, _, value in (line.partition(" ") for line in lines.splitlines()):
        tags.setdefault(key, set()).add(
            value.strip().removeprefix("charset=Ascii ").removeprefix("charset=Unicode ")
        )
    return tags


def test_exiv2_finds_in_the_sidecar_all_that_digikam_would_drop(folder, exiv2):
    replaced = ("Xmp.dc.", "Xmp.xmp.Rating", "Iptc.Application2.", "Exif.Image.ImageDescription")
    replaced += ("Exif.Image.Artist", "Exif.Image.Copyright")
    for path in (folder / "ours").glob("*.jpg"):
        own, sidecar = exiv2_tags(exiv2, path), exiv2_tags(exiv2, f"{path}.xmp")
        own.pop("Iptc.Application2.RecordVersion", None)
        at_risk = {key: value for key, value in own.items() if key.startswith(replaced)}
        assert len(at_risk) >= 3 and at_risk.items() <= sidecar.items()
        keys = ("Name", "Area/stArea:x", "Area/stArea:y")
        second = [sidecar[f"Xmp.mwg-rs.Regions/mwg-rs:RegionList[2]/mwg-rs:{key}"] for key in keys]
        assert second == [{"Bo Ek"}, {"0.775000"}, {"0.700000"}]
        assert "Xmp.tiff.Orientation" not in sidecar
        dates = {
            key: value for key, value in sidecar.items() if ".DateTime" in key and key[0] == "E"
        }
        if path.stem in ("day", "redated"):
            assert dates == {"Exif.Photo.DateTimeOriginal": {"1931:05:24 00:00:00"}}
        else:
            assert all(own.get(key, value) == value for key, value in dates.items())


def test_darktable_keeps_every_field_and_date_and_passes_the_names_on(folder, darktable, exiftool):
    home, out = folder / "home", folder / "out"
    imports = ["--import", folder / "plain", "--import", folder / "ours"]
    settings = ["--disable-opencl", "--conf", "plugins/darkroom/workflow=none"]
    subprocess.run(
        [darktable, *imports, out / "$(ROLL_NAME)-$(FILE_NAME).jpg", "--core", *settings],
        env={"HOME": str(home), "PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"} | ZONE,
        check=True,
        capture_output=True,
        timeout=300,
    )
    plain, ours = (read_tags(exiftool, *sorted(out.glob(f"{k}-*"))) for k in ("plain", "ours"))
    assert len(plain) == len(ours) == 8
    fields = ("Title", "Creator", "Rights", "Subject", "Rating", "DateTimeOriginal")
    for before, after in zip(plain, ours, strict=True):
        seen = {key: before[key] for key in fields if key in before}
        assert len(seen) >= 3 and seen.items() <= after.items()
        assert (after["Description"], after["PersonInImage"]) == (CAPTION, ["Ann Lee", "Bo Ek"])


def test_a_team_photo_leaves_darktable_able_to_use_its_sidecar(tmp_path, darktable, exiftool):
    photo, out = tmp_path / "photos" / "team.jpg", tmp_path / "out.jpg"
    photo.parent.mkdir()
    Image.new("RGB", (240, 40)).save(photo)
    sidecar = f"{photo}.xmp"
    subprocess.run([exiftool, "-q", "-XMP:Title=Works XI", sidecar], check=True)
    own = 'rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="5"'
    Path(sidecar).write_text(Path(sidecar).read_text().replace("rdf:about=''", own, 1))
    names = [f"Ann {letter}ee" for letter in "BCDFGHJKLMN"]
    faces = [Region(name, Box(20 * n, 10, 15, 15)) for n, name in enumerate(names)]
    export_faces(photo.parent, {photo.name: faces})
    subprocess.run(
        [darktable, photo, out, "--core", "--disable-opencl"],
        env={"HOME": str(tmp_path), "PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"} | ZONE,
        check=True,
        capture_output=True,
        timeout=300,
    )
    (tags,) = read_tags(exiftool, out)
    assert (tags["Title"], tags["PersonInImage"]) == ("Works XI", names)
