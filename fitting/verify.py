"""Fit and score the scale of `mildml verify`: python -m fitting.verify PROJECT... [--save]

Each project is the news photos named with one kind of features. Scores are on people whom the
scale was not fitted on.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score

from fitting.news import News
from mildml.pipeline.verifying import SCALES, same_person
from mildml.store.project import Project

PAIRS_PER_PERSON = 10  # so that the few most photographed people do not set the scale


def pair_cosines(vectors, people, random):
    """Cosines of as many pairs of one person as of two, and which are which."""
    same = []
    for person in np.unique(people):
        rows = random.permutation(np.flatnonzero(people == person))[: PAIRS_PER_PERSON + 1]
        same += pairwise(rows)
    drawn = random.integers(len(people), size=(2 * len(same), 2))
    different = drawn[people[drawn[:, 0]] != people[drawn[:, 1]]][: len(same)]
    first, second = np.vstack([same, different]).T
    return (vectors[first] * vectors[second]).sum(axis=1), people[first] == people[second]


def fit_scale(cosines, same):
    """The most likely `spread` and `own`, about the strangers' median."""
    strangers = round(float(np.median(cosines[~same])), 4)

    def loss(values):
        chances = same_person(cosines, strangers, *values)
        return -np.log(np.where(same, chances, 1 - chances) + 1e-12).mean()

    best = minimize(loss, [0.15, 0.5], method="Nelder-Mead", bounds=[(0.02, 1), (0.05, 0.95)]).x
    return {"strangers": strangers, "spread": round(best[0], 4), "own": round(best[1], 4)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--save", action="store_true", help="ship the scales fitted on everyone")
    arguments = parser.parse_args()
    random, scales = np.random.default_rng(0), {}
    print("| features | pairs | accuracy | ROC area | calibration error |\n" + "| --- " * 5 + "|")
    for folder in arguments.projects:
        news = News(folder, arguments.shared / "news")
        person_of = {row: truth["person"] for row, truth in news.truth.items() if truth["person"]}
        vectors = news.raw.vectors[list(person_of)]
        with Project(folder) as project:
            features = project.setting("features")
        _, people = np.unique(list(person_of.values()), return_inverse=True)
        side = random.integers(2, size=people.max() + 1)[people]
        halves = [pair_cosines(vectors[side == s], people[side == s], random) for s in (0, 1)]
        same = np.concatenate([half[1] for half in halves])
        probability = np.concatenate(
            [same_person(halves[s][0], **fit_scale(*halves[1 - s])) for s in (0, 1)]
        )
        gaps = np.bincount(np.minimum(probability * 10, 9).astype(int), same - probability)
        print(
            f"| `{features}` | {len(same):,} | {100 * np.mean((probability > 0.5) == same):.1f} | "
            f"{100 * roc_auc_score(same, probability):.1f} | "
            f"{100 * abs(gaps).sum() / len(same):.1f} |"
        )
        scales[features] = fit_scale(np.concatenate([half[0] for half in halves]), same)
    if arguments.save:
        SCALES.write_text(json.dumps(scales, indent=2) + "\n")


if __name__ == "__main__":
    main()
