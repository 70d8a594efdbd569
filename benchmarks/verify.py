"""Fit and score the curve behind `mildml verify`: python -m benchmarks.verify PROJECT... [--save]

Each project is the news photos named with one kind of features. Scores are on people whom the
curve was not fitted on.
"""

import argparse
import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.people import load
from mildml.pipeline.verifying import CURVES
from mildml.store.project import Project

PAIRS_PER_PERSON = 10  # so that the few most photographed people do not set the curve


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


def fit_curve(cosines, same):
    return LogisticRegression(C=1e4).fit(cosines[:, None].astype(float), same)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--save", action="store_true", help="ship the curves fitted on everyone")
    arguments = parser.parse_args()
    random, curves = np.random.default_rng(0), {}
    print("| features | pairs | accuracy | ROC area | calibration error |\n" + "| --- " * 5 + "|")
    for folder in arguments.projects:
        _, vectors, truth = load(folder, arguments.shared / "news")
        person_of, vectors = truth.person, vectors[list(truth.person)]
        with Project(folder) as project:
            features = project.setting("features")
        _, people = np.unique(list(person_of.values()), return_inverse=True)
        side = random.integers(2, size=people.max() + 1)[people]
        halves = [pair_cosines(vectors[side == s], people[side == s], random) for s in (0, 1)]
        same = np.concatenate([half[1] for half in halves])
        probability = np.concatenate(
            [fit_curve(*halves[1 - s]).predict_proba(halves[s][0][:, None])[:, 1] for s in (0, 1)]
        )
        gaps = np.bincount(np.minimum(probability * 10, 9).astype(int), same - probability)
        print(
            f"| `{features}` | {len(same):,} | {100 * np.mean((probability > 0.5) == same):.1f} | "
            f"{100 * roc_auc_score(same, probability):.1f} | "
            f"{100 * abs(gaps).sum() / len(same):.1f} |"
        )
        curve = fit_curve(np.concatenate([half[0] for half in halves]), same)
        slope, intercept = curve.coef_.item(), curve.intercept_.item()
        curves[features] = {"slope": round(slope, 2), "even_at": round(-intercept / slope, 4)}
    if arguments.save:
        CURVES.write_text(json.dumps(curves, indent=2) + "\n")


if __name__ == "__main__":
    main()
