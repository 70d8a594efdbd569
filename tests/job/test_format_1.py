"""What release 0.1.0 stored, from drawn vectors and made-up names. Never regenerate these files."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mildml.cli import main
from mildml.pipeline import decisions
from mildml.pipeline.decisions.file import read_decisions
from mildml.pipeline.decisions.loading import load_decisions
from mildml.pipeline.updating import update_names
from mildml.store import format_1
from mildml.store.exports import load_written, results
from mildml.store.project import Project
from tests.job.drawn import namesakes

SAVED = Path(__file__).with_name("format-1")
ANSWERS = """SELECT face.id, verdict, drawn, iif(verdict = 'person', label, NULL),
    (SELECT group_concat(label) FROM person, json_each(rejected) WHERE person.id = value)
    FROM face LEFT JOIN person ON person.id = person_id WHERE said OR verdict = 'forgotten'"""
OLD_ANSWERS = """SELECT id, verdict, drawn, answer,
    (SELECT group_concat(value) FROM json_each(rejected))
    FROM face WHERE drawn OR verdict IS NOT NULL OR rejected != '[]'"""


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "project")


def query(folder, sql):
    with closing(sqlite3.connect(folder / "project.sqlite")) as db:
        return db.execute(sql).fetchall()


def test_its_results_and_answers_read_the_same(folder, tmp_path):
    faces, before = tmp_path / "faces.jsonl", query(folder, OLD_ANSWERS)
    assert main(["export", "--project", str(folder), "--jsonl", str(faces)]) == 0
    files = faces, SAVED / "faces.jsonl"
    new, old = ([json.loads(line) for line in file.read_bytes().splitlines()] for file in files)
    assert [{key: face[key] for key in old[0]} for face in new] == old
    assert query(folder, ANSWERS) == before
    assert {row[1] for row in before} == {None, "person", "nobody", "not_a_face", "forgotten"}


def test_it_becomes_the_same_tables_as_a_new_project(folder, tmp_path):
    for path in (folder, tmp_path / "new"):
        Project(path, create=True).close()
    tables = "SELECT type, name, replace(sql, '\"', '') FROM sqlite_schema ORDER BY name"
    assert query(folder, tables) == query(tmp_path / "new", tables)
    assert query(folder, "PRAGMA foreign_key_check") == []


def test_a_migration_that_is_cut_short_changes_nothing(folder, monkeypatch):
    def dump():
        with closing(sqlite3.connect(folder / "project.sqlite")) as db:
            return list(db.iterdump()), db.execute("PRAGMA user_version").fetchall()

    def interrupt(*_):
        raise KeyboardInterrupt

    before = dump()
    monkeypatch.setattr(format_1.in_force, "show_acceptance", interrupt)
    with pytest.raises(KeyboardInterrupt):
        Project(folder)
    assert dump() == before


def test_its_decisions_hold_through_a_new_naming_and_can_be_undone(folder):
    with Project(folder) as project:
        assert any(load_written(project, face.photo_id) for face in results(project))
        before = list(results(project))
        update_names(project)
        after = list(results(project))
        for status in ("confirmed", "imported"):
            assert [f[:5] for f in after if f.status == status] == [
                f[:5] for f in before if f.status == status
            ]
        kept = [new.person == old.person for old, new in zip(before, after, strict=True)]
        assert sum(kept) > 0.8 * len(kept)
        assert any(face.person == "Zoë Müller" for face in after)
        for entry in decisions.history(project):
            decisions.undo(project, entry.number)
        update_names(project)
        assert "confirmed" not in {face.status for face in results(project)}


def test_its_saved_decisions_load_as_the_same_log(folder):
    with Project(folder) as project:
        update_names(project)
        answers, faces = query(folder, ANSWERS), [face[2:8] for face in results(project)]
        for entry in decisions.history(project):
            if "Drew" not in entry.words:
                decisions.undo(project, entry.number)
        assert load_decisions(project, read_decisions(SAVED / "decisions.json")) == []
        update_names(project)
        assert query(folder, ANSWERS) == answers
        assert [face.person for face in results(project)] == [face[2] for face in faces]


def test_a_saved_rename_of_a_namesake_finds_that_namesake(album, tmp_path):
    album.add(*namesakes("John Smith"))
    saved = {"photos": [], "aliases": {"John Smith (2)": "Jo Smith"}, "forgotten": []}
    (tmp_path / "old.json").write_text(json.dumps({"mildml_decisions": 1} | saved))
    load_decisions(album.project, read_decisions(tmp_path / "old.json"))
    assert (album.name().label("elder"), album.label("younger")) == ("John Smith", "Jo Smith")
