import socket
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from mildml import name_photos
from mildml.errors import MildMLError
from mildml.pipeline import decisions
from mildml.pipeline.reading.features import project_features
from mildml.store.exports import results
from mildml.store.project import Project
from mildml.vision.models import choose_features
from tests.vision.scenes import pair

DETECTOR = "face_detection_yunet_2023mar_int8bq.onnx"
RECOGNISER = "face_recognition_sface_2021dec_int8bq.onnx"


class Hub(BaseHTTPRequestHandler):
    """Like the real one, it redirects to where a large file is stored."""

    def do_GET(self):
        server, name = self.server, self.path.rpartition("/")[2]
        if server.fault == "refuses":
            return self.send_error(403)
        if server.busy_for:
            server.busy_for -= 1
            self.send_response(429)
            self.send_header("Retry-After", "2")
            return self.end_headers()
        if server.fault == "is silent":
            return self.rfile.read()
        if "/resolve/" in self.path:
            server.requests.append((self.path, dict(self.headers)))
            self.send_response(302)
            self.send_header("Location", f"/storage/{name}")
            return self.end_headers()
        content = (server.models / name).read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        if name == RECOGNISER and server.fault:
            content = content[:100_000] if server.fault == "breaks off" else content[::-1]
        return self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(models, tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.models, server.fault, server.requests = models, None, []
        server.busy_for, server.waits = 0, []
        monkeypatch.setattr("mildml.vision.models.time", SimpleNamespace(sleep=server.waits.append))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setattr("mildml.vision.models.user_cache_path", lambda name: tmp_path / name)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_models_are_downloaded_once_and_nothing_is_told(hub, models, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    features = choose_features("auto")
    assert (features.name, features.note) == ("sface", "")
    assert features.recogniser.read_bytes() == (models / RECOGNISER).read_bytes()
    assert choose_features("sface") == features
    assert [path for path, _ in hub.requests] == [
        f"/opencv/face_detection_yunet/resolve/main/{DETECTOR}",
        f"/opencv/face_recognition_sface/resolve/main/{RECOGNISER}",
    ]
    assert set(hub.requests[0][1]) == {"Accept-Encoding", "Connection", "Host", "User-Agent"}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("refuses", "Forbidden"),
        ("is silent", "timed out"),
        ("breaks off", "cut short"),
        ("sends another file", "SHA-256"),
    ],
)
def test_a_failed_download_falls_back_then_recovers(hub, monkeypatch, fault, cause):
    hub.fault = fault
    with monkeypatch.context() as impatient:
        if fault == "is silent":
            impatient.setattr("mildml.vision.models._SECONDS_OF_SILENCE", 0.05)
        features = choose_features("auto")
        assert features.name == "sift"
        assert cause in features.note and "\n" not in features.note
        assert hub.waits == ([1, 3, 9] if fault in ("is silent", "breaks off") else [])
        with pytest.raises(MildMLError, match=f"{cause}.*--models"):
            choose_features("sface")
    hub.fault = None
    assert choose_features("auto").name == "sface"


def test_a_busy_hub_is_asked_again_when_it_says(hub):
    hub.busy_for, told = 3, []
    assert choose_features("auto", tell=told.append).name == "sface"
    assert hub.waits == [2, 3, 9]
    assert told[1].endswith("Too Many Requests. Trying again in 2 s")


def test_without_a_writable_home_the_spare_folder_keeps_the_models(hub, tmp_path):
    (tmp_path / "mildml").write_text("no folder can be made here")
    for _ in range(2):
        features = choose_features("auto", spare_cache=tmp_path / "spare")
        assert features.detector == tmp_path / "spare" / DETECTOR
    assert len(hub.requests) == 2


@pytest.mark.parametrize("length", [1000, 20_000_000])
def test_a_damaged_copy_is_downloaded_again(hub, models, length):
    path = choose_features("sface").recogniser
    path.write_bytes(bytes(length))
    assert choose_features("sface").recogniser.read_bytes() == (models / RECOGNISER).read_bytes()


def test_no_connection_falls_back(hub, monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        assert choose_features("auto").name == "sift"


def test_a_folder_sift_and_offline_mode_ask_nothing(hub, models, monkeypatch):
    assert choose_features("auto", models).detector == (models / DETECTOR).resolve()
    assert choose_features("sift").name == "sift"
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert choose_features("auto").name == "sift"
    assert not hub.requests


def test_a_folder_without_the_models_is_an_error_even_for_auto(tmp_path):
    with pytest.raises(MildMLError, match=f"{DETECTOR} is missing"):
        choose_features("auto", tmp_path)
    (tmp_path / DETECTOR).write_bytes(bytes(122_489))
    with pytest.raises(MildMLError, match="SHA-256"):
        choose_features("auto", tmp_path)


@pytest.mark.parametrize(("first", "later"), [("auto", "sface"), ("sift", "sift")])
def test_only_a_project_that_fell_back_upgrades_by_itself(hub, tmp_path, first, later):
    (tmp_path / "photos").mkdir()
    pair()[0].save(tmp_path / "photos" / "a.jpg")
    run = partial(name_photos, tmp_path / "photos", project=tmp_path / "project")
    hub.busy_for = 5
    assert run(features=first).features == run().features == "sift"
    with Project(tmp_path / "project") as project:
        face = next(results(project)).face_id
        decisions.answer(project, [decisions.Answer(face, "confirm", "Ada Byron")])
        assert project_features(project).name == "sift"  # a search must match what is stored
    summary = run()
    assert (summary.features, summary.totals.faces, summary.totals.confirmed) == (later, 2, 1)
