"""The default learners on held-out data: python -m benchmarks.learning [PART ...]

The parts are sift, fit, sampling, nca, sface, lost, neighbours and album; by default all of them.
"""

import argparse
import csv
import runpy
import time
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.spatial.distance import pdist
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold, StratifiedShuffleSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mildml import LDML, FaceNamer, MildML, PartialLabelClassifier
from mildml.demo.portraits import load_portraits
from mildml.experiments.annotated import AnnotatedFaces, describe_faces, read_annotations
from mildml.experiments.tasks import Verification
from mildml.vision.models import choose_features

# The defaults were chosen on other splits than these.
SEEDS = range(100, 105)
HELD_OUT = 0.25
NCA_FACES, NCA_VARIANCE = 5000, 10


class Data:
    def __init__(self, shared, models):
        self.shared, self.models, self.news = shared, models, shared / "news"

    @cached_property
    def annotations(self):
        return read_annotations(self.news)

    @cached_property
    def sift(self):
        describe = runpy.run_path(self.shared / "reference" / "sift_faces.py")["describe"]
        marks = [(photo, m) for photo, marks in self.annotations.faces.items() for m in marks]
        rows = [
            {"photo": photo, "center_x": m.centre[0], "center_y": m.centre[1], "radius": m.radius}
            for photo, m in marks
        ]
        return AnnotatedFaces(
            describe(self.news, rows),
            [photo for photo, _ in marks],
            [self.annotations.names.get(photo, []) for photo, _ in marks],
            [mark.caption_name for _, mark in marks],
            [mark.person for _, mark in marks],
        )

    @cached_property
    def sface(self):
        features = choose_features("sface", self.models)
        return describe_faces(self.news / "photos", self.annotations, features, None, False)[0]


def hold_out(faces, seed, share=HELD_OUT):
    """The photos without some randomly chosen people, and those people's faces."""
    people = sorted(set(faces.people) - {""})
    chosen = np.random.default_rng(seed).choice(people, int(share * len(people)), replace=False)
    tested = np.isin(faces.people, chosen)
    trained = ~np.isin(faces.photos, np.array(faces.photos)[tested])
    return faces.take(np.flatnonzero(trained)), faces.take(np.flatnonzero(tested))


def clean_names(faces):
    pictured = defaultdict(set)
    for photo, person in zip(faces.photos, faces.people, strict=True):
        pictured[photo].add(person)
    return [sorted(pictured[photo]) for photo in faces.photos]


def timed_fit(learner, *arguments):
    start = time.perf_counter()
    learner.fit(*arguments)
    return learner, time.perf_counter() - start


def compare(faces, trials, splits=SEEDS):
    """Print, and return, each trial's mean average precision, ROC area and seconds."""
    results = defaultdict(list)
    for seed in splits:
        train, test = hold_out(faces, seed)
        verify = Verification(test, seed)
        results["vectors as given"].append((*verify(test.vectors), 0))
        for name, (learner, labels) in trials.items():
            learner, seconds = timed_fit(learner, train.vectors, *labels(train))
            results[name].append((*verify(learner.transform(test.vectors)), seconds))
    print_table(results)
    return {name: np.array(rows) for name, rows in results.items()}


def print_table(results):
    print("| metric | average precision | ROC area | seconds |\n| --- | --- | --- | --- |")
    for name, rows in results.items():
        mean, spread = np.mean(rows, axis=0), np.std(rows, axis=0)
        scores = " | ".join(f"{mean[k]:.2f} ± {spread[k]:.2f}" for k in (0, 1))
        print(f"| {name} | {scores} | {mean[2]:.2f} |")
    print()


def instances(faces):
    return (faces.people,)


def clean_bags(faces):
    return clean_names(faces), faces.photos


def noisy_bags(faces):
    return faces.names, faces.photos


def sift(data):
    results = compare(
        data.sift,
        {
            "PCA": (PCA(128, random_state=0), lambda _: ()),
            "LDML": (LDML(), instances),
            "MildML, clean bags": (MildML(), clean_bags),
            "MildML, noisy bags": (MildML(), noisy_bags),
            "MildML, noisy bags, not retrained": (MildML(retrain=False), noisy_bags),
        },
    )
    area = {name: rows[:, 1].mean() for name, rows in results.items()}
    closed = (area["MildML, noisy bags"] - area["PCA"]) / (area["LDML"] - area["PCA"])
    print(f"Noisy bags close {closed:.0%} of the gap in ROC area from PCA to LDML.")
    print(f"Clean bags are {area['LDML'] - area['MildML, clean bags']:.2f} points below LDML.")


def fit(data):
    _, seconds = timed_fit(MildML(), data.sift.vectors, *noisy_bags(data.sift))
    print(f"MildML fits all {len(data.sift.vectors):,} faces in {seconds:.1f} s.")


def sface(data):
    trials = {"LDML": (LDML(), instances), "MildML, noisy bags": (MildML(), noisy_bags)}
    results = compare(data.sface, trials)
    changes = (results["MildML, noisy bags"] - results["vectors as given"])[:, 0]
    print(
        f"MildML changes average precision by {changes.mean():+.2f}, at worst {changes.min():+.2f}."
    )


def sampling(data):
    """One split, and the spread over the learner's own seeds."""
    train, test = hold_out(data.sift, SEEDS[0])
    verify, results = Verification(test, 0), defaultdict(list)
    for seed in SEEDS:
        for name, n_pairs in ("all pairs", "all"), ("sampled pairs", "auto"):
            learner = MildML(n_pairs=n_pairs, random_state=seed)
            _, seconds = timed_fit(learner, train.vectors, *noisy_bags(train))
            results[name].append((*verify(learner.transform(test.vectors)), seconds))
    print_table(results)


def nca(data):
    """On 128 principal axes, scaled to the total variance (of 1, 10, 40, 150) that suited NCA."""
    train, test = hold_out(data.sift, SEEDS[0], share=0.15)
    train = train.take(np.flatnonzero(np.array(train.people) != "")[:NCA_FACES])
    pca = PCA(128, random_state=0).fit(train.vectors)
    scale = (NCA_VARIANCE / pca.explained_variance_.sum()) ** 0.5
    train, test = (replace(f, vectors=pca.transform(f.vectors) * scale) for f in (train, test))
    verify, results = Verification(test, 0), {}
    for name, learner in ("NCA", NeighborhoodComponentsAnalysis(random_state=0)), ("LDML", LDML()):
        _, seconds = timed_fit(learner, train.vectors, train.people)
        results[name] = [(*verify(learner.transform(test.vectors)), seconds)]
    print_table(results)
    ratio = results["NCA"][0][2] / results["LDML"][0][2]
    print(f"On {len(train.vectors):,} faces LDML is {ratio:.0f} times as fast as NCA.")


def lost(data):
    content = loadmat(data.shared / "partial-labels" / "lost.mat")
    X, candidates = content["features"], content["p_labels"]
    truth = np.ravel(content["logitlabels"].argmax(axis=1))
    for learner in MildML(), FaceNamer():
        right = np.mean(learner.fit(X, candidates).labels_ == truth)
        print(f"{type(learner).__name__}.labels_ names {right:.1%} of the training faces.")
    scores = [
        PartialLabelClassifier().fit(X[train], candidates[train]).score(X[test], truth[test])
        for train, test in KFold(10, shuffle=True, random_state=0).split(X)
    ]
    print(f"PartialLabelClassifier, ten folds: {np.mean(scores):.1%} ± {np.std(scores):.1%}.")


def neighbours(data):
    """The accuracy of 3 nearest neighbours, over splits that hold out 30% of each class."""
    loaders = load_digits, load_wine, load_iris, load_breast_cancer
    sets = {load.__name__[5:]: load(return_X_y=True) for load in loaders}
    pixels = load_portraits().reshape(400, 28, 4, 23, 4).mean(axis=(2, 4)).reshape(400, -1)
    sets["ORL"] = PCA(100, random_state=0).fit_transform(pixels / 255), np.arange(400) // 10
    print("| data | rank | NCA | LDML | for_classes='seen' |\n" + "| --- " * 5 + "|")
    for (name, (X, y)), rank in product(sets.items(), (2, None)):
        scaler = "passthrough" if name == "ORL" else StandardScaler()
        splits = StratifiedShuffleSplit(3 if len(y) > 1000 else 10, test_size=0.3, random_state=100)
        learners = NeighborhoodComponentsAnalysis(rank), LDML(rank), LDML(rank, for_classes="seen")
        pipelines = [make_pipeline(scaler, one, KNeighborsClassifier(3)) for one in learners]
        scores = [100 * cross_val_score(one, X, y, cv=splits).mean() for one in pipelines]
        print(f"| {name} | {rank or 'full'} | {' | '.join(f'{s:.1f}' for s in scores)} |")


def gain_on_the_large_album(shared, seed):
    """Points of average precision on 40% of the photos, learning from the others' captions."""
    faces = np.load(shared / "families" / "faces.npz")
    X, photo, person = (faces[key][faces["album"] == "large"] for key in ("X", "photo", "person"))
    with (shared / "families" / "captions.csv").open(encoding="utf-8") as file:
        names = {row["photo"]: row["all"].split("; ") for row in csv.DictReader(file)}
    photos = np.random.default_rng(seed).permutation(np.unique(photo))
    train = np.isin(photo, photos[: int(0.6 * len(photos))])
    X, test = X.astype(np.float32), ~train & (person != "")
    metric = MildML(for_classes="seen").fit(
        X[train], [names[p] for p in photo[train]], photo[train]
    )
    same = pdist(np.unique(person[test], return_inverse=True)[1][:, None]) == 0
    before, after = (
        average_precision_score(same, -pdist(Z)) for Z in (X[test], metric.transform(X[test]))
    )
    return 100 * (after - before)


def album(data):
    gains = [gain_on_the_large_album(data.shared, seed) for seed in SEEDS]
    print(f"Average precision gains {np.mean(gains):.1f} points, and at least {min(gains):.1f}.")


PARTS = {part.__name__: part for part in (sift, fit, sampling, nca, sface, lost, neighbours, album)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--models", type=Path, default=Path(".models"))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    # Loads the compiled code, exact and sampled, before anything is timed.
    X = np.random.default_rng(0).standard_normal((240, 4), np.float32)
    for n_pairs in "all", 500:
        MildML(n_pairs=n_pairs).fit(X, np.arange(240) % 25, np.arange(240) // 2)
    data = Data(arguments.shared, arguments.models)
    for name in arguments.parts or PARTS:
        print(f"\n## {name}\n")
        PARTS[name](data)


if __name__ == "__main__":
    main()
