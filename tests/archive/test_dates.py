from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mildml.archive.dates import find_period, read_period


@pytest.mark.parametrize(
    "text",
    [
        *("1931-05-24", "1931/5/24", "1931.05.24", "19310524", "1931:05:24 10:11:12", "11467"),
        *("1931-05-24T23:59:00.5-05:00", "+1931-05-24T00:00:00Z", "1931–05–24", "1931年5月24日"),
        *("24/05/1931", "5/24/1931 3:05 PM", "24.5.1931", "24-May-1931", "24MAY1931", "24 5 1931"),
        *("Sunday, May 24th, 1931", "24. Mai 1931", "le 24 mai 1931", "24 de mayo de 1931"),
        *("Sun, 24 May 1931 10:00:00 +0000", "Sun May 24 10:00:00 EST 1931", "[1931 May 24]"),
        *("So., 24. Mai 1931", "1931-05-24 10:00", "1931-05-24T10:00", "19310524T101500Z"),
    ],
)
def test_spellings_of_one_day(text):
    assert read_period(text) == (date(1931, 5, 24), date(1931, 5, 24))


@pytest.mark.parametrize(
    ("texts", "earliest", "latest"),
    [
        ("1931; 1931.0; 19310000; 1931-XX-XX; Summer 1931; late 1931", "1931-01-01", "1931-12-31"),
        ("1931-05; May 1931; 5/1931; 1931:05:00", "1931-05-01", "1931-05-31"),
        ("ca. 1918; c1918; [1918?]; um 1918; vers 1918; 1918~", "1908-01-01", "1928-12-31"),
        ("1920s; mid-1920's; 1920er Jahre; années 1920; 192X; [192-]", "1920-01-01", "1929-12-31"),
        ("1914-1918; 1914–18; 1914/1918; between 1914 and 1918", "1914-01-01", "1918-12-31"),
        ("1900s", "1900-01-01", "2000-12-31"),
        ("1910-11", "1910-01-01", "1911-12-31"),
        ("Winter 1931", "1930-12-01", "1932-03-31"),
        ("24-26 May 1931; May 24-26, 1931; 1931-05-24/1931-05-26", "1931-05-24", "1931-05-26"),
        ("May-June 1931; May to June 1931; May 1931 - June 1931", "1931-05-01", "1931-06-30"),
        ("before 1920; vor 1920; ../1920; -1920", "0001-01-01", "1920-12-31"),
        ("after 1920; après 1920; 1920-; 1920/..", "1920-01-01", "9999-12-31"),
        ("19th century; 19. Jahrhundert; 18XX; [18--]", "1800-01-01", "1900-12-31"),
        ("01/02/1931", "1931-01-02", "1931-02-01"),
    ],
)
def test_vague_dates_cover_all_that_they_may_mean(texts, earliest, latest):
    for text in texts.split("; "):
        first, last = read_period(text)
        assert first <= date.fromisoformat(earliest), text
        assert last >= date.fromisoformat(latest), text
        assert first.year >= int(earliest[:4]) - 1 and last.year <= int(latest[:4]) + 1, text


@pytest.mark.parametrize("text", ["", "n.d.", "o. J.", "unknown", "?", "0000:00:00 00:00:00"])
def test_no_date(text):
    assert read_period(text) is None


@pytest.mark.parametrize(
    "text", ["до 1920", "1931-02-30", "box 1234", "24/05/31", "31", "0042", "4711"]
)
def test_what_is_not_understood_is_never_guessed(text):
    with pytest.raises(ValueError):
        read_period(text)


PIECES = "1931|05|24|0000|9999|may|ca.|s|to|before|-|/|.|:| |T|x|?|th|century|٣|²|99999|winter"


@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=12).map("".join) | st.text())
def test_any_text_gives_an_ordered_period_or_a_value_error(text):
    try:
        period = read_period(text)
    except ValueError:
        return
    assert period is None or period.earliest <= period.latest


@pytest.mark.parametrize(
    ("title", "first", "last"),
    [
        ("Penn_Walter_1931_003", "1931-01-01", "1931-12-31"),
        ("1931-05-24 Ruth", "1931-05-24", "1931-05-24"),
        ("Ruth 19310524", "1931-05-24", "1931-05-24"),
        ("Ruth 24.5.1931", "1931-05-24", "1931-05-24"),
        ("Ruth c1890", "1880-01-01", "1900-12-31"),
        ("Ruth 1920s", "1920-01-01", "1929-12-31"),
        ("Ruth 1931-00-99", "1931-01-01", "1931-12-31"),
        ("Mary Penn (1890-1960)", "1890-01-01", "1960-12-31"),
    ],
)
def test_dates_in_file_names(title, first, last):
    assert tuple(map(str, find_period(title))) == (first, last)


@pytest.mark.parametrize(
    "title", ["IMG_1931", "Scan 2019-03-04", "Ruth b. 1904", "1974.12.3", "Ruth 1920x1080", "Ruth"]
)
def test_other_numbers_in_file_names(title):
    assert find_period(title) is None
