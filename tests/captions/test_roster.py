import pytest

from mildml import Position, find_names
from mildml.captions import Roster, keyword_people

FAMILY = Roster(
    ["Grandpa", "Mum", "Will", "Rose", "May", "Bill", "Granny Smith", "Ann Lee", "דוד לוי", "राहुल"]
)


def likely(caption, roster=FAMILY):
    return [m.name for m in find_names(caption, roster=roster) if m.certainty >= 0.9]


@pytest.mark.parametrize(
    ("caption", "people"),
    [
        ("Grandpa", ["Grandpa"]),
        ("Will at the beach", ["Will"]),
        ("Will, Christmas 1962", ["Will"]),
        ("Rose", ["Rose"]),
        ("Mum and Grandpa with Will", ["Mum", "Grandpa", "Will"]),
        ("Granny Smith with Bill", ["Granny Smith", "Bill"]),
        ("Uncle Will", ["Will"]),
        ("Bill and Sue Hartley", ["Bill Hartley", "Sue Hartley"]),
        ("Grandpa Joe Hartley", ["Joe Hartley"]),
        ("Will Hartley", ["Will Hartley"]),
        ("דוד לוי בחיפה", ["דוד לוי"]),
        ("דוד לוי דוד לוי", ["דוד לוי"]),
        ("राहुल घर पर", ["राहुल"]),
    ],
)
def test_a_rosters_names_are_found(caption, people):
    assert likely(caption) == people


@pytest.mark.parametrize(
    "caption",
    [
        "The Rose Garden",
        "A rose in bloom",
        "Taken in May",
        "May 1962",
        "Will return soon",
        "Grandpa's car",
        "Mother of Ann Lee",
        "A bust of Ann Lee",
        "Photo by Ann Lee",
        "On the steamer Ann Lee",
        'A poster for "Rose" hangs outside',
    ],
)
def test_a_roster_vouches_for_no_other_use_of_its_words(caption):
    assert likely(caption) == []


def test_a_listed_relative_holds_one_place():
    people = find_names("From left: Grandpa, Dad, Will and Tom", roster=FAMILY)
    assert [(person.name, person.position) for person in people] == [
        ("Grandpa", Position(from_left=0, from_right=3)),
        ("Dad", Position(from_left=1, from_right=2)),
        ("Will", Position(from_left=2, from_right=1)),
        ("Tom", Position(from_left=3, from_right=0)),
    ]


def test_a_rosters_names_are_found_among_keywords():
    assert [m.name for m in keyword_people(["beach", "Grandpa"], FAMILY)] == ["Grandpa"]


@pytest.mark.parametrize(
    "caption",
    ["Ann Lee, left, and Yoriko Kawaguchi at a summit", "Ann Lee (R) greets Yoriko Kawaguchi"],
)
def test_whoever_is_beside_a_placed_person_needs_no_roster(caption):
    people = find_names(caption)
    assert [m.name for m in people if m.certainty >= 0.7] == ["Ann Lee", "Yoriko Kawaguchi"]
