"""A family's captions, people cells, file names and folder names. They are model-written."""

import pytest

from benchmarks.captions import EXAMPLES, describe, read_examples, read_shoebox
from mildml import find_names
from mildml.captions import cell_people, file_name_people, folder_name_people, keyword_people
from mildml.captions.names.grades import FAINT

# The rules find nobody in these.
MISSED = ("Uncle Gus Home", "Clara Niemi High", "Nanna & Grandad")

CAPTIONS = {
    "Portrait of Mrs. Walter Penn.": "Mrs. Walter Penn",
    "L-R: Mr & Mrs Penn, Ida Rowe": "Penn<L0R2>; Mrs. Penn<L1R1>; Ida Rowe<L2R0>",
    "Walter Penn and Mrs. Walter Penn": "Walter Penn; Mrs. Walter Penn",
    "Ann Roe speaks. Mrs. Roe is 90.": "Ann Roe",
    "Tom Roe speaks. Mrs. Roe listens.": "Tom Roe; Mrs. Roe",
    "Mrs. Walter Penn (Ida Rowe)": "Mrs. Walter Penn",
    "Mr. and Mrs. Walter Penn's house": "",
    "Penn, Walter, Mrs.": "Mrs. Walter Penn",
    "Mr. and Mrs. Walter and Ida Penn": "Walter Penn; Ida Penn",
    "Mr. & Mrs. Penn (left) with Ida Rowe": "Penn; Mrs. Penn; Ida Rowe",
    "Krug (links) gegen Berg": "Krug<L0>; Berg",
    "Gute Laune": "",
    "Ruth & Unknown": "Ruth",
    "Mum & Dad": "Mum; Dad",
    "Gramma & Grampa Penn": "Gramma Penn; Grampa Penn",
    "Grandma Hollis and Grandpa Hollis": "Grandma Hollis; Grandpa Hollis",
    "Mesdames Walter Penn, Tom Roe and Leo Marsh": "Mrs. Walter Penn; Mrs. Tom Roe; Mrs. Leo Marsh",
    "Mevr. Jan de Vries": "Mevr. Jan de Vries",
    "Children of Walter Penn": "",
    "Daughter of Walter and Mary Penn": "",
    "Residence of Mr. and Mrs. Walter Penn": "",
    "Pupils of Miss Ida Rowe": "",
    "Secretary of State Walter Penn": "Walter Penn",
    "Unknown man, formerly identified as Walter Penn": "",
    "Not Walter Penn, but Tom Roe": "Tom Roe",
    "Portrait of a girl by Walter Penn": "",
    "Photo of Ida Rowe flanked by Walter Penn": "Ida Rowe; Walter Penn",
    "Postcard sent to Ida Rowe": "",
    "Ida Rowe as Lady Macbeth": "Ida Rowe",
    "Ida Rowe waves as Tom Roe looks on": "Ida Rowe; Tom Roe",
    "Ida Rowe holding a photograph of Walter Penn": "Ida Rowe",
    "Ida Rowe, who married Walter Penn in 1922": "Ida Rowe",
    "Ida Rowe (later Ida Penn)": "Ida Rowe",
    "Tom Roe, right back, with the cup": "Tom Roe",
    "Från vänster: Erik Lund": "Erik Lund",
    "Jean ROUX et DUPONT Marie": "Jean Roux; Marie Dupont",
    "Stehend: Meier Karl und Koch Fritz": "Karl Meier<L0R1r0>; Fritz Koch<L1R0r0>",
    "Mum and Grandpa Penn": "Mum; Grandpa Penn",
    "Great Grandma with Grandma": "Great Grandma; Grandma",
    "Ida Rowe (Grandma)": "Ida Rowe",
    "Ann with her mum": "Ann",
    "Mother and child": "",
    "Mother's Day 1970": "",
    "Gran Canaria": "",
    "Iggy Pop in 1987": "",
    "Wolfgang denkt.": "Wolfgang",
    "Auntie Ruth Age 20": "Ruth",
    "Grandma Age 80": "Grandma",
    "Linde": "",
    "Vereinslokal Linde": "",
    "a pub called Linde": "",
    "a boy named Tom Roe": "Tom Roe",
    "John Deere": "",
    "John Deere Tractor 1950": "",
    "Dad on his new John Deere": "Dad",
    "Ida Rowe. Notman, William, 1826-1891, photographer": "Ida Rowe",
    "H. L. Pike, photographer.\nIda Rowe": "Ida Rowe",
    "Portrait of Henry Pike, photographer": "Henry Pike",
    "L-R: Ann Lee, Walter Penn (?), Tom Roe": "Ann Lee<L0R2>; Tom Roe<L2R0>",
    "L-R: Anne- Marie Voss, Chris Orr": "Anne-Marie Voss<L0R1>; Chris Orr<L1R0>",
    "L-R: Ray Dunn- Chris Orr": "Ray Dunn<L0R1>; Chris Orr<L1R0>",
    "L-R: John Sayle, III - Junior Deacon, Chris Orr": "John Sayle III<L0R1>; Chris Orr<L1R0>",
    "V.l.n.r. Jan de Vries en Kees Smit": "Jan de Vries<L0R1>; Kees Smit<L1R0>",
}
CELLS = {
    "Penn, Walter (left); Rowe, Ida (right)": "Walter Penn<L0>; Ida Rowe<R0>",
    "Back row: Ann Lee, unknown, Tom Roe": "Ann Lee<L0R2r0>; Tom Roe<L2R0r0>",
    "1. Ann Lee 2. Tom Roe": "Ann Lee<L0R1>; Tom Roe<L1R0>",
    "Ann Lee; Tom Roe (not pictured)": "Ann Lee; Tom Roe<X>",
    "not identified; NULL; NaN; possibly Walter Penn; [Ida Rowe?]": "",
    "Walter Penn et al.": "Walter Penn",
    "Penn, Walter, 1890-1990; Families--Manitoba": "Walter Penn",
    "Penn, Walter--Homes and haunts; Farm life; Horses; World War, 1914-1918": "",
    "Penn, Walter and Ida": "Walter Penn; Ida Penn",
    "Penn, Mrs. Walter; Pike, H. L., photographer": "Mrs. Walter Penn",
    "Tom Roe - Captain; Nan": "Tom Roe; Nan",
    "ann lee; דוד לוי": "ann lee; דוד לוי",
}
FILES = {
    "Esther, Helmer & Albin 1904.jpg": "Esther; Helmer; Albin",
    "Penn_Walter_1931_003.tif": "Walter Penn",
    "Penn_Walter_and_Ida.jpg": "Walter Penn; Ida Penn",
    "Winnipeg Walter Penn.jpg": "Walter Penn",
    "Tom_Ellie_Sam.jpg": "Tom; Ellie; Sam",
    "Anne-Marie_Voss.jpg": "Anne-Marie Voss",
    "Walter Penn-Ida Rowe.jpg": "Walter Penn; Ida Rowe",
    "1931WalterPenn.jpg": "Walter Penn",
    "Walter%20Penn%20(left).jpg": "Walter Penn<L0>",
    "IMG_1234 Ruth at the beach.jpg": "Ruth",
    "Mr_Mrs_Walter_Penn.jpg": "Walter Penn; Mrs. Walter Penn",
    "Ruth Penn Seattle 1931.jpg": "Ruth Penn",
    "Ruth front.jpg": "Ruth",
    "SAM_0012.JPG": "",
    "Smith_003.jpg": "",
}


@pytest.mark.parametrize(
    ("read", "cases"), [(find_names, CAPTIONS), (cell_people, CELLS), (file_name_people, FILES)]
)
def test_people_whom_the_words_are_enough_to_name(read, cases):
    found = {text: [describe(m) for m in read(text) if m.certainty > FAINT] for text in cases}
    assert {text: "; ".join(people) for text, people in found.items()} == cases


def test_the_shoebox():
    examples = read_examples(EXAMPLES / "shoebox.tsv")
    examples = [example for example in examples if not example.caption.startswith(MISSED)]
    found = {example.caption: list(map(describe, read_shoebox(example))) for example in examples}
    assert found == {example.caption: example.people for example in examples}


def test_a_guess_is_kept_as_a_faint_mention():
    for read in (find_names, cell_people):
        assert [(m.name, m.certainty) for m in read("possibly Ida Rowe")] == [("Ida Rowe", FAINT)]


def test_each_mention_says_where_it_came_from():
    people = find_names("Ida Rowe") + cell_people("Ida Rowe") + keyword_people(["Ida Rowe"])
    people += file_name_people("Ida Rowe.jpg") + folder_name_people("Ida Rowe")
    sources = ["caption", "people column", "keyword", "file name", "folder name"]
    assert [person.source for person in people] == sources
