"""Fit the namer's networks by the likelihood of known assignments. Needs PyTorch."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from benchmarks.naming_samples import UNKNOWN, Sample, simulate_album, simulate_candidates
from mildml.bags.parse import run_starts
from mildml.naming.clues import Clues
from mildml.naming.inference import Belief, Inference, Photos
from mildml.naming.marginals import IMPOSSIBLE, bag_marginals
from mildml.naming.pairs import arrange_pairs, run_numbers, run_places
from mildml.naming.prior import Matrix, Network, Prior

N_ROUNDS = 3
BATCH_BAGS = 512
LAYOUT = {"widths": (24, 12), "epochs": 8, "decay": 0.1}
ROUND = {"widths": (48, 24), "epochs": 8, "decay": 0.1}


@dataclass
class Lesson:
    """One collection, ready for the namer, with its truth in the namer's order."""

    sample: Sample
    photos: Photos
    forced: NDArray[np.float64]  # per pair: a score that forces its truth, 0 where that is unknown
    months: NDArray[np.intp]  # per bag


def prepare(sample: Sample) -> Lesson:
    bags = sample.bags
    clues = Clues(**sample.clues).checked(bags)
    pairs = arrange_pairs(sample.vectors, bags, clues)
    truth = sample.truth[pairs.source_row][pairs.face]
    right = truth == np.array(pairs.labels, object)[pairs.label][pairs.mention]
    forced = np.where(right, 50.0, np.where(truth == UNKNOWN, 0.0, IMPOSSIBLE))
    months = sample.months[sample.photo[pairs.source_row[pairs.face_start[:-1]]]]
    return Lesson(sample, Photos(pairs, clues), forced, months)


def curriculum(sface: Sample, sift: Sample) -> tuple[list[Lesson], list[Lesson]]:
    """Lessons for the layout's network, and for the rounds': the news in many guises, and others."""
    random = np.random.default_rng(0)
    n_photos = len(sface.names)

    def parts(sample: Sample, size: int, count: int) -> list[Sample]:
        starts = random.integers(n_photos - size, size=count)
        return [sample.only(np.arange(start, start + size)) for start in starts]

    samples = [sface, sface.alphabetical(), sift, sift.alphabetical()]
    for news in sface, sift:
        samples += parts(news, 50, 20) + parts(news.alphabetical(), 300, 3)
        samples += [part.answered(0.15, 0) for part in parts(news, 1500, 1)]
        samples += [replace(part, clues={}) for part in parts(news, 1500, 1)]
    for seed in range(48):
        noise = float(np.exp(random.uniform(np.log(0.5), np.log(3))))
        n_people = int(random.choice([6, 12, 40]))
        album = simulate_album(
            seed,
            int(random.choice([20, 60, 200])),
            n_people,
            noise=noise,
            group_size=random.uniform(1.3, 2 + n_people / 12),
            couples=int(random.integers(n_people // 4 + 1)),
            absent=random.choice([0.01, 0.05, 0.15]),
            strangers=random.choice([0.05, 0.3, 1.0]),
        )
        samples.append(album.answered(0.05, seed) if seed % 3 == 0 else album)
        if seed % 6 == 0:
            samples.append(simulate_candidates(seed, 400, n_people, noise=noise))

    layouts = [sface, sift]
    for absent in ["photo_sizes"], ["detector_scores"], ["photo_sizes", "detector_scores"]:
        for news in sface, sift:
            part = news.only(random.choice(n_photos, n_photos // 6, replace=False))
            kept = {key: values for key, values in part.clues.items() if key not in absent}
            layouts.append(replace(part, clues=kept))
    return list(map(prepare, layouts)), list(map(prepare, samples))


def fit_prior(
    layouts: list[Lesson], lessons: list[Lesson], held_out: Collection[int] = ()
) -> Prior:
    """Fit on every month but `held_out`, whose photos are still there for the namer to compare."""
    examples = []
    for lesson in layouts:
        describe, everything = lesson.photos.layout.features, slice(None)
        for boxes, order in (True, True), (True, False), (False, True), (False, False):
            if boxes or len(lesson.sample.clues) == 3:
                features = describe(everything, boxes=boxes, order=order)
                examples.append((lesson, features, np.zeros(len(features))))
    layout = _fit_network(examples, held_out, **LAYOUT)

    inferences = [Inference(lesson.sample.vectors, lesson.photos, layout) for lesson in lessons]
    beliefs = [inference.prior for inference in inferences]
    rounds: list[Network] = []
    for _ in range(N_ROUNDS):
        examples, heard = [], []
        for lesson, inference, belief in zip(lessons, inferences, beliefs, strict=True):
            everything = range(inference.pairs.n_bags)
            own, related = inference.sums(everything, inference.testimony(belief))
            features = inference.features(everything, own, related)
            examples.append((lesson, features, inference.scores + own.log_ratio))
            heard.append(own)
        rounds.append(_fit_network(examples, held_out, **ROUND))
        beliefs = [
            Belief(inference.probabilities(base + rounds[-1](features)), own.share, own.copies)
            for inference, (_, features, base), own in zip(inferences, examples, heard, strict=True)
        ]
    return Prior(layout, rounds)


def _fit_network(
    examples: Sequence[tuple[Lesson, Matrix, NDArray[np.float64]]],
    held_out: Collection[int],
    widths: tuple[int, ...],
    epochs: int,
    decay: float,
) -> Network:
    """Learn what to add to each pair's base score, from (lesson, features, base scores)."""
    lessons = [lesson for lesson, _, _ in examples]
    features = np.vstack([features for _, features, _ in examples])
    base = np.concatenate([base for _, _, base in examples])
    forced = np.concatenate([lesson.forced for lesson in lessons])
    n_faces = np.concatenate([lesson.photos.pairs.face_counts for lesson in lessons])
    n_names = np.concatenate([lesson.photos.pairs.mention_counts for lesson in lessons])
    months = np.concatenate([lesson.months for lesson in lessons])
    first_pair = run_starts(n_faces * n_names)
    usable = np.flatnonzero(~np.isin(months, list(held_out)) & (n_names > 0))

    mean, spread = features.mean(axis=0), np.maximum(features.std(axis=0), 0.05)
    inputs = torch.from_numpy((features - mean) / spread)
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    linear = [torch.nn.Linear(*shape) for shape in pairwise([len(mean), *widths, 1])]
    model = torch.nn.Sequential(*[m for layer in linear for m in (torch.nn.ReLU(), layer)][1:])
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=decay, fused=True)
    n_batches = len(usable) // BATCH_BAGS
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, epochs * n_batches)
    for _ in range(epochs):
        for bags in np.array_split(random.permutation(usable), n_batches):
            start = run_starts(n_faces[bags] * n_names[bags])
            batch = first_pair[bags][run_numbers(start)] + run_places(start)
            output = model(inputs[batch])[:, 0]
            scores = base[batch] + output.detach().numpy()
            # The gradient of minus the log likelihood, with unannotated faces summed out.
            gradient = bag_marginals(scores, n_faces[bags], n_names[bags])
            gradient -= bag_marginals(scores + forced[batch], n_faces[bags], n_names[bags])
            optimiser.zero_grad()
            output.backward(torch.from_numpy(gradient / len(bags)).float())
            optimiser.step()
            schedule.step()

    layers = [torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in linear]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= mean @ layers[0][:-1]
    return Network(layers)
