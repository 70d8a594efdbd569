import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageEnhance

from mildml import MildML
from mildml.store.faces import faces_of
from mildml.store.photos import load_caption, stored_photos
from mildml.store.project import Project
from tests.job.conftest import read_csv, write_csv


def regions(exif, file):
    (tags,) = json.loads(exif("-json", "-struct", "-RegionInfo", file))
    return {r["Name"]: r["Area"] for r in tags.get("RegionInfo", {}).get("RegionList", [])}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_sidecars_hold_the_named_faces_and_originals_stay(job, exif):
    originals, face = contents(job.photos), job.named()
    planned = job.json("export", "--dry-run")["changes"]
    assert contents(job.photos) == originals
    assert job.json("export")["changes"] == planned
    assert sum(len(change["added"]) for change in planned) == len(job.faces(status="named"))
    assert originals.items() < contents(job.photos).items()
    area = regions(exif, job.photos / f"{face.path}.xmp")[face.person]
    with Image.open(job.photos / face.path) as image:
        assert area["X"] * image.width == pytest.approx(face.box.x + face.box.width / 2, abs=1)
    assert job.json("export")["changes"] == []


def test_our_names_never_come_back_as_evidence(job, exif):
    before = job.faces()
    job.run("export")
    exif(
        "-overwrite_original",
        "-all=",
        "-tagsfromfile",
        "@",
        "-RegionInfo",
        "-PersonInImage",
        "-ext",
        "xmp",
        job.photos,
    )
    job.name()
    assert job.faces() == before


def test_a_rejected_name_is_taken_back(job, exif):
    face = job.named()
    job.run("export")
    job.decide(face, "reject", face.person)
    job.run("export")
    assert face.person not in exif("-XMP:all", job.photos / f"{face.path}.xmp")


def test_another_tools_regions_are_imported_even_where_we_see_no_face(job, exif):
    face = job.named()
    with Image.open(job.photos / face.path) as image:
        x, y, w, h = face.box.scaled(1 / image.width, 1 / image.height)
        size = f"W={image.width},H={image.height},Unit=pixel"
    area = "{{Name={},Type=Face,Area={{X={},Y={},W={},H={},Unit=normalized}}}}".format
    listed = (
        f"{area('Ida Rowe', x + w / 2, y + h / 2, w, h)},{area('Leo Marsh', 0.5, 0.97, 0.05, 0.05)}"
    )
    sidecar = job.photos / f"{face.path}.xmp"
    exif(f"-RegionInfo={{AppliedToDimensions={{{size}}},RegionList=[{listed}]}}", sidecar)
    job.name()
    assert {face["name"] for face in job.faces(status="imported")} == {"Ida Rowe", "Leo Marsh"}
    job.run("export")
    assert {"Ida Rowe", "Leo Marsh"} <= set(regions(exif, sidecar))
    sidecar.unlink()
    job.name()
    assert not job.faces(status="imported")
    assert len(job.faces(photo=face.path)) == sum(s.photo == face.path for s in job.album.sitters)


def test_to_leaves_the_archive_alone(job, exif):
    originals, face = contents(job.photos), job.named()
    job.run("export", "--to", "out")
    assert contents(job.photos) == originals
    assert face.person in regions(exif, f"out/{face.path}.xmp")


def test_embedding_keeps_a_backup_and_needs_no_new_reading(job, exif):
    face, before = job.named(), job.faces()
    original = (job.photos / face.path).read_bytes()
    job.run("export", "--embed")
    assert face.person in regions(exif, job.photos / face.path)
    assert Path("mildml-project/backups", face.path).read_bytes() == original
    assert job.name()["photos_read"] == 0
    assert job.faces() == before


def test_names_do_not_go_onto_a_picture_that_took_a_photos_place(job):
    face = job.named()
    shutil.copy(job.photos / "024.jpg", job.photos / face.path)
    assert list(job.json("export")["skipped"]) == [face.path]
    assert not (job.photos / f"{face.path}.xmp").exists()


@pytest.mark.parametrize("name", ['=HYPERLINK("x")', "+1", "-1+A1", "@SUM(A1)", "../../up", "CON"])
def test_a_name_stays_text(job, name):
    job.decide(job.named(), "confirm", name)
    job.run("export", "--csv", "out.csv", "--jsonl", "out.jsonl", "--crops", "crops")
    (row,) = [row for row in read_csv("out.csv") if row["status"] == "confirmed"]
    assert row["name"] == (f"'{name}" if name[0] in "=+-@" else name)
    assert name in [
        json.loads(line)["name"] for line in Path("out.jsonl").read_bytes().splitlines()
    ]
    assert len(list(Path("crops").glob("*/*.png"))) == len(job.faces(status="named")) + 1
    assert not Path("crops/CON").exists()
    assert not list(job.photos.glob("*.xmp"))


def test_exported_vectors_feed_a_learner(job):
    job.run("export", "--npz", "faces.npz")
    with np.load("faces.npz") as data:
        names = np.split(data["names"], data["name_starts"][1:-1])
        y = [list(names[bag]) for bag in data["groups"]]
        faces = job.faces()
        assert list(data["photos"][data["groups"]]) == [face["photo"] for face in faces]
        assert all(face["caption_name"] in ["", *bag] for face, bag in zip(faces, y, strict=True))
        assert MildML(n_components=8).fit(
            data["X"], y, groups=data["groups"]
        ).components_.shape == (8, 3456)


@pytest.mark.parametrize("name", ["metadata.csv", "Metadata.jsonl", "001.jpg.xmp", "001.txt"])
def test_a_table_does_not_replace_or_become_a_source_of_captions(job, name):
    assert "another file" in job.error("export", "--csv", job.photos / name)
    assert not (job.photos / name).exists()


def test_crops_leave_out_a_photo_that_was_replaced(job):
    face = job.named()
    (job.photos / face.path).write_bytes((job.photos / "024.jpg").read_bytes())
    assert list(job.json("export", "--crops", "crops")["skipped"]) == [face.path]
    assert not list(job.folder.glob(f"crops/*/{face.face_id}.png"))


def test_export_says_what_to_do_when_the_folder_has_moved(job):
    job.photos.rename("moved")
    assert "if it moved, run `mildml name`" in job.error("export")


def test_forgetting_says_what_embedding_has_left(job, exiftool):
    job.run("export", "--embed")
    assert "export --embed" in job.run("people", "forget", job.named().person, "--yes").out


def test_export_counts_the_suggestions_that_it_leaves_out(job):
    waiting = len(job.faces(status="suggested"))
    assert f"until reviewed: {waiting} suggested" in job.run("export").out


def test_a_numbered_person_waits_for_the_users_word(job, exif):
    face = job.named()
    sidecar, label = job.photos / f"{face.path}.xmp", f"{face.person} (2)"
    job.run("export")
    job.run("people", "split", face.person, face.path)
    assert f'1 numbered name. Run mildml people accept "{label}"' in job.run("export").out
    assert not {face.person, label} & set(regions(exif, sidecar))
    job.run("people", "accept", label)
    assert job.json("export")["awaiting_label"] == [] and label in regions(exif, sidecar)


def test_renumbered_photos_lose_the_names_of_those_that_had_their_place(job, exif):
    rows, paths = read_csv("captions.csv"), sorted(job.photos.glob("*.jpg"))
    column = next(key for key, value in rows[0].items() if value.endswith(".jpg"))
    job.run("export")
    for old, new in zip(paths[1:], paths, strict=False):
        old.replace(new)
    moved = [row | {column: earlier[column]} for row, earlier in zip(rows[1:], rows, strict=False)]
    write_csv("captions.csv", moved)
    job.name("--prune")
    job.run("export")
    found = {
        (Path(tags["SourceFile"]).stem, item["Name"])
        for tags in json.loads(exif("-json", "-struct", "-RegionInfo", "-ext", "xmp", job.photos))
        for item in tags.get("RegionInfo", {}).get("RegionList", [])
    }
    for sidecar in job.photos.glob("*.xmp"):
        sidecar.unlink()
    afresh = job.json("export")["changes"]
    assert found and found == {
        (Path(change["path"]).stem, name) for change in afresh for name in change["added"]
    }


def test_our_names_in_a_copy_are_no_evidence_and_are_taken_back(job, exif):
    face, web = job.named(), job.photos / "web.jpg"
    job.run("export", "--embed")
    with Image.open(job.photos / face.path) as image:
        image.resize((image.width * 3 // 4, image.height * 3 // 4)).save(web)
    exif("-overwrite_original", "-tagsFromFile", job.photos / face.path, "-all:all", web)
    assert face.person in regions(exif, web) and b"mildml" not in web.read_bytes()
    job.name()
    assert not job.faces(status="imported")
    job.run("people", "forget", face.person, "--yes")
    job.run("export", "--embed")
    assert face.person.encode() not in web.read_bytes()


def test_a_region_from_before_a_crop_is_a_hint_and_not_a_name(job, exif):
    face = job.named()
    with Image.open(job.photos / face.path) as image:
        x, y, w, h = face.box.scaled(1 / image.width, 1 / image.height)
    item = f"{{Name=Ida Rowe,Type=Face,Area={{X={x + w / 2},Y={y + h / 2},W={w},H={h}}}}}"
    listed = f"{{AppliedToDimensions={{W=9,H=90,Unit=pixel}},RegionList=[{item}]}}"
    exif(f"-RegionInfo={listed}", job.photos / f"{face.path}.xmp")
    job.name()
    assert not job.faces(status="imported")
    with Project() as project:
        assert [f.id for f in faces_of(project, face.photo_id) if f.hint] == [face.face_id]
        assert "Ida Rowe" in [m.name for m in load_caption(project, face.photo_id).mentions]


def test_a_scanners_files_belong_to_their_photo_and_no_photo_is_lost(job, exif):
    face = job.named()
    stem, other = (
        Path(face.path).stem,
        job.photos / ("001.jpg" if face.path != "001.jpg" else "002.jpg"),
    )
    with Image.open(job.photos / face.path) as image:
        ImageEnhance.Contrast(image).enhance(1.1).save(job.photos / f"{stem}_a.jpg", quality=95)
    for back in (f"{stem}_b.jpg", "020 verso.jpg", "1904_b.jpg"):
        Image.new("L", (300, 200), 230 + len(back)).save(job.photos / back)
    (job.photos / "020 verso.txt").write_text("Written by Ida Rowe")
    Image.linear_gradient("L").save(job.photos / "022_b.jpg")  # a view with nobody in it
    for name in ("021_a.jpg", "021_b.jpg", "1904_a.jpg"):
        shutil.copy(other, job.photos / name)
    job.name()
    with Project() as project:
        backs = {photo.path: photo.back for photo in stored_photos(project)}
    assert len(backs) == 24 + 6 and not {f"{stem}_a.jpg", f"{stem}_b.jpg"} & backs.keys()
    assert {p: b for p, b in backs.items() if b} == {
        face.path: f"{stem}_b.jpg",
        "020.jpg": "020 verso.jpg",
        "022.jpg": "022_b.jpg",
    }
    job.run("export", "--embed")
    assert (
        regions(exif, job.photos / f"{stem}_a.jpg") == regions(exif, job.photos / face.path) != {}
    )
    assert job.json("export", "--embed")["skipped"] == {} and job.name()["photos_read"] == 0
    (job.photos / face.path).unlink()
    assert job.name()["photos_read"] == 2
