"""`mildml review` as a process: starting, stopping, being killed, and sharing its project."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from mildml.cli import main
from mildml.pipeline.naming import name_everything
from mildml.store.exports import results


@contextmanager
def running_review(project):
    """Yields the process and the address that it printed."""
    command = [sys.executable, "-m", "mildml", "review", "--project", project, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def confirm(address, face):
    answer = {"face": face, "said": 0, "action": "confirm", "person": f"Sitter {face}"}
    body = json.dumps({"answers": [answer]})
    request = Request(f"{address}api/answer", body.encode(), {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request) as response:
        return len(json.load(response)["faces"])


def test_no_answer_is_lost_to_other_tabs_a_naming_beside_them_or_a_kill(project):
    faces = range(100, 160)
    with running_review(project.folder) as (_, first), ThreadPoolExecutor(3) as tabs:
        saved = tabs.map(lambda face: confirm(first, face), faces)
        with project.alone(60):
            name_everything(project)
        assert list(saved) == [1] * len(faces)
    outcome = {f.face_id: (f.person, f.status) for f in results(project, face_ids=faces)}
    assert outcome == {face: (f"Sitter {face}", "confirmed") for face in faces}
    assert project.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"

    with running_review(project.folder) as (process, second):
        assert urlsplit(second).hostname == "127.0.0.1"
        assert urlsplit(second).path != urlsplit(first).path
        assert confirm(second, 200) == 1
        if sys.platform != "win32":
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0


def test_a_port_in_use_is_one_line(project, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["review", "--project", str(project.folder), "--port", port]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"Port {port} is in use" in line


@pytest.mark.parametrize("folder", [".", "absent"])
def test_a_missing_project_is_one_line(tmp_path, capsys, folder):
    assert main(["review", "--project", str(tmp_path / folder)]) == 1
    assert "mildml name" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
