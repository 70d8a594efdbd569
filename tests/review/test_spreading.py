"""Answers, what they settle, and local naming against a whole one."""

import numpy as np
import pytest

from benchmarks.synthetic import HEIGHT, WIDTH, add_faces
from mildml.errors import MildMLError
from mildml.pipeline import naming
from mildml.pipeline.naming import name_everything
from mildml.pipeline.reviewing.answers import Answer
from mildml.pipeline.reviewing.neighbourhood import name_around
from mildml.pipeline.reviewing.review import Review
from mildml.store.photos import (
    Caption,
    Content,
    StoredMention,
    save_caption,
    save_content,
    stale_photos,
)
from mildml.store.project import Project
from mildml.store.review.answers import count_checks
from mildml.store.review.nearby import groups_of
from tests.review.scene import (
    HUSBAND,
    PHOTOS,
    STAR,
    STRANGER,
    WIFE,
    faces_of,
    give,
    outcome,
    settle,
)


def add_photos(project, photos):
    """Returns the new faces' ids."""
    known, random = outcome(project), np.random.default_rng(2)
    with project.transaction():
        for number, (pictured, listed) in enumerate(photos):
            content = Content(f"new/{number}.jpg", 1, 1, "", "", WIDTH, HEIGHT, "sface")
            id = save_content(project, None, content)
            save_caption(
                project, id, Caption("", tuple(map(StoredMention, listed)), None, None, "")
            )
            add_faces(project, id, pictured, random)
    return sorted(outcome(project).keys() - known.keys())


def test_the_first_question_settles_the_inseparable_couple(review, project):
    wife, husband = faces_of(WIFE), faces_of(HUSBAND)
    assert "named" not in {status for _, status in outcome(project, wife + husband)}
    asked = review.next_question(project)
    assert asked in wife + husband

    give(review, project, "confirm", [asked], WIFE if asked in wife else HUSBAND)

    for person, faces in (WIFE, wife), (HUSBAND, husband):
        assert outcome(project, faces) == [
            (person, "confirmed" if face == asked else "named") for face in faces
        ]
    assert review.settled >= 15
    assert review.next_question(project) not in wife + husband


def test_the_next_question_avoids_what_an_answer_may_yet_settle(review, project):
    review.answer(project, Answer("confirm", {faces_of(WIFE)[0]: ""}, WIFE))
    assert review.next_question(project) not in faces_of(WIFE) + faces_of(HUSBAND)


@pytest.mark.parametrize(
    ("action", "person"),
    [("confirm", WIFE), ("confirm", "O. Quennell"), ("reject", WIFE), ("nobody", None),
     ("not_a_face", None)],
)  # fmt: skip
def test_undo_takes_back_all_that_an_answer_caused(review, project, action, person):
    couple = faces_of(WIFE) + faces_of(HUSBAND)
    before, listed = (
        outcome(project, couple),
        project.db.execute("SELECT * FROM mention").fetchall(),
    )
    review.undo(project, give(review, project, action, couple[:1], person))
    settle(review, project)
    assert outcome(project, couple) == before
    assert project.db.execute("SELECT * FROM mention").fetchall() == listed


def test_naming_one_unknown_face_suggests_its_group_and_undo_restores_it(review, project):
    faces = faces_of(STRANGER)
    number = give(review, project, "confirm", faces[:1], "Ida Rowe")
    assert outcome(project, faces[1:]) == [("Ida Rowe", "suggested")] * 5

    review.undo(project, number)
    settle(review, project)
    assert outcome(project, faces) == [(None, "unknown")] * 6
    groups = groups_of(project, faces)
    assert len(groups) == 6 and len(set(groups.values())) == 1


def test_a_split_keeps_the_two_apart_through_a_whole_naming(review, project):
    first, *others = faces_of(STAR)
    with pytest.raises(MildMLError, match="another"):
        give(review, project, "confirm", [first], STAR, apart_from=STAR)
    give(review, project, "confirm", [first], f"{STAR} (2)", apart_from=STAR)
    name_everything(project)
    assert outcome(project, [first]) == [(f"{STAR} (2)", "confirmed")]
    assert {person for person, _ in outcome(project, others)} == {STAR}


def test_a_split_takes_a_wrongly_merged_spelling_along(project):
    names = ["Maria Rossetti"] * 6 + ["Marta Rossetti"] * 4
    faces = add_photos(project, [(["twin"], [name]) for name in names])
    name_everything(project)
    assert {person for person, _ in outcome(project, faces)} == {names[0]}
    give(Review(project), project, "confirm", faces[-1:], names[-1], apart_from=names[0])
    assert [person for person, _ in outcome(project, faces)] == names


def test_someone_pictured_twice_in_a_photo_is_not_asked_about_for_ever(project):
    twice = add_photos(project, [([STAR, STAR], [STAR])])
    name_around(project, stale_photos(project))
    review, others = Review(project), outcome(project).keys() - set(twice)
    give(review, project, "confirm", twice[:1], STAR)
    assert review.next_question(project, others) is None
    give(review, project, "confirm", twice[1:], STAR)
    assert review.next_question(project, others) is None
    assert outcome(project, twice) == [(STAR, "suggested"), (STAR, "confirmed")]


def test_a_stale_tab_neither_replaces_nor_undoes_a_later_answer(review, project):
    first, second = faces_of(STRANGER)[:2]
    number = give(review, project, "confirm", [first], "Ida Rowe")
    _, receipt = review.answer(project, Answer("confirm", {first: "", second: ""}, "Eve Marsh"))
    assert (receipt.saved, receipt.refused) == (1, 1)
    assert outcome(project, [first]) == [("Ida Rowe", "confirmed")]

    review.answer(project, Answer("confirm", {first: "person:Ida Rowe"}, "Eve Marsh"))
    with pytest.raises(MildMLError, match="changed since"):
        review.undo(project, number)
    assert outcome(project, [first]) == [("Eve Marsh", "confirmed")]


def test_a_whole_naming_that_began_earlier_keeps_an_answer_and_what_it_settled(
    review, project, monkeypatch
):
    face, learn = faces_of(WIFE)[0], naming.learn_metric

    def answer_then_learn(*arguments, **options):
        with Project(project.folder) as beside:
            give(review, beside, "confirm", [face], WIFE)
        return learn(*arguments, **options)

    monkeypatch.setattr(naming, "learn_metric", answer_then_learn)
    add_photos(project, [([STAR], [STAR])])
    name_everything(project)
    assert outcome(project, [face]) == [(WIFE, "confirmed")]
    review.spread(project)
    settle(review, project)
    assert set(outcome(project, faces_of(HUSBAND))) == {(HUSBAND, "named")}


def test_an_answer_that_never_spread_does_so_at_the_next_start(review, project):
    review.answer(project, Answer("confirm", {faces_of(WIFE)[0]: ""}, WIFE))
    settle(Review(project), project)
    assert set(outcome(project, faces_of(HUSBAND))) == {(HUSBAND, "named")}
    assert not stale_photos(project)


def test_a_forgotten_name_does_not_come_back(review, project):
    face = faces_of(STAR)[0]
    give(review, project, "confirm", [face], STAR)
    number, _ = review.answer(project, Answer("confirm", {face: f"person:{STAR}"}, "Ida Rowe"))
    review.forget(project, STAR)
    with pytest.raises(MildMLError, match="cannot be undone"):
        review.undo(project, number)
    with pytest.raises(MildMLError, match="forgotten"):
        give(review, project, "confirm", faces_of(STRANGER), STAR)
    settle(review, project)
    assert "Vexley" not in "".join(project.db.iterdump())


def test_a_rename_never_merges_unasked(review, project):
    with pytest.raises(MildMLError, match="somebody already"):
        review.rename(project, STAR, WIFE, merge=False)
    review.rename(project, STAR, "Zora Marsh", merge=False)
    give(review, project, "confirm", faces_of(STAR)[:1], STAR)  # from a tab that has the old name
    assert {person for person, _ in outcome(project, faces_of(STAR))} == {"Zora Marsh"}


def test_the_spot_check_counts_right_and_wrong_and_forgets_what_is_undone(review, project):
    first, second, third = faces_of(STAR)[:3]
    give(review, project, "confirm", [first], STAR, checking=STAR)
    give(review, project, "confirm", [second], "Ida Rowe", checking=STAR)
    number = give(review, project, "reject", [third], STAR, checking=STAR)
    assert count_checks(project) == (3, 1)
    review.undo(project, number)
    assert count_checks(project) == (2, 1)


def test_local_naming_agrees_with_the_whole(project):
    before = outcome(project)
    named = set().union(*(name_around(project, [id]).named for id in range(1, len(PHOTOS), 20)))
    after = outcome(project)
    faces = [
        id for id, photo in project.db.execute("SELECT id, photo_id FROM face") if photo in named
    ]
    assert len(faces) > 300
    assert np.mean([before[face] == after[face] for face in faces]) > 0.98


def test_new_photos_join_known_people_and_unknown_groups(project):
    star, short, unlisted, stranger = add_photos(
        project, [([STAR], [STAR]), ([STAR], ["Vexley"]), ([STAR], []), ([STRANGER], [])]
    )
    name_around(project, stale_photos(project))
    assert outcome(project, [star, unlisted]) == [(STAR, "named"), (STAR, "suggested")]
    assert outcome(project)[short][0] == STAR
    groups = groups_of(project, [stranger, *faces_of(STRANGER)])
    assert len(groups) == 7 and len(set(groups.values())) == 1
    assert not stale_photos(project)


def test_more_new_photos_than_one_part_holds(project):
    photos = PHOTOS[14:] + PHOTOS[14:100]
    assert len(photos) > 500
    faces = add_photos(project, photos)
    name_around(project, stale_photos(project))
    assert not stale_photos(project)
    local = outcome(project, faces)
    name_everything(project)
    whole = outcome(project, faces)
    assert np.mean([one[0] == other[0] for one, other in zip(local, whole, strict=True)]) > 0.9
    assert sum(status == "named" for _, status in local) > len(faces) / 2


def test_an_answer_and_its_undoing_reach_more_photos_than_one_focus(project):
    couple = ["Ines Thorne", "Osric Thorne"]
    faces = add_photos(project, [(couple, couple), (couple[::-1], couple)] * 150)
    name_everything(project)
    review, before = Review(project), outcome(project, faces)
    assert "named" not in {status for _, status in before}

    number = give(review, project, "confirm", faces[:1], couple[0])
    assert outcome(project, faces[4:]) == [(who, "named") for who in couple + couple[::-1]] * 149
    review.undo(project, number)
    settle(review, project)
    assert "named" not in {status for _, status in outcome(project, faces)}
