from datetime import date

import pytest

from mildml.archive.catalogue.roster import RosterEntry, read_roster
from mildml.errors import MildMLError

TREE = """0 HEAD
1 GEDC
2 VERS 5.5.1
1 CHAR {charset}
0 @I1@ INDI
1 NAME Walter John "Wally" /Penn/
1 BIRT
2 DATE 24 MAY 1890
1 DEAT
2 DATE BET 1950 AND 1952
1 _FSFTID ABCD-123
0 @I2@ INDI
1 NAME Zoë /Müller/
2 _MARNM Rowe
1 CHR
2 DATE 1895
1 BURI
2 DATE 3 JAN 1980
0 @I3@ INDI
1 NAME Living /Penn/
0 @I4@ INDI
1 NAME Mary //
0 @F1@ FAM
1 HUSB @I1@
1 WIFE @I2@
0 TRLR
"""
ROSTER = [
    RosterEntry(
        "Walter John Penn",
        ("Walter Penn", "Wally Penn"),
        date(1890, 5, 24),
        date(1952, 12, 31),
        {"gedcom": "I1", "familysearch": "ABCD-123"},
    ),
    RosterEntry(
        "Zoë Müller",
        ("Zoë Rowe", "Zoë Penn", "Mrs. Walter John Penn", "Mrs. Walter Penn", "Mrs. Wally Penn"),
        date(1894, 1, 1),
        date(1980, 1, 3),
        {"gedcom": "I2"},
    ),
]


@pytest.fixture
def read(tmp_path):
    def read(data):
        (tmp_path / "tree.GED").write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_roster(tmp_path / "tree.GED")

    return read


@pytest.mark.parametrize(
    ("charset", "encoding", "newline"),
    [
        ("UTF-8", "utf-8", "\n"),
        ("UTF-8", "utf-8-sig", "\r\n"),
        ("UNICODE", "utf-16", "\r\n  "),
        ("ANSI", "cp1252", "\r"),
        ("ANSEL", "utf-8", "\n"),
        ("MACINTOSH", "mac-roman", "\n"),
        ("IBMPC", "cp437", "\r\n"),
    ],
)
def test_names_married_names_dates_and_ids(read, charset, encoding, newline):
    assert read(TREE.format(charset=charset).replace("\n", newline).encode(encoding)) == ROSTER


def test_ansel_writes_an_accent_before_its_letter(read):
    data = TREE.format(charset="ANSEL").encode()
    assert read(data.replace("ë".encode(), b"\xe8e").replace("ü".encode(), b"\xe8u")) == ROSTER


@pytest.mark.parametrize(
    ("lines", "spellings"),
    [
        ("1 NAME Tom /Roe/ Jr.", ["Tom Roe Jr."]),
        ("1 NAME Tom Roe", ["Tom Roe"]),
        ("1 NAME /Roe/ Tom", ["Tom Roe"]),
        ("1 NAME\n2 GIVN Thomas\n2 SURN Roe\n2 NICK Tom", ["Thomas Roe", "Tom Roe"]),
        ("1 NAME Ida /Rowe/\n1 NAME Ida /Penn/\n2 TYPE married", ["Ida Rowe", "Ida Penn"]),
        ("1 NAME Ida /Rowe/\n1 NAME /Penn/\n2 TYPE married", ["Ida Rowe", "Ida Penn"]),
        ("1 NAME Ida /Rowe/\n2 _MARNM Ida /Penn/", ["Ida Rowe", "Ida Penn"]),
        ("1 NAME Ida /?/\n2 _MARNM Penn", ["Ida Penn"]),
    ],
)
def test_forms_of_a_name(read, lines, spellings):
    (entry,) = read(f"0 @I1@ INDI\n{lines}")
    assert [entry.name, *entry.aliases] == spellings


@pytest.mark.parametrize(
    ("written", "year"),
    [
        ("ABT 1890", 1880),
        ("CAL 1890", 1880),
        ("AFT 1890", 1890),
        ("BEF 1890", None),
        ("FROM 1890 TO 1892", 1890),
        ("FROM 1890", 1890),
        ("TO 1890", None),
        ("@#DJULIAN@ 1 JAN 1890", 1880),
        ("@#DHEBREW@ 1 TSH 5650", None),
        ("(the year of the flood)", None),
    ],
)
def test_a_birth_is_never_later_than_the_tree_allows(read, written, year):
    (entry,) = read(f"0 @I1@ INDI\n1 NAME Tom /Roe/\n1 BIRT\n2 DATE {written}")
    assert (entry.born and entry.born.year) == year


@pytest.mark.parametrize("data", ["", "name,born\nTom Roe,1890\n"])
def test_a_file_without_people_is_refused(read, data):
    with pytest.raises(MildMLError, match="holds no people"):
        read(data)
