"""How FaceNamer's time grows, on drawn vectors where one person has 5% of the faces.

Usage: python -m benchmarks.naming_speed [FACES ...]
"""

import sys
import time
from typing import Any

import numpy as np

from mildml import FaceNamer

DIMENSIONS, FACES_PER_PERSON = 128, 10


def draw(n_faces: int) -> tuple[Any, list[list[str]], Any, Any, Any]:
    """Vectors, names, photos, boxes and true names. One listed name in three is not pictured."""
    random = np.random.default_rng(0)
    n_people = n_faces // FACES_PER_PERSON
    popularity = 1 / (np.arange(n_people) + 30)
    popularity[0] = popularity[1:].sum() / 19
    people = random.choice(n_people, n_faces, p=popularity / popularity.sum())
    X = random.standard_normal((n_people, DIMENSIONS), np.float32)[people]
    for block in np.array_split(X, 20):
        block += 0.8 * random.standard_normal(block.shape, np.float32)
    photo = np.cumsum(random.random(n_faces) < 0.55)
    names = np.array([f"Given{person % 997} Family{person}" for person in range(n_people)], object)
    lists: list[list[str]] = [[] for _ in range(photo[-1] + 1)]
    for number, person, absent in zip(photo, people, random.permutation(people), strict=True):
        lists[number] += names[[person, absent][: 1 + (absent + number) % 2]].tolist()
    boxes = random.uniform(40, 120, (n_faces, 4))
    return X, [lists[number] for number in photo], photo, boxes, names[people]


def main() -> None:
    X, y, photo, boxes, _ = draw(1000)
    FaceNamer().fit(X, y, photo, boxes=boxes)  # loads the compiled code
    print("| faces | seconds | right | again, with frozen habits, for 2,000 faces |")
    print("| --- | --- | --- | --- |")
    for n_faces in map(int, sys.argv[1:] or [10_000, 100_000, 1_000_000]):
        X, y, photo, boxes, truth = draw(n_faces)
        start = time.perf_counter()
        namer = FaceNamer().fit(X, y, photo, boxes=boxes)
        whole = time.perf_counter() - start
        FaceNamer().fit(X[:2000], y[:2000], photo[:2000], boxes=boxes[:2000], habits=namer.habits_)
        local = time.perf_counter() - start - whole
        print(
            f"| {n_faces:,} | {whole:.1f} | {np.mean(namer.labels_ == truth):.1%} | {local:.2f} |"
        )


if __name__ == "__main__":
    main()
