"""Each kind of evidence moves the namer as it should, and no further."""

import numpy as np
import pytest

from mildml import Position
from tests.naming.photos import Photos, chance, look_of

ANN, BOB = "Ann Archer", "Bob Baker"


def test_a_recurring_face_is_sure_and_outweighs_mention_order():
    photos = Photos()
    alone = photos.add(["ann"], [ANN], times=5)
    (pair,) = photos.add(
        ["bob", "ann"], [ANN, BOB], boxes=[(200, 80, 130, 170), (400, 90, 90, 120)]
    )
    namer = photos.name(ordered=True)
    assert namer.sure_[alone].all()
    assert namer.labels_[pair].tolist() == [BOB, ANN]


def test_a_stranger_in_a_known_persons_photo_stays_in_doubt():
    photos = Photos()
    photos.add(["ann"], [ANN], times=8)
    strangers = [photos.add([f"someone {number}"], [ANN]).item() for number in range(3)]
    alone = photos.add(["cy"], ["Cy Cooper"])
    namer = photos.name()
    # It may be Ann at another age, but that is far less likely than a first portrait's name.
    assert chance(namer, strangers, ANN).max() < 0.75 < 0.9 < chance(namer, alone, "Cy Cooper")


def test_a_face_known_under_another_name_is_not_sure():
    photos = Photos()
    photos.add(["ann"], [ANN], times=8)
    misnamed, new = photos.add(["ann"], [BOB]), photos.add(["cy"], ["Cy Cooper"])
    namer = photos.name()
    assert not namer.sure_[misnamed]
    assert chance(namer, misnamed, BOB) < chance(namer, new, "Cy Cooper") - 0.1


def test_a_few_portraits_of_one_person_are_sure():
    photos = Photos(regulars=0)
    photos.add(["ann"], [ANN], times=8)
    assert photos.name().sure_.all()


def test_one_answer_names_the_person_in_photos_without_captions():
    photos = Photos()
    rows = photos.add(["ann", "bob"], [], times=6)
    namer = photos.name(answers={rows[0, 0]: ANN})
    assert (namer.labels_[rows] == [ANN, None]).all()
    assert namer.confidence_[rows[:, 0]].min() > 0.9


def test_a_name_from_one_photo_is_only_as_sure_as_that_photo():
    photos = Photos()
    pair = photos.add(["ann", "bob"], [ANN, BOB])
    others = photos.add(["ann"], [], times=10)
    namer = photos.name(ordered=False)
    assert 0.15 < chance(namer, others, ANN).min() < chance(namer, others, ANN).max() < 0.65
    assert chance(namer, pair, ANN) == pytest.approx(0.5, abs=0.2)


def test_a_rejection_keeps_a_name_from_the_same_face_elsewhere():
    photos = Photos()
    sister = 0.75 * look_of("ann") + 0.66 * look_of("bea")
    photos.add(["ann"], [ANN], times=5)
    rows = photos.add([sister], [], times=5).ravel()
    namer = photos.name(rejections={rows[0]: {ANN}})
    assert chance(namer, rows[0], ANN) == 0
    assert not namer.sure_[rows].any()


def test_a_child_and_the_adult_with_one_name_both_keep_it():
    photos = Photos()
    child = 0.3 * look_of("ann") + 0.95 * look_of("little ann")
    rows = [photos.add([look], [ANN], times=5) for look in ("ann", child)]
    assert (photos.name().labels_[np.ravel(rows)] == ANN).all()


def test_copies_of_one_photo_do_not_vouch_for_each_other():
    def confidence(**how):
        photos = Photos()
        rows = photos.add(["ann"], [ANN], **how)
        return photos.name().confidence_[rows].max()

    once = confidence(times=1)
    for noise in 0.03, 0.2:  # saved twice, and scanned again
        assert once - 0.02 < confidence(times=6, noise=noise) < once + 0.005
    assert confidence(times=6) > once + 0.005


def test_poor_copies_are_known_by_their_faces_places():
    def distinct_faces(*shifts):
        photos = Photos()
        for shift in shifts:
            boxes = [(150 + shift, 80, 110, 140), (350 + shift, 90, 100, 130)]
            photos.add(["ann", "bob"], [ANN, BOB], noise=0.5, boxes=boxes)
        return photos.name().habits_["n_faces"]

    assert distinct_faces(0, 2) == distinct_faces(0) == distinct_faces(0, 40) - 2


def test_an_answer_reaches_the_copies_of_its_photo():
    photos = Photos()
    rows = photos.add(["ann", "bob"], [ANN, BOB], noise=0.03, times=3)
    assert (photos.name(answers={rows[0, 1]: ANN}).labels_[rows[:, 1]] == ANN).all()


@pytest.mark.parametrize("ordered", [True, False])
def test_two_people_always_together_stay_doubtful_until_one_answer(ordered):
    photos = Photos()
    boxes = [(150, 80, 110, 140), (350, 90, 100, 130)]
    rows = photos.add(["bob", "ann"], [ANN, BOB], times=15, boxes=boxes)
    assert not photos.name(ordered=ordered).sure_[rows].any()
    namer = photos.name(ordered=ordered, answers={rows[0, 0]: BOB})
    assert (namer.labels_[rows] == [BOB, ANN]).all()
    assert namer.sure_[rows[:, 0]].all()
    assert namer.confidence_[rows[:, 1]].min() > 0.9


@pytest.mark.parametrize("names", [[ANN], []])
def test_an_answer_on_a_poor_photo_does_not_unsettle_the_rest(names):
    photos = Photos()
    rows = np.append(photos.add(["ann"], [ANN], times=4), photos.add(["ann"], [], times=12))
    poor = photos.add(["a blur"], names)
    before, after = photos.name(), photos.name(answers={poor.item(): ANN})
    assert before.sure_[rows].mean() > 0.8
    assert (after.confidence_[rows] > before.confidence_[rows] - 0.015).all()


def test_twins_are_sure_only_by_their_positions():
    photos = Photos()
    twin = 0.99 * look_of("ann") + 0.14 * look_of("bob")
    photos.add(["ann"], [ANN], times=4)
    photos.add([twin], [BOB], times=4)
    unplaced = photos.add(["ann", twin], [ANN, BOB])
    placed = photos.add([twin, "ann"], [ANN, BOB], positions=[Position(1, 0), Position(0, 1)])
    namer = photos.name()
    assert not namer.sure_[unplaced].any()
    assert namer.labels_[placed].tolist() == [[BOB, ANN]]
    assert namer.sure_[placed].all()


@pytest.mark.parametrize("weight", [0.0, 0.3, 0.7, 0.89])
def test_a_doubtful_word_is_not_sure_for_being_alone_with_a_face(weight):
    photos = Photos()
    row = photos.add(["someone"], ["Sunset Boulevard"], weights=[weight])
    namer = photos.name()
    assert not namer.sure_[row]
    assert chance(namer, row, "Sunset Boulevard") <= weight + 1e-9


def test_doubtful_words_that_keep_their_faces_become_sure():
    photos = Photos(regulars=0)
    for people in ["Tom", "Ellie", "Sam"], ["Tom", "Sam"], ["Ellie"], ["Sam", "Ellie"], ["Tom"]:
        photos.add(people, people, weights=[0.35] * len(people), times=4)
    namer = photos.name()
    assert namer.sure_.mean() > 0.9


def test_places_that_share_their_traveller_do_not_become_sure():
    photos = Photos()
    rows = [photos.add(["ann"], [place], weights=[0.4], times=6) for place in ("Paris", "Rome")]
    assert not photos.name().sure_[np.ravel(rows)].any()


def test_a_brand_that_comes_with_other_faces_too_does_not_become_sure():
    photos = Photos()
    rows = photos.add(["farmer"], ["John Deere"], weights=[0.5], times=4)
    for number in range(3):
        photos.add([f"driver {number}"], ["John Deere"], weights=[0.5])
    assert not photos.name().sure_[rows].any()


def test_a_much_photographed_stranger_takes_nobody_s_name():
    photos = Photos()
    for number in range(30):
        photos.add([f"guest {number}"], [f"Guest{number} Jones"])
    rows = photos.add(["a child"], [], times=160)
    assert not photos.name().labels_[rows].any()


def test_a_name_said_to_be_absent_goes_to_nobody():
    photos = Photos()
    row = photos.add(["bob"], [ANN, BOB], positions=[Position(pictured=False), None])
    namer = photos.name(ordered=True)
    assert namer.labels_[row] == BOB
    assert chance(namer, row, ANN) < 0.001


def test_answers_are_final_even_outside_the_caption():
    photos = Photos()
    rows = photos.add(["ann"], [ANN], times=8).ravel()
    (pair,) = photos.add(["cy", "bob"], [ANN])
    namer = photos.name(answers={rows[0]: None, rows[1]: "Zoe Young", pair[1]: ANN})
    assert namer.labels_[[rows[0], rows[1], *pair]].tolist() == [None, "Zoe Young", None, ANN]
    assert (namer.confidence_[[rows[0], rows[1], pair[1]]] == 1).all()


def test_a_rejection_frees_the_name_and_spreads_to_the_same_face():
    photos = Photos()
    rows = photos.add(["ann", "bob"], [ANN], times=4)
    before, after = photos.name(), photos.name(rejections={rows[0, 0]: {ANN}})
    assert chance(after, rows[0, 0], ANN) == 0
    assert (after.labels_[rows[:, 1]] == ANN).all()
    assert (chance(after, rows[1:, 0], ANN) < chance(before, rows[1:, 0], ANN)).all()


def test_an_imported_name_is_strong_evidence_that_spreads():
    photos = Photos()
    rows = photos.add(["ann", "bob"], [ANN, BOB], times=4)
    (uncaptioned,) = photos.add(["cy", "di"], [])
    namer = photos.name(imported={rows[0, 1]: ANN, uncaptioned[0]: "Cy Cooper"})
    assert (namer.labels_[rows] == [BOB, ANN]).all()
    assert namer.labels_[uncaptioned].tolist() == ["Cy Cooper", None]


def test_an_imported_name_can_be_overruled():
    photos = Photos()
    photos.add(["ann"], [ANN], times=10)
    photos.add(["bob"], [BOB], times=10)
    (rows,) = photos.add(["ann", "bob"], [ANN, BOB])
    assert photos.name(imported={rows[0]: BOB}).labels_[rows].tolist() == [ANN, BOB]


def test_a_face_that_recurs_without_the_name_is_less_likely_to_have_it():
    def chance_of_the_regular(others):
        photos = Photos()
        for number in range(5):
            guest = f"Guest{number} Jones{number}"
            photos.add([guest], [guest], times=2)
            photos.add([guest, others(number)], [guest])
        (rows,) = photos.add(["guard", "ann"], [ANN])
        return chance(photos.name(), rows[0], ANN)

    assert chance_of_the_regular(lambda _: "guard") < chance_of_the_regular(str) - 0.1


def test_a_toss_up_falls_the_same_way_in_every_photo():
    photos = Photos()
    rows = photos.add(["ann", "bob"], [ANN, BOB], times=7)
    turned = photos.add(["bob", "ann"], [ANN, BOB], times=6)[:, ::-1]
    namer = photos.name()
    guesses = {tuple(names) for names in namer.labels_[np.vstack([rows, turned])]}
    assert guesses in ({(ANN, BOB)}, {(BOB, ANN)})
    assert namer.confidence_[rows].max() < 0.8
