"""Spellings and faces become persons."""

from datetime import date

import numpy as np
import pytest

from mildml.naming.collection import KnownPerson, roster_persons
from tests.naming.album import Album, look_of, persons, statuses

SPELLINGS = ["Ada M. Quill", "A. Quill", "Ada Quil", "ADA QUILL", "Quill", "Senator Ada Quill"]


@pytest.mark.parametrize("offset", [0, 3])
@pytest.mark.parametrize("other", SPELLINGS)
def test_spellings_merge_when_the_faces_agree(other, offset):
    album = Album(offset=offset)
    faces = album.add(["ada"], ["Ada Quill"], times=3) + album.add(["ada"], [other])
    naming = album.name()
    assert persons(naming, faces) == {"Ada Quill"}
    assert naming.caption_name[faces[-1]] == other
    assert naming.person_of_name[-1] == ["Ada Quill"]


@pytest.mark.parametrize("other", [name for name in SPELLINGS if name != "ADA QUILL"])
def test_spellings_stay_apart_when_the_faces_differ(other):
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=3)
    faces = album.add(["someone else"], [other], times=2)
    naming = album.name()
    assert persons(naming, faces) == {other}
    assert naming.proposals == []


def test_five_photos_are_enough_to_merge_and_to_suggest():
    album = Album(bystanders=0)
    ada = album.add(["ada"], ["Ada Quill"], times=2) + album.add(["ada"], ["Ada M. Quill"])
    album.add(["tom"], ["Tom Reed"])
    ada += album.add(["ada"])
    assert persons(album.name(), ada) == {"Ada Quill"}


def test_weak_features_only_propose_a_merge():
    album = Album(noise=10)
    album.add(["ada"], ["Ada Quill"], times=3)
    faces = album.add(["ada"], ["Ada M. Quill"])
    naming = album.name()
    assert persons(naming, faces) == {"Ada M. Quill"}
    assert [proposal[:2] for proposal in naming.proposals] == [("Ada M. Quill", "Ada Quill")]


def test_twins_with_like_names_are_not_merged_once_seen_together():
    album = Album()
    album.add(["twin"], ["Maria Rossi"], times=3)
    album.add(["twin"], ["Marta Rossi"], times=2)
    together = album.add(["twin", "twin"], ["Maria Rossi", "Marta Rossi"])
    naming = album.name()
    assert naming.person_of_name[-1] == ["Maria Rossi", "Marta Rossi"]
    assert statuses(naming, together) == {"suggested"}


def test_a_bare_surname_is_decided_photo_by_photo():
    album = Album()
    ada = album.add(["ada"], ["Ada Quill"], times=6) + album.add(["ada"], ["Quill"], times=3)
    tom = album.add(["tom"], ["Tom Quill"], times=3) + album.add(["tom"], ["Quill"])
    stranger = album.add(["stranger"], ["Quill"])
    naming = album.name()
    assert persons(naming, ada) == {"Ada Quill"}
    assert persons(naming, tom) == {"Tom Quill"}
    assert persons(naming, stranger) <= {"Quill", None}


def relative_of(who, likeness):
    return likeness * look_of(who) + np.sqrt(1 - likeness**2) * look_of("a relative")


@pytest.mark.parametrize("other", ["Quill", "Ada M. Quill"])
def test_a_family_likeness_is_not_enough_to_merge(other):
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=6)
    sister = album.add([relative_of("ada", 0.7)], [other], times=2)
    assert persons(album.name(), sister) == {other}


def test_one_face_does_not_rename_a_crowd():
    album = Album()
    anna = album.add(["anna"], ["Anna"], times=30)
    album.add(["anna"], ["Anna Visitor"])
    naming = album.name()
    assert persons(naming, anna) == {"Anna"}
    assert [proposal[:2] for proposal in naming.proposals] == [("Anna", "Anna Visitor")]


@pytest.mark.parametrize("bystanders", [0, 30])
@pytest.mark.parametrize("counts", [(4, 3), (20, 3)])
def test_two_people_who_share_a_name_are_told_apart(bystanders, counts):
    album = Album(bystanders)
    first = album.add(["elder"], ["John Smith"], times=counts[0])
    second = album.add(["younger"], ["John Smith"], times=counts[1])
    naming = album.name()
    assert persons(naming, first) == {"John Smith"}
    assert persons(naming, second) == {"John Smith (2)"}
    assert {naming.caption_name[face] for face in second} == {"John Smith"}


def test_a_second_look_that_may_be_a_namesake_is_only_suggested():
    album = Album()
    father = album.add(["father"], ["John Smith"], times=12)
    son = album.add([relative_of("father", 0.4)], ["John Smith"], times=8)
    naming = album.name()
    assert persons(naming, father + son) == {"John Smith"}
    assert naming.confidence[father].min() > 0.9
    assert statuses(naming, son) == {"suggested"}
    assert naming.confidence[son].max() < 0.7


def test_with_weak_features_a_second_look_waits_for_one_answer():
    album = Album()
    front = album.add(["front"], ["Ada Quill"], times=6)
    side = album.add(["side"], ["Ada Quill"], times=4)
    naming = album.name(weak_features=True)
    assert persons(naming, front + side) == {"Ada Quill"}
    assert naming.confidence[front].min() > 0.9
    assert naming.confidence[side].max() < 0.7
    naming = album.name(weak_features=True, answers={side[0]: "Ada Quill"})
    assert naming.confidence[front + side].min() > 0.9


def test_a_face_that_matches_both_namesakes_is_only_suggested():
    album = Album()
    album.add(["elder"], ["John Smith"], times=40)
    album.add(["younger"], ["John Smith"], times=12)
    between = album.add([(look_of("elder") + look_of("younger")) / np.sqrt(2)], ["John Smith"])
    naming = album.name()
    assert "John Smith (2)" in naming.person
    assert statuses(naming, between) == {"suggested"}
    assert naming.confidence[between].max() < 0.7


def test_someone_who_ages_out_of_all_recognition_stays_one_person():
    album = Album()
    young, old = look_of("young"), look_of("old")
    faces = []
    for angle, times in zip(np.linspace(0, np.pi / 2, 5), [6, 1, 1, 1, 6], strict=True):
        faces += album.add([np.cos(angle) * young + np.sin(angle) * old], ["Ada Q"], times=times)
    assert persons(album.name(), faces) == {"Ada Q"}


def test_a_couple_who_are_only_listed_together_are_not_four_people():
    album = Album()
    faces = []
    for people in ["ada", "tom"], ["tom", "ada"]:
        for names in ["Ada Quill", "Tom Reed"], ["Tom Reed", "Ada Quill"]:
            faces += album.add(people, names, times=30)
    assert persons(album.name(), faces) == {"Ada Quill", "Tom Reed"}


def test_copies_of_one_wrong_photo_do_not_found_a_namesake():
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=5)
    album.noise = 0.01
    album.add(["someone else"], ["Ada Quill"], times=3)
    assert "Ada Quill (2)" not in album.name().person


@pytest.mark.parametrize(
    ("spellings", "best"),
    [
        (["JOSE RUIZ", "JOSE RUIZ", "Jose Ruiz", "José Ruiz"], "José Ruiz"),
        (["Ruiz", "Ruiz", "Ruiz", "Jose Ruiz"], "Jose Ruiz"),
        (["J. Ruiz", "J. Ruiz", "Jose Ruiz"], "Jose Ruiz"),
        (["Jose Ruiz (", "Coach Jose Ruiz", "Jose Ruiz"], "Jose Ruiz"),
    ],
)
def test_a_person_gets_their_best_spelling_in_any_order(spellings, best):
    for order in spellings, spellings[::-1]:
        album = Album()
        faces = [face for name in order for face in album.add(["jose"], [name])]
        assert persons(album.name(), faces) == {best}


def test_the_roster_gives_the_spelling_and_joins_aliases():
    album = Album()
    faces = album.add(["mary"], ["George Eliot"], times=3) + album.add(["mary"], ["mrs cross"])
    naming = album.name(known=[KnownPerson("Mary Ann Evans", ("George Eliot", "Mrs. Cross"))])
    assert persons(naming, faces) == {"Mary Ann Evans"}
    assert naming.caption_name[faces[-1]] == "mrs cross"


def test_a_fuller_name_in_the_roster_is_only_proposed():
    album = Album()
    faces = album.add(["ada"], ["Ada Quill"], times=2)
    naming = album.name(known=[KnownPerson("Ada M. Quill")])
    assert persons(naming, faces) == {"Ada Quill"}
    assert [proposal[:2] for proposal in naming.proposals] == [("Ada Quill", "Ada M. Quill")]


def test_nobody_is_named_or_suggested_outside_their_lifetime():
    album = Album()
    alive = album.add(["ada"], ["Ada Quill"], times=3, day=date(1920, 1, 1))
    alive += album.add(["ada"], day=(date(1940, 1, 1), date(1959, 1, 1))) + album.add(["ada"])
    outside = [
        face
        for day in (date(1899, 12, 31), date(1950, 1, 2))
        for names in ([], ["Ada Quill"], ["Ada M. Quill"])
        for face in album.add(["ada"], names, day=day)
    ]
    ada = KnownPerson("Ada Quill", born=date(1900, 1, 1), died=date(1950, 1, 1))
    naming = album.name(known=[ada])
    assert persons(naming, alive) == {"Ada Quill"}
    assert "Ada Quill" not in persons(naming, outside)
    assert all(name != "Ada Quill" for face in outside for name, _ in naming.candidates[face])
    assert album.name(known=[ada], answers={outside[1]: "Ada Quill"}).person[outside[1]] == ada.name


NAMESAKES = [
    KnownPerson("John Smith", born=date(1850, 1, 1), died=date(1930, 1, 1)),
    KnownPerson("John Smith", born=date(1900, 1, 1), died=date(1980, 1, 1)),
]


def test_dates_then_faces_tell_the_rosters_namesakes_apart():
    album = Album()
    father = album.add(["father"], ["John Smith"], times=2, day=date(1890, 1, 1))
    father += album.add(["father"], ["John Smith"], day=date(1925, 1, 1))
    son = album.add(["son"], ["John Smith"], times=2, day=date(1960, 1, 1))
    son += album.add(["son"], ["John Smith"], times=3)
    naming = album.name(known=NAMESAKES)
    first, second = roster_persons([entry.name for entry in NAMESAKES])
    assert (persons(naming, father), persons(naming, son)) == ({first}, {second})


def test_without_a_date_the_rosters_namesakes_are_only_suggested():
    album = Album()
    faces = album.add(["son"], ["John Smith"], times=5)
    assert album.name().confidence[faces].min() > 0.9
    naming = album.name(known=NAMESAKES)
    assert statuses(naming, faces) == {"suggested"}
    assert naming.confidence[faces].max() < 0.7


def test_the_users_merge_wins_over_the_faces():
    album = Album()
    faces = album.add(["baby"], ["Pip"], times=3) + album.add(["adult"], ["Philip Pirrip"], times=3)
    naming = album.name(known=[KnownPerson("Uncle", ("Pip", "Philip Pirrip"), chosen=True)])
    assert persons(naming, faces) == {"Uncle"}


def test_a_rename_outlasts_a_change_of_the_commonest_spelling():
    album = Album()
    faces = album.add(["ada"], ["Ada Quill"], times=2) + album.add(
        ["ada"], ["Ada M. Quill"], times=4
    )
    naming = album.name(known=[KnownPerson("Granny", ("Ada Quill",), chosen=True)])
    assert persons(naming, faces) == {"Granny"}


def test_renaming_one_namesake_leaves_the_other():
    album = Album()
    first = album.add(["elder"], ["John Smith"], times=4)
    second = album.add(["younger"], ["John Smith"], times=3)
    naming = album.name(known=[KnownPerson("Jack", ("John Smith (2)",), chosen=True)])
    assert (persons(naming, first), persons(naming, second)) == ({"John Smith"}, {"Jack"})
