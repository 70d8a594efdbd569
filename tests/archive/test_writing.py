import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from mildml.archive.metadata.regions import Region
from mildml.archive.writing.editing import Names
from mildml.archive.writing.embed import apply_changes, plan_embedding
from mildml.archive.writing.sidecar import plan_sidecar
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
from tests.vision.scenes import save_turned

ANN = Region("Ann Lee", Box(20, 20, 40, 20))  # centred at 0.2, 0.3
BO = Region("Bo Ek", Box(120, 60, 40, 20))  # 0.7, 0.7


@pytest.fixture
def export(tmp_path):
    return Export(photo(tmp_path / "a.jpg"))


def names(tags):
    return [item.get("Name") for item in tags.get("RegionInfo", {}).get("RegionList", [])]


@pytest.mark.parametrize("embed", [False, True], ids=["sidecar", "embedded"])
def test_exiftool_finds_each_region_on_its_pixels_in_all_orientations(tmp_path, exiftool, embed):
    stored = Image.new("RGB", (200, 100))
    stored.paste("white", (20, 10, 60, 40))
    changes = []
    for suffix in ("jpg", "png", "tif", "webp", "heic", "dng"):
        for orientation in range(1, 9):
            turned = stored.copy()
            turned.getexif()[274] = orientation
            upright = ImageOps.exif_transpose(turned)
            name = f"{orientation}.{suffix}"
            save_turned(Image.fromarray(np.asarray(upright)), tmp_path / name, orientation)
            left, top, right, bottom = upright.getbbox()
            faces = [Region("Ann", Box(left, top, right - left, bottom - top))]
            changes.append(
                plan_embedding(tmp_path, name, (), Names(faces), tmp_path / "backups")
                if embed
                else plan_sidecar(tmp_path, name, (), Names(faces))
            )
    assert [error for _, error in apply_changes(changes)] == [None] * 48
    area = {"X": 0.2, "Y": 0.25, "W": 0.2, "H": 0.3, "Unit": "normalized"}
    for tags in read_tags(exiftool, *(change.path for change in changes)):
        assert tags["PersonInImage"] == ["Ann"]
        assert tags["RegionInfo"] == {
            "AppliedToDimensions": {"W": 200, "H": 100, "Unit": "pixel"},
            "RegionList": [{"Name": "Ann", "Type": "Face", "Area": area}],
        }


@given(
    orientation=st.integers(1, 8),
    corner=st.tuples(st.floats(0, 60), st.floats(0, 60)),
    size=st.tuples(st.floats(1, 40), st.floats(1, 40)),
    name=st.text(st.characters(categories=["Lu", "Lo", "P", "Sm"]), min_size=1).map("<&{}".format),
)
def test_regions_round_trip_and_are_never_evidence(
    tmp_path_factory, orientation, corner, size, name
):
    export = Export(photo(tmp_path_factory.mktemp("trip") / "a.jpg", orientation))
    face = Region(name, Box(*corner, *size))
    (written,) = export(face).added
    assert read(export.path).regions == read(export.path).people == ()
    assert not export(face).changed
    export.drop_custom_fields()
    (found,) = read(export.path).regions
    assert (found.name, found.box) == (written, pytest.approx(face.box, abs=0.01))
    assert export.evidence() == ([], (), ())
    assert export().removed == [written]
    assert read(export.path).regions == read(export.path).people == ()


def test_nothing_is_written_when_nothing_changes(export):
    assert not export().changed and not export.sidecar.exists()
    export(ANN)
    os.utime(export.sidecar, (0, 0))
    assert not export(ANN).changed
    assert export.sidecar.stat().st_mtime == 0


def test_embedding_the_same_names_leaves_the_sidecar_up_to_date(export, exiftool):
    export(ANN, BO)
    export(ANN, BO, embed=True)
    assert not export(ANN, BO).changed
    export(ANN)
    assert not export(ANN).changed
    assert names(read_tags(exiftool, export.sidecar)[0]) == ["Ann Lee"]
    assert export(ANN, embed=True).removed == ["Bo Ek"]
    assert not export(ANN).changed
    assert export.evidence() == ([], (), ())


def test_an_existing_sidecar_keeps_all_that_is_not_ours(export, exiftool):
    theirs = regions(
        region("", 0.9, 0.1), region("Cy", 0.5, 0.5), region("Rex", 0.1, 0.9, kind="Pet")
    )
    body = (
        description("Fair")
        + bag("ext:PersonInImage", "Ann Lee")
        + "<!--note--><own:key>v</own:key>"
    )
    export.sidecar.write_bytes(packet(body + theirs, 'xap:Rating="4"'))
    export(ANN, BO)
    (tags,) = read_tags(exiftool, export.sidecar)
    assert names(tags) == ["Cy", "Rex", "Ann Lee", "Bo Ek", None]
    assert export.evidence() == (["Cy", ""], ("Ann Lee",), ())
    assert export().removed == ["Ann Lee", "Bo Ek"]
    (tags,) = read_tags(exiftool, export.sidecar)
    assert (names(tags), tags["PersonInImage"]) == (["Cy", "Rex", None], ["Ann Lee"])
    assert (tags["Description"], tags["Rating"], tags["Key"]) == ("Fair", 4, "v")
    assert "<!--note-->" in export.sidecar.read_text()


def test_embedded_regions_are_carried_over_and_followed(export, exiftool):
    def embed(*items):
        photo(export.path, xmp=packet(regions(*items) + bag("ext:PersonInImage", "Cy")))

    embed(region("Cy", 0.5, 0.5))
    export(ANN)
    (tags,) = read_tags(exiftool, export.sidecar)
    assert (names(tags), tags["PersonInImage"]) == (["Cy", "Ann Lee"], ["Cy", "Ann Lee"])
    embed(region("Di", 0.5, 0.5))
    assert export.evidence()[0] == ["Di"]
    assert export(ANN).changed and not export(ANN).changed
    assert names(read_tags(exiftool, export.sidecar)[0]) == ["Ann Lee", "Di"]
    export.sidecar.write_text(export.sidecar.read_text().replace('"Di"', '"Diana"'))
    assert export.evidence()[0] == ["Diana"]


def test_photo_xmp_is_copied_and_followed_but_never_changed(export, exiftool):
    older = export.path.with_suffix(".xmp")
    original = packet(description("Fair") + regions(region("Cy", 0.5, 0.5)), 'xap:Rating="4"')
    older.write_bytes(original)
    export(ANN)
    assert older.read_bytes() == original
    write_tags(exiftool, "-Rating=1", export.sidecar)
    older.write_bytes(original.replace(b"Fair", b"Picnic"))
    assert read(export.path).caption == "Picnic"
    export(ANN)
    (tags,) = read_tags(exiftool, export.sidecar)
    assert (tags["Description"], tags["Rating"], names(tags)) == ("Picnic", 1, ["Cy", "Ann Lee"])


def test_what_was_there_before_us_stays_evidence_and_stays_put(export, exiftool):
    body = regions(region("Ann Lee", 0.2, 0.3)) + bag("d:subject", "Bo Ek")
    photo(export.path, xmp=packet(body))
    before = export.evidence()
    export(ANN, BO)
    assert export.evidence() == before == (["Ann Lee"], (), ("Bo Ek",))
    export()
    assert not export(embed=True).changed
    assert names(read_tags(exiftool, export.sidecar)[0]) == ["Ann Lee"]


def test_a_microsoft_region_from_before_us_outlives_our_copy_of_it(export, exiftool):
    face = "{PersonDisplayName=Ann Lee,Rectangle=0.1|,0.2|,0.2|,0.2}"
    write_tags(exiftool, f"-RegionInfoMP={{Regions=[{face}]}}", export.sidecar)
    export(ANN)
    assert export.evidence()[0] == ["Ann Lee"]
    export()
    (tags,) = read_tags(exiftool, export.sidecar)
    assert (names(tags), len(tags["RegionInfoMP"]["Regions"])) == ([], 1)


def test_a_contradicting_answer_goes_beside_the_other_tools_region(export, exiftool):
    export.sidecar.write_bytes(packet(regions(region("Cy", 0.2, 0.3))))
    assert export(ANN).conflicts == [("Ann Lee", "Cy")]
    assert names(read_tags(exiftool, export.sidecar)[0]) == ["Cy", "Ann Lee"]


def test_our_names_are_known_after_another_tool_rewrites_the_file(export):
    export(Region("Ann Lee", Box(21.3, 20.4, 39, 21)), Region("Bo Ek", Box(120.9, 60.4, 1.1, 1.4)))
    items = [region("Bo Ek", 0.61, 0.61, 0.01, 0.01), region("ANN LEE", 0.2, 0.31)]
    items += [region("Ann Lee", 0.9, 0.9), region("Cy", 0.5, 0.5)]
    export.sidecar.write_bytes(
        packet(regions(*items) + bag("d:subject", "People|Bo Ek", "Ann Lee"))
    )
    assert export.evidence() == (["Ann Lee", "Cy"], (), ())
    photo(export.path, orientation=6)
    assert export.evidence() == (["Ann Lee", "Cy"], (), ())


def test_a_name_that_we_took_back_and_the_user_drew_again_is_left_alone(export):
    export(ANN)
    export()
    theirs = regions(region("Ann Lee", 0.21, 0.3, 0.26, 0.3)) + bag("ext:PersonInImage", "Ann Lee")
    export.sidecar.write_bytes(packet(theirs))
    assert not export().changed
    export.sidecar.write_bytes(packet(regions(region("Ann Lee", 0.2, 0.3))))
    assert export().removed == ["Ann Lee"]


def test_our_region_is_taken_back_though_it_was_nudged(export):
    export(ANN)
    export.sidecar.write_text(export.sidecar.read_text().replace("0.200000", "0.230000"))
    assert not export(ANN).changed
    export()
    assert "Ann" not in export.sidecar.read_text()


def test_a_new_project_neither_trusts_nor_deletes_an_older_projects_names(export):
    export(ANN, BO)
    later = Export(export.path)
    assert later.evidence() == ([], (), ())
    assert not later(ANN).changed
    assert later().removed == ["Ann Lee"]


def test_the_log_holds_no_names(export):
    export(ANN)
    assert "ann" not in export.log.to_json().lower()
    export()
    assert "Ann" not in export.sidecar.read_text() and "Written" not in export.sidecar.read_text()


def test_our_regions_are_redrawn_after_a_crop(export, exiftool):
    export(ANN)
    photo(export.path, image=Image.new("RGB", (100, 100)))
    export(ANN)
    info = read_tags(exiftool, export.sidecar)[0]["RegionInfo"]
    assert (info["AppliedToDimensions"]["W"], info["RegionList"][0]["Area"]["X"]) == (100, 0.4)


@pytest.mark.parametrize("data", [b"<x:xmpmeta", b"<html/>"])
def test_a_damaged_sidecar_is_never_overwritten(export, data):
    export.sidecar.write_bytes(data)
    with pytest.raises(UnreadableFile):
        export(ANN)
    assert export.sidecar.read_bytes() == data


def test_a_sidecar_that_appears_after_planning_is_not_overwritten(export):
    change = plan_sidecar(export.path.parent, "a.jpg", (), Names([ANN]))
    export.sidecar.write_text("theirs")
    with pytest.raises(UnreadableFile, match="changed during"):
        change.apply()
    assert export.sidecar.read_text() == "theirs"


def test_to_leaves_the_archive_alone_and_links_are_not_written_through(tmp_path, exiftool):
    root, outside = tmp_path / "photos", photo(tmp_path / "drive" / "a.jpg").parent
    (outside / "a.jpg.xmp").write_bytes(original := packet(description("Fair")))
    root.mkdir()
    (root / "link").symlink_to(outside)
    arguments = root, "link/a.jpg", ["link/a.jpg.xmp"], Names([ANN])
    with pytest.raises(UnreadableFile, match="link that leaves"):
        plan_sidecar(*arguments)
    with pytest.raises(UnreadableFile, match="link that leaves"):
        plan_embedding(root, "link/a.jpg", (), Names([ANN]), tmp_path / "backups")
    plan_sidecar(*arguments, to=tmp_path / "out").apply()
    (tags,) = read_tags(exiftool, tmp_path / "out/link/a.jpg.xmp")
    assert (tags["Description"], names(tags)) == ("Fair", ["Ann Lee"])
    assert (outside / "a.jpg.xmp").read_bytes() == original


def test_embedding_keeps_pixels_metadata_permissions_and_every_backup(tmp_path, exiftool):
    name = '-%f $x\n"é.jpg'
    (tmp_path / "long").write_text(long := "Fair. " * 20_000 + "End")
    theirs = packet("<own:key>v</own:key>" + regions(region("Cy", 0.5, 0.5)))
    tags = f"-XMP:Description<={tmp_path / 'long'}", "-Artist=Di"
    write_tags(exiftool, *tags, photo(tmp_path / "a.jpg", xmp=theirs))
    export = Export((tmp_path / "a.jpg").rename(tmp_path / name))
    export.path.chmod(0o640)
    original, pixels = export.path.read_bytes(), np.asarray(Image.open(export.path))
    awkward = "-execute {A|B}, <C> & $Make"
    export(ANN._replace(name=awkward), embed=True)
    (tags,) = read_tags(exiftool, export.path)
    assert (names(tags), tags["Artist"], tags["Key"]) == (["Cy", awkward], "Di", "v")
    assert tags["Description"] == long and "Warning" not in tags
    assert export.evidence() == (["Cy"], (), ())
    assert export(embed=True).removed == [awkward]
    assert awkward.encode()[:12] not in export.path.read_bytes()
    assert np.array_equal(Image.open(export.path), pixels)
    assert export.path.stat().st_mode & 0o777 == 0o640
    assert (tmp_path / ".backups" / name).read_bytes() == original
    assert len(list((tmp_path / ".backups").iterdir())) == 2


def test_a_photo_that_exiftool_refuses_spoils_no_other(tmp_path, exiftool):
    cut = photo(tmp_path / "a.png")
    cut.write_bytes(original := cut.read_bytes()[:-20])
    changes = [
        plan_embedding(tmp_path, path.name, (), Names([ANN]), tmp_path / "backups")
        for path in (cut, photo(tmp_path / "b.jpg"))
    ]
    first, second = (error for _, error in apply_changes(changes))
    assert "Corrupted PNG" in str(first) and second is None
    assert cut.read_bytes() == original
