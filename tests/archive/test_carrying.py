"""A sidecar stands for the whole photo, so it repeats and follows what the photo says."""

import shutil
from pathlib import Path

import pytest

from mildml.archive.metadata.regions import Region
from mildml.archive.metadata.written import Written
from mildml.errors import UnreadableFile
from mildml.geometry import Box
from tests.archive.samples import (
    Export,
    bag,
    description,
    packet,
    photo,
    read,
    read_tags,
    region,
    regions,
    write_tags,
)

ANN, BO = Region("Ann Lee", Box(20, 20, 40, 20)), Region("Bo Ek", Box(120, 60, 40, 20))


@pytest.fixture
def export(tmp_path):
    return Export(photo(tmp_path / "a.jpg"))


def earlier_export(folder, name):
    """A photo into which release 0.1.0 wrote ANN and BO, with the log that it kept."""
    shutil.copytree(Path(__file__).with_name("release-0.1"), folder, dirs_exist_ok=True)
    export = Export(folder / f"{name}.jpg")
    export.log = Written.from_json((folder / f"{name}.written").read_text())
    return export


def test_copies_follow_the_photo_unless_they_were_edited_or_deleted(export, exiftool):
    def describe(caption, *keywords, rating):
        photo(export.path, xmp=packet(description(caption) + bag("d:subject", *keywords), rating))

    describe("Fair", "horses", "tents", rating='xap:Rating="4" xap:Label="Red" own:key="v"')
    export(ANN)
    assert "own:key" in export.sidecar.read_text() and not export(ANN).changed
    write_tags(
        exiftool, "-Rating=1", "-Label=", "-Subject-=tents", "-Subject+=mine", export.sidecar
    )
    describe("Picnic", "tents", "cake", rating='xap:Rating="5" xap:Label="Red"')
    assert (read(export.path).caption, read(export.path).keywords) == (
        "Picnic",
        ("mine", "tents", "cake"),
    )
    assert export(ANN).changed and not export(ANN).changed
    (tags,) = read_tags(exiftool, export.sidecar)
    assert (tags["Description"], tags["Rating"], tags["Subject"]) == ("Picnic", 1, ["mine", "cake"])
    assert not {"Label", "Key"} & tags.keys()


def test_a_sidecar_keeps_nothing_of_the_photo_that_had_its_place(export):
    body = description("Fair") + regions(region("Cy", 0.5, 0.5)) + bag("ext:PersonInImage", "Cy")
    photo(export.path, xmp=packet(body))
    export(ANN)
    photo(export.path)
    assert (read(export.path).caption, export.evidence()) == ("", ([], (), ()))
    export(ANN)
    assert not any(word in export.sidecar.read_text() for word in ("Fair", "Cy"))


def test_a_copied_caption_does_not_outrank_a_text_file(export):
    photo(export.path, xmp=packet(description("Scan of album 3")))
    export.path.with_suffix(".txt").write_text("Ann Lee")
    export(ANN)
    assert "album 3" in export.sidecar.read_text() and read(export.path).caption == "Ann Lee"


def test_sources_that_disagree_all_survive(export, exiftool):
    tags = ["-XMP:Description=Fair", "-XMP:Subject=horses", "-Caption-Abstract=Picnic"]
    tags += ["-Keywords=tents", "-EXIF:ImageDescription=Fa", "-Artist=Ida Rowe; Leo Marsh"]
    write_tags(exiftool, *tags, "-XMP:DateCreated=1931", export.path)
    export(ANN)
    (tags,) = read_tags(exiftool, export.sidecar)
    assert (tags["Description"], tags["Subject"]) == ("Fair", ["horses", "tents"])
    assert (tags["Creator"], tags["CircaDateCreated"]) == (["Ida Rowe", "Leo Marsh"], 1931)
    assert tags["OtherValues"] == ["description: Picnic", "DateCreated: 1931"]


def test_darktables_history_is_not_applied_twice(export):
    history = 'xmlns:darktable="http://darktable.sf.net/" darktable:history_end="3"'
    photo(export.path, xmp=packet(description("Fair"), history))
    export(ANN)
    assert "darktable" not in export.sidecar.read_text()


def test_no_sidecar_is_made_that_would_hide_damaged_metadata(export):
    photo(export.path, xmp=packet(description("Fair"))[:-30])
    with pytest.raises(UnreadableFile, match="would hide"):
        export(ANN)


@pytest.mark.parametrize("size", [(100, 200), (300, 100)], ids=["upright", "cropped"])
def test_a_users_region_is_never_moved_and_ours_is_in_the_stored_frame(tmp_path, exiftool, size):
    export = Export(
        photo(tmp_path / "a.jpg", 6, xmp=packet(regions(region("Cy", 0.2, 0.7), size=size)))
    )
    face = Region("Ann Lee", Box(60, 120, 20, 40))
    export(face)
    assert not export(face).changed
    original, sidecar = (
        tags["RegionInfo"] for tags in read_tags(exiftool, export.path, export.sidecar)
    )
    ours = sidecar["RegionList"].pop()
    assert sidecar == original and (ours["Area"]["X"], ours["Area"]["Y"]) == (0.7, 0.3)
    assert export().removed == ["Ann Lee"]


@pytest.mark.parametrize("marks_dropped", [False, True])
def test_a_sidecar_of_release_0_1_is_repaired(tmp_path, exiftool, marks_dropped):
    export = earlier_export(tmp_path, "sidecar")
    if marks_dropped:
        export.drop_custom_fields()
    assert "Fair" not in export.sidecar.read_text()
    assert export.evidence() == (["Cy"], (), ("horses",))
    change = export(ANN, BO)
    assert change.changed and not (change.added or change.removed or export(ANN, BO).changed)
    (tags,) = read_tags(exiftool, export.sidecar)
    assert (tags["Description"], tags["Subject"]) == ("Fair", ["horses"])
    assert export(ANN).removed == ["Bo Ek"] and export.evidence() == (["Cy"], (), ("horses",))


def test_what_release_0_1_embedded_is_known_and_taken_back(tmp_path, exiftool):
    export = earlier_export(tmp_path, "embedded")
    assert export.evidence() == ([], (), ()) and not export(ANN, BO, embed=True).changed
    assert export(ANN, embed=True).removed == ["Bo Ek"]
    assert b"Bo Ek" not in export.path.read_bytes()
