"""Floors under the accuracy of `name_collection` on real faces, a little below today's."""

import runpy
from dataclasses import replace

import numpy as np
import pytest

from mildml.naming.collection import Collection, Mention, name_collection
from mildml.pipeline.reading.examine import Task, examine_photos
from mildml.vision.models import choose_features
from tests.conftest import ROOT, required

NEWS_PHOTOS, SMALL_NEWS = 800, 50
ALBUMS = [f"{number:02}" for number in range(50)]
MOST_MISCALIBRATION = 5
FIGURES = "f1", "auto_precision", "auto_recall"


def data_set(name):
    """Its folder and the functions of its scorer."""
    folder = ROOT.parent / "shared" / name
    required(folder.is_dir(), f"The data set {name}")
    return folder, runpy.run_path(str(folder / "score.py"))


def listed(text):
    return [Mention(name) for name in text.split("; ") if name]


def assert_above(figures, floors):
    measured = [figures[name] for name in FIGURES]
    assert all(value >= floor for value, floor in zip(measured, floors, strict=True)), measured
    assert figures["calibration_error"] <= MOST_MISCALIBRATION, figures


@pytest.mark.parametrize(
    ("albums", "captions", "floors"),
    [
        pytest.param(ALBUMS, "all", (89, 98.3, 70), id="albums"),
        pytest.param(ALBUMS, "third", (69, 97.8, 30), id="albums, a third captioned"),
        pytest.param(["large"], "all", (92.5, 98.3, 70), id="large"),
        pytest.param(["large"], "third", (85, 97.8, 64), id="large, a third captioned"),
    ],
)
def test_family_albums(albums, captions, floors):
    folder, scorer = data_set("families")
    every = dict(np.load(folder / "faces.npz"))
    rows = scorer["read"](folder / "captions.csv")
    lists = {(row["album"], row["photo"]): listed(row[captions]) for row in rows}
    outcomes = []
    for album in albums:
        faces = {name: column[every["album"] == album] for name, column in every.items()}
        photos, first, photo = np.unique(faces["photo"], return_index=True, return_inverse=True)
        mentions = [lists[album, name] for name in photos]
        naming = name_collection(
            Collection(
                faces["X"].astype(np.float32),
                photo,
                faces["boxes"],
                faces["detector_scores"],
                faces["photo_sizes"][first],
                [None] * len(photos),
                mentions,
            )
        )
        names = [person and person.label for person in naming.person]
        is_listed = np.isin(faces["person"], [one.name for own in mentions for one in own])
        columns = names, naming.confidence, naming.status, faces["person"], is_listed.tolist()
        outcomes += zip(*columns, strict=True)
    assert_above(scorer["score"](outcomes), floors)


class News:
    """The first photos, described once."""

    def __init__(self, models):
        folder, self._scorer = data_set("news")
        rows = sorted(self._scorer["read"](folder / "captions.csv"), key=lambda row: row["photo"])
        self._lists = {row["photo"]: listed(row["people"]) for row in rows[:NEWS_PHOTOS]}
        tasks = [Task(path, folder / "photos") for path in self._lists]
        examined = examine_photos(tasks, choose_features("sface", models))
        self.photos = sorted(examined, key=lambda photo: photo.path)
        truth = self._scorer["read"](folder / "truth.csv")
        self._truth = [row for row in truth if row["photo"] in self._lists]

    def collection(self, photos):
        faces = [face for photo in photos for face in photo.faces]
        return Collection(
            np.array([face.vector for face in faces], np.float32),
            np.repeat(np.arange(len(photos)), [len(photo.faces) for photo in photos]),
            np.array([face.box for face in faces]),
            np.array([face.score for face in faces]),
            np.array([(photo.width, photo.height) for photo in photos]),
            [None] * len(photos),
            [self._lists[photo.path] for photo in photos],
        )

    def rows(self, photos, collection):
        """As in the CSV of `mildml name`."""
        naming = name_collection(collection)
        return [
            dict(zip(("x", "y", "width", "height"), collection.boxes[face], strict=True))
            | {
                "photo": photos[photo].path,
                "name": naming.person[face],
                "caption_name": collection.mentions[photo][rank].name if rank >= 0 else "",
                "confidence": naming.confidence[face],
                "status": naming.status[face],
            }
            for face, (photo, rank) in enumerate(
                zip(collection.photo_of_face, naming.mention, strict=True)
            )
        ]

    def score(self, rows):
        return self._scorer["score"](rows, self._truth)

    def people_of(self, rows):
        """(the truth's person, row) for the faces that it identifies."""
        paired = zip(self._truth, self._scorer["pair_up"](self._truth, rows), strict=True)
        return [(truth["person"], row) for truth, (_, row) in paired if row and truth["person"]]


@pytest.fixture(scope="session")
def news(models):
    return News(models)


@pytest.mark.parametrize(
    ("size", "floors"), [(NEWS_PHOTOS, (86.5, 97.4, 39)), (SMALL_NEWS, (80.5, 96.5, 13))]
)
def test_news(news, size, floors):
    runs = [news.photos[start : start + size] for start in range(0, NEWS_PHOTOS, size)]
    rows = [row for photos in runs for row in news.rows(photos, news.collection(photos))]
    assert_above(news.score(rows), floors)


def test_news_photos_whose_captions_are_hidden(news):
    whole = news.collection(news.photos)
    mentions = [[] if photo % 2 else own for photo, own in enumerate(whole.mentions)]
    hidden = {photo.path for photo in news.photos[1::2]}
    faces = news.people_of(news.rows(news.photos, replace(whole, mentions=mentions)))
    shown = {(person, row["name"]) for person, row in faces if row["caption_name"]}
    elsewhere = {person for person, row in faces if row["photo"] not in hidden}
    asked = [(person, row) for person, row in faces if row["photo"] in hidden]
    sure = [(person, row["name"]) in shown for person, row in asked if row["status"] == "named"]
    assert sum(sure) >= 0.38 * sum(person in elsewhere for person, _ in asked), (
        sum(sure),
        len(sure),
    )
    assert np.mean(sure) >= 0.95
