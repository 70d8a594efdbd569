"""The application as a browser's requests meet it: its guards, bad input, and images."""

import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import ExifTags, Image

from mildml.pipeline.reviewing.review import Review
from mildml.review.app import create_app
from mildml.review.guard import MAX_REQUEST_BYTES, Keys
from mildml.store.freshness import drop_habits
from mildml.store.project import among
from tests.review.staging import FRIEND, HUSBAND, STAR, STRANGER, TEAM, WIFE

VIEWS = "overview", "people", "groups", "pairs", "photos", "history", "names?q=a", "state"


def answering(*faces, **changes):
    fields = {"said": 0, "action": "confirm", "person": "Ida Rowe"} | changes
    return {"answers": [{"face": face} | fields for face in faces]}


def post(client, path, body):
    response = client.post(f"/the-token/api/{path}", json=body)
    assert response.status_code == 200, response.text
    return response.json


def outcome(project):
    return list(map(tuple, project.db.execute("SELECT person_id, status FROM face")))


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
    assert (
        client.post("/the-token/api/answer", json=answering(1), headers=headers).status_code == 403
    )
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
        ("answer", answering(), 409),
        ("answer", answering(1, action="forgotten"), 400),
        ("answer", answering("1 OR 1"), 400),
        ("answer", answering(10**30), 400),
        ("answer", answering(1, 10**6), 412),
        ("answer", answering(1, said=7), 412),
        ("answer", answering(1, person=10**6), 412),
        ("answer", answering(1, person=" "), 409),
        ("answer", answering(1, person="x" * 201), 409),
        ("answer", answering(1, person="Ida\0"), 409),
        ("answer", answering(1, person="x" * MAX_REQUEST_BYTES), 413),
        ("undo", {"decision": 5}, 409),
        ("box", {"photo": 1, "box": [float("nan"), 0, 50, 50]}, 400),
        ("box", {"photo": 1, "box": [9000, 0, 50, 50]}, 409),
        ("box", {"photo": 10**6, "box": [0, 0, 50, 50]}, 412),
        ("rename", {"person": 1, "name": "Ida \ud800"}, 400),
        ("split", {"person": 1, "faces": []}, 400),
        ("forget", {"person": 10**6}, 412),
        ("question", {"kind": "riddle\n"}, 400),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(client, project, path, body, status):
    before = list(project.db.iterdump())
    response = client.post(f"/the-token/api/{path}", json=body)
    assert (response.status_code, response.mimetype) == (status, "text/plain")
    assert "\n" not in response.text
    assert list(project.db.iterdump()) == before


@pytest.mark.parametrize(
    "path", ["face/999999", "photo/" + "9" * 30, "photo/team.jpg", "static/../app.py"]
)
def test_images_come_by_id_alone(client, path):
    assert client.get(f"/the-token/{path}").status_code == 404


def test_a_persons_faces_come_least_certain_first(client, faces_of):
    confirmed = faces_of[STAR][1]
    saved = post(client, "answer", answering(confirmed, person=STAR))
    person = saved["faces"][str(confirmed)]["person"]
    faces = client.get("/the-token/api/person", query_string={"id": person["id"]}).json["faces"]
    confidences = [face["confidence"] for face in faces]
    assert confidences == sorted(confidences) and faces[-1]["id"] == confirmed


def test_the_spot_check_has_wilsons_margin_and_follows_corrections(client, project, faces_of):
    def tally():
        return client.get("/the-token/api/overview").json["check"]

    (star,) = project.db.execute("SELECT id FROM person WHERE name = ?", (STAR,)).fetchone()
    slip, *others = faces_of[STAR][:10]
    for face in *others, slip:
        body = answering(face, action="reject" if face == slip else "confirm", person=star)
        said = post(client, "answer", body | {"checking": star})["decision"]
    expected = {"checked": 10, "right": 9, "low": 0.5958, "high": 0.9821}
    assert tally() == pytest.approx(expected, abs=1e-4)
    corrected = post(client, "answer", answering(slip, said=said, person=star))["decision"]
    assert (tally()["checked"], tally()["right"]) == (10, 10)
    for decision in corrected, said:
        post(client, "undo", {"decision": decision})
    assert (tally()["checked"], tally()["right"]) == (9, 9)


def test_the_queue_waits_for_what_an_answer_may_settle(client, review, project, faces_of):
    def all_topics():
        topics = []
        while question := post(client, "question", {"skipped": topics})["question"]:
            assert not set(question["topics"]) <= set(topics)
            topics += question["topics"]
        return set(topics)

    couple = {*faces_of[WIFE], *faces_of[HUSBAND]}
    assert couple <= all_topics()
    post(client, "answer", answering(faces_of[WIFE][0], person=WIFE))
    assert not couple & all_topics()
    review.rest(project)
    assert not couple & all_topics()


def suggest(project, faces, confidence):
    """These faces are the only ones in doubt. Returns a client that knows so."""
    project.db.executescript(
        "DELETE FROM proposed_merge; DELETE FROM proposed_split;"
        "UPDATE face SET status = iif(person_id, 'named', 'unknown'), candidates = '[]',"
        " unknown_group = NULL;"
        f"UPDATE face SET status = 'suggested', confidence = {confidence},"
        f" candidates = json_array(json_array(person_id, {confidence})) WHERE {among('id', faces)}"
    )
    return create_app(project, Review(project), Keys("the-token")).test_client()


def test_grids_grow_as_a_persons_faces_are_confirmed(project, faces_of):
    client, sizes = suggest(project, faces_of[FRIEND][:8], 0.9), []
    while question := post(client, "question", {"kind": "people"})["question"]:
        sizes.append(len(question["topics"]))
        post(client, "answer", answering(*question["topics"], person=FRIEND))
        client = create_app(project, Review(project), Keys("the-token")).test_client()
    assert sizes == [2, 2, 4]


@pytest.mark.parametrize(("confidence", "kind"), [(0.95, "photo"), (0.6, "face")])
def test_a_photo_is_asked_whole_only_if_its_names_are_likely(project, faces_of, confidence, kind):
    client = suggest(project, [faces_of[who][0] for who in TEAM], confidence)
    assert post(client, "question", {})["question"]["kind"] == kind


@pytest.mark.parametrize(("who", "is_proposed"), [(STAR, True), (STRANGER, False)])
def test_an_unlikely_name_is_put_on_a_face_only_if_listed(
    client, project, faces_of, who, is_proposed
):
    ((photo,),) = project.db.execute(
        "UPDATE face SET person_id = NULL, status = 'unknown', candidates ="
        " (SELECT json_array(json_array(id, 0.3)) FROM person WHERE name = ?)"
        " WHERE id = ? RETURNING photo_id",
        (STAR, faces_of[who][1]),
    )
    (face,) = client.get(f"/the-token/api/photo?id={photo}").json["faces"]
    assert bool(face["proposed"]) == is_proposed


def test_dismissing_a_photos_only_face_breaks_nothing(client, review, project, faces_of):
    face = faces_of[STRANGER][0]
    post(client, "answer", answering(face, action="not_a_face"))
    review.spread(project)
    (photo,) = project.db.execute("SELECT photo_id FROM face WHERE id = ?", (face,)).fetchone()
    restarted = create_app(project, Review(project), Keys("the-token")).test_client()
    for path in *VIEWS, f"photo?id={photo}":
        assert restarted.get(f"/the-token/api/{path}").status_code == 200
    assert post(restarted, "question", {})["question"] and not review.trouble


def test_a_read_only_folder_is_said_before_the_plan(client, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)  # Permissions do not bind root.
    assert "--to" in client.post("/the-token/api/sidecars", json={}).text


def test_thumbnails_are_cached_in_the_project_until_forgotten(client, project, faces_of):
    face = faces_of[STAR][1]
    with Image.open(io.BytesIO(client.get(f"/the-token/face/{face}").data)) as thumbnail:
        assert thumbnail.width == thumbnail.height
    (person,) = project.db.execute("SELECT person_id FROM thumbnail JOIN face ON id = face_id")
    post(client, "forget", {"person": person[0]})
    assert client.get(f"/the-token/face/{face}").status_code == 404
    assert project.db.execute("SELECT * FROM thumbnail").fetchall() == []


def test_faces_show_while_another_program_writes(client, project):
    with project.transaction():
        assert client.get("/the-token/face/1").status_code == 200
        assert client.get("/the-token/api/overview").status_code == 200


def test_requests_do_not_take_each_other_for_a_command(app):
    def warning(_):
        return app.test_client().get("/the-token/api/state").json["warning"]

    with ThreadPoolExecutor(4) as tabs:
        assert not any(tabs.map(warning, range(100)))


def test_a_photo_that_changed_size_is_not_shown_under_old_boxes(client, project, tmp_path):
    project.remember(root=str(tmp_path))
    Image.new("L", (100, 100)).save(tmp_path / "team.jpg")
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
        drop_habits(project)
    review = Review(project)
    client = create_app(project, review, Keys("the-token")).test_client()
    for path in VIEWS:
        assert client.get(f"/the-token/api/{path}").status_code == 200
    for path in "question", "check":
        post(client, path, {})
    is_saved = client.post("/the-token/api/answer", json=answering(1)).status_code == 200
    review.spread(project)
    assert is_saved == (emptied == "point")
    assert ("not finished" in client.get("/the-token/api/state").json["warning"]) == is_saved


def test_no_face_is_drawn_while_the_features_change(client, project):
    project.remember(features="sift")
    box = {"photo": 1, "box": [0, 0, 50, 50]}
    assert "changing its features" in client.post("/the-token/api/box", json=box).text


def test_an_answer_that_cannot_be_saved_is_not_acknowledged(client, project):
    project.db.execute(
        "CREATE TRIGGER full BEFORE UPDATE ON photo BEGIN SELECT raise(ABORT, 'disk full'); END"
    )
    before = outcome(project)
    response = client.post("/the-token/api/answer", json=answering(1))
    assert response.status_code == 503 and "disk full" in response.text
    assert outcome(project) == before
