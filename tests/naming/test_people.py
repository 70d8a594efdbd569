"""Spellings and faces become persons."""

from datetime import date

import numpy as np
import pytest

from mildml.naming.collection import KnownPerson, Mention
from tests.naming.album import (
    Album,
    labels,
    look_of,
    merges,
    persons,
    relative_of,
    statuses,
    written,
)

SPELLINGS = ["Ada M. Quill", "A. Quill", "Ada Quil", "ADA QUILL", "Quill", "Senator Ada Quill"]


@pytest.mark.parametrize("offset", [0, 3])
@pytest.mark.parametrize("other", SPELLINGS)
def test_spellings_merge_when_the_faces_agree(other, offset):
    album = Album(offset=offset)
    faces = album.add(["ada"], ["Ada Quill"], times=3) + album.add(["ada"], [other])
    naming = album.name()
    assert persons(naming, faces) == {"Ada Quill"}
    assert written(album, naming, faces[-1]) == other
    assert labels(naming.person_of_mention[-1]) == ["Ada Quill"]


@pytest.mark.parametrize("other", [name for name in SPELLINGS if name != "ADA QUILL"])
def test_spellings_stay_apart_when_the_faces_differ(other):
    album = Album()
    album.add(["ada"], ["Ada Quill"], times=3)
    faces = album.add(["someone else"], [other], times=2)
    naming = album.name()
    assert persons(naming, faces) == {other}
    assert naming.merges == []


def test_a_dozen_photos_are_enough_to_merge_and_to_recognise():
    album = Album(bystanders=2)
    ada = album.add(["ada"], ["Ada Quill"], times=2) + album.add(["ada"], ["Ada M. Quill"])
    ada += album.add(["ada"])
    assert persons(album.name(), ada) == {"Ada Quill"}


def test_faces_that_say_little_do_not_merge_two_spellings():
    album = Album(noise=10)
    album.add(["ada"], ["Ada Quill"], times=3)
    album.add(["ada"], ["Ada M. Quill"])
    assert labels(album.name().person_of_mention[-1]) == ["Ada M. Quill"]


def test_a_name_left_without_a_face_is_proposed_for_its_like_named_person_in_the_photo():
    album = Album()
    album.add(["karl"], ["Karl-Erik Berg"], times=4)
    album.add(["karl", "a", "b", "c"], [Mention("Karl-Erik", certainty=0.001)])
    assert merges(album.name()) == [("Karl-Erik", "Karl-Erik Berg")]


def test_twins_with_like_names_are_not_merged_once_seen_together():
    album = Album()
    album.add(["twin"], ["Maria Rossi"], times=3)
    album.add(["twin"], ["Marta Rossi"], times=2)
    together = album.add(["twin", "twin"], ["Maria Rossi", "Marta Rossi"])
    naming = album.name()
    assert labels(naming.person_of_mention[-1]) == ["Maria Rossi", "Marta Rossi"]
    assert "named" not in statuses(naming, together)


def test_a_bare_surname_is_decided_photo_by_photo():
    album = Album()
    ada = album.add(["ada"], ["Ada Quill"], times=6) + album.add(["ada"], ["Quill"], times=3)
    tom = album.add(["tom"], ["Tom Quill"], times=3) + album.add(["tom"], ["Quill"])
    stranger = album.add(["stranger"], ["Quill"])
    naming = album.name()
    assert persons(naming, ada) == {"Ada Quill"}
    assert persons(naming, tom) == {"Tom Quill"}
    assert persons(naming, stranger) <= {"Quill", None}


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
    assert merges(naming) == [("Anna", "Anna Visitor")]


@pytest.mark.parametrize("counts", [(4, 3), (20, 3)])
def test_strangers_with_one_name_are_two_where_everyone_else_has_one_look(counts):
    album = Album()
    first = album.add(["elder"], ["John Smith"], times=counts[0])
    second = album.add(["younger"], ["John Smith"], times=counts[1])
    naming = album.name()
    assert persons(naming, first) == {"John Smith"}
    assert persons(naming, second) == {"John Smith (2)"}
    assert naming.person[second[0]][:2] == ("John Smith", 2)
    assert merges(naming) == [("John Smith (2)", "John Smith")]


def family():
    """Several people whose childhood photos are nothing like them."""
    album = Album(bystanders=4)
    for name in "Eve Quill", "Tom Reed", "Ida Rowe":
        album.add([name], [name], times=5)
        album.add([f"young {name}"], [name], times=3)
    return album


@pytest.mark.parametrize("album", [lambda: Album(bystanders=0), family])
@pytest.mark.parametrize("likeness", [0, 0.3])
def test_a_child_and_an_adult_with_one_name_are_one_person(album, likeness):
    album = album()
    faces = album.add(["ada"], ["Ada Quill"], times=6)
    faces += album.add([relative_of("ada", likeness)], ["Ada Quill"], times=4)
    naming = album.name()
    assert persons(naming, faces) == {"Ada Quill"}
    assert not any(person.number for person in naming.people)


def test_years_between_two_looks_explain_them():
    album = Album()
    faces = album.add(["baby"], ["Ada Quill"], times=4, day=date(1901, 1, 1))
    faces += album.add(["adult"], ["Ada Quill"], times=6, day=date(1930, 1, 1))
    naming = album.name()
    assert (persons(naming, faces), naming.splits) == ({"Ada Quill"}, [])


def test_two_such_faces_in_one_photo_are_two_people():
    album = family()
    father = album.add(["father"], ["John Smith"], times=6)
    son = album.add(["son"], ["John Smith"], times=4)
    album.add(["father", "son"], ["John Smith"])
    naming = album.name()
    assert (persons(naming, father), persons(naming, son)) == ({"John Smith"}, {"John Smith (2)"})


def test_a_second_look_in_doubt_is_a_question_that_one_answer_settles():
    album = Album()
    front = album.add(["front"], ["Ada Quill"], times=6)
    side = album.add(["side"], ["Ada Quill"], times=4)
    naming = album.name(weak_features=True)
    assert persons(naming, front + side) == {"Ada Quill"}
    assert (statuses(naming, front), statuses(naming, side)) == ({"named"}, {"suggested"})
    assert [(split.person.label, split.faces) for split in naming.splits] == [
        ("Ada Quill", tuple(side))
    ]
    album.confirm(side[0], "Ada Quill", weak_features=True)
    naming = album.name(weak_features=True)
    assert naming.splits == []
    assert naming.confidence[front + side].min() > 0.9


def test_whose_mum_it_is_goes_by_the_faces():
    album = family()
    first = album.add(["one mother"], ["Mum"], times=5)
    second = album.add(["another mother"], ["Mum"], times=4)
    naming = album.name()
    assert (persons(naming, first), persons(naming, second)) == ({"Mum"}, {"Mum (2)"})


@pytest.mark.parametrize("other", ["Grandma", "Ida Penn", "Mrs. Walter Rowe"])
def test_two_names_for_one_face_are_proposed_as_a_merge(other):
    album = Album()
    album.add(["ida"], ["Ida Rowe"], times=4)
    album.add(["ida"], [other], times=3)
    album.add([relative_of("ida", 0.5)], ["Eve Stone"], times=4)
    naming = album.name()
    assert labels(naming.person_of_mention[-5]) == [other]
    assert merges(naming) == [(other, "Ida Rowe")]


@pytest.mark.parametrize("husband", ["Walter Penn", "Mr. Walter Penn", "Walter"])
def test_a_wife_never_takes_her_husbands_name_even_with_his_face(husband):
    album = Album()
    album.add(["walter"], [husband], times=5)
    album.add(["walter"], ["Mrs. Walter Penn"], times=2)
    naming = album.name()
    assert labels(naming.person_of_mention[-1]) == ["Mrs. Walter Penn"]
    assert labels(naming.person_of_mention[-3]) == [husband]


def test_a_folders_name_is_worth_what_the_collection_shows():
    def name_by_folders(strangers):
        album, faces = Album(bystanders=0), []
        for name in "Mary Penn", "Tom Reed", "Ida Rowe":
            folder = [Mention(name, source="folder name")]
            faces += album.add([name], folder, times=8)
            for number in range(strangers):
                album.add([f"{name}'s guest {number}"], folder)
        naming = album.name()
        assert persons(naming, faces) == {"Mary Penn", "Tom Reed", "Ida Rowe"}
        return statuses(naming, faces)

    assert name_by_folders(strangers=0) == {"named"}
    assert name_by_folders(strangers=8) == {"suggested"}


def test_a_word_that_may_be_a_brand_is_only_suggested_until_a_face_is_confirmed():
    album = Album()
    faces = album.add(["farmer"], [Mention("John Deere", certainty=0.3)], times=12)
    assert statuses(album.name(), faces) == {"suggested"}
    album.confirm(faces[0], "John Deere")
    assert statuses(album.name(), faces[1:]) == {"named"}


def test_a_face_that_matches_both_namesakes_is_only_suggested():
    album = Album()
    album.add(["elder"], ["John Smith"], times=40)
    album.add(["younger"], ["John Smith"], times=12)
    between = album.add([(look_of("elder") + look_of("younger")) / np.sqrt(2)], ["John Smith"])
    naming = album.name()
    assert "John Smith (2)" in labels(naming.person)
    assert statuses(naming, between) == {"suggested"}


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
    assert "Ada Quill (2)" not in labels(album.name().people)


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
    naming = album.name(roster=[KnownPerson("Mary Ann Evans", ("George Eliot", "Mrs. Cross"))])
    assert persons(naming, faces) == {"Mary Ann Evans"}
    assert written(album, naming, faces[-1]) == "mrs cross"


def test_a_fuller_name_in_the_roster_is_only_proposed():
    album = Album()
    faces = album.add(["ada"], ["Ada Quill"], times=2)
    naming = album.name(roster=[KnownPerson("Ada M. Quill")])
    assert persons(naming, faces) == {"Ada Quill"}
    assert merges(naming) == [("Ada Quill", "Ada M. Quill")]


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
    naming = album.name(roster=[ada])
    assert persons(naming, alive) == {"Ada Quill"}
    assert "Ada Quill" not in persons(naming, outside)
    assert all(one.name != "Ada Quill" for face in outside for one, _ in naming.candidates[face])
    album.confirm(outside[1], "Ada Quill", roster=[ada])
    assert persons(album.name(roster=[ada]), outside[1:2]) == {"Ada Quill"}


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
    naming = album.name(roster=NAMESAKES)
    assert (persons(naming, father), persons(naming, son)) == ({"John Smith"}, {"John Smith (2)"})
    assert (naming.person[father[0]].entry, naming.person[son[0]].entry) == (0, 1)


def test_without_a_date_the_rosters_namesakes_are_only_suggested():
    album = Album()
    faces = album.add(["son"], ["John Smith"], times=5)
    assert album.name().confidence[faces].min() > 0.9
    naming = album.name(roster=NAMESAKES)
    assert statuses(naming, faces) == {"suggested"}
    assert naming.confidence[faces].max() < 0.7
