"""The namer's accuracy on the news photos, out of fold by month, and on Lost.

Usage: python -m benchmarks.naming SFACE_PROJECT SIFT_PROJECT [--shared DIR] [--folds N]

Each project is made by `mildml name ../shared/news/photos --captions ../shared/news/captions.csv`
with that `--features`. The prior is fitted again for each fold, without that fold's months.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.io import loadmat

from benchmarks.fit_prior import fit_prior
from benchmarks.naming_lessons import curriculum
from benchmarks.naming_news import News
from mildml import FaceNamer
from mildml.naming.collection import name_collection
from mildml.naming.model.prior import Prior

FIGURES = "f1", "auto_precision", "auto_recall", "calibration_error"
SMALL = 50

Folds = list[tuple[list[int], Prior]]  # held-out months, and the prior fitted without them


def score_whole(news: News, folds: Folds, *, alphabetical: bool = False) -> dict[str, Any]:
    collection = news.collection
    if alphabetical:
        names = [sorted(own, key=lambda entry: entry.name) for own in collection.names]
        collection = replace(collection, names=names, ordered=None)
    results = {}
    for months, prior in folds:
        with patch("mildml.naming.assign.load_prior", return_value=prior):
            naming = name_collection(collection)
        for row in np.flatnonzero(np.isin(news.months[collection.photo_of_face], months)):
            results[row] = naming.caption_name[row], naming.confidence[row], naming.status[row]
    return news.score(results)


def score_small(news: News, folds: Folds, *, shuffled: bool = False) -> dict[str, Any]:
    """Every photo once, in separate collections of about 50: consecutive, or drawn at random."""
    results = {}
    for months, prior in folds:
        photos = np.flatnonzero(np.isin(news.months, months))
        if shuffled:
            photos = np.random.default_rng(0).permutation(photos)
        for part in np.array_split(photos, round(len(photos) / SMALL)):
            collection, rows = news.part(np.sort(part))
            with patch("mildml.naming.assign.load_prior", return_value=prior):
                naming = name_collection(collection)
            for row, *result in zip(
                rows, naming.caption_name, naming.confidence, naming.status, strict=True
            ):
                results[row] = tuple(result)
    return news.score(results)


def score_graph(news: News) -> dict[str, Any]:
    sample = news.sample()
    names = FaceNamer("graph").fit_predict(sample.vectors, sample.y, sample.photo, **sample.clues)
    return news.score({row: (name, 1.0, "named") for row, name in enumerate(names)})


def print_lost(path: Path) -> None:
    lost = loadmat(path)
    namer = FaceNamer().fit(lost["features"], lost["p_labels"])
    right = namer.labels_ == lost["logitlabels"].argmax(axis=1)
    print(
        f"\nLost: {right.mean():.1%} of faces right; {namer.sure_.mean():.1%} are sure, "
        f"and {right[namer.sure_].mean():.1%} of those are right."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, nargs=2)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--folds", type=int, choices=range(2, 9), default=4)
    arguments = parser.parse_args()
    sface, sift = (News(project, arguments.shared / "news") for project in arguments.projects)
    lessons = curriculum(sface, sift)
    held_out = [list(range(first, 8, arguments.folds)) for first in range(arguments.folds)]
    folds = [(months, fit_prior(*lessons, months)) for months in held_out]

    print("| features | collection |", " | ".join(FIGURES), "|")
    print("| --- " * (2 + len(FIGURES)) + "|")
    for features, news in ("sface", sface), ("sift", sift):
        for case, figures in {
            "all photos": score_whole(news, folds),
            "names sorted alphabetically": score_whole(news, folds, alphabetical=True),
            "50 consecutive photos at a time": score_small(news, folds),
            "50 random photos at a time": score_small(news, folds, shuffled=True),
            "all photos, the poster's graph method": score_graph(news),
        }.items():
            print(f"| {features} | {case} |", *(f"{figures[key]:.2f} |" for key in FIGURES))
    print_lost(arguments.shared / "partial-labels" / "lost.mat")


if __name__ == "__main__":
    main()
