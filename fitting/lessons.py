"""What the prior is fitted on: the news photos in several forms, and simulated albums."""

from dataclasses import replace

import numpy as np

from fitting.albums import random_album, simulate
from fitting.news import News
from fitting.samples import UNKNOWN, Sample
from mildml.arrays import Vectors

N_ALBUMS, N_WEAK_ALBUMS = 400, 150
SMALL = 50  # photos: too few for a metric
SURELY_SAME, SURELY_DIFFERENT = 0.5, 0.2  # SFace cosines


class Lessons:
    """The collections for each of the prior's networks."""

    def __init__(self, sface: News, sift: News) -> None:
        news = sface.sample()
        self.layout = layout_samples(news)
        self.strong = news_samples(with_model_labels(news), sface.raw.vectors) + album_samples()
        self.weak = news_samples(sift.sample(), sift.raw.vectors) + album_samples(weak=True)


def layout_samples(news: Sample) -> list[Sample]:
    """The whole, and parts that lack some of the clues."""
    random, n_photos = np.random.default_rng(0), len(news.names)
    samples = [news]
    for kept in [], ["photo_sizes"], ["detector_scores"]:
        part = news.only(random.choice(n_photos, n_photos // 8, replace=False))
        samples.append(replace(part, clues={key: part.clues[key] for key in ["boxes", *kept]}))
    return samples


def news_samples(news: Sample, without_metric: Vectors) -> list[Sample]:
    random, n_photos = np.random.default_rng(0), len(news.names)

    def some(share: float) -> np.ndarray:
        return random.random(n_photos) < share

    def stretch(size: int) -> Sample:
        whole = news if size > SMALL else replace(news, vectors=without_metric)
        return whole.only(random.integers(n_photos - size) + np.arange(size))

    samples = [news, news.captioned(some(0.5)), news.only(np.flatnonzero(some(0.4))).sorted()]
    # The annotations name no face that its caption leaves out, so such faces are made.
    samples.append(news.only(np.flatnonzero(some(0.75))).thinned(0.1, 0))
    sizes = [15] * 15 + [SMALL] * (30 if news.weak_features else 70) + [200] * 6
    for number, size in enumerate(sizes):
        part = stretch(size)
        if number % 8 == 0:
            part = part.sorted()
        elif size > SMALL:
            part = part.thinned(0.1, number)
        samples.append(part.captioned(some(0.4)) if number % 8 == 1 else part)
    return [*samples, stretch(700).answered(0.15, 0), replace(stretch(700), clues={})]


def album_samples(weak: bool = False) -> list[Sample]:
    random, samples = np.random.default_rng(0), []
    for seed in range(N_WEAK_ALBUMS if weak else N_ALBUMS):
        settings = random_album(random, is_weak=weak or random.random() < 0.12)
        if weak:  # even weak features tell posed portraits apart
            settings = replace(settings, own=random.uniform(0.2, 0.75))
        album = replace(simulate(settings, seed), weak_features=weak)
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
