import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from mildml.demo.album import NAMES
from mildml.demo.portraits import load_portraits
from mildml.store.project import Project
from mildml.store.vectors import load_metric, load_vectors
from tests.job.conftest import write_csv

ALEX, CASEY = NAMES[:2]


def names(job):
    return {person["name"] for person in job.json("people")}


def test_a_rename_and_a_merge_outlast_reruns(job):
    count = len(job.faces(name=ALEX)) + len(job.faces(name=CASEY))
    assert "merge" in job.error("people", "rename", ALEX, CASEY)
    job.run("people", "rename", ALEX.upper(), "Sandy")
    job.run("people", "merge", CASEY, "Sandy")
    job.run("people", "rename", "Sandy", "Sandy Lane")
    assert len(job.faces(name="Sandy Lane")) == count
    job.name()
    assert "Sandy Lane" in names(job)
    assert not {ALEX, CASEY, "Sandy"} & names(job)


def test_a_split_makes_two_people(job):
    photos = [face["photo"] for face in job.faces(name=ALEX)]
    other = job.json("people", "split", ALEX, *photos[:2])["name"]
    job.name()
    assert [face["photo"] for face in job.faces(name=other, status="confirmed")] == photos[:2]
    assert other == f"{ALEX} (2)"


def test_a_forgotten_person_leaves_no_trace_and_stays_away(job, exif):
    face = job.named()
    person = face.person
    write_csv("roster.csv", [{"name": person, "aliases": "Nickerbocker Glory", "born": "1900"}])
    job.name("--people", "roster.csv")
    job.run("export")
    with Project() as project:
        vector, metric = load_vectors(project, [face.face_id])[0], load_metric(project)
    traces = [person.split()[1].encode(), b"Nickerbocker", vector[1000:1064].tobytes()]
    assert all(trace in job.stored_bytes() for trace in traces)
    left = len(job.faces()) - len(job.faces(name=person))

    with Project() as open_elsewhere:
        job.run("people", "forget", person, "--yes")
        assert not any(trace in job.stored_bytes() for trace in traces)
        assert load_metric(open_elsewhere).tobytes() != metric.tobytes()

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
    job.name("--captions", "captions.csv", "--features", "sift", "--decisions", "answers.json")
    assert len(job.faces()) == left
    assert not any(trace in job.stored_bytes() for trace in traces)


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
    assert [hit["name"] for hit in hits] == [ALEX] * 3
    assert job.json("verify", "a.png", "b.png")["probability"] > 0.95
    assert float(job.run("verify", "a.png", "c.png").out) < 0.5
