"""Fit the namer's networks on collections with known answers."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fitting.lessons import Lessons
from fitting.networks import average, fit_network
from fitting.samples import UNKNOWN, Sample
from mildml.arrays import Floats, Indices, Vectors
from mildml.bags.marginals import IMPOSSIBLE, bag_marginals
from mildml.bags.parse import run_starts
from mildml.naming.assign import read_captions
from mildml.naming.model.calibration import examples, starting_odds
from mildml.naming.model.candidates import Candidates
from mildml.naming.model.listed import agree
from mildml.naming.model.sightings import count_sightings
from mildml.naming.network import Network, Prior
from mildml.naming.pairs import Pairs, arrange_pairs, run_places
from mildml.naming.photo import layout
from mildml.naming.photo.caption import Captions

N_MEMBERS = 3  # each network is the mean of this many
REAL_WEIGHT = 3  # of a real photo, beside a simulated one


def fit_prior(lessons: Lessons, held_out: Collection[int] = ()) -> Prior:
    """Fit on every month but `held_out`, whose photos are still compared with the others."""
    network = fit_layout(lessons.layout, held_out)
    strong, weak = (describe(samples, network) for samples in (lessons.strong, lessons.weak))
    return Prior(network, fit_calibration(strong, held_out), fit_calibration(weak, held_out))


def fit_layout(samples: Sequence[Sample], held_out: Collection[int] = ()) -> Network:
    """Maximise the likelihood of each photo's true assignment, unannotated faces summed out."""
    parts = []
    for sample in samples:
        vectors, bags, clues = sample.arguments()
        pairs = arrange_pairs(vectors, bags, clues)
        described = Captions(pairs, clues.checked(bags)).layout
        right, known = _truth(sample, pairs, pairs.face, pairs.pair_label)
        forced = np.where(right, 50.0, np.where(known, IMPOSSIBLE, 0.0))
        months = sample.months[sample.photo[pairs.source_row[pairs.face_start[:-1]]]]
        for boxes, order in (True, True), (True, False), (False, True), (False, False):
            if boxes or len(sample.clues) == 3:
                features = described.features(slice(None), boxes=boxes, order=order)
                parts.append((features, forced, pairs.face_counts, pairs.mention_counts, months))
    features, forced, n_faces, n_names, months = map(np.concatenate, zip(*parts, strict=True))
    first_pair = run_starts(n_faces * n_names)

    def loss(bags):
        counts = n_faces[bags], n_names[bags]
        sizes = counts[0] * counts[1]
        rows = np.repeat(first_pair[bags], sizes) + run_places(run_starts(sizes))
        return (
            rows,
            lambda scores: (
                bag_marginals(scores, *counts) - bag_marginals(scores + forced[rows], *counts)
            ),
        )

    bags = np.flatnonzero(~np.isin(months, list(held_out)))
    settings = {"width": 16, "steps": 1500, "batch": 256, "decay": 0.2}
    return average(
        [
            fit_network(layout.FEATURES, features, bags, loss, **settings, seed=seed)
            for seed in range(N_MEMBERS)
        ]
    )


class Examples(NamedTuple):
    """Pairs of a face and a name, as the calibration sees them."""

    names: list[str]
    features: Vectors
    right: Floats
    months: Indices


def describe(samples: Sequence[Sample], layout_network: Network) -> Examples:
    parts = []
    for sample in samples:
        listed = read_captions(*sample.arguments(), layout_network)
        pairs = listed.captions.pairs
        if len(pairs.face):
            candidates = Candidates(agree(listed))
            chosen, columns = examples(candidates, count_sightings(candidates))
            names, features = list(columns), np.array(list(columns.values()), np.float32).T
            face, label = (at[chosen] for at in (candidates.face, candidates.label))
            right, known = _truth(sample, pairs, face, label)
            if sample.months[0] >= 0:
                # The news annotations say only that such a face has none of its caption's names.
                is_open = sample.truth[pairs.source_row[face]] == None  # noqa: E711
                known &= ~is_open | candidates.is_listed[chosen]
            months = sample.months[sample.photo[pairs.source_row[face]]]
            parts.append((features[known], right[known], months[known]))
    return Examples(names, *map(np.concatenate, zip(*parts, strict=True)))


def fit_calibration(described: Examples, held_out: Collection[int] = ()) -> Network:
    names, features, right, months = described
    start = starting_odds(features)

    def loss(rows):
        return rows, lambda scores: expit(start[rows] + scores) - right[rows]

    rows = np.flatnonzero(~np.isin(months, list(held_out)))
    rows = np.repeat(rows, np.where(months[rows] >= 0, REAL_WEIGHT, 1))
    settings = {"width": 64, "steps": len(rows) // 100, "batch": 1024, "decay": 0.2}
    return average(
        [
            fit_network(names, features, rows, loss, **settings, seed=seed)
            for seed in range(N_MEMBERS)
        ]
    )


def _truth(sample: Sample, pairs: Pairs, face: Indices, label: Indices) -> tuple[Floats, Floats]:
    """Whether each face has that label, and whether that is known."""
    truth = sample.truth[pairs.source_row[face]]
    return truth == np.array(pairs.labels, object)[label], truth != UNKNOWN
