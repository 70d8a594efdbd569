"""Kill `name`, `export`, `review` and a migration at random: python -m tests.job.kills 100"""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPException
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from lxml import etree

from mildml.demo.album import compose_album

COMMAND = [sys.executable, "-m", "mildml"]
NAME = ["name", "photos", "--captions", "captions.csv", "--features", "sift", "--csv", "faces.csv"]
CONFIRMED = (
    "SELECT face.id, label FROM face JOIN person ON person.id = person_id"
    " WHERE status = 'confirmed'"
)
FORMAT_1 = Path(__file__).with_name("format-1")
# A migration is over in a moment, so this one ends its process after a number of SQLite's steps.
MIGRATE = """
import itertools, os, sqlite3, sys
from mildml.store.project import Project

def connect(*arguments, real=sqlite3.connect, steps=itertools.count(), **options):
    db = real(*arguments, **options)
    db.execute("PRAGMA cache_size = 1")  # so that unfinished pages reach the disk
    db.set_progress_handler(lambda: next(steps) == int(sys.argv[1]) and os._exit(9), 100)
    return db

sqlite3.connect = connect
Project()
"""


def finish(folder, *arguments):
    start = time.monotonic()
    subprocess.run([*COMMAND, *arguments], cwd=folder, check=True, capture_output=True)
    return time.monotonic() - start


def kill_after(seconds, folder, *arguments):
    """Whether the command was still running, and so was killed."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*COMMAND, *arguments], cwd=folder, **quiet) as process:
        with suppress(subprocess.TimeoutExpired):
            assert process.wait(seconds) == 0
            return False
        process.kill()
    return True


def query(folder, sql):
    with closing(sqlite3.connect(folder / "mildml-project" / "project.sqlite")) as db:
        return db.execute(sql).fetchall()


def assert_sound(folder):
    if (folder / "mildml-project" / "project.sqlite").exists():
        assert query(folder, "PRAGMA integrity_check") == [("ok",)]
        assert query(folder, "PRAGMA foreign_key_check") == []


def files_of(folder):
    return {path.name: path.read_bytes() for path in (folder / "photos").iterdir()}


class Trials:
    """Each trial starts from a copy, kills once, and compares a rerun with an undisturbed run."""

    def __init__(self, folder, photos, seed=0):
        self.random, self.work = random.Random(seed), folder / "work"
        compose_album(self.work, photos=photos, people=max(photos // 3, 8))
        self.fresh = shutil.copytree(self.work, folder / "fresh")
        self.naming_seconds = finish(self.work, *NAME)
        self.faces = (self.work / "faces.csv").read_bytes()
        self.named = shutil.copytree(self.work, folder / "named")
        self.export_seconds = finish(self.work, "export")
        self.exported = files_of(self.work)
        assert len(self.exported) > photos

    def start_from(self, state):
        shutil.rmtree(self.work)
        shutil.copytree(state, self.work)

    def moment(self, earliest, seconds):
        """Sooner after each miss, as compiling or other programs may have slowed the timed run."""
        return self.random.uniform(earliest, 1) * seconds / 3**self.misses

    def kill_name(self):
        self.start_from(self.fresh)
        killed = kill_after(self.moment(0.05, self.naming_seconds), self.work, *NAME)
        assert_sound(self.work)
        finish(self.work, *NAME)
        assert (self.work / "faces.csv").read_bytes() == self.faces
        return killed

    def kill_export(self):
        self.start_from(self.named)
        killed = kill_after(self.moment(0.3, self.export_seconds), self.work, "export")
        assert_sound(self.work)
        for sidecar in self.work.glob("photos/*.jpg.xmp"):
            assert etree.parse(sidecar).findall(".//{*}RegionList")
        finish(self.work, "export")
        assert files_of(self.work) == self.exported
        return killed

    def kill_review(self):
        self.start_from(self.named)
        faces = [face for (face,) in query(self.work, "SELECT id FROM face")]
        self.random.shuffle(faces)
        command, acknowledged = [*COMMAND, "review", "--no-browser"], {}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(command, cwd=self.work, **pipes) as server:
            address = server.stdout.readline().strip()
            killer = threading.Timer(self.random.uniform(0, 1), server.kill)
            try:
                for face in faces:
                    answer(address, face, f"Sitter No. {face}")
                    if not acknowledged:
                        killer.start()
                    acknowledged[face] = f"Sitter No. {face}"
                killer.join()
            except (OSError, HTTPException):
                assert server.wait(60) != 0, "an answer failed while the server was up"
            finally:
                server.kill()
        assert acknowledged
        assert_sound(self.work)
        finish(self.work, *NAME)
        stored = dict(query(self.work, CONFIRMED))
        # The answer that was on its way may or may not have arrived.
        assert stored in (acknowledged, acknowledged | {face: f"Sitter No. {face}"})
        return True

    def kill_migration(self):
        def migrate(steps):
            shutil.rmtree(self.work)
            shutil.copytree(FORMAT_1, self.work / "mildml-project")
            command = [sys.executable, "-c", MIGRATE, str(steps)]
            return subprocess.run(command, cwd=self.work).returncode

        def contents():
            assert_sound(self.work)
            finish(self.work, "export", "--csv", "faces.csv", "--decisions", "decisions.json")
            return [(self.work / name).read_bytes() for name in ("faces.csv", "decisions.json")]

        assert migrate(-1) == 0
        undisturbed = contents()
        code = migrate(self.random.randrange(1_500))  # a few more than it takes
        assert code in (0, 9) and contents() == undisturbed
        return code == 9

    def run(self, kills):
        trials = [self.kill_name, self.kill_export, self.kill_review, self.kill_migration]
        for number in range(kills):
            self.misses = 0
            while not trials[number % len(trials)]():
                self.misses += 1  # It had finished first.


def answer(address, face, person):
    given = {"face": face, "said": 0, "action": "confirm", "person": person}
    body = json.dumps({"answers": [given]}).encode()
    request = Request(f"{address}api/answer", body, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=300) as response:
        assert json.load(response)["decision"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        Trials(Path(scratch), photos=60).run(int(sys.argv[1]))
    print(f"{sys.argv[1]} kills lost nothing.")
