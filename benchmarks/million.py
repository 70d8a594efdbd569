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

from benchmarks.naming_speed import draw
from mildml import FaceNamer, MildML

LIGHTING_AXES = 8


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
    namer = FaceNamer().fit(metric.transform(X), names, photo, boxes=boxes)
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
