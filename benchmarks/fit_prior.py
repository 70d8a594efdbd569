"""Fit the prior that ships with the namer, and write it into the package.

Usage: python -m benchmarks.fit_prior SFACE_PROJECT SIFT_PROJECT [--shared DIR]

The projects are those that `benchmarks.naming` takes.
"""

import argparse
from collections.abc import Collection
from itertools import compress
from pathlib import Path

import numpy as np

from benchmarks.fit_models import Examples, average, fit_network, fit_trees
from benchmarks.naming_lessons import Lesson, curriculum
from benchmarks.naming_news import News
from mildml.naming.model.calibration import Calibration
from mildml.naming.model.inference import Belief, Inference
from mildml.naming.model.prior import (
    PRIOR_FILE,
    STRONG_CLOSENESS,
    Judge,
    Matrix,
    Network,
    Prior,
    Trees,
)
from mildml.naming.pairs import Floats
from mildml.naming.photo.marginals import pair_probabilities

N_ROUNDS = 2
N_MEMBERS = 3
LAYOUT_WIDTH, ROUND_WIDTH = 16, 24
OVERLAP = 1.5  # collections this near the boundary teach both judges

Task = tuple[Lesson, Matrix, Floats]  # with each pair's features and base score


def fit_prior(
    layouts: list[Lesson], lessons: list[Lesson], held_out: Collection[int] = ()
) -> Prior:
    """Fit on every month but `held_out`, whose photos are still compared with the others."""
    tasks = []
    for lesson in layouts:
        for boxes, order in (True, True), (True, False), (False, True), (False, False):
            features = lesson.photos.layout.features(slice(None), boxes=boxes, order=order)
            if boxes or len(lesson.sample.clues) == 3:
                tasks.append((lesson, features, np.zeros(len(features))))
    layout, _ = _fit_ensemble(tasks, held_out, LAYOUT_WIDTH)

    inferences = [Inference(lesson.sample.vectors, lesson.photos, layout) for lesson in lessons]
    closeness = np.array([inference.habits.resemblance.same_mean for inference in inferences])
    weak, strong = (
        _fit_judge(list(compress(lessons, chosen)), list(compress(inferences, chosen)), held_out)
        for chosen in (
            closeness < STRONG_CLOSENESS + OVERLAP,
            closeness > STRONG_CLOSENESS - OVERLAP,
        )
    )
    return Prior(layout, weak, strong)


def _fit_judge(
    lessons: list[Lesson], inferences: list[Inference], held_out: Collection[int]
) -> Judge:
    beliefs = [inference.prior for inference in inferences]
    rounds = []
    for _ in range(N_ROUNDS):
        tasks, heard = [], []
        for lesson, inference, belief in zip(lessons, inferences, beliefs, strict=True):
            bags = range(inference.pairs.n_bags)
            own, related = inference.comparison.sums(bags, inference.testimony(belief))
            features = inference.features(bags, own, related)
            tasks.append((lesson, features, inference.scores + own.first_guess))
            heard.append(own)
        network, scores = _fit_ensemble(tasks, held_out, ROUND_WIDTH)
        rounds.append(network)
        beliefs = [
            Belief(inference.probabilities(revised), *Belief.keep(own))
            for inference, revised, own in zip(inferences, scores, heard, strict=True)
        ]
    calibrations = list(map(Calibration, inferences, beliefs))
    return Judge(rounds, _fit_calibration(lessons, calibrations, scores, held_out))


def _fit_ensemble(
    tasks: list[Task], held_out: Collection[int], width: int
) -> tuple[Network, list[Floats]]:
    """The mean of networks that each skip some months, and each task's scores.

    A month is scored by the network that skipped it, so that the next stage learns how far to
    trust scores on photos that are new to them.
    """
    lessons, features, bases = zip(*tasks, strict=True)
    examples = Examples(
        np.ascontiguousarray(np.vstack(features)),
        np.concatenate(bases),
        np.concatenate([lesson.forced for lesson in lessons]),
        np.concatenate([lesson.photos.pairs.face_counts for lesson in lessons]),
        np.concatenate([lesson.photos.pairs.mention_counts for lesson in lessons]),
    )
    months = np.concatenate([lesson.months for lesson in lessons])
    usable = ~np.isin(months, list(held_out))
    skipped_by = np.searchsorted(np.unique(months[usable]), months) % N_MEMBERS
    networks = [
        fit_network(examples, np.flatnonzero(usable & (skipped_by != member)), width, member)
        for member in range(N_MEMBERS)
    ]
    member = np.repeat(skipped_by, examples.n_faces * examples.n_names)
    scores = examples.base + np.choose(member, [net(examples.features) for net in networks])
    return average(networks), np.split(scores, np.cumsum(list(map(len, bases)))[:-1])


def _fit_calibration(
    lessons: list[Lesson],
    calibrations: list[Calibration],
    scores: list[Floats],
    held_out: Collection[int],
) -> Trees:
    parts = []
    for lesson, calibration, score in zip(lessons, calibrations, scores, strict=True):
        pairs = lesson.photos.pairs
        chosen, features, start = calibration.describe(range(pairs.n_bags))
        # An unannotated face's target is its probability once the annotated ones are fixed.
        target = pair_probabilities(pairs, score + lesson.forced)[chosen]
        usable = ~np.isin(lesson.months, list(held_out))[pairs.bag_of_face][pairs.face][chosen]
        parts.append((features[usable], start[usable], target[usable]))
    return fit_trees(*map(np.concatenate, zip(*parts, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path, nargs=2)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    arguments = parser.parse_args()
    sface, sift = (News(project, arguments.shared / "news") for project in arguments.projects)
    fit_prior(*curriculum(sface, sift)).save(PRIOR_FILE)


if __name__ == "__main__":
    main()
