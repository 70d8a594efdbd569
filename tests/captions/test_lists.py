"""Rows and lists. The captions are model-written, with invented names."""

# ruff: noqa: E501

from collections import defaultdict

import pytest

from mildml import find_names


def sketch(caption):
    """Each list as "row: name name", by last name; _ is an unnamed place, ? a doubtful one.

    ~ marks an assumed row or order, () a hidden person, & a couple and - an absent person.
    """
    lines, rest = defaultdict(dict), []
    for mention in find_names(caption):
        name, place = mention.name.split()[-1], mention.position
        if place and not place.pictured:
            rest.append(f"-{name}")
        elif place and None not in (place.from_left, place.from_right):
            row = "" if place.row is None else place.row
            line = lines[f"{row}{'~' * place.row_assumed}:{'~' * place.order_assumed}"]
            for n in range(place.from_left + place.from_right + 1):
                line.setdefault(n, "?" if n in place.doubtful_places else "_")
            name += "?" * (place.from_left in place.doubtful_places) + "&" * place.couple
            line[place.from_left] = f"({name})" if place.hidden else name
        else:
            rest.append(name)
    return " | ".join([*(" ".join([row, *line.values()]) for row, line in lines.items()), *rest])


A, B, C = "Ann Lee, Tom Roe", "Sue Dunn, Bob Hall", "Ida Rowe, Leo Marsh"

ROWS = {
    f"Row 1 (back), L-R: {A}. Row 2 (front), L-R: {B}.": "0: Lee Roe | 1: Dunn Hall",
    f"Row 1 (front): {A}. Row 2: {B}.": "-1:~ Lee Roe | -2:~ Dunn Hall",
    f"Row one: {A}. Row two (front): {B}.": "0:~ Lee Roe | 1:~ Dunn Hall",
    f"From the top. First row {A}. Second row {B}.": "0:~ Lee Roe | 1:~ Dunn Hall",
    f"Front to back, left to right. Row 1: {A}. Row 2: {B}": "-1: Lee Roe | -2: Dunn Hall",
    f"Von oben nach unten, v.l.: 1. Reihe: {A}; 2. Reihe: {B}": "0: Lee Roe | 1: Dunn Hall",
    f"Row 1, L-R: {A}. Row 2: {B}.": "-1~: Lee Roe | -2~: Dunn Hall",
    f"Back row: {A}. Second row: {B}. Front row: {C}": "0:~ Lee Roe | 1:~ Dunn Hall | -1:~ Rowe Marsh",
    f"First row: {A}. Second row: {B}. Top row: {C}": "-1:~ Lee Roe | -2:~ Dunn Hall | 0:~ Rowe Marsh",
    f"Front: {A}. Back: {B}. Middle: {C}": "-1:~ Lee Roe | 0:~ Dunn Hall | 1:~ Rowe Marsh",
    f"Standing: {A}. Seated: {B}. On the steps: {C}": "0:~ Lee Roe | 1:~ Dunn Hall | 2:~ Rowe Marsh",
    f"Standing: {A}; sitting: {B}; lying down (R-L): {C}": "0:~ Lee Roe | 1:~ Dunn Hall | 2: Marsh Rowe",
    f"Stehend v.l.: {A}. Am Boden: {B}": "0: Lee Roe | 1: Dunn Hall",
    f"Seated on the grass: {A}. Standing: {B}": "-1:~ Lee Roe | 0:~ Dunn Hall",
    f"L-R: {A}. In front: {B}": "0: Lee Roe | -1: Dunn Hall",
    f"Back row: {A}. Front row: {B}. Coaches: {C}": "0:~ Lee Roe | -1:~ Dunn Hall | Rowe | Marsh",
    f"Wedding of Ida Rowe: the guests. Back row: {A}": "0:~ Lee Roe | Rowe",
    f"At the back door, front row L-R: {A}": "-1: Lee Roe",
    f"Seated on the back porch: {A}. Standing: {B}": "-1:~ Lee Roe | 0:~ Dunn Hall",
    f"Back row: {A}; Coaches: {C}": "0:~ Lee Roe | Rowe | Marsh",
    f"Back row: unknown, unknown. Next row: {A}. Front row: {B}": "1:~ Lee Roe | -1:~ Dunn Hall",
    f"Achterste rij v.l.n.r.: {A}. Voorste rij: {B}": "0: Lee Roe | -1: Dunn Hall",
    f"Back row: {A}. Front row: {B} (all right to left)": "0: Roe Lee | -1: Hall Dunn",
    f"Back row: {A}. Front row: {B}. Each row from left.": "0: Lee Roe | -1: Dunn Hall",
    f"Back row: {A} (L-R). Front row: {B} (R-L).": "0: Lee Roe | -1: Hall Dunn",
    "Back row: C Dunn, D Ely. Front row - R McKay, L Hay": "0:~ Dunn Ely | -1:~ McKay Hay",
    f"1er rang : {A} ; 2e rang : {B}": "-1~:~ Lee Roe | -2~:~ Dunn Hall",
    f"1st row: {A}; 2d row: {B}": "-1~:~ Lee Roe | -2~:~ Dunn Hall",
    f"L-R: {A} (back row); {B} (front row).": "0: Lee Roe | -1: Dunn Hall",
    "L-R: Ann Lee, Tom Roe (seated), Sue Dunn (left back)": ": Lee Roe Dunn",
    "Among those in the front row are Ann Lee and Tom Roe.": "Lee | Roe",
    f"{A}, {B}. (Left to right)": ": Lee Roe Dunn Hall",
    f"Back row: Al Abel, Ed Bell, Jo Cole, {C}, Vi Stone, Di Young": "0:~ Abel Bell Cole Rowe Marsh Stone Young",
    "Back row: Al Abel, Ed Bell, Jo Cole, Leo Marsh, Ida Rowe, Vi Stone": "Abel | Bell | Cole | Marsh | Rowe | Stone",
}

ITEMS = {
    "L-R: x, x, Lily Teal, x, Harold Dean": ": _ _ Teal _ Dean",
    "L-R: Lily Teal, -, ???, ____, N.N., ..., Harold Dean": ": Teal _ _ _ _ _ Dean",
    "L-R: Lily Teal, ? Jones, Harold Dean": ": Teal _ Dean",
    "L-R: boy with a cap, Lily Teal, Harold Dean": ": _ Teal Dean",
    "L-R: Lily Teal, tall man in a hat, Harold Dean": ": Teal ? Dean",
    "L-R: Lily Teal, a teacher, Harold Dean": ": Teal ? Dean",
    "L-R: Lily Teal, unknown, a teacher, Harold Dean": ": Teal _ _ Dean",
    "L-R: Lily Teal, treasurer, Harold Dean, 42, Tom Roe": ": Teal Dean Roe",
    "L-R: Lily Teal; the caretaker; Harold Dean, a farmer; Tom Roe": ": Teal _ Dean Roe",
    "L-R: Lily Teal, Ann Lee's mother, Harold Dean": ": Teal _ Dean | Lee",
    "L-R: Lily Teal holding the cup, Tom Roe, Harold Dean": ": Teal Roe Dean",
    "L-R: Lily Teal, Tom Roe with the ball, Ann Lee, Harold Dean": ": Teal Roe Lee Dean",
    "L-R: Lily Teal, Tom Roe holding a baby, Harold Dean": ": Teal Roe ? Dean",
    "L-R: Lily Teal (captain, 1921), Tom Roe (son of Bob Hall), Ann Lee": ": Teal Roe Lee | Hall",
    "L-R: Ray Dunn, John Sayle - Junior Deacon, Chris Orr": ": Dunn Sayle Orr",
    "L-R:\nRay Dunn - Master\nJohn Sayle, Junior Deacon\nChris Orr - Tyler": ": Dunn Sayle Orr",
    "L-R: Ray Dunn - John Sayle - Chris Orr": ": Dunn Sayle Orr",
    "L-R: Ray Dunn / John Sayle / ? / Chris Orr": ": Dunn Sayle _ Orr",
    "L-R: Ray Dunn, Walter, Radwell, Chris Orr, Ann Lee": ": Dunn Radwell Orr Lee",
    "L-R: Ray Dunn, Walter, Mary, Chris Orr, Ann Lee": ": Dunn Walter Mary Orr Lee",
    "L-R: Ray Dunn, Chris Orr and Ann Lee, at the fair, with Mayor Tom Roe": ": Dunn Orr Lee | Roe",
    "L-R: Bill and Sue Hartley, Tom Roe": ": Hartley Hartley Roe",
    "L-R: Ray Dunn, Chris Orr (face turned away), Ann Lee": ": Dunn (Orr) Lee",
    "L-R: Ray Dunn, Chris Orr, partly hidden, Ann Lee": ": Dunn (Orr) Lee",
    "L-R: Ray Dunn, Chris Orr (hidden behind the cup), Ann Lee": ": Dunn (Orr) Lee",
    "Von links: Jonas, Felix, Simon und Paul (versteckt)": ": Jonas Felix Simon (Paul)",
    "Von links: Jonas, Felix und Benno, Heinz fehlt.": ": Jonas Felix Benno | -Heinz",
    "Von links: Jonas und Benno, Heinz und Otto fehlen.": ": Jonas Benno | -Heinz | -Otto",
    "Von links: Jonas und Benno. Es fehlen Heinz und Otto.": ": Jonas Benno | -Heinz | -Otto",
    "L-R: Ray Dunn, Ann Lee; Tom Roe is absent.": ": Dunn Lee | -Roe",
    "L-R: Ann Lee, Tom Roe. Ray Dunn, Ida Rowe and Sue Hall were absent.": ": Lee Roe | -Dunn | -Rowe | -Hall",
    "L-R: A. Lowe, B. Crick. C. Dunn, D. Ely. John Smith, Leeds.": ": Lowe Crick Dunn Ely | Smith",
    "L-R: Pte. Reid, L/Cpl Penn, 2/Lt. T. Roe": ": Reid Penn Roe",
    "L-R: Reid, A., Penn, W. H., Frost, A.": ": Reid Penn Frost",
    "L-R: Ann Lee, Chicago; Tom Roe, Boise, Id.; Ray Dunn": ": Lee Roe Dunn",
    "L-R: Ann Lee, , Tom Roe, [illegible], Ray Dunn, don't know, Chris Orr": ": Lee ? Roe ? Dunn ? Orr",
    "L-R: Ann Lee, wife of Bob Hall, Tom Roe": ": Lee ? Roe | Hall",
    "L-R: first two unknown, Ann Lee, unknown x 3, Tom Roe": ": _ _ Lee _ _ _ Roe",
    "L-R: Ann Lee, the Pike twins, Tom Roe": "Lee | Roe",
    "L-R: Ann Lee, ... Tom Roe": "Lee | Roe",
    "V.l.n.r.: Henk Visser, Joop de Groot en Arie Mulder": ": Visser Groot Mulder",
    "L-R: Ann Lee, Hope Church, Tom Roe": ": Lee _ Roe",
    "L-R: Ann Lee, Rex (dog), Tom Roe": ": Lee ? Roe",
    "L-R: Ann Lee holding baby Tom, Ray Dunn": ": Lee& Tom?& Dunn",
    "1. Ray Dunn 2. Chris Orr 4. Ann Lee": ":~ Dunn Orr _ Lee",
    "The choir: (1) Ray Dunn, (2) the organist, (3) Ann Lee": ":~ Dunn _ Lee",
    "From right: 1 Ray Dunn, 2 Chris Orr, 3 Ann Lee": ": Lee Orr Dunn",
    "1) Ray Dunn\n2) Chris Orr\n3) Ann Lee\n(left to right)": ": Dunn Orr Lee",
    "Ray Dunn (1) tackles Chris Orr (2) as Ann Lee looks on": "Dunn | Orr | Lee",
    "Won 2-1. Ray Dunn scored 2. Chris Orr saved one.": "Dunn | Orr",
}


@pytest.mark.parametrize("cases", [ROWS, ITEMS], ids=["rows", "items"])
def test_lists(cases):
    assert {caption: sketch(caption) for caption in cases} == cases


def test_names_after_an_open_count_are_counted_from_the_other_end():
    first, last = find_names("L-R: Ann Lee, several others, a nurse, Tom Roe")
    assert (first.position.from_left, first.position.from_right) == (0, None)
    assert (last.position.from_left, last.position.from_right) == (None, 0)
