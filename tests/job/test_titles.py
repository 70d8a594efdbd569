"""File names, folder names and the other sources, through the command."""

import shutil
from pathlib import Path

import pytest

from mildml import find_names
from mildml.archive.catalogue.rows import Row
from mildml.archive.dates import read_period
from mildml.archive.metadata.photo import Metadata
from mildml.captions import Roster
from mildml.pipeline.reading.mentions import merge_sources
from mildml.store.project import Project
from tests.job.conftest import read_csv, write_csv


def merged(path, row=None, **metadata):
    return merge_sources(path, Metadata(**metadata), row and Row(path, **row), None, Roster([]))


@pytest.mark.parametrize(
    ("path", "row", "people"),
    [
        ("Mary Penn/Ida Rowe.jpg", {"caption": "Tom Roe"}, [("Tom Roe", "caption")]),
        ("Mary Penn/Ida Rowe.jpg", {"people": "Tom Roe"}, [("Tom Roe", "people column")]),
        ("Mary Penn/Ida Rowe.jpg", {"caption": "On the Beach"}, [("Ida Rowe", "file name")]),
        ("Mary Penn/1931/IMG_0012.jpg", None, [("Mary Penn", "folder name")]),
        ("Penn family/IMG_0012.jpg", None, []),
        (
            "a.jpg",
            {"subjects": "Penn, Walter, 1890-1990; Families--Manitoba"},
            [("Walter Penn", "keyword")],
        ),
        (
            "a.jpg",
            {"caption": "Walter Penn", "people": "Mrs. Walter Penn"},
            [("Walter Penn", "caption"), ("Mrs. Walter Penn", "people column")],
        ),
        ("a.jpg", {"caption": "Mrs. Penn", "people": "Ida Penn"}, [("Ida Penn", "caption")]),
        ("a.jpg", {"caption": "Grandma", "people": "Ida Penn"}, [("Ida Penn", "people column")]),
    ],
)
def test_the_sources_in_their_order(path, row, people):
    assert [(mention.name, mention.source) for mention in merged(path, row).mentions] == people


def test_a_guess_in_the_caption_stays_one_whatever_the_file_is_called():
    (mention,) = merged("Ida Rowe.jpg", caption="Possibly Ida Rowe").mentions
    assert mention.certainty == 0.3


@pytest.mark.parametrize(
    ("path", "recorded", "period"),
    [
        ("1920s/Ruth 1931.jpg", "", "1931"),
        ("1920s/IMG_1931.jpg", "", "1920s"),
        ("2019/Ruth.jpg", "", ""),
        ("Ruth 1931.jpg", "1932", "1932"),
        ("Ruth 1931.jpg", "2019", "1931-2019"),  # a print that was copied with a camera
    ],
)
def test_dates(path, recorded, period):
    assert merged(path, period=read_period(recorded)).period == read_period(period)


def test_a_shoebox_titled_by_file_name_is_named_as_from_a_catalogue(job):
    Path("titled").mkdir()
    rows, titles = read_csv("captions.csv"), {}
    for number, row in enumerate(rows):
        row["caption"] = " & ".join(person.name for person in find_names(row["caption"]))
        titles[row["photo"]] = f"{number:03} {row['caption']}.jpg"
        shutil.copy(job.photos / row["photo"], Path("titled", titles[row["photo"]]))
    write_csv("captions.csv", rows)
    job.name()
    expected = {(titles[f["photo"]], f["x"], f["name"], f["status"]) for f in job.faces()}
    shutil.rmtree("mildml-project")
    job.name("--features", "sift", photos="titled")
    assert {(f["photo"], f["x"], f["name"], f["status"]) for f in job.faces()} == expected
    face = job.faces(status="named", source="file name")[0]
    assert "(file name)" in job.run("search", face["name"], "--explain").out


def test_a_renamed_or_moved_file_is_read_again(job):
    photo = job.named().path
    write_csv("captions.csv", [row for row in read_csv("captions.csv") if row["photo"] != photo])
    Path("photos/Zelda Quimby").mkdir()
    for path, people in (
        ("Hester Voight 1931.jpg", ["Hester Voight"]),
        ("Zelda Quimby/scan1.jpg", ["Zelda Quimby"]),
    ):
        (job.photos / photo).rename(job.photos / path)
        photo = path
        assert job.name()["photos_read"] == 1
        with Project() as project:
            query = "SELECT name FROM mention JOIN photo ON photo.id = photo_id WHERE path = ?"
            assert [name for (name,) in project.db.execute(query, [path])] == people
