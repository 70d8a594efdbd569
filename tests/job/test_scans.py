"""Prints that lie any way up, or have faded, through the whole job."""

import io
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from mildml import name_photos
from mildml.geometry import Box
from mildml.pipeline import decisions
from mildml.pipeline.reading.reader import Reader
from mildml.pipeline.reviewing.pictures import face_jpeg, photo_jpeg
from mildml.store.exports import results
from mildml.store.project import Project
from tests.vision.scenes import faces_per_box, faded, pair, scene

FOUR = "Ada Byron, Mary Penn, Walter Penn and Ida Rowe at the lake."


@pytest.fixture
def name(tmp_path, monkeypatch, models):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photos").mkdir()

    def run():
        name_photos("photos", models=models, jobs=1)
        with Project() as project:
            return sorted(results(project), key=lambda face: face.box)

    return run


def small_and_faded(path, turn):
    photo, boxes = scene((200, 120), [(i, 20 + 45 * i, 45, 18) for i in range(4)])
    faded(photo).rotate(turn, expand=True).save(path)
    return boxes


def gap(jpeg, expected):
    return np.abs(np.asarray(Image.open(io.BytesIO(jpeg)), int) - np.asarray(expected)).mean()


def test_a_sideways_scan_is_shown_upright_and_keeps_its_answers(name, tmp_path):
    (photo, boxes), file = pair(), tmp_path / "photos" / "a.png"
    photo.rotate(90, expand=True).save(file)
    original, faces = file.read_bytes(), name()
    assert faces_per_box(faces, boxes) == [1, 1] and file.read_bytes() == original
    with Project() as project:
        assert gap(photo_jpeg(project, faces[0].photo_id, 2048), photo) < 3
        thumbnail = Image.open(io.BytesIO(face_jpeg(project, faces[0].face_id)))
        decisions.answer(project, [decisions.Answer(faces[0].face_id, "confirm", "Ada Byron")])
    photo.save(file)  # the user turns the file too
    after = name()
    assert [(face.person, face.box) for face in after] == [
        ("Ada Byron", pytest.approx(faces[0].box)),
        (None, pytest.approx(faces[1].box)),
    ]
    with Project() as project:
        assert gap(face_jpeg(project, after[0].face_id), thumbnail) < 1


def test_an_answer_follows_a_scan_that_is_turned_and_retitled_at_once(name, tmp_path):
    def sitting(person, x=100):
        return scene((640, 480), [(person, x, 100, 60)])[0]

    folder = tmp_path / "photos"
    sitting(0).rotate(90, expand=True).save(folder / "scan1.png")
    [face] = name()
    with Project() as project:
        decisions.answer(project, [decisions.Answer(face.face_id, "confirm", "Ada Byron")])
    (folder / "scan1.png").unlink()
    sitting(1).save(folder / "scan2.png")  # another sitter in the same place
    sitting(0, x=500).save(folder / "scan3.png")  # the same sitter in another picture
    assert [face.status == "confirmed" for face in name()] == [False, False]
    sitting(0).save(folder / "at the lake.jpg", quality=90)
    kept = [(face.path, face.person) for face in name() if face.status == "confirmed"]
    assert kept == [("at the lake.jpg", "Ada Byron")]


def test_a_caption_brings_a_second_look_and_a_drawn_box_turns_with_the_photo(name, tmp_path):
    boxes = small_and_faded(tmp_path / "photos" / "a.png", 90)
    assert name() == []
    with Project() as project:
        face = Box(22, 48, 15, 18).turned(-90, 200, 120)
        [drawn] = decisions.draw_face(project, 1, face).faces
        decisions.answer(project, [decisions.Answer(drawn, "confirm", "Ada Byron")])
    (tmp_path / "photos" / "a.txt").write_text(FOUR)
    faces = name()
    assert faces_per_box(faces, boxes) == [1] * len(faces) == [1] * 4
    assert (faces[0].face_id, faces[0].status) == (drawn, "confirmed")


def test_a_run_that_stops_before_the_second_look_takes_it_up(name, tmp_path, monkeypatch):
    small_and_faded(tmp_path / "photos" / "a.png", 0)
    (tmp_path / "photos" / "a.txt").write_text(FOUR)
    with monkeypatch.context() as stopped, pytest.raises(ZeroDivisionError):
        stopped.setattr(Reader, "look_again", lambda _: 1 / 0)
        name()
    assert len(name()) == 4
    assert name_photos("photos").photos_read == 0


def test_a_photo_stored_before_turns_were_sought_is_turned(name, tmp_path):
    photo, boxes = pair()
    photo.rotate(270, expand=True).save(tmp_path / "photos" / "a.png")
    name()
    with closing(sqlite3.connect("mildml-project/project.sqlite")) as db, db:
        db.execute("UPDATE photo SET turn = NULL, rules = 0, width = 200, height = 320")
        db.execute("UPDATE face SET score = 0.76, x = 0, y = 0")
    faces = name()
    assert faces_per_box(faces, boxes) == [1] * len(faces) == [1, 1]
