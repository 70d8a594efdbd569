"""The namer's accuracy on every collection, through `name_collection`.

Usage: python -m benchmarks.naming SFACE_PROJECT SIFT_PROJECT [--faded DIR] [--folds N]

Each project is made by `mildml name ../shared/news/photos --captions ../shared/news/captions.csv`
with that `--features`. News is scored out of fold: the prior is fitted again for each fold, without
that fold's months. Families and Lost are scored with the prior that ships, which never saw them.
"""

import argparse
import csv
import runpy
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageFilter
from scipy.io import loadmat

from fitting.lessons import Lessons
from fitting.news import News, with_metric
from fitting.prior import fit_prior
from mildml import FaceNamer
from mildml.naming.collection import Collection, Mention, name_collection
from mildml.naming.network import Prior

FIGURES = "f1", "auto_precision", "auto_recall", "calibration_error"
SMALL, FADED, MISSPELT = 50, 700, 0.85

Folds = list[tuple[list[int], Prior]]  # held-out months, and the prior fitted without them


def score_families(folder: Path, column: str) -> dict[str, dict]:
    """The figures for the fifty albums, and for the large one."""
    faces, scorer = dict(np.load(folder / "faces.npz")), runpy.run_path(str(folder / "score.py"))
    lists = {(r["album"], r["photo"]): r[column] for r in scorer["read"](folder / "captions.csv")}
    results = defaultdict(list)
    for album in np.unique(faces["album"]).tolist():
        own = {key: values[faces["album"] == album] for key, values in faces.items()}
        photos, first, photo = np.unique(own["photo"], return_index=True, return_inverse=True)
        names = [list(filter(None, lists[album, name].split("; "))) for name in photos.tolist()]
        clues = own["boxes"], own["detector_scores"], own["photo_sizes"][first]
        mentions = [[Mention(name, source="people column") for name in each] for each in names]
        vectors = own["X"].astype(np.float32)
        collection = Collection(vectors, photo, *clues, [None] * len(photos), mentions)
        naming, listed = name_collection(with_metric(collection)), set().union(*names)
        given = [person and person.label for person in naming.person]
        results["large" if album == "large" else "albums"] += [
            (*result, result[-1] in listed)
            for result in zip(given, naming.confidence, naming.status, own["person"], strict=True)
        ]
    return {group: scorer["score"](rows) for group, rows in results.items()}


def _namings(news: News, folds: Folds, collection: Collection) -> Iterator:
    """Each fold's naming, with the faces that it may be scored on."""
    for months, prior in folds:
        with patch("mildml.naming.assign.load_prior", return_value=prior):
            naming = name_collection(collection)
        yield naming, np.flatnonzero(np.isin(news.months[collection.photo_of_face], months))


def _written(collection: Collection, naming, face: int) -> dict:
    rank, mentions = naming.mention[face], collection.mentions[collection.photo_of_face[face]]
    name = mentions[rank].name if rank >= 0 else ""
    return {
        "caption_name": name,
        "confidence": naming.confidence[face],
        "status": naming.status[face],
    }


def score_whole(news: News, folds: Folds) -> dict:
    faces = [
        news.faces[row] | _written(news.collection, naming, row)
        for naming, rows in _namings(news, folds, news.collection)
        for row in rows
    ]
    return news.scorer["score"](faces, news.annotations)


def score_small(news: News, folds: Folds) -> dict:
    """Every photo once, in separate collections of about 50 consecutive ones."""
    faces = []
    for months, prior in folds:
        for month in months:
            photos = np.flatnonzero(news.months == month)
            for part in np.array_split(photos, max(round(len(photos) / SMALL), 1)):
                collection, rows = news.part(part)
                with patch("mildml.naming.assign.load_prior", return_value=prior):
                    naming = name_collection(collection)
                faces += [
                    news.faces[r] | _written(collection, naming, i) for i, r in enumerate(rows)
                ]
    return news.scorer["score"](faces, news.annotations)


def score_hidden(news: News, folds: Folds, scorer: dict, alike: float = 1.0) -> dict:
    """Every other photo loses its caption, and the faces of those photos are scored by person.

    Recall counts the people who are named and pictured in a photo that keeps its caption. Ids that
    are so `alike` count as one, as the annotations have both Vicente_Fox and Vincente_Fox.
    """
    whole, photo = news.collection, news.collection.photo_of_face
    kept = [own if number % 2 == 0 else [] for number, own in enumerate(whole.mentions)]
    known = {row: truth for row, truth in news.truth.items() if truth["person"]}
    person_of = {
        (photo[row], truth["caption_name"]): truth["person"] for row, truth in known.items()
    }
    elsewhere = {person for (number, _), person in person_of.items() if number % 2 == 0}
    results = []
    for naming, rows in _namings(news, folds, replace(whole, mentions=kept)):
        # The annotations give a misspelt name an id of its own, so a person may have several.
        ids = defaultdict(set)
        for number, people in enumerate(naming.person_of_mention):
            for mention, person in zip(kept[number], people, strict=True):
                ids[person].add(person_of.get((number, mention.name)))
        for row in rows.tolist():
            if photo[row] % 2 and row in known:
                person, truth = naming.person[row], known[row]["person"]
                is_right = get_close_matches(truth, filter(None, ids[person]), cutoff=alike)
                name = person and (truth if is_right else "someone else")
                result = naming.confidence[row], naming.status[row]
                results.append((name, *result, truth, truth in elsewhere))
    return scorer["score"](results)


def fade(news_folder: Path, folder: Path) -> Path:
    """A project of news photos made into old prints: grey, blurred, faded and grainy."""
    if not (folder / "project").exists():
        with (news_folder / "captions.csv").open(encoding="utf-8-sig", newline="") as file:
            lists = {row["photo"]: row["people"].split("; ") for row in csv.DictReader(file)}
        mentions = Counter(name for names in lists.values() for name in names)
        chosen = [path for path, names in lists.items() if 6 <= mentions[names[0]] <= 14]
        random = np.random.default_rng(0)
        for path in sorted(chosen, key=lambda path: lists[path][0])[:FADED]:
            grey = Image.open(news_folder / "photos" / path).convert("L")
            soft = np.asarray(grey.filter(ImageFilter.GaussianBlur(random.uniform(1, 2))))
            faded = 110 + random.uniform(0.3, 0.5) * soft + random.normal(0, 3, soft.shape)
            (folder / "photos" / path).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(faded.clip(0, 255).astype(np.uint8)).save(folder / "photos" / path)
        options = "--captions", news_folder / "captions.csv", "--project", folder / "project"
        options += "--models", ".models"
        subprocess.run(
            [sys.executable, "-m", "mildml", "name", folder / "photos", *options], check=True
        )
    return folder / "project"


def score_lost(path: Path) -> str:
    lost = loadmat(path)
    namer = FaceNamer().fit(lost["features"], lost["p_labels"])
    right = namer.labels_ == lost["logitlabels"].argmax(axis=1)
    sure = (
        f"{namer.sure_.mean():.1%} are sure, and {right[namer.sure_].mean():.1%} of those are right"
    )
    return f"Lost: {right.mean():.1%} of faces are right; {sure}."


def show(title: str, figures: dict) -> None:
    print(f"| {title} |", *(f"{figures[key]:.1f} |" for key in FIGURES), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, nargs=2)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--folds", type=int, choices=range(2, 9), default=4)
    parser.add_argument("--faded", type=Path, help="a folder in which to keep faded copies")
    arguments = parser.parse_args()
    news, families = arguments.shared / "news", arguments.shared / "families"
    print("| collection |", " | ".join(FIGURES), "|\n" + "| --- " * (1 + len(FIGURES)) + "|")
    for column, captioned in ("all", "all"), ("third", "a third"):
        for group, figures in score_families(families, column).items():
            show(f"families, {group}, {captioned} captioned", figures)

    sface, sift = (News(project, news) for project in arguments.projects)
    lessons = Lessons(sface, sift)
    held_out = [list(range(first, 8, arguments.folds)) for first in range(arguments.folds)]
    folds = [(months, fit_prior(lessons, months)) for months in held_out]
    by_person = runpy.run_path(str(families / "score.py"))
    show("news", score_whole(sface, folds))
    show(f"news, {SMALL} consecutive photos at a time", score_small(sface, folds))
    show("news, photos whose caption is hidden", score_hidden(sface, folds, by_person))
    show("the same, misspelt ids allowed", score_hidden(sface, folds, by_person, MISSPELT))
    show("news, `sift`", score_whole(sift, folds))
    if arguments.faded:
        faded = News(fade(news, arguments.faded), news)
        show("faded news", score_whole(faded, folds))
        show("faded news, photos whose caption is hidden", score_hidden(faded, folds, by_person))
    print(f"\n{score_lost(arguments.shared / 'partial-labels' / 'lost.mat')}")


if __name__ == "__main__":
    main()
