"""The default learners on unseen people: python -m benchmarks.learning [PART ...]

The parts are sift, sampling, nca, sface and lost; by default all of them.
"""

import argparse
import runpy
import time
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from sklearn.decomposition import PCA
from sklearn.neighbors import NeighborhoodComponentsAnalysis

from mildml import LDML, FaceNamer, MildML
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
    answers = defaultdict(list)
    answers["FaceNamer on the features as given"].append(FaceNamer().fit(X, candidates).labels_)
    for seed in SEEDS:
        metric = MildML(random_state=seed).fit(X, candidates)
        answers["MildML's own labels"].append(metric.labels_)
        answers["MildML, then FaceNamer"].append(
            FaceNamer().fit(metric.transform(X), candidates).labels_
        )
    print("| method | faces named correctly |\n| --- | --- |")
    for name, labels in answers.items():
        right = 100 * np.mean(np.array(labels) == content["logitlabels"].argmax(axis=1), axis=1)
        print(f"| {name} | {right.mean():.1f} ± {right.std():.1f} |")


PARTS = {part.__name__: part for part in (sift, fit, sampling, nca, sface, lost)}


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
