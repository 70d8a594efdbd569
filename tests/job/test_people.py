import shutil
import subprocess
import sys
from itertools import pairwise
from os import environ
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from mildml import name_photos
from mildml.archive.metadata.regions import Region
from mildml.archive.writing.editing import Names
from mildml.archive.writing.sidecar import plan_sidecar
from mildml.demo.album import NAMES, compose_album
from mildml.demo.portraits import load_portraits
from mildml.store.erasing import scrub
from mildml.store.project import Project
from mildml.store.vectors import load_metric, load_vectors
from tests.job.conftest import read_csv, write_csv

ALEX, CASEY = NAMES[:2]


def names(job):
    return {person["name"] for person in job.json("people")}


def test_a_rename_and_a_merge_outlast_reruns(job):
    assert "merge" in job.error("people", "rename", ALEX, CASEY)
    job.run("people", "rename", ALEX.upper(), "Sandy")
    assert "side by side" in job.run("people", "merge", CASEY, "Sandy").out
    job.run("people", "rename", "Sandy", "Sandy Lane")
    # Where both were pictured, one face keeps the name.
    listed = [face for face in job.faces(name="Sandy Lane") if face["caption_name"]]
    assert len({face["photo"] for face in listed}) == len(listed)
    assert {ALEX, CASEY} <= {face["caption_name"] for face in listed}
    job.name()
    assert "Sandy Lane" in names(job)
    assert not {ALEX, CASEY, "Sandy"} & names(job)


def test_a_split_makes_two_people(job):
    photos = [face["photo"] for face in job.faces(name=ALEX)]
    other = job.json("people", "split", ALEX, *photos[:2])["name"]
    job.name()
    assert [face["photo"] for face in job.faces(name=other, status="confirmed")] == photos[:2]
    assert other == f"{ALEX} (2)"


def test_a_split_after_a_merge_takes_a_fresh_name(job):
    photo = job.faces(name=ALEX)[0]["photo"]
    job.run("people", "merge", job.json("people", "split", ALEX, photo)["name"], ALEX)
    other = job.json("people", "split", ALEX, photo)["name"]
    assert [face["photo"] for face in job.faces(name=other)] == [photo]


def test_a_former_name_can_be_given_to_somebody_else(job):
    photos = {name: [face["photo"] for face in job.faces(name=name)] for name in (ALEX, CASEY)}
    job.run("people", "rename", CASEY, "Sandy Lane")
    job.run("people", "rename", ALEX, CASEY)
    for old, new in (ALEX, CASEY), (CASEY, "Sandy Lane"):
        assert [face["photo"] for face in job.faces(name=new)] == photos[old]


def test_the_history_tells_each_decision_and_undo_takes_any_back(job):
    before, photo = job.faces(), job.faces(name=ALEX)[0]["photo"]
    job.run("people", "split", ALEX, photo)
    job.run("people", "accept", f"{ALEX} (2)")
    job.run("people", "apart", ALEX, CASEY)
    job.run("people", "rename", CASEY, "Sandy Lane")
    assert [line[25:] for line in job.run("history").out.splitlines()] == [
        f"Split a face off {ALEX}, as {ALEX} (2).",
        f"Accepted the label {ALEX} (2).",
        f"Kept {ALEX} and Sandy Lane apart.",
        f"Renamed {CASEY} to Sandy Lane.",
    ]
    assert job.run("undo", 3).out == f"Undid decision 3: Kept {ALEX} and Sandy Lane apart.\n"
    assert "no decision 3" in job.error("undo", 3)
    for _ in range(3):
        job.run("undo")
    assert "no decision to undo" in job.error("undo")
    assert job.faces() == before


def test_the_csv_says_where_each_name_came_from(job):
    rows = [row | {"people": ""} for row in read_csv("captions.csv")]
    rows[0] |= {"caption": "", "people": "; ".join(f["name"] for f in job.faces(photo="001.jpg"))}
    write_csv("captions.csv", rows)
    job.name()
    job.decide(
        next(f for _, f in job.sitters() if f and f.path == "002.jpg"), "confirm", "Ida Rowe"
    )
    faces = [face for face in job.faces() if face["caption_name"] or face["name"] == "Ida Rowe"]
    assert {(face["photo"] == "001.jpg", face["source"]) for face in faces} - {
        (False, "likeness")
    } == {(True, "people column"), (False, "caption"), (False, "answer")}


@pytest.mark.parametrize("confirmed", [False, True])
def test_merging_two_people_of_one_photo_names_it_afresh(job, confirmed):
    faces = [face for _, face in job.sitters() if face and face.person]
    first, second = next((a, b) for a, b in pairwise(faces) if a.path == b.path)
    for face in (first, second) if confirmed else ():
        job.decide(face, "confirm", face.person)
    job.run("people", "merge", first.person, second.person)
    at_once = job.faces()
    job.name()
    assert job.faces() == at_once


def test_a_forgotten_person_leaves_no_trace_and_stays_away(job, exif):
    face = job.named()
    person = face.person
    write_csv("roster.csv", [{"name": person, "aliases": "Nickerbocker Glory", "born": "1900"}])
    job.name("--people", "roster.csv")
    job.run("export")
    with Project() as project:
        vector = load_vectors(project, [face.face_id])[0]
    traces = [person.split()[1].encode(), b"Nickerbocker", vector[1000:1064].tobytes()]
    assert all(trace in job.stored_bytes() for trace in traces)
    left = len(job.faces()) - len(job.faces(name=person))

    with Project():  # as by a review page
        job.run("people", "forget", person, "--yes")
        assert not any(trace in job.stored_bytes() for trace in traces)

    with (job.photos / face.path).open("ab") as file:
        file.write(b"\0")  # Its faces and its caption are read again.
    job.name()
    assert len(job.faces()) == left
    assert not any(trace in job.stored_bytes() for trace in traces)
    job.run("export")
    assert person not in exif("-XMP:all", "-ext", "xmp", job.photos)

    job.run("export", "--decisions", "answers.json")
    assert traces[0] not in Path("answers.json").read_bytes()
    shutil.rmtree("mildml-project")
    sources = "--captions", "captions.csv", "--people", "roster.csv"
    job.name(*sources, "--features", "sift", "--decisions", "answers.json")
    assert len(job.faces()) == left
    assert not any(trace in job.stored_bytes() for trace in traces)


def test_forgetting_refits_the_metric(job):
    album = compose_album(Path("large"), photos=70, people=20)
    name_photos(album.photos, captions=album.catalogue, project="other", features="sift")
    with Project("other") as project:
        before = load_metric(project)
        job.run("people", "forget", ALEX, "--yes", "--project", "other")
        assert load_metric(project).tobytes() != before.tobytes()


def test_older_decisions_do_not_bring_a_forgotten_name_back(job):
    first, second = [face for _, face in job.sitters() if face and face.person == CASEY][:2]
    job.decide(first, "reject", ALEX)
    job.decide(second, "confirm", ALEX)
    job.run("export", "--decisions", "answers.json")
    job.decide(second, "reject", ALEX)
    job.run("people", "forget", ALEX, "--yes")
    job.name("--decisions", "answers.json")
    assert ALEX.encode() not in job.stored_bytes()


@pytest.mark.parametrize("gone", [0, 1])
def test_forgetting_a_namesake_leaves_the_other_in_the_roster(job, gone):
    persons, ids = [ALEX, f"{ALEX} (2)"], ["Q111111", "Q222222"]
    write_csv("roster.csv", [{"name": ALEX, "wikidata": id} for id in ids])
    faces = [face for _, face in job.sitters() if face and face.person == ALEX]
    for face, person in zip(faces, persons, strict=False):
        job.decide(face, "confirm", person)
    job.name("--people", "roster.csv")
    job.run("people", "forget", persons[gone], "--yes")
    for _ in ("at once", "after a rerun"):
        assert ids[gone].encode() not in job.stored_bytes()
        assert {face["wikidata"] for face in job.faces(name=persons[1 - gone])} == {ids[1 - gone]}
        job.name()


def test_a_name_is_forgotten_in_a_script_without_spaces(job):
    rows = [row | {"people": ""} for row in read_csv("captions.csv")]
    rows[0] |= {"caption": "图为王小明在北京。", "people": "王小明"}
    write_csv("captions.csv", rows)
    job.name()
    job.run("people", "forget", "王小明", "--yes")
    assert "王小明".encode() not in job.stored_bytes()
    assert "图为███在北京".encode() in job.stored_bytes()


def test_a_forgotten_name_in_a_region_spares_a_face_confirmed_as_another(job):
    face = next(face for _, face in job.sitters() if face and face.person == CASEY)
    plan_sidecar(job.photos, face.path, (), Names([Region(ALEX, face.box)])).apply()
    sidecar = job.photos / f"{face.path}.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b"mildml", b"other"))
    job.decide(face, "confirm", CASEY)
    job.name()
    job.run("people", "forget", ALEX, "--yes")
    job.run("export")
    job.name()
    assert job.faces(photo=face.path, name=CASEY, status="confirmed")
    assert ALEX.encode() not in job.stored_bytes()


def test_names_are_printed_whatever_the_output_encoding(job):
    job.run("people", "rename", ALEX, "Łukasz 王")
    command = [sys.executable, "-m", "mildml", "people"]
    # What Windows gives a redirected output.
    done = subprocess.run(
        command, capture_output=True, env=environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "Łukasz 王" in done.stdout.decode()


def test_search_lists_the_surest_first_with_reasons(job):
    hits = job.json("search", "abbott", "--explain")
    assert {hit["photo"] for hit in hits} == {face["photo"] for face in job.faces(name=ALEX)}
    order = [(hit["status"] != "named", -hit["score"]) for hit in hits]
    assert order == sorted(order)
    best = hits[0]["candidates"][0]
    assert hits[0]["caption"][slice(*best["spans"][0])] == ALEX
    assert {face["photo"] for face in best["support"]} < {hit["photo"] for hit in hits}
    assert "closest faces" in job.run("search", "abbott", "--explain").out


@pytest.fixture
def portraits(job):
    faces = load_portraits()
    for file, pixels in {"a.png": faces[0, 0], "b.png": faces[0, 2], "c.png": faces[9, 0]}.items():
        ImageOps.expand(Image.fromarray(pixels), 40, 48).save(file)


@pytest.mark.usefixtures("portraits")
def test_search_by_face_and_verify(job, models):
    job.name("--features", "sface", "--models", models)
    hits = job.json("search", "--like", "a.png", "--limit", "3")
    his = {sitter.photo for sitter in job.album.sitters if sitter.name == ALEX}
    assert len(his.intersection(hit["photo"] for hit in hits)) == 3
    assert job.json("verify", "a.png", "b.png")["probability"] > 0.95
    assert float(job.run("verify", "a.png", "c.png").out) < 0.5


@pytest.mark.skipif(not Path("/proc/self/fd").is_dir(), reason="looks at open files in /proc")
def test_forgetting_puts_no_copy_in_a_temporary_file(job):
    opened = set()

    def look():
        opened.update(str(link.resolve()) for link in Path("/proc/self/fd").iterdir())

    with Project() as project:
        project.db.execute("PRAGMA cache_size = 1")  # so that this small project would spill
        project.db.set_progress_handler(look, 200)
        scrub(project)
    assert any("project.sqlite" in file for file in opened)
    assert not any("etilqs" in file for file in opened)
