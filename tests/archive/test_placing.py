"""The detected faces choose among the readings of other tools' regions."""

import pytest
from PIL import Image, ImageOps

from mildml.archive.metadata.placing import place_regions
from mildml.archive.metadata.regions import Region
from mildml.geometry import Box
from tests.archive.samples import (
    Export,
    packet,
    photo,
    read,
    read_tags,
    region,
    regions,
    write_tags,
)

# Centres as shares of the stored pixels, which are 200 by 100.
ANN, BO = ("Ann", 0.2, 0.3), ("Bo", 0.6, 0.8)


def face(x, y, size=(200, 100)):
    return Box(x * size[0] - 15, y * size[1] - 15, 30, 30)


def placed(path, faces, turn=0):
    """Which face has each name, which each hint, and the names in doubt."""

    def index(box):
        return next((i for i, face in enumerate(faces) if face.shared_area(box) > 400), None)

    named, hints, doubted = place_regions(read(path), turn, faces)
    return {r.name: index(r.box) for r in named}, {r.name: index(r.box) for r in hints}, doubted


def drawn(folder, *people, size=(200, 100), orientation=1):
    items = [region(*person, w=0.2, h=0.25) for person in people]
    return photo(folder / "a.jpg", orientation, xmp=packet(regions(*items, size=size)))


def test_a_list_that_is_not_in_doubt_is_trusted_where_no_face_was_found(tmp_path):
    path = drawn(tmp_path, ANN, BO, ("Unbekannt", 0.9, 0.2))
    assert placed(path, [face(0.2, 0.3), face(0.9, 0.2)]) == ({"Ann": 0, "Bo": None}, {}, [])
    assert placed(path, []) == ({"Ann": None, "Bo": None}, {}, [])


def test_a_list_with_the_upright_size_may_be_in_either_frame(tmp_path):
    path, tall = drawn(tmp_path, ANN, size=(100, 200), orientation=6), (100, 200)
    stored, upright, other = face(0.7, 0.2, tall), face(0.2, 0.3, tall), face(0.3, 0.8, tall)
    assert placed(path, [other, stored]) == placed(path, [other, upright]) == ({"Ann": 1}, {}, [])
    assert placed(path, [stored, upright]) == placed(path, []) == ({}, {}, ["Ann"])


def test_a_turn_that_only_the_sidecar_holds(tmp_path):
    path, tall = drawn(tmp_path, ANN), (100, 200)
    (tmp_path / "a.jpg.xmp").write_bytes(
        packet(attributes='xmlns:t="http://ns.adobe.com/tiff/1.0/" t:Orientation="6"')
    )
    assert read(path).asked_turn == 90
    for seen in (face(0.7, 0.2, tall), face(0.2, 0.3, tall)):
        assert placed(path, [seen], turn=90) == ({"Ann": 0}, {}, [])
    assert placed(path, [face(0.5, 0.9, tall)], turn=90) == ({}, {}, ["Ann"])


def test_a_photo_edited_since_its_regions_were_drawn(tmp_path):
    here, rotated = [face(0.2, 0.3), face(0.6, 0.8)], [face(0.7, 0.2), face(0.2, 0.6)]
    mirrored, both = [face(0.8, 0.3), face(0.4, 0.8)], ({"Ann": 0, "Bo": 1}, {}, [])
    assert placed(drawn(tmp_path, ANN, BO, size=(2000, 1000)), here) == both
    assert placed(drawn(tmp_path, ANN, BO, size=(2000, 1000)), here[:1]) == ({"Ann": 0}, {}, ["Bo"])
    assert placed(drawn(tmp_path, ANN, BO, size=(100, 200)), rotated) == both
    assert placed(drawn(tmp_path, ANN, BO), mirrored) == both
    assert placed(drawn(tmp_path, ANN, BO, size=(300, 100)), here) == both
    assert placed(drawn(tmp_path, ANN, BO, size=(300, 100)), here[:1]) == ({}, {}, ["Ann", "Bo"])
    assert placed(drawn(tmp_path, ANN, size=(300, 100)), here) == ({}, {"Ann": 0}, ["Ann"])


def test_iptc_regions_of_every_shape(tmp_path, exiftool):
    boundaries = {
        "PersonInImage=[Ann]": "RbShape=rectangle,RbUnit=relative,RbX=0.1,RbY=0,RbW=0.2,RbH=1",
        "PersonInImage=[Bo],Name=Listener": "RbShape=circle,RbUnit=pixel,RbX=120,RbY=80,RbRx=16",
        "PersonInImage=[Cy]": "RbShape=polygon,RbUnit=pixel,"
        "RbVertices=[{RbX=160,RbY=0},{RbX=200,RbY=0},{RbX=180,RbY=40}]",
        "PersonInImage=[Di,Ed]": "RbShape=rectangle,RbUnit=relative,RbX=0,RbY=0,RbW=1,RbH=1",
        "Name=Square crop": "RbShape=rectangle,RbUnit=relative,RbX=0,RbY=0,RbW=0.5,RbH=1",
    }
    tags = [
        f"-ImageRegion={{{who},RegionBoundary={{{where}}}}}" for who, where in boundaries.items()
    ]
    write_tags(exiftool, "-n", *tags, path := photo(tmp_path / "a.jpg"))
    faces = [face(0.2, 0.2), face(0.6, 0.8), face(0.9, 0.2)]
    assert placed(path, faces) == ({"Ann": 0, "Bo": 1, "Cy": 2}, {}, [])
    assert read(path).people == ("Di", "Ed")


def test_regions_of_a_photo_found_to_lie_sideways_are_exported_onto_its_pixels(tmp_path, exiftool):
    stored, sidecars = Image.new("L", (200, 100)), []
    stored.paste(255, (20, 10, 60, 40))
    for orientation in range(1, 9):
        stored.getexif()[274] = orientation
        for turn in (90, 180, 270):
            shown = ImageOps.exif_transpose(stored).rotate(-turn, expand=True)
            left, top, right, bottom = shown.getbbox()
            export = Export(photo(tmp_path / f"{orientation}-{turn}.jpg", orientation))
            export(Region("Ann", Box(left, top, right - left, bottom - top)), turn=turn)
            sidecars.append(export.sidecar)
    for tags in read_tags(exiftool, *sidecars):
        area = tags["RegionInfo"]["RegionList"][0]["Area"]
        assert [area[key] for key in "XYWH"] == pytest.approx([0.2, 0.25, 0.2, 0.3])
