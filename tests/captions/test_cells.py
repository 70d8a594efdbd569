import csv

import pytest

from mildml.captions import plain_text, split_people, subject_people, tidy_name


@pytest.mark.parametrize(
    ("cell", "people"),
    [
        ("", []),
        ("Ann Lee; Tom Roe;", ["Ann Lee", "Tom Roe"]),
        ("Ann Lee | TOM ROE\nAnn Lee", ["Ann Lee", "TOM ROE"]),
        ("Ann Lee, Tom Roe and Sue Dunn", ["Ann Lee", "Tom Roe", "Sue Dunn"]),
        ("Ann Lee, Tom Roe", ["Ann Lee", "Tom Roe"]),
        ("Tom Roe, Jr., Ann Lee", ["Tom Roe Jr.", "Ann Lee"]),
        ("Lee, Ann", ["Ann Lee"]),
        ("James, Henry", ["Henry James"]),
        ("Tom, Ellie", ["Tom", "Ellie"]),
        ("Tom, Lee and Sam", ["Tom", "Lee", "Sam"]),
        ("Lee, Ann; Roe, Tom B.", ["Ann Lee", "Tom B. Roe"]),
        ("Roe, Tom and Lee, Sam", ["Tom Roe", "Sam Lee"]),
        ("Smith, John, Jones, Jane", ["John Smith", "Jane Jones"]),
        ("García Márquez, Gabriel", ["Gabriel García Márquez"]),
        ("Ann and Peter Roe", ["Ann Roe", "Peter Roe"]),
        ("Mr. and Mrs. Tom Roe", ["Tom Roe", "Mrs. Tom Roe"]),
        ('["Lee, Ann", "Tom Roe", null]', ["Ann Lee", "Tom Roe"]),
        ("['Ann Lee', \"Tom O'Dea\"]", ["Ann Lee", "Tom O'Dea"]),
        ("Ann Lee; [unidentified]; Unknown man; ?; N/A", ["Ann Lee"]),
        ("<b>Ann Lee</b>&nbsp;; Tom O&#39;Dea\0", ["Ann Lee", "Tom O'Dea"]),
        ("[" * 20_000 + "]" * 20_000, []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_split_people(cell, people):
    assert split_people(cell) == people


def test_the_news_names_come_through_as_they_are_spelled(shared):
    with (shared / "news" / "captions.csv").open(encoding="utf-8") as file:
        cells = [row["people"] for row in csv.DictReader(file)]
    # Its lists were made by a tagger, and hold some places and nouns.
    names = {name for cell in cells for name in cell.split("; ") if " " in name}
    assert sum(split_people(name) != [name] for name in names) < 0.005 * len(names)


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        ("Thorpe, Elias J., 1871-1944", "Elias J. Thorpe"),
        ("Thorpe, Elias (1871–1944)", "Elias Thorpe"),
        ("Thorpe, Elias, Jr., b. 1902", "Elias Thorpe Jr."),
        ("Thorpe, E. J. (Elias John), 1871-", "E. J. Thorpe"),
        ("Thorpe, Elias.", "Elias Thorpe"),
        ("\u200eTom Roe\0", "Tom Roe"),
        ("van Dam, Pieter", "Pieter van Dam"),
        ("Tom Roe, mayor", "Tom Roe, mayor"),
        (" Zoe\u0308   Roe ", "Zoë Roe"),
    ],
)
def test_tidy_name(entry, name):
    assert tidy_name(entry) == name


@pytest.mark.parametrize(
    ("caption", "text"),
    [
        ('<p class="x">Ann &amp; <b>Tom</b><br/>at\u00a0 home</p>', "Ann & Tom\nat home"),
        ("&lt;i&gt;Ann&lt;/i&gt; &amp;amp; Tom", "Ann & Tom"),
        ("Ann, <unidentified>, <a friend>, 3 < 4", "Ann, <unidentified>, <a friend>, 3 < 4"),
        ("\ufeffZoe\u0308\x00\r\n\r\n Roe ", "Zoë\nRoe"),
    ],
)
def test_plain_text(caption, text):
    assert plain_text(caption) == text


def test_a_town_with_its_province_is_never_a_sure_person():
    people = subject_people("Nelson, B.C.; Penn, W. H.")
    assert [(p.name, p.certainty) for p in people] == [("B.C. Nelson", 0.3), ("W. H. Penn", 0.9)]
