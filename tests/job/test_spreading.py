"""How a decision reaches other faces: at once nearby, and then through a whole naming."""

import shutil
import time
from copy import copy

import numpy as np
import pytest

from benchmarks.synthetic import draw_photos
from mildml.pipeline import decisions, naming, updating
from mildml.pipeline.naming import name_everything
from mildml.pipeline.reviewing.neighbourhood import name_around
from mildml.pipeline.reviewing.review import Review
from mildml.store.freshness import stale_photos
from mildml.store.nearby import groups_of
from mildml.store.project import Project
from tests.job.drawn import DrawnAlbum, portraits

WIFE, HUSBAND = "Odile Quennell", "Ulric Quennell"  # only ever pictured and listed together
STRANGER, STAR = "a stranger", "Zora Vexley"
COUPLE = [([WIFE, HUSBAND], [WIFE, HUSBAND]), ([HUSBAND, WIFE], [WIFE, HUSBAND])]
CROWD = draw_photos(np.random.default_rng(0), 900)


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("crowd"), create=True) as project:
        album = DrawnAlbum(project)
        return album.add(*COUPLE * 4, *[([STRANGER], [])] * 6, *portraits(STAR, 12), *CROWD).name()


@pytest.fixture
def album(named, tmp_path):
    album = copy(named)
    album.photos, album.paths, album.truth = map(dict, (named.photos, named.paths, named.truth))
    with Project(shutil.copytree(named.project.folder, tmp_path / "project")) as album.project:
        yield album


def spread(album, *entries, review=None):
    review = review or Review(album.project)
    for entry in entries:
        review.follow(entry)
    while review.is_spreading:
        review.spread(album.project)
    return album


def statuses(album, who):
    return {status for _, status in album.outcome(album.faces(who))}


def test_one_answer_settles_an_inseparable_couple_and_undoing_it_unsettles_them(album):
    assert "named" not in statuses(album, HUSBAND)
    spread(album, album.answer("confirm", album.faces(WIFE)[:1], WIFE))
    assert set(album.outcome(album.faces(HUSBAND))) == {(HUSBAND, "named")}
    spread(album, decisions.undo(album.project))
    assert "named" not in statuses(album, HUSBAND)


def test_naming_one_unknown_face_reaches_its_group_and_undo_restores_that(album):
    faces = album.faces(STRANGER)
    assert (
        spread(album, album.answer("confirm", faces[:1], "Ida Rowe")).label(STRANGER) == "Ida Rowe"
    )
    assert spread(album, decisions.undo(album.project)).label(STRANGER) is None
    groups = groups_of(album.project, faces)
    assert len(groups) == 6 and len(set(groups.values())) == 1
    assert "Ida Rowe" not in album.dump()


def test_a_merge_and_its_undoing_need_no_whole_naming(album):
    before = album.outcome(album.faces(STAR))
    into = max(CROWD, key=lambda photo: len(photo[1]))[1][0]
    assert (
        spread(album, decisions.merge(album.project, album.id(STAR), album.id(into))).label(STAR)
        == into
    )
    assert spread(album, decisions.undo(album.project)).outcome(album.faces(STAR)) == before


def test_an_answer_that_never_spread_does_so_at_the_next_start(album):
    album.answer("confirm", album.faces(WIFE)[:1], WIFE)
    assert statuses(spread(album), HUSBAND) == {"named"}
    assert not stale_photos(album.project)


def test_the_review_comes_to_rest_by_itself_where_a_command_would(album):
    review, heard = Review(album.project), []
    review.on_named(lambda _, photos: heard.append(photos))
    review.follow(album.answer("confirm", album.faces(WIFE)[:1], WIFE))
    review.start(album.project.folder)
    deadline = time.monotonic() + 600
    while not review.is_resting and not review.trouble and time.monotonic() < deadline:
        time.sleep(0.05)
    review.stop()
    assert heard[0] and heard[-1] is None
    at_rest = album.state()
    name_everything(album.project)
    assert album.state() == at_rest


@pytest.mark.parametrize("kind", ["answer", "rename", "merge", "forget"])
def test_a_whole_naming_that_began_earlier_does_not_overrule_a_decision(album, monkeypatch, kind):
    learn, project, star = naming.learn_metric, album.project, album.id(STAR)
    decide, expected = {
        "answer": (lambda: album.answer("confirm", album.faces(STAR), "Ida Rowe"), "Ida Rowe"),
        "rename": (lambda: decisions.rename(project, star, "Ida Rowe"), "Ida Rowe"),
        "merge": (lambda: decisions.merge(project, star, album.id(WIFE)), WIFE),
        "forget": (lambda: decisions.forget(project, star), None),
    }[kind]

    def decide_then_learn(*arguments):
        monkeypatch.setattr(naming, "learn_metric", learn)
        decide()
        return learn(*arguments)

    monkeypatch.setattr(naming, "learn_metric", decide_then_learn)
    name_everything(project)
    assert album.label(STAR) == expected
    assert expected or "Vexley" not in album.dump()


def test_a_whole_naming_that_began_earlier_does_not_relabel_a_new_person(album, monkeypatch):
    learn, project, face = naming.learn_metric, album.project, album.faces(STRANGER)[0]

    def decide_then_learn(*arguments):
        monkeypatch.setattr(naming, "learn_metric", learn)
        (person,) = album.answer("confirm", [face], "Ida Rowe").people
        # As if spreading had given her every face and mention of somebody else.
        for table in "face", "mention":
            query = f"UPDATE {table} SET person_id = ? WHERE person_id = ?"
            project.db.execute(query, (person, star))
        return learn(*arguments)

    star = album.id(STAR)
    monkeypatch.setattr(naming, "learn_metric", decide_then_learn)
    name_everything(project)
    assert album.outcome([face]) == [("Ida Rowe", "confirmed")]


def test_local_naming_agrees_with_the_whole(album):
    before = album.outcome()
    named = set().union(*(name_around(album.project, [id]).named for id in range(1, 500, 50)))
    after, rows = album.outcome(), album.project.db.execute("SELECT id, photo_id FROM face")
    faces = [id for id, photo in rows if photo in named]
    assert len(faces) > 150
    assert np.mean([before[face] == after[face] for face in faces]) > 0.95


def test_in_a_large_project_new_photos_join_known_people_and_groups(album, monkeypatch):
    monkeypatch.setattr(updating, "_SMALL_PROJECT", 0)
    monkeypatch.setattr(naming, "name_everything", None)
    album.add(([STAR], [STAR]), ([STAR], ["Vexley"]), ([STAR], []), ([STRANGER], [])).name()
    assert album.label(STAR) == STAR
    groups = groups_of(album.project, album.faces(STRANGER))
    assert len(groups) == 7 and len(set(groups.values())) == 1
    assert not updating.names_are_behind(album.project)


def test_more_new_photos_than_one_part_holds(album):
    old = len(album.truth)
    name_around(album.add(*CROWD, *CROWD[:90]).project, stale_photos(album.project))
    assert not stale_photos(album.project)
    faces = list(album.truth)[old:]
    local, whole = album.outcome(faces), album.name().outcome(faces)
    assert np.mean([one[0] == other[0] for one, other in zip(local, whole, strict=True)]) > 0.85


def test_an_answer_reaches_more_photos_than_one_focus(album):
    assert "named" not in statuses(album.add(*COUPLE * 150).name(), HUSBAND)
    spread(album, album.answer("confirm", album.faces(WIFE)[:1], WIFE))
    assert set(album.outcome(album.faces(HUSBAND))) == {(HUSBAND, "named")}
