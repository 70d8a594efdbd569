"""Time and memory of MildML and FaceNamer on large collections: python -m benchmarks.million

The faces are drawn, with 128 dimensions, and one person has 5% of them. Each size runs in a
process of its own, whose peak memory includes the data.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from mildml import FaceNamer, MildML

DIMENSIONS, FACES_PER_PERSON, LIGHTING_AXES = 128, 10, 8


def draw(n_faces):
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
    lists = [[] for _ in range(photo[-1] + 1)]
    for number, person, absent in zip(photo, people, random.permutation(people), strict=True):
        lists[number] += names[[person, absent][: 1 + (absent + number) % 2]].tolist()
    boxes = random.uniform(40, 120, (n_faces, 4))
    return X, [lists[number] for number in photo], photo, boxes, names[people]


def draw_lit(n_faces):
    """With strong variation that says nothing of the person, so that there is a metric to learn."""
    X, names, photo, boxes, truth = draw(n_faces)
    random = np.random.default_rng(1)
    axes = 0.6 * random.standard_normal((LIGHTING_AXES, X.shape[1]), np.float32)
    for block in np.array_split(X, 20):
        block += random.standard_normal((len(block), LIGHTING_AXES), np.float32) @ axes
    return X, names, photo, boxes, truth


def run(n_faces):
    X, names, photo, boxes, truth = draw_lit(n_faces)
    start = time.perf_counter()
    metric = MildML().fit(X, names, photo)
    learned = time.perf_counter()
    X = metric.transform(X)
    namer = FaceNamer().fit(X, names, photo, boxes=boxes)
    return learned - start, time.perf_counter() - learned, np.mean(namer.labels_ == truth)


def measure(n_faces):
    run(4000)  # loads the compiled code
    result = run(n_faces)
    unit = 1 if sys.platform == "darwin" else 1024
    return *result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**30


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[100_000, 1_000_000], metavar="N")
    print("| faces | MildML, s | FaceNamer, s | both, to the first row | peak GiB | named right |")
    print("| --- " * 6 + "|")
    first = None
    for n_faces in parser.parse_args().sizes:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            learning, naming, right, peak = pool.submit(measure, n_faces).result()
        first = first or learning + naming
        times = f"{learning:.1f} | {naming:.1f} | {(learning + naming) / first:.1f}"
        print(f"| {n_faces:,} | {times} | {peak:.2f} | {right:.1%} |", flush=True)


if __name__ == "__main__":
    main()
