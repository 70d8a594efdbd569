import random
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.captions import EXAMPLES, read_examples
from mildml.captions import (
    MAX_CAPTION_LENGTH,
    cell_people,
    file_name_people,
    find_names,
    keyword_people,
    plain_text,
    split_people,
    tidy_name,
)
from mildml.errors import UnreadableFile

ODD_PIECES = [
    *"()[]<>&\"'.,;:/?-\n\x01ßİͅ²",
    "\u0301",
    "\ud800",
    "&amp;",
    "<b>",
    "Jr.",
    "d'",
    "'s",
    "1.",
]
HOSTILE = [
    *("A", "Ann ", "Ann Lee, ", "Ann's, (L-R) ", "Ann (L) ", "Ann de ", "Ann and ", "Lee, Ann, "),
    *("Back row: Ann, ", "Ann Lee. Lee ", "New York ", "A.", "(", '"', "Photo by ", "Ann/", "? "),
    *("<a ", "&amp;", "\u0301\u0316", "Jr., ", "Mr. and Mrs. ", "Mum, ", "Ann- ", "Great "),
]


def check_reading(caption):
    text = plain_text(caption)
    assert plain_text(text) == text
    people = find_names(caption)
    for person in people:
        assert person.name.strip()
        assert 0 < person.certainty <= 1
        assert all(0 <= start < end <= len(text) for start, end in person.spans)
    starts = [person.spans[0] for person in people]
    assert starts == sorted(set(starts))
    assert all(name.strip() for name in split_people(caption))
    assert all(person.name.strip() for person in file_name_people(caption[:200]))
    assert "\n" not in tidy_name(caption)
    assert len(keyword_people([caption])) <= 1


@given(st.text())
def test_any_text(caption):
    check_reading(caption)


def test_shuffled_captions():
    generator = random.Random(0)
    captions = [example.caption.split(" ") for example in read_examples(EXAMPLES / "examples.tsv")]
    for _ in range(3000):
        pieces = []
        for words in generator.sample(captions, 3):
            start = generator.randrange(len(words))
            pieces += words[start : start + generator.randrange(6)]
            pieces += generator.sample(ODD_PIECES, generator.randrange(2))
        recase = generator.choice([str, str, str.upper, str.lower, str.title])
        check_reading(recase(generator.choice([" ", " ", ""]).join(pieces)))


def count_calls(caption):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        find_names(caption)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("unit", HOSTILE, ids=ascii)
def test_work_grows_in_step_with_hostile_text(unit):
    find_names(unit * 100)
    assert count_calls(unit * 400) < 4.5 * count_calls(unit * 100)
    find_names((unit * MAX_CAPTION_LENGTH)[:MAX_CAPTION_LENGTH])
    cell_people(unit * 500)


@pytest.mark.parametrize("read", [find_names, plain_text, split_people])
def test_text_past_the_limit_is_refused(read):
    with pytest.raises(UnreadableFile, match="50,001 characters"):
        read("a" * (MAX_CAPTION_LENGTH + 1))
