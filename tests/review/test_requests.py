"""The application as a browser's requests meet it: its guards, bad input, and images."""

import io
import shutil

import pytest
from PIL import ExifTags, Image

from mildml.pipeline.reviewing.review import Review
from mildml.review.app import create_app
from mildml.review.guard import MAX_REQUEST_BYTES, Keys
from tests.review.scene import STAR, faces_of, give, outcome, settle

KEYS = {"token": "the-token", "ticket": "the-ticket"}
ANSWER = {"action": "confirm", "faces": {"1": ""}, "person": "Ida Rowe"}


@pytest.fixture
def app(project, review):
    return create_app(project.folder, review, Keys(**KEYS))


@pytest.fixture
def client(app):
    return app.test_client()


def test_every_route_needs_the_token(app, client):
    rules = list(app.url_map.iter_rules())
    assert len(rules) > 20
    for rule in rules:
        path = rule.rule.replace("the-token", "another")
        assert path != rule.rule
        for method in rule.methods:
            assert client.open(path, method=method).status_code == 403
    assert client.get("/").status_code == client.get("/%C3%A9").status_code == 403


def test_the_ticket_opens_the_page_once(client):
    assert client.get("/the-ticket").location == "/the-token/"
    assert client.get("/the-ticket").status_code == 403


@pytest.mark.parametrize(
    "headers",
    [{"Host": "photos.example"}, {"Host": "localhost.example"}, {"Origin": "http://photos.example"},
     {"Origin": "http://localhost:9"}, {"Origin": "null"}],
)  # fmt: skip
def test_other_hosts_and_origins_are_refused(client, project, headers):
    before = outcome(project)
    assert client.post("/the-token/api/answer", json=ANSWER, headers=headers).status_code == 403
    assert client.get("/the-token/face/1", headers=headers).status_code == 403
    assert outcome(project) == before


@pytest.mark.parametrize("path", ["", "static/app.js", "face/1", "photo/1", "download/faces.csv"])
def test_nothing_may_be_cached_or_load_from_elsewhere(client, path):
    with client.get(f"/the-token/{path}") as response:
        assert response.status_code == 200
        assert response.headers["Cache-Control"] == "no-store"
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("answer", [], 400),
        ("answer", ANSWER | {"action": "forgotten"}, 400),
        ("answer", ANSWER | {"faces": [1]}, 400),
        ("answer", ANSWER | {"faces": {"1 OR 1": ""}}, 400),
        ("answer", ANSWER | {"faces": {"9" * 30: ""}}, 400),
        ("answer", ANSWER | {"person": 7}, 400),
        ("answer", ANSWER | {"person": " "}, 409),
        ("answer", ANSWER | {"person": "x" * 201}, 409),
        ("answer", ANSWER | {"person": "Ida\0"}, 409),
        ("answer", ANSWER | {"person": "x" * MAX_REQUEST_BYTES}, 413),
        ("undo", {"undo": 5}, 409),
        ("draw", {"photo": 1, "x": float("nan"), "y": 0, "width": 50, "height": 50}, 400),
        ("draw", {"photo": 1, "x": 9000, "y": 0, "width": 50, "height": 50}, 409),
        ("draw", {"photo": 10**6, "x": 0, "y": 0, "width": 50, "height": 50}, 409),
        ("rename", {"person": "Nobody \ud800", "name": "Ida Rowe"}, 409),
        ("forget", {"person": "Nobody Known"}, 409),
        ("question", {"face": 10**6}, 409),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(client, project, path, body, status):
    before = list(project.db.iterdump())
    response = client.post(f"/the-token/api/{path}", json=body)
    assert (response.status_code, response.mimetype) == (status, "text/plain")
    assert "\n" not in response.text
    assert list(project.db.iterdump()) == before


@pytest.mark.parametrize(
    "path", ["face/999999", "photo/" + "9" * 30, "photo/000/0000000.jpg", "static/../app.py"]
)
def test_images_come_by_id_alone(client, path):
    assert client.get(f"/the-token/{path}").status_code == 404


def test_search_ignores_case_accents_and_order(client):
    found = client.get("/the-token/api/people", query_string={"q": "VÉXL zor"}).json
    assert [(person["name"], person["faces"]) for person in found["people"]] == [(STAR, 12)]
    assert client.get("/the-token/api/people", query_string={"q": "%"}).json["total"] == 0


def test_a_persons_faces_come_least_certain_first(client, review, project):
    confirmed = faces_of(STAR)[0]
    give(review, project, "confirm", [confirmed], STAR)
    faces = client.get("/the-token/api/person", query_string={"name": STAR}).json["faces"]
    confidences = [face["confidence"] for face in faces]
    assert confidences == sorted(confidences) and faces[-1]["id"] == confirmed


def test_the_margin_is_wilsons(client, review, project):
    for rank, face in enumerate(faces_of(STAR)[:10]):
        body = {"action": "confirm" if rank else "reject", "faces": {face: ""}, "person": STAR}
        client.post("/the-token/api/answer", json=body | {"checking": STAR})
    check = client.get("/the-token/api/overview").json["check"]
    expected = {"checked": 10, "right": 9, "low": 0.5958, "high": 0.9821}
    assert check == pytest.approx(expected, abs=1e-4)


def test_a_declined_merge_is_not_proposed_again(client, project):
    other = outcome(project)[1][0]
    project.db.executescript("DELETE FROM proposal")
    project.db.execute("INSERT INTO proposal VALUES (?, ?, 0.7)", (STAR, other))
    assert client.get("/the-token/api/merges").json["total"] == 1
    client.post("/the-token/api/keep-apart", json={"person": STAR, "into": other})
    project.db.execute("UPDATE proposal SET first = second, second = first")
    assert client.get("/the-token/api/merges").json["total"] == 0


def test_thumbnails_are_cached_in_the_project_until_forgotten(client, review, project):
    face = faces_of(STAR)[0]
    with Image.open(io.BytesIO(client.get(f"/the-token/face/{face}").data)) as thumbnail:
        assert thumbnail.width == thumbnail.height
    assert project.db.execute("SELECT face_id FROM thumbnail").fetchone()[0] == face
    review.forget(project, STAR)
    assert client.get(f"/the-token/face/{face}").status_code == 404
    assert project.db.execute("SELECT * FROM thumbnail").fetchall() == []


def test_faces_show_while_another_program_writes(client, project):
    with project.transaction():
        assert client.get("/the-token/face/1").status_code == 200
        assert client.get("/the-token/api/overview").status_code == 200


def test_a_photo_that_changed_size_is_not_shown_under_old_boxes(client, project, tmp_path):
    shutil.copytree(project.root / "000", tmp_path / "photos/000")
    project.remember(root=str(tmp_path / "photos"))
    Image.new("L", (100, 100)).save(tmp_path / "photos/000/0000000.jpg")
    assert "edited" in client.get("/the-token/api/photo?id=1").json["problem"]
    assert client.get("/the-token/face/1").status_code == 404


def test_a_thumbnail_shows_its_box_in_a_large_turned_photo(client, project, tmp_path):
    upright = Image.new("RGB", (3000, 4000), "blue")
    upright.paste("red", (2200, 0, 3000, 800))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upright.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.jpg", exif=exif)
    project.remember(root=str(tmp_path))
    project.db.executescript(
        "UPDATE photo SET path = 'turned.jpg', width = 3000, height = 4000 WHERE id = 1;"
        "UPDATE face SET x = 2200, y = 0, width = 800, height = 800 WHERE id = 1"
    )
    face, photo = (
        Image.open(io.BytesIO(client.get(f"/the-token/{kind}/1").data))
        for kind in ("face", "photo")
    )
    assert face.size == (176, 176) and photo.size == (1536, 2048)
    assert face.getpixel((110, 60))[0] > 200 > face.getpixel((20, 160))[0]
    assert photo.getpixel((1500, 30))[0] > 200 and not photo.getexif()


@pytest.mark.parametrize("emptied", ["face", "photo", "point"])
def test_a_project_that_is_bare_or_not_yet_named_still_opens(project, emptied):
    project.db.execute(f"DELETE FROM {emptied}")
    if emptied == "point":
        project.remember(habits=None)
    review = Review(project)
    client = create_app(project.folder, review, Keys(**KEYS)).test_client()
    for path in "overview", "people", "groups", "merges", "photos", "person?name=A", "names?q=a":
        assert client.get(f"/the-token/api/{path}").status_code == 200
    for path in "question", "check":
        assert client.post(f"/the-token/api/{path}", json={}).status_code == 200
    saved = client.post("/the-token/api/answer", json=ANSWER).json["saved"]
    settle(review, project)
    assert saved == (emptied == "point")
    assert ("mildml name" in client.get("/the-token/api/state").json["warning"]) == bool(saved)


def test_no_face_is_drawn_while_the_features_change(client, project):
    project.remember(features="sift")
    box = {"photo": 1, "x": 0, "y": 0, "width": 50, "height": 50}
    assert "changing its features" in client.post("/the-token/api/draw", json=box).text


def test_an_answer_that_cannot_be_saved_is_not_acknowledged(client, project):
    project.db.execute(
        "CREATE TRIGGER full BEFORE UPDATE ON photo BEGIN SELECT raise(ABORT, 'disk full'); END"
    )
    before = outcome(project)
    response = client.post("/the-token/api/answer", json=ANSWER)
    assert response.status_code == 503 and "disk full" in response.text
    assert outcome(project) == before
