import json
import os
import shutil
from pathlib import Path

import pytest
from PIL import Image

from mildml.demo.album import compose_album
from mildml.geometry import Box
from mildml.pipeline import decisions
from mildml.pipeline.reading import inventory
from mildml.pipeline.reading import reader as reading
from mildml.store.project import Project
from tests.job.conftest import read_csv, write_csv

STRANGER = "Zoë O'Neill"


@pytest.fixture
def answered(job):
    face = job.named()
    job.decide(face, "confirm", STRANGER)
    return face


def confirmed(job):
    return [(face["photo"], face["name"]) for face in job.faces(status="confirmed")]


def test_touched_files_are_not_read_again(job):
    before = job.faces()
    os.utime(job.photos / "001.jpg", (0, 0))
    assert job.name()["photos_read"] == 0
    assert job.faces() == before


def test_an_edited_row_is_picked_up(job):
    rows = read_csv("captions.csv")
    rows[0]["caption"] = "Dr. Samuel Vance at his desk."
    write_csv("captions.csv", rows)
    assert job.name()["photos_read"] == 1
    assert {face["caption_name"] for face in job.faces(photo="001.jpg")} <= {"", "Samuel Vance"}
    assert not job.faces(photo="001.jpg", status="named", caption_name="")


def test_decisions_follow_a_moved_and_renamed_photo(job, answered):
    (job.photos / "Année 1931").mkdir()
    (job.photos / answered.path).rename(job.photos / "Année 1931" / "写真.JPG")
    assert job.name()["totals"]["photos_missing"] == 0
    assert confirmed(job) == [("Année 1931/写真.JPG", STRANGER)]


def test_decisions_follow_swapped_names(job, answered):
    first, second = job.photos / answered.path, job.photos / "024.jpg"
    first.rename("aside.jpg")
    second.rename(first)
    Path("aside.jpg").rename(second)
    job.name()
    assert confirmed(job) == [("024.jpg", STRANGER)]


def test_decisions_follow_a_photo_both_moved_and_recaptioned(job, answered, exif):
    exif("-XMP:Description=A party", "-o", job.photos / "new.jpg", job.photos / answered.path)
    (job.photos / answered.path).unlink()
    job.name()
    assert confirmed(job) == [("new.jpg", STRANGER)]


def test_decisions_survive_a_moved_folder(job, answered):
    job.photos.rename("elsewhere")
    assert job.name(photos="elsewhere")["photos_read"] == 0
    assert confirmed(job) == [(answered.path, STRANGER)]


def test_decisions_survive_a_change_of_features_and_back(job, answered, models):
    for features in ("sface", "sift"):
        job.name("--features", features, "--models", models)
        assert confirmed(job) == [(answered.path, STRANGER)]
    assert "--features sface" in job.run("name", "photos").err


def test_decisions_survive_new_features_with_a_new_decoder(job, answered, models):
    with Project() as project:
        project.db.execute("UPDATE photo SET fingerprint = 'as an older decoder saw it'")
    job.name("--features", "sface", "--models", models)
    assert confirmed(job) == [(answered.path, STRANGER)]


def test_a_face_drawn_while_its_photo_is_read_again_is_kept(job, monkeypatch):
    face, examine = job.named(), reading.examine_photos

    def examine_beside_a_review(*arguments, **options):
        monkeypatch.setattr(reading, "examine_photos", examine)
        with Project() as project:
            drawn = decisions.draw_face(project, face.photo_id, Box(0, 0, 24, 24)).faces[0]
        job.decide(face._replace(face_id=drawn), "confirm", STRANGER)
        return examine(*arguments, **options)

    monkeypatch.setattr(reading, "examine_photos", examine_beside_a_review)
    with (job.photos / face.path).open("ab") as file:
        file.write(b"\0")
    job.name()
    assert confirmed(job) == [(face.path, STRANGER)]


def test_answers_get_in_while_a_moved_folder_is_hashed(job, monkeypatch):
    digest = inventory.file_digest

    def digest_beside_a_review(path):
        with Project() as project:
            project.db.executescript("PRAGMA busy_timeout = 2000; BEGIN IMMEDIATE; COMMIT")
        return digest(path)

    monkeypatch.setattr(inventory, "file_digest", digest_beside_a_review)
    job.photos.rename("elsewhere")
    assert job.name(photos="elsewhere")["photos_read"] == 0


def test_decisions_survive_a_crop(job, models):
    job.name("--features", "sface", "--models", models)
    face = job.named()
    job.decide(face, "confirm", STRANGER)
    with Image.open(job.photos / face.path) as image:
        cropped = image.crop((12, 10, image.width, image.height))
    cropped.resize((cropped.width * 2, cropped.height * 2)).save(job.photos / face.path)
    job.name()
    assert confirmed(job) == [(face.path, STRANGER)]


def test_a_decision_leaves_a_replaced_picture_and_returns_with_the_original(job, answered):
    file = job.photos / answered.path
    original = file.read_bytes()
    with Image.open(file) as image:
        other = image.copy()
    stranger = compose_album(Path("other"), photos=1, seed=5)
    x, y, width, height = map(round, stranger.sitters[0].box)
    with Image.open(stranger.photos / "001.jpg") as image:
        other.paste(image.crop((x, y, x + width, y + height)), (round(answered.box.x) - 15, 20))
    other.save(file)
    assert "no longer found" in job.name()["problems"][0]
    assert confirmed(job) == []
    file.write_bytes(original)
    job.name()
    assert confirmed(job) == [(answered.path, STRANGER)]


def test_another_folder_is_refused(job):
    before = job.faces()
    compose_album(Path("other"), photos=3, seed=1)
    assert "--project" in job.error("name", "other/photos")
    assert job.faces() == before


def test_an_unplugged_drive_is_not_a_deletion(job, answered):
    job.name()
    before = job.faces()
    job.photos.rename("drive")
    assert "drive" in job.error("name", "photos")
    job.photos.mkdir()
    assert "drive" in job.error("name", "photos")
    shutil.copy2("drive/024.jpg", job.photos)
    assert job.name()["totals"]["photos_missing"] == 23
    assert {face["photo"] for face in job.faces()} == {"024.jpg"}
    shutil.copytree("drive", job.photos, dirs_exist_ok=True)
    assert job.name()["photos_read"] == 0
    assert job.faces() == before


def test_prune_drops_what_is_gone(job):
    (job.photos / "001.jpg").unlink()
    assert job.name()["totals"]["photos_missing"] == 1
    assert job.name("--prune")["totals"]["photos_missing"] == 0


def test_a_catalogue_that_is_gone_does_not_wipe_the_names(job):
    before = job.faces()
    Path("captions.csv").unlink()
    assert "--no-catalogue" in job.error("name", "photos")
    assert job.faces() == before


def test_decisions_load_into_another_project(job, answered):
    other = next(f for _, f in job.sitters() if f and f.person and f.path != answered.path)
    job.decide(other, "reject", other.person)
    job.run("people", "rename", "Alex Abbott", "Alexander Abbott")
    job.name()
    before = job.faces()
    job.run("export", "--decisions", "answers.json")
    shutil.rmtree("mildml-project")
    job.name("--captions", "captions.csv", "--features", "sift", "--decisions", "answers.json")
    assert job.faces() == before
    assert job.faces(name="Alexander Abbott")


@pytest.mark.parametrize("turn", [Image.Transpose.ROTATE_90, Image.Transpose.ROTATE_180])
def test_answers_survive_a_photo_being_turned_and_turned_back(job, answered, turn):
    file = job.photos / answered.path
    with Project() as project:
        drawn = decisions.draw_face(project, answered.photo_id, Box(2, 3, 24, 30)).faces[0]
        decisions.move_face(project, drawn, Box(4, 3, 24, 32))
    job.decide(answered._replace(face_id=drawn), "confirm", "Ida Rowe")
    with Image.open(file) as image:
        upright = image.copy()
    for picture in (upright.transpose(turn), upright):
        picture.save(file, quality=90)
        assert not job.name()["problems"]
        assert sorted(name for _, name in confirmed(job)) == ["Ida Rowe", STRANGER]
    job.run("undo", job.json("history")[-2]["number"])
    (face,) = job.faces(name="Ida Rowe")
    assert [face[key] for key in Box._fields] == ["2", "3", "24", "30"]


def test_new_caption_rules_read_every_caption_again(job, monkeypatch):
    monkeypatch.setattr(reading, "RULES_VERSION", reading.RULES_VERSION + 1)
    assert [job.name()["photos_read"] for _ in range(2)] == [24, 0]


@pytest.mark.parametrize("width", [float("inf"), float("nan"), -5])
def test_decisions_with_an_impossible_box_are_refused(job, answered, width):
    job.run("export", "--decisions", "answers.json")
    saved = json.loads(Path("answers.json").read_bytes())
    saved["photos"][0]["faces"][0]["box"][2] = width
    Path("answers.json").write_text(json.dumps(saved))
    assert "not a file of decisions" in job.error("name", "photos", "--decisions", "answers.json")


def test_decisions_follow_photos_both_renumbered_and_recaptioned(job, answered, exif):
    other = next(face for _, face in job.sitters() if face and face.path == "024.jpg")
    job.decide(other, "confirm", "Ida Rowe")
    (job.photos / "024.jpg").rename(job.photos / "025.jpg")
    (job.photos / answered.path).rename(job.photos / "024.jpg")
    exif("-XMP:Rating=3", "-overwrite_original", job.photos / "024.jpg", job.photos / "025.jpg")
    assert job.name()["totals"]["photos_missing"] == 0
    assert confirmed(job) == [("024.jpg", STRANGER), ("025.jpg", "Ida Rowe")]


def test_a_caption_past_the_limit_leaves_the_rest_of_its_row(job):
    rows = [row | {"people": "", "id": ""} for row in read_csv("captions.csv")]
    rows[0] |= {"caption": "word " * 20_000, "people": "Ida Rowe", "id": "1931.7"}
    write_csv("captions.csv", rows)
    assert "limit" in job.name()["problems"][0]
    assert {face["catalogue_id"] for face in job.faces(photo="001.jpg")} == {"1931.7"}
    job.run("people", "rename", "Ida Rowe", "Ida Hallam")


def test_drawn_and_moved_boxes_load_into_another_project(job, answered):
    with Project() as project:
        drawn = decisions.draw_face(project, answered.photo_id, Box(2, 3, 24, 30)).faces[0]
        decisions.move_face(project, answered.face_id, answered.box._replace(width=70))
    job.decide(answered._replace(face_id=drawn), "confirm", "Ida Rowe")
    before, history = job.faces(), job.json("history")
    job.run("export", "--decisions", "answers.json")
    shutil.rmtree("mildml-project")
    job.name("--captions", "captions.csv", "--features", "sift", "--decisions", "answers.json")
    assert (job.faces(), job.json("history")) == (before, history)
    for _ in history:
        job.run("undo")
    assert len(job.faces()) == len(before) - 1
