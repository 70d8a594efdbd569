import csv
import json
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from mildml import name_photos
from mildml.cli import main
from mildml.demo.album import compose_album
from mildml.demo.outcome import match_sitters
from mildml.pipeline import decisions
from mildml.store.exports import results
from mildml.store.project import Project
from tests.job.drawn import BYSTANDERS, DrawnAlbum


def read_csv(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@dataclass
class Job:
    """A user's folder with a named album in it, and the command run from there."""

    folder: Path
    album: object
    capsys: object

    @property
    def photos(self):
        return self.folder / "photos"

    def run(self, *arguments, code=0):
        self.capsys.readouterr()
        assert main(list(map(str, arguments))) == code, self.capsys.readouterr().err
        return self.capsys.readouterr()

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").out)

    def error(self, *arguments, code=1):
        message = self.run(*arguments, code=code).err.splitlines()[-1]
        assert message.startswith("mildml: ")
        return message

    def name(self, *arguments, photos="photos"):
        return self.json("name", photos, *arguments)

    def faces(self, **where):
        self.run("export", "--csv", "faces.csv")
        rows = read_csv("faces.csv")
        return [row for row in rows if all(row[key] == value for key, value in where.items())]

    def sitters(self):
        with Project() as project:
            return match_sitters(self.album, results(project))

    def named(self):
        """A face that was named without review."""
        return next(face for _, face in self.sitters() if face and face.status == "named")

    def decide(self, face, action, person):
        with Project() as project:
            decisions.answer(project, [decisions.Answer(face.face_id, action, person)])

    def stored_bytes(self):
        return b"".join(file.read_bytes() for file in Path("mildml-project").glob("project.*"))


@pytest.fixture(scope="session")
def named_album(tmp_path_factory):
    folder = tmp_path_factory.mktemp("album")
    album = compose_album(folder, photos=24, people=8)
    name_photos(
        album.photos, captions=album.catalogue, project=folder / "mildml-project", features="sift"
    )
    return folder, album


@pytest.fixture
def job(named_album, tmp_path, monkeypatch, capsys):
    source, album = named_album
    shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    job = Job(tmp_path, album, capsys)
    job.name("--captions", "captions.csv")
    return job


@pytest.fixture
def exif(exiftool):
    def run(*arguments):
        command = [exiftool, "-q", *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture
def album(tmp_path):
    """A project of drawn vectors, in which a dozen bystanders give the namer its scale."""
    with Project(tmp_path / "drawn", create=True) as project:
        yield DrawnAlbum(project).add(*BYSTANDERS)
