"""What the namer's prior is fitted on: the news in many guises, and simulated collections."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from benchmarks.naming_news import News
from benchmarks.naming_samples import UNKNOWN, Sample, simulate_album, simulate_candidates
from mildml.naming.model.photos import Photos
from mildml.naming.neighbours import unit_length
from mildml.naming.pairs import arrange_pairs
from mildml.naming.photo.marginals import IMPOSSIBLE

# Cosines between SFace vectors.
SURELY_SAME, SURELY_DIFFERENT = 0.4, 0.22


@dataclass
class Lesson:
    """One collection, ready for the namer, with its truth in the namer's order."""

    sample: Sample
    photos: Photos
    forced: NDArray[np.float64]  # per pair: a score that forces its truth, 0 where that is unknown
    months: NDArray[np.intp]  # per bag


def curriculum(sface: News, sift: News) -> tuple[list[Lesson], list[Lesson]]:
    """The lessons for the layout's network, and those for the rest."""
    random = np.random.default_rng(0)
    layouts, samples = [], []
    for news, whole in (sface, with_model_labels(sface.sample())), (sift, sift.sample()):
        n_photos = len(whole.names)
        # SFace is the default, so its plain case gets the most weight.
        repeats = 3 if news is sface else 1
        layouts += [whole] * repeats
        for kept in [], ["photo_sizes"], ["detector_scores"]:
            part = whole.only(random.choice(n_photos, n_photos // 8, replace=False))
            layouts.append(replace(part, clues={key: part.clues[key] for key in ["boxes", *kept]}))

        samples += [whole, whole.alphabetical()]
        # Parts show the same photos with other evidence, where repeats would be learned by heart.
        for share in 0.7, 0.4:
            samples.append(whole.only(np.flatnonzero(random.random(n_photos) < share)))
        for number, size in enumerate([15] * 15 + [50] * 25 + [200] * 4):
            photos = random.integers(n_photos - size) + np.arange(size)
            part = replace(whole.only(photos), vectors=news.part(photos)[0].vectors)
            samples.append(part.alphabetical() if number % 4 == 0 else part)
        for first in random.integers(n_photos - 1400, size=2):
            samples.append(whole.only(first + np.arange(700)).answered(0.15, 0))
            samples.append(replace(whole.only(first + np.arange(700, 1400)), clues={}))
    samples += [_simulate(seed, random) for seed in range(100)]
    return list(map(prepare, layouts)), list(map(prepare, samples))


def _simulate(seed: int, random: np.random.Generator) -> Sample:
    noise = float(np.exp(random.uniform(np.log(0.5), np.log(2.8))))
    n_people = int(random.choice([6, 12, 40]))
    if seed % 7 == 0:
        return simulate_candidates(seed, 400, n_people, noise=noise, scenery=random.uniform(0, 2))
    album = simulate_album(
        seed,
        int(random.choice([10, 20, 50, 130])),
        n_people,
        noise=noise,
        group_size=random.uniform(1.2, 2 + n_people / 14),
        couples=int(random.integers(n_people // 4 + 1)),
        absent=random.choice([0.01, 0.04, 0.12]),
        strangers=random.choice([0.03, 0.2, 0.8]),
    )
    if random.random() < 0.6:
        album = album.alphabetical()
    if random.random() < 0.3:
        album = album.placed(random.choice([0.2, 0.6, 1.0]), seed)
    if random.random() < 0.2:
        album = album.imported(random.choice([0.1, 0.4]), seed)
    return album.answered(0.05, seed) if random.random() < 0.3 else album


def with_model_labels(news: Sample) -> Sample:
    """Label unannotated faces by the same month's annotated ones, where SFace leaves no doubt.

    Profiles and background faces are not annotated, and would otherwise be free to take any name.
    """
    vectors, month = unit_length(news.vectors), news.months[news.photo]
    faces_of: dict[object, list[int]] = {}
    for row, name in enumerate(news.truth):
        faces_of.setdefault((month[row], name), []).append(row)
    taken = set(zip(news.photo, news.truth, strict=True))
    truth = news.truth.copy()
    for row in np.flatnonzero(truth == UNKNOWN):
        photo = news.photo[row]
        best = {
            name: max(vectors[faces_of.get((month[row], name), [])] @ vectors[row], default=np.nan)
            for name in news.names[photo]
            if (photo, name) not in taken
        }
        matching = [name for name, cosine in best.items() if cosine > SURELY_SAME]
        if matching:
            truth[row] = matching[0]
            taken.add((photo, matching[0]))
        elif all(cosine < SURELY_DIFFERENT for cosine in best.values()):
            truth[row] = None
    return replace(news, truth=truth)


def prepare(sample: Sample) -> Lesson:
    bags = sample.bags
    clues = sample.clues_by_bag(bags).checked(bags)
    pairs = arrange_pairs(sample.vectors, bags, clues)
    truth = sample.truth[pairs.source_row][pairs.face]
    right = truth == np.array(pairs.labels, object)[pairs.label][pairs.mention]
    forced = np.where(right, 50.0, np.where(truth == UNKNOWN, 0.0, IMPOSSIBLE))
    months = sample.months[sample.photo[pairs.source_row[pairs.face_start[:-1]]]]
    return Lesson(sample, Photos(pairs, clues), forced, months)
