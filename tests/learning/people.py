"""Drawn faces of invented people, and a plain way to score a metric on them."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.metrics import roc_auc_score


class Faces(NamedTuple):
    X: np.ndarray
    person: np.ndarray
    photo: np.ndarray
    names: list


def draw_faces(seed=0, n_people=30, each=6, width=10, lighting=4.0, absent=0.3, dtype=np.float64):
    """Photos of two faces, whose captions now and then name somebody absent.

    Half of the columns also vary with the `lighting`, which a metric should learn to ignore.
    """
    random = np.random.default_rng(seed)
    person = np.concatenate([random.permutation(n_people) for _ in range(each)])
    noise = np.where(np.arange(width) % 2, lighting, 0) + 0.35
    X = random.normal(size=(n_people, width))[person]
    X += noise * random.normal(size=X.shape)
    photo = np.arange(len(X)) // 2
    captions = [
        random.permutation([*person[row : row + 2], *random.choice(n_people, int(extra))]).tolist()
        for row, extra in zip(range(0, len(X), 2), random.random(len(X)) < absent, strict=False)
    ]
    return Faces(X.astype(dtype), person, photo, [captions[number] for number in photo])


def roc_area(Z, person):
    return roc_auc_score(pdist(person[:, None]) == 0, -pdist(Z))


def fit(learner, faces, X=None):
    """LDML gets each face's label; the others get the captions."""
    X = faces.X if X is None else X
    if type(learner).__name__ == "LDML":
        return learner.fit(X, faces.person)
    return learner.fit(X, faces.names, faces.photo)
