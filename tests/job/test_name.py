import json
import os
import re
import stat
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from PIL import Image

import mildml
from mildml.demo.album import NAMES
from mildml.demo.outcome import score
from tests.job.conftest import read_csv, write_csv
from tests.job.kills import COMMAND


def test_an_album_is_named_under_the_three_constraints(job):
    result = score(job.sitters())
    assert result.right >= 0.85 * result.faces
    assert result.named_right == result.named >= 0.25 * result.faces
    captions = {row["photo"]: row["caption"] for row in read_csv("captions.csv")}
    listed = [face for face in job.faces() if face["caption_name"]]
    assert all(face["caption_name"] in captions[face["photo"]] for face in listed)
    assert max(Counter((face["photo"], face["caption_name"]) for face in listed).values()) == 1


def test_the_csv_has_its_columns_and_the_summary_says_what_to_do(job):
    printed = job.run("name", "photos", "--csv", "out.csv").out
    faces = read_csv("out.csv")
    assert ",".join(faces[0]) == "photo,x,y,width,height,name,caption_name,confidence,status,source"
    assert f"24 photos (0 read now), {len(faces)} faces" in printed
    assert f"{sum(face['status'] == 'named' for face in faces)} named" in printed
    assert "mildml review" in printed


def test_sface_names_nearly_all(job, models):
    assert job.name("--features", "sface", "--models", models)["photos_read"] == 24
    result = score(job.sitters())
    assert result.right >= 0.95 * result.faces
    assert result.named_right == result.named >= 0.7 * result.faces
    assert job.name()["features"] == "sface"


def test_unreadable_photos_and_stray_rows_are_reported(job):
    (job.photos / "empty.jpg").touch()
    (job.photos / "notes.PNG").write_text("not a picture")
    Image.new("RGB", (300, 200), "grey").save(job.photos / "wall.jpg")
    strays = [{"photo": name, "caption": "Ida Rowe"} for name in ("gone.jpg", "../captions.jpg")]
    write_csv("captions.csv", read_csv("captions.csv") + strays)
    summary = job.name()
    assert set(summary["skipped"]) == {"empty.jpg", "notes.PNG"}
    assert len(summary["rows_without_photos"]) == 2
    assert (summary["totals"]["photos"], summary["totals"]["photos_without_captions"]) == (25, 1)


@pytest.mark.parametrize("caption", ["", "{unique}", "Ida Rowe"])
def test_captions_with_nothing_to_learn_from_still_finish(job, caption):
    rows = read_csv("captions.csv")
    people = [
        {"photo": r["photo"], "people": caption.format(unique=n)}
        for r, n in zip(rows, NAMES, strict=False)
    ]
    write_csv("captions.csv", people)
    job.name()
    assert {face["caption_name"] for face in job.faces()} - {""} <= {
        row["people"] for row in people
    }
    assert bool(caption) == any(face["name"] for face in job.faces())


def test_a_folder_without_faces(tmp_path):
    (tmp_path / "photos").mkdir()
    Image.new("RGB", (300, 200), "grey").save(tmp_path / "photos" / "wall.jpg")
    (tmp_path / "photos" / "wall.txt").write_text("Ida Rowe at home")
    summary = mildml.name_photos(tmp_path / "photos", project=tmp_path / "p", features="sift")
    assert (summary.totals.photos, summary.totals.faces) == (1, 0)


def test_captions_in_the_files_need_no_option(job, exif):
    before = job.faces()
    rows = read_csv("captions.csv")
    for row in rows[:2]:
        exif(
            "-overwrite_original",
            f"-IPTC:Caption-Abstract={row['caption']}",
            job.photos / row["photo"],
        )
    for row in rows[2:12]:
        (job.photos / row["photo"]).with_suffix(".txt").write_text(row["caption"])
    lines = [json.dumps({"file_name": row["photo"], "text": row["caption"]}) for row in rows[12:]]
    (job.photos / "metadata.jsonl").write_text("\n".join(lines))
    job.name("--no-catalogue")
    assert job.faces() == before


def test_the_project_is_private_and_nothing_else_is_written(job):
    listing = sorted(job.photos.rglob("*"))
    job.name("--project", "photos/inside", "--captions", "captions.csv", "--features", "sift")
    project = job.photos / "inside"
    assert sorted(p for p in job.photos.rglob("*") if not p.is_relative_to(project)) == listing
    if os.name == "posix":
        assert all(
            not stat.S_IMODE(p.stat().st_mode) & 0o077 for p in [project, *project.iterdir()]
        )


def test_a_roster_gives_spellings_ids_and_lifetimes(job):
    rows = read_csv("captions.csv")
    write_csv(
        "captions.csv", [row | {"date": "1950", "id": f"N{row['photo'][:3]}"} for row in rows]
    )
    roster = [
        {"name": "Abbott, Alexander", "aliases": NAMES[0], "born": "1900", "wikidata": "Q42"},
        {"name": NAMES[1], "aliases": "", "born": "1960", "wikidata": ""},
    ]
    write_csv("roster.csv", roster)
    job.name("--people", "roster.csv")
    faces = job.faces(caption_name=NAMES[0])
    assert {(face["name"], face["wikidata"]) for face in faces} == {("Alexander Abbott", "Q42")}
    assert all(face["catalogue_id"] == f"N{face['photo'][:3]}" for face in faces)
    assert not job.faces(name=NAMES[1])


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["name", "nowhere"], 1, "not a folder"),
        (["name", "photos", "--captions", "none.csv"], 2, "does not exist"),
        (["name", "photos", "--csv", "captions.csv"], 1, "own sources"),
        (["name", "photos", "--csv", "photos/001.jpg"], 1, "own sources"),
        (["name", "photos", "--csv", "no/such/faces.csv"], 1, "existing folder"),
        (["name", "photos", "--project", "photos"], 1, "--project"),
        (["name", "photos", "--photo-column", "Negative"], 1, "Negative"),
        (["name", "photos", "--features", "sface", "--models", "photos"], 1, "missing"),
        (["name", "photos", "--decisions", "captions.csv"], 1, "not a file of decisions"),
        (["name", "photos", "--jobs", "0"], 2, "--jobs"),
        (["export", "--project", "nowhere"], 1, "no project"),
        (["export", "--csv", "captions.csv"], 1, "own sources"),
        (["search"], 2, "either"),
        (["search", "Nobody Known"], 1, "No photo"),
        (["verify", "captions.csv", "photos/001.jpg"], 1, "captions.csv"),
        (["people", "forget", "Abbott"], 1, "Did you mean Alex Abbott"),
    ],
)
def test_a_mistake_gets_one_line_and_loses_nothing(job, arguments, code, words):
    faces, captions = job.faces(), Path("captions.csv").read_bytes()
    assert words in job.error(*arguments, code=code)
    assert job.name()["photos_read"] == 0
    assert (job.faces(), Path("captions.csv").read_bytes()) == (faces, captions)


def test_help_has_examples_and_loads_no_heavy_library():
    script = """
import sys
from mildml.cli import main, mildml
for command in ([], *([name] for name in mildml.commands)):
    main([*command, "--help"])
assert not {"numpy", "cv2", "sklearn", "flask", "PIL"} & set(sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert len(re.findall("Examples?:", printed)) == printed.count("Usage:") == 11


def test_the_demo_says_what_it_made_and_scores_itself(tmp_path):
    printed = subprocess.check_output([*COMMAND, "demo"], cwd=tmp_path, text=True)
    assert "composed from the ORL portraits" in printed
    assert float(re.search(r"known answer: ([\d.]+)%", printed)[1]) > 90
    with Image.open(tmp_path / "mildml-demo" / "named-faces.png") as picture:
        assert (0x3D, 0xDC, 0x84) in {colour for _, colour in picture.getcolors(1 << 20)}


def test_a_roster_given_later_finds_its_names_in_captions_already_read(job):
    photo = job.named().path
    rows = [row for row in read_csv("captions.csv") if row["photo"] != photo]
    write_csv("captions.csv", [*rows, {"photo": photo, "caption": "Will at home"}])
    assert "1 caption without a name" in job.run("name", "photos").out
    Path("roster.txt").write_text("Will\n")
    assert job.name("--people", "roster.txt")["totals"]["captions_without_names"] == 0
    assert job.name()["photos_read"] == 0


def test_a_group_with_a_name_too_many_is_listed_until_that_is_explained(job):
    photo = next(f["photo"] for f in job.faces() if len(job.faces(photo=f["photo"])) >= 3)
    names = [sitter.name for sitter in job.album.sitters if sitter.photo == photo]
    rows = [row for row in read_csv("captions.csv") if row["photo"] != photo]
    caption = ", ".join(names) + " and Ida Rowe"
    write_csv("captions.csv", [*rows, {"photo": photo, "caption": caption}])
    assert f"{photo}: {len(names) + 1} names, {len(names)} faces" in job.name()["miscounted"]
    write_csv("captions.csv", [*rows, {"photo": photo, "caption": f"{caption} (not pictured)"}])
    assert not any(photo in line for line in job.name()["miscounted"])


def test_a_photo_with_names_but_no_face_is_listed(job):
    for name, caption in (("wall", "Ida Rowe"), ("sky", "A grey day")):
        Image.new("RGB", (300, 200), "grey").save(job.photos / f"{name}.jpg")
        (job.photos / f"{name}.txt").write_text(caption)
    assert job.name()["photos_lacking_faces"] == ["wall.jpg"]
