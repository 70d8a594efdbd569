"""The one search, through the page's requests and through the command."""

import json

import pytest

from mildml.cli import main
from mildml.pipeline import decisions
from mildml.store.people import find_person
from tests.review.staging import FRIEND, STAR

TOGETHER = ["DSC001931.jpg", "DSC001955.jpg"]


def photos(client, **query):
    found = client.get("/the-token/api/photos", query_string=query).json
    return [photo["path"] for photo in found["photos"]]


def people(client, text):
    found = client.get("/the-token/api/people", query_string={"q": text}).json
    return [person["name"] for person in found["people"]]


@pytest.fixture
def search(project, capsys):
    def run(*arguments):
        main(["search", *arguments, "--project", str(project.folder), "--json"])
        return [hit["photo"] for hit in json.loads(capsys.readouterr().out)]

    return run


@pytest.mark.parametrize(
    "words", ["wedding great", "etoile's", '"THE ÉTOILE’S"', "ёлка", "hanks weiss", "dsc"]
)
def test_photos_are_found_however_the_words_are_typed(client, search, words):
    assert photos(client, q=words) == search(words) == TOGETHER


@pytest.mark.parametrize("words", ["%", '"', "a AND NOT b*", "words: (x", "\0", "wedding zebra"])
def test_the_index_has_no_syntax_for_the_user(client, words):
    assert photos(client, q=words) == people(client, words) == []


def test_a_people_column_and_a_number_in_a_file_name_are_searched(client):
    assert len(photos(client, q="hanks")) == 12
    assert photos(client, q="1931") == TOGETHER[:1]


def test_a_file_names_number_is_not_found_elsewhere_in_a_path(client, project, search):
    paths = ["Box 1/IMG_0002.jpg", "Box 2/IMG_0001.jpg", "Box 2/img001.tif", "Box 2/img010.tif"]
    project.db.executemany("UPDATE photo SET path = ?2 WHERE id = ?1", enumerate(paths, 1))
    for words in "img001", "IMG_0001":
        assert photos(client, q=words) == search(words) == paths[1:3]
    assert photos(client, q="img 1") == paths[:3]


def test_two_people_and_dates(client, project, search):
    ids = {"person": find_person(project, STAR).id, "other": find_person(project, FRIEND).id}
    assert photos(client, **ids) == sorted(search(STAR, "--with", "jurgen weiss")) == TOGETHER
    assert photos(client, until=1931) == search(STAR, "--until", "1931-03") == TOGETHER[:1]
    assert photos(client, since=1932, **ids) == search("--since", "1932") == TOGETHER[1:]


def test_people_are_found_by_other_spellings_and_former_names(client, project, search):
    assert people(client, "thomas han") == [STAR] and people(client, "WEISS jür") == [FRIEND]
    renamed = decisions.rename(project, find_person(project, STAR).id, "Pop O'Neil")
    again = decisions.rename(project, find_person(project, "Pop O'Neil").id, "Albin Penn")
    assert people(client, "oneil") == people(client, "tom hanks") == ["Albin Penn"]
    assert len(photos(client, q="albin")) == len(search("pop")) == 12
    for entry in again, renamed:
        decisions.undo(project, entry.number)
    assert people(client, "oneil") == photos(client, q="albin") == []


def test_a_forgotten_person_leaves_no_trace_in_the_index(client, project):
    assert people(client, "hanks") and photos(client, q="hanks")
    client.post("/the-token/api/forget", json={"person": find_person(project, STAR).id})
    assert people(client, "hanks") == photos(client, q="hanks") == []
    assert photos(client, q="wedding") == TOGETHER
    assert not any(b"hanks" in file.read_bytes().lower() for file in project.folder.iterdir())
