"""What the prior is fitted on: the news photos in many guises, and simulated albums."""

from dataclasses import replace

import numpy as np

from fitting.albums import random_album, simulate
from fitting.samples import UNKNOWN, Sample

N_ALBUMS = 260
SURELY_SAME, SURELY_DIFFERENT = 0.5, 0.2  # SFace cosines


class Lessons:
    def __init__(self, sface: Sample, sift: Sample) -> None:
        self.layouts = layout_samples(sface)
        self.collections = news_samples(with_model_labels(sface)) + news_samples(sift)
        self.collections += album_samples()


def layout_samples(news: Sample) -> list[Sample]:
    """The whole, and parts that lack some of the clues."""
    random, n_photos = np.random.default_rng(0), len(news.names)
    samples = [news]
    for kept in [], ["photo_sizes"], ["detector_scores"]:
        part = news.only(random.choice(n_photos, n_photos // 8, replace=False))
        samples.append(replace(part, clues={key: part.clues[key] for key in ["boxes", *kept]}))
    return samples


def news_samples(news: Sample) -> list[Sample]:
    random, n_photos = np.random.default_rng(0), len(news.names)

    def some(share: float) -> np.ndarray:
        return random.random(n_photos) < share

    def stretch(size: int) -> Sample:
        return news.only(random.integers(n_photos - size) + np.arange(size))

    samples = [news, news.captioned(some(0.5)), news.only(np.flatnonzero(some(0.4))).sorted()]
    if not news.weak_features:
        samples.append(news.only(np.flatnonzero(some(0.8))))
    sizes = [15] * 15 + [50] * (15 if news.weak_features else 70) + [200] * 6
    for number, size in enumerate(sizes):
        part = stretch(size)
        if number % 8 == 0:
            part = part.sorted()
        samples.append(part.captioned(some(0.4)) if number % 8 == 1 else part)
    return [*samples, stretch(700).answered(0.15, 0), replace(stretch(700), clues={})]


def album_samples() -> list[Sample]:
    random, samples = np.random.default_rng(0), []
    for seed in range(N_ALBUMS):
        album = simulate(random_album(random), seed)
        if random.random() < 0.15:
            album = replace(album, clues={})
        elif random.random() < 0.2:
            album = album.placed(random.choice([0.2, 0.6]), seed)
        if random.random() < 0.3:
            album = album.sorted()
        samples.append(album.answered(0.03, seed) if random.random() < 0.25 else album)
    return samples


def with_model_labels(news: Sample) -> Sample:
    """Label unannotated faces by the same month's annotated ones, where SFace leaves no doubt.

    Profiles and background faces are not annotated, and would otherwise be free to take any name.
    """
    month = news.months[news.photo]
    faces_of: dict[object, list[int]] = {}
    for row, name in enumerate(news.truth):
        faces_of.setdefault((month[row], name), []).append(row)
    taken = set(zip(news.photo, news.truth, strict=True))
    truth = news.truth.copy()
    for row in np.flatnonzero(truth == UNKNOWN):
        photo, vector = news.photo[row], news.vectors[row]
        best = {
            name: max(news.vectors[faces_of.get((month[row], name), [])] @ vector, default=np.nan)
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
