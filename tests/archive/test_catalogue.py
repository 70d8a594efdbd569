import json
import unicodedata
import zipfile
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mildml.archive.catalogue.roster import RosterEntry, read_roster
from mildml.archive.catalogue.rows import Row, match_rows, read_catalogue
from mildml.errors import MildMLError

CLEAN = (
    "photo,caption,people,date,id\n"
    'a.jpg,"Zoë Müller, left",Zoë Müller,1931-05-24,007\n'
    "b.jpg,João Peña’s “crew”,João Peña,,8\n"
)
EXPECTED = [
    ("a.jpg", "Zoë Müller, left", "Zoë Müller", date(1931, 5, 24), "007"),
    ("b.jpg", "João Peña’s “crew”", "João Peña", None, "8"),
]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "c.csv").write_bytes(text.encode(encoding))
        return tmp_path / "c.csv"

    return save


def cells(path, **options):
    return [
        (r.photo, r.caption, r.people, r.date, r.id) for r in read_catalogue(path, **options).rows
    ]


def delimited(sign):
    return CLEAN.replace(",", sign).replace(f"{sign} ", ", ")


def headed(header):
    return header + CLEAN[CLEAN.index("\n") :]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_encodings(saved, encoding):
    assert cells(saved(CLEAN, encoding)) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        *map(delimited, ";\t|"),
        "sep=;\n" + delimited(";"),
        "Photo catalogue, 1931\nExported by Ann,,,,\n\n" + CLEAN,
        CLEAN.replace("\n", "\r\n\r\n,,,,\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("1931-05-24", "24.05.1931"),
        CLEAN.replace("1931-05-24", "5/24/1931").replace(",", ", ").replace(",  ", ", "),
        CLEAN.replace("b.jpg", "photo,caption,people,date,id\nb.jpg"),
        headed(" FILE NAME ,Description,Person Shown,Date (approx.),Accession No."),
        headed("Dateiname,Bildunterschrift,Personen,Aufnahmedatum,Inventarnummer"),
        headed("Nom du fichier,Légende,Personnes,Date,Cote"),
        headed("Archivo,Pie de foto,Personas,Fecha,Signatura"),
        headed("Digital surrogate,dc:description,people,dc.date,dc:identifier"),
    ],
)
def test_the_ways_that_people_save_a_table(saved, text):
    assert cells(saved(text)) == EXPECTED


def test_a_workbook_with_a_cover_sheet_and_two_sheets_of_rows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    rows = [(*EXPECTED[0][:3], datetime(1931, 5, 24), "007"), (*EXPECTED[1][:4], 8)]
    for row in rows:
        sheet = book.create_sheet()
        for values in (["Box 1"], [], ["photo", "caption", "people", "date", "id"], row):
            sheet.append(values)
    book.save(tmp_path / "c.xlsx")
    assert cells(tmp_path / "c.xlsx") == EXPECTED
    sheet["XFD1048576"] = "stray"
    book.save(tmp_path / "c.xlsx")
    with pytest.raises(MildMLError, match="spans over"):
        cells(tmp_path / "c.xlsx")


def test_an_open_document_spreadsheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (("photo", "people"), ("a.jpg", "Zoë"))
    )
    with zipfile.ZipFile(tmp_path / "c.ods", "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest/>")
        package.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert cells(tmp_path / "c.ods") == [("a.jpg", "", "Zoë", None, "")]


def test_json_lines(saved):
    first = {"file_name": "a.jpg", "text": "A\u2028b \ud800", "people": ["A B", {"name": "C D"}]}
    lines = [json.dumps(first).replace("\\u2028", "\u2028"), "", "{broken", "[" * 9999]
    catalogue = read_catalogue(saved("\n".join(lines)))
    assert catalogue.rows == [Row("a.jpg", "A\u2028b ?", "A B; C D", None, "", 1)]
    assert [problem[:13] for problem in catalogue.problems] == ["c.csv: line 3", "c.csv: line 4"]


def test_title_and_numbered_people_columns_are_joined(saved):
    text = "file,title,description,Person 1,Person 2\na.jpg,Ann Lee,Studio portrait,Ann Lee,Bo Ek"
    assert cells(saved(text))[0][1:3] == ("Studio portrait\nAnn Lee", "Ann Lee; Bo Ek")


def test_a_description_stands_in_for_an_empty_caption_and_a_name_column_for_both(saved):
    text = "file,description,caption\na,Print,Ann Lee\nb,Bo Ek,"
    assert [row[1] for row in cells(saved(text))] == ["Ann Lee", "Bo Ek"]
    assert cells(saved("id,name\n7,Ann"), photo_column="ID") == [("7", "", "Ann", None, "7")]


def test_a_stray_quotation_mark_or_comma_spoils_no_other_row(saved):
    text = 'photo,caption,id\na.jpg,"Open,1\nb.jpg,"Two\nlines",2\nc.jpg,Ann, Bo,3\nd.jpg,Fine,4\n'
    catalogue = read_catalogue(saved(text))
    assert [(row.caption, row.id, row.line) for row in catalogue.rows] == [
        ("Open", "1", 2),
        ("Two\nlines", "2", 3),
        ("Fine", "4", 6),
    ]
    assert len(catalogue.problems) == 2
    assert cells(saved("photo,caption\na.jpg,Ann, Bo"))[0][1] == "Ann, Bo"


@pytest.mark.parametrize(
    ("text", "message", "options"),
    [
        ("Title,Notes\nAnn,a", r"found: Title, Notes.*--photo-column", {"photo_column": "notes"}),
        ("photo,Notes\na,Ann", "--caption-column or --people-column", {"caption_column": "Notes"}),
        ("photo,Bild,text\nb,a,Ann", "several photo.*--photo-column", {"photo_column": "Bild"}),
        ("photo,text,date\na,Ann,01/02/1931", "line 2.*--day-first", {"day_first": True}),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(saved, text, message, options):
    with pytest.raises(MildMLError, match=message):
        read_catalogue(saved(text))
    assert cells(saved(text), **options)[0][:2] == ("a", "Ann")


def test_one_plain_date_settles_the_order_of_a_column(saved):
    text = "photo,text,date\na,x,01/02/1931\nb,x,{}\nc,x,whenever"
    assert cells(saved(text.format("24/05/1931")))[0][3] == date(1931, 2, 1)
    assert cells(saved(text.format("05/24/1931")))[0][3] == date(1931, 1, 2)
    assert (
        "line 4: the date 'whenever'" in read_catalogue(saved(text.format("13/1/1931"))).problems[0]
    )


@pytest.mark.parametrize("data", [b"", b"\n,,\n", b"PK\3\4junk", bytes(range(256)), b'{"a'])
def test_a_file_that_is_no_table(tmp_path, data):
    (tmp_path / "c.csv").write_bytes(data)
    with pytest.raises(MildMLError, match=r"c\.csv"):
        read_catalogue(tmp_path / "c.csv")


PIECES = [*',;\t"\n\r\0{}[]é', "photo", "caption", "date", "name", "born", "a.jpg", "1931", '"a":']


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_is_read_or_refused_in_one_line(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "fuzz.csv"
    path.write_bytes(text.encode())
    for read in (read_catalogue, read_roster):
        try:
            read(path)
        except MildMLError as error:
            assert "\n" not in str(error)


PHOTOS = ["1931/a.jpg", "1932/a.jpg", "1931/Zoë.JPG", "b.jpg", "b.tif", "1931/x/1974.12.3.png"]


@pytest.mark.parametrize(
    ("written", "photos"),
    [
        ("1931\\a.jpg", ["1931/a.jpg"]),
        ("./1932/A.JPG", ["1932/a.jpg"]),
        (unicodedata.normalize("NFD", "zoë"), ["1931/Zoë.JPG"]),
        ("Zoë.tif", ["1931/Zoë.JPG"]),
        ("1974.12.3", ["1931/x/1974.12.3.png"]),
        ("b", ["b.jpg", "b.tif"]),
        ("B.tif", ["b.tif"]),
        ("/archive/photos/1932/a.jpg", ["1932/a.jpg"]),
        ("photos/b.jpg", ["b.jpg"]),
        ("D:\\Scans\\1931\\a.jpg", ["1931/a.jpg"]),
        ("D:\\Scans\\Zoë.jpg", ["1931/Zoë.JPG"]),
        ("file:///Users/ann/1931/Zo%C3%AB.JPG", ["1931/Zoë.JPG"]),
        ("1932/Zoë.jpg", []),
        ("../../etc/passwd", []),
        ("../b.jpg", []),
        ("/archive/photos/gone/b.jpg", []),
        ("/", []),
    ],
)
def test_the_ways_that_a_row_names_its_photo(written, photos):
    matched = match_rows([Row(written)], PHOTOS, Path("/archive/photos"))
    assert (list(matched.by_photo), len(matched.unmatched)) == (photos, not photos)


def test_a_name_that_fits_two_photos_is_reported():
    ((_, reason),) = match_rows([Row("a.jpg")], PHOTOS, Path("/photos")).unmatched
    assert "1931/a.jpg, 1932/a.jpg" in reason


def test_rows_of_one_photo_merge_but_not_those_of_its_namesakes():
    rows = [
        Row("b.jpg", "Picnic", "Ann"),
        Row("B.JPG", "Picnic", "Bo"),
        Row("other/b.jpg", "", "Cy"),
    ]
    matched = match_rows(rows, PHOTOS, Path("/photos"))
    assert matched.by_photo == {"b.jpg": Row("b.jpg", "Picnic", "Ann; Bo")}
    rows = [Row("D:/1931/b.jpg", "Ann"), Row("D:/1932/b.jpg", "Bo")]
    assert match_rows(rows, PHOTOS, Path("/photos")).by_photo == {}
    assert match_rows(rows, PHOTOS, Path("/1932")).by_photo == {"b.jpg": rows[1]}
    rows = [Row("1931/a.jpg"), Row("1932/b.jpg")]
    assert list(match_rows(rows, ["a.jpg", "b.jpg"], Path("/1931")).by_photo) == ["a.jpg"]


@pytest.mark.parametrize(
    "text",
    [
        "name,aliases,born,died,wikidata\nFred Hallam,F. Hallam; Freddy,1871,1944,Q1",
        'Name,Also known as,Life dates,Wikidata ID\nFred Hallam,"F. Hallam, Freddy",1871–1944,Q1',
        "Personen\n\nVorname;Name;Alias;Geboren;Gestorben;QID\n"
        "Fred;Hallam;F. Hallam|Freddy;1871;1944;Q1",
        '{"name":"Fred Hallam","aka":["F. Hallam","Freddy"],"birth":1871,"death":1944,"qid":"Q1"}',
    ],
)
def test_rosters(saved, text):
    life = date(1871, 1, 1), date(1944, 12, 31)
    assert read_roster(saved(text)) == [
        RosterEntry("Fred Hallam", ("F. Hallam", "Freddy"), *life, {"wikidata": "Q1"})
    ]


@pytest.mark.parametrize(
    ("life", "born", "died"),
    [
        ("b. 1871", 1871, None),
        ("1871-", 1871, None),
        ("d. 1944", None, 1944),
        ("ca. 1871-1944?", 1861, 1954),
        ("1871-05-24 - 1944-06-02", 1871, 1944),
        ("1901-44", 1901, 1944),
        ("before 1871-after 1944", None, None),
        ("fl. 1900-1910", None, None),
    ],
)
def test_life_dates_never_shorten_a_life(saved, life, born, died):
    (entry,) = read_roster(saved(f"name,dates\nFred,{life}"))
    assert (entry.born and entry.born.year, entry.died and entry.died.year) == (born, died)


def test_a_death_on_the_first_of_january_may_be_any_day_of_that_year(saved):
    (entry,) = read_roster(saved("name,died\nFred,+1944-01-01T00:00:00Z"))
    assert entry.died == date(1944, 12, 31)


def test_a_plain_list_of_names_is_a_roster(saved):
    for header in ("name\n", ""):
        roster = read_roster(saved(header + "Hallam, Fred\nAnn Lee\n"))
        assert [entry.name for entry in roster] == ["Hallam, Fred", "Ann Lee"]
        roster = read_roster(saved(header + "Grandpa\nWill\n"))
        assert [entry.name for entry in roster] == ["Grandpa", "Will"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,born,died\nFred,1944,1871", "line 2: the birth"),
        ("name,born\nFred,long ago", "line 2: the date 'long ago'"),
        ("who,born\nFred,1871", "no column of names"),
    ],
)
def test_a_faulty_roster_is_refused_by_line(saved, text, message):
    with pytest.raises(MildMLError, match=message):
        read_roster(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        "name,born\nAnn Sumner,1901\nTotal,17\n",
        "name,born\nAnn Sumner,1901\nGesamt:,\n---,\n",
        "Ann Sumner\nGrand Total\n",
    ],
)
def test_a_row_of_totals_is_not_a_person(saved, text):
    assert [entry.name for entry in read_roster(saved(text))] == ["Ann Sumner"]


@pytest.mark.parametrize("written", ["fair '62'", "'fair '62'.jpg'", "\"fair '62'.jpg\""])
def test_a_quote_may_belong_to_a_photos_name(written):
    photos = ["box/fair '62'.jpg", "box/fair '62.jpg"]
    assert list(match_rows([Row(written)], photos, Path("/photos")).by_photo) == photos[:1]
