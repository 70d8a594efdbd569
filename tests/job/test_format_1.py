"""What release 0.1.0 stored, from drawn vectors and made-up names. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import pytest

from mildml.cli import main
from mildml.pipeline.decisions_file import read_decisions
from mildml.pipeline.naming import name_everything
from mildml.pipeline.reviewing.neighbourhood import name_around
from mildml.store.decisions import Decision, save_decisions
from mildml.store.exports import load_written, photos_written, results
from mildml.store.project import Project

SAVED = Path(__file__).with_name("format-1")


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "project")


def test_its_results_and_decisions_read_the_same(folder, tmp_path):
    faces, decisions = tmp_path / "faces.jsonl", tmp_path / "decisions.json"
    options = ["--project", folder, "--jsonl", faces, "--decisions", decisions]
    assert main(["export", *map(str, options)]) == 0
    lines = [file.read_bytes().splitlines() for file in (faces, SAVED / "faces.jsonl")]
    assert list(map(json.loads, lines[0])) == list(map(json.loads, lines[1]))
    saved = read_decisions(SAVED / "decisions.json")
    assert read_decisions(decisions) == saved
    verdicts = {decision.verdict for photo in saved.photos for _, decision in photo.faces}
    assert verdicts == {None, "person", "nobody", "not_a_face", "forgotten"}


def test_it_takes_answers_and_a_new_naming(folder):
    with Project(folder) as project:
        assert all(load_written(project, id) for id in photos_written(project))
        assert photos_written(project)
        face = next(face for face in results(project) if face.status == "suggested")
        save_decisions(project, {face.face_id: Decision().confirming("Leo Marsh")})
        assert face.photo_id in name_around(project, [face.photo_id]).named
        name_everything(project)
        faces = list(results(project))
    assert {f.person for f in faces if f.status == "confirmed"} == {"Ida Rowe", "Leo Marsh"}
    assert any(face.person == "Zoë Müller" for face in faces)
