import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from mildml.pipeline import naming
from mildml.pipeline.reviewing.neighbourhood import name_around
from mildml.store.project import Project
from tests.job.kills import COMMAND, NAME, Trials, assert_sound

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, modes and resource limits")


def last_line(done):
    assert done.returncode
    assert "Traceback" not in done.stderr
    assert done.stderr.splitlines()[-1].startswith("mildml: ")
    return done.stderr.splitlines()[-1]


def test_kills_lose_nothing(tmp_path):
    Trials(tmp_path, photos=24).run(4)


STALL = """
import os, sys, time

def stall(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".jpg"):
        os.makedirs("stalled", exist_ok=True)
        time.sleep(600)

sys.addaudithook(stall)
"""


@posix
def test_ctrl_c_ends_in_one_line_and_a_rerun_goes_on(job, tmp_path):
    before = job.faces()
    shutil.rmtree("mildml-project")
    (tmp_path / "sitecustomize.py").write_text(STALL)
    stalling = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    with subprocess.Popen(
        [*COMMAND, *NAME], stderr=subprocess.PIPE, text=True, start_new_session=True, env=stalling
    ) as process:
        # It is stopped while it waits for a photo, as Python can lose a Ctrl-C during an import.
        while not Path("stalled").exists() or psutil.Process(process.pid).status() == "running":
            assert process.poll() is None
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        printed = process.stderr.read()
    done = subprocess.CompletedProcess([], process.returncode, stderr=printed)
    assert "Interrupted" in last_line(done)
    assert process.returncode == 130
    job.run(*NAME)
    assert job.faces() == before


@posix
def test_a_full_disk_ends_in_one_line_and_a_rerun_goes_on(job):
    before = job.faces()
    shutil.rmtree("mildml-project")
    limited = ["sh", "-c", 'ulimit -f 600; exec "$@"', "sh", *COMMAND, *NAME]
    assert "room" in last_line(subprocess.run(limited, capture_output=True, text=True))
    assert_sound(job.folder)
    job.run(*NAME)
    assert job.faces() == before


@posix
def test_read_only_folders(job):
    def run(*arguments):
        bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        return subprocess.run([*bound, *COMMAND, *arguments], capture_output=True, text=True)

    job.photos.chmod(0o555)
    assert run("name", "photos").returncode == 0
    assert "--to" in last_line(run("export"))
    assert run("export", "--to", "out").returncode == 0
    assert "photos/project" in last_line(run("name", "photos", "--project", "photos/project"))
    Path("mildml-project").chmod(0o500)
    assert "writable" in last_line(run("name", "photos"))


def test_a_second_run_at_once_is_refused(job):
    with Project() as project, project.alone():
        done = subprocess.run([*COMMAND, *NAME], capture_output=True, text=True)
    assert "Another mildml job" in last_line(done)


def test_an_answer_given_while_a_run_is_naming_stays(job, monkeypatch):
    face, name_collection = job.named(), naming.name_collection

    def name_after_an_answer(collection):
        job.decide(face, "confirm", "Ida Rowe")
        with Project() as beside:
            name_around(beside, [face.photo_id])
        return name_collection(collection)

    monkeypatch.setattr(naming, "name_collection", name_after_an_answer)
    with Project() as project:
        naming.name_everything(project)
    assert [row["name"] for row in job.faces(status="confirmed")] == ["Ida Rowe"]


@pytest.mark.parametrize("command", [NAME, ["export"], ["people"], ["review", "--no-browser"]])
def test_a_project_from_a_newer_release_is_refused_untouched(job, command):
    with closing(sqlite3.connect("mildml-project/project.sqlite")) as db:
        db.execute("PRAGMA user_version = 999")
    before = job.stored_bytes()
    assert "newer mildml" in job.error(*command)
    assert job.stored_bytes() == before


def test_a_damaged_database_is_left_alone(job):
    Path("mildml-project/project.sqlite").write_bytes(b"not a database, but somebody's file" * 99)
    before = job.stored_bytes()
    assert "not a database" in job.error(*NAME)
    assert job.stored_bytes() == before


WATCHER = """
import os, sys

def watch(event, arguments):
    calls_out = event in ("socket.connect", "socket.getaddrinfo", "socket.sendto")
    if calls_out or event == "import" and "telemetry" in arguments[0]:
        with open(os.environ["WATCH_LOG"], "a") as log:
            print(event, arguments[:2], file=log)
        raise OSError("the test allows no connection")

open(os.environ["WATCH_LOG"] + f".{os.getpid()}", "w").close()
sys.addaudithook(watch)
"""


def test_the_whole_job_attempts_no_connection_and_leaves_no_telemetry(job, models, tmp_path):
    watch, home = tmp_path / "watch", tmp_path / "home"
    for folder in (watch, home):
        folder.mkdir()
    (watch / "sitecustomize.py").write_text(WATCHER)
    # Telemetry stands down where CI is set, so that variable must not get through.
    environment = {key: os.environ[key] for key in ("PATH", "SYSTEMROOT") if key in os.environ}
    environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), str(home))
    environment |= {"PYTHONPATH": str(watch), "WATCH_LOG": str(watch / "log")}
    for arguments in (
        ["name", "photos", "--features", "sface", "--models", models],
        ["export"],
        ["search", "--like", "photos/001.jpg"],
    ):
        subprocess.run([*COMMAND, *arguments], env=environment, check=True, capture_output=True)
    assert len(list(watch.glob("log.*"))) > 3, "the workers were not watched"
    assert not (watch / "log").exists(), (watch / "log").read_text()
    assert [
        f for f in home.rglob("*") if f.is_file() and "mildml" not in f.relative_to(home).parts
    ] == []

    probe = "import socket; socket.getaddrinfo('127.0.0.1', None)"
    subprocess.run([sys.executable, "-c", probe], env=environment, capture_output=True)
    assert (watch / "log").exists(), "the watcher sees nothing"


def test_an_old_sqlite_is_named_as_the_cause(job, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    assert "3.35 or later" in job.error("people")
