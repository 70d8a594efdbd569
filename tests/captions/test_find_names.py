import json

import pytest

from benchmarks.captions import EXAMPLES, describe, read_examples
from mildml import find_names
from mildml.captions import keyword_people, plain_text
from mildml.position import Position

WRITTEN = read_examples(EXAMPLES / "examples.tsv")


def read_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def across(position):
    """A place from 0 (left) to 1 (right), for lists of a few people."""
    if position is None or position.centre:
        return 0.5
    return position.from_left / 10 if position.from_right is None else 1 - position.from_right / 10


@pytest.mark.parametrize("kind", sorted({example.kind for example in WRITTEN}))
def test_people_and_positions(kind):
    expected = {example.caption: example.people for example in WRITTEN if example.kind == kind}
    assert {caption: list(map(describe, find_names(caption))) for caption in expected} == expected


def test_one_case_of_each_kind(shared):
    for case in read_lines(shared / "captions" / "cases.jsonl"):
        positions = {mention.name: mention.position for mention in find_names(case["caption"])}
        assert list(positions) == case["people"]
        absent = [name for name, place in positions.items() if place and not place.pictured]
        assert absent == case.get("not_pictured", [])
        if order := case.get("left_to_right"):
            assert sorted(positions, key=lambda n: across(positions[n])) == list(
                filter(None, order)
            )
            for name, place in positions.items():
                assert place is None or place.from_left in (None, order.index(name))
                assert place is None or place.from_right in (None, order[::-1].index(name))


def test_recall_on_wikipedia(shared):
    found = []
    for row in read_lines(shared / "captions" / "wikipedia.jsonl"):
        names = [mention.name for mention in find_names(row["caption"])]
        found += [any(mark.split()[-1] in name for name in names) for mark in row["marked"]]
    assert sum(found) / len(found) >= 0.9


def test_spans_point_into_the_plain_text_and_include_later_mentions():
    caption = "<p>Coach  Dana Whitlow &amp; Émile Roux (R).</p> Whitlow retired; Roux did not."
    text = plain_text(caption)
    spans = {m.name: [text[start:end] for start, end in m.spans] for m in find_names(caption)}
    assert spans == {
        "Dana Whitlow": ["Dana Whitlow", "Whitlow"],
        "Émile Roux": ["Émile Roux", "Roux"],
    }


def test_a_later_mention_can_carry_the_position():
    (person,) = find_names("Dana Whitlow won again. Whitlow, left, holds the cup.")
    assert person.position == Position(from_left=0)


def test_a_surname_that_two_people_share_joins_neither():
    people = find_names("Tom Roe and Ann Roe arrive. Roe (L) waves.")
    assert [(len(person.spans), person.position) for person in people] == [(1, None), (1, None)]


@pytest.mark.parametrize(
    "caption",
    [
        "Madison",
        "Mercedes",
        "Lincoln",
        "Oktoberfest in Munich",
        "Cadillac parked on Rodeo Drive",
        "Monte Carlo",
        "Autumn Leaves In Central Park",
        "Martha's Vineyard ferry",
        "Guests at Nora's wedding",
        "A bust of Edith Crowley",
        "Supporters of Edith Crowley march",
        "Edith Crowley's desk",
        "A school named after Edith Crowley",
    ],
)
def test_doubtful_words_owners_and_namesakes_are_under_even_odds(caption):
    assert max((mention.certainty for mention in find_names(caption)), default=0) < 0.5


@pytest.mark.parametrize(
    "caption", ["Edith Crowley at her desk", "Senator Crowley speaks", "Aunt Edith", "Edith (left)"]
)
def test_plain_people_are_nearly_certain(caption):
    (person,) = find_names(caption)
    assert person.certainty >= 0.9


def test_keywords():
    keywords = ["beach", "Paris", "Edith Crowley", "Golden Gate", "Roe, Tom", "Austin, Texas"]
    keywords += ["Nora", "Black and White", "Summer Holiday", "EDITH CROWLEY", "x" * 100_000]
    people = {person.name: person.certainty for person in keyword_people(keywords)}
    assert people == {"Edith Crowley": 0.9, "Tom Roe": 0.9, "Nora": 0.45}


@pytest.mark.parametrize(
    ("caption", "doubtful"),
    [
        ("Massey Ferguson", True),
        ("Massey Ferguson at the show", True),
        ("Bentley Healey 3000", True),
        ("Massey Ferguson speaks at the show", False),
        ("Bentley Healey 1962", False),
        ("Ann Lee 104", False),
    ],
)
def test_two_surnames_or_a_model_number_suggest_a_make(caption, doubtful):
    (mention,) = find_names(caption)
    assert (mention.certainty < 0.5) == doubtful
