"""The exact objective and gradient against tiled PyTorch autograd, and the sampled one's growth.

The share of the matrix-multiply rate counts only multiplications and additions that a matrix
product would have to do, and no padding, exponentials or minima: see `useful_flops`.
"""

import argparse
import time
from functools import partial

import numpy as np
import torch

from benchmarks.torch_baseline import TorchObjective
from mildml.learning import PairObjective
from mildml.learning.sampling import SampledPairObjective


def fastest(run, repeats=5):
    run()
    time.sleep(0.2)  # lets the spinning threads of whatever ran before fall asleep
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def news_like_sizes(random, faces):
    sizes = random.choice([1, 2, 3, 4, 5], faces, p=[0.81, 0.15, 0.03, 0.007, 0.003])
    return sizes[np.cumsum(sizes) <= faces]


def draw_names(random, bags, people, most):
    drawn = random.integers(people, size=(bags, most)).tolist()
    return [
        row[:count] for row, count in zip(drawn, random.integers(most, size=bags) + 1, strict=True)
    ]


def with_celebrity(names):
    return [[*listed, -1] if bag % 20 == 0 else listed for bag, listed in enumerate(names)]


def workloads(random):
    sizes = news_like_sizes(random, 12_000)
    names = draw_names(random, len(sizes), 5000, 3)
    yield "news-like bags", sizes, names, 3456, 128
    yield "news-like bags", sizes, names, 3456, 32
    yield "news-like bags", sizes, names, 128, 128
    yield "one name in 5% of bags", sizes, with_celebrity(names), 128, 32
    yield "most pairs positive", sizes, draw_names(random, len(sizes), 16, 12), 128, 32
    yield "bags of 100 faces", np.full(120, 100), draw_names(random, 120, 500, 10), 128, 32


def useful_flops(sizes, dimensions, rank):
    """Project and project back; a dot product per pair of faces; two updates per pair of bags."""
    faces, bags = int(sizes.sum()), len(sizes)
    face_pairs = (faces**2 - int((sizes**2).sum())) // 2
    return 2 * rank * (2 * faces * dimensions + face_pairs + bags * (bags - 1))


def matrix_multiply_rate(random):
    """The better of NumPy's and PyTorch's, on large square float32 matrices."""
    A = random.standard_normal((3072, 3072), np.float32)
    B = A.T.copy()
    tensors = torch.from_numpy(A), torch.from_numpy(B)
    seconds = min(fastest(partial(np.matmul, A, B), 3), fastest(partial(torch.mm, *tensors), 3))
    return 2 * len(A) ** 3 / seconds


def problem(random, sizes, names, dimensions, rank):
    bag = np.repeat(np.arange(len(sizes)), sizes)
    X = random.standard_normal((len(bag), dimensions), np.float32)
    L = random.standard_normal((rank, dimensions), np.float32) * (2 / rank / dimensions) ** 0.5
    return X, [names[number] for number in bag], bag, L


def compare_with_torch(random):
    rate = matrix_multiply_rate(random)
    print(f"Float32 matrix-multiply rate: {rate / 1e9:.0f} GFLOP/s\n")
    print("| 12,000 faces | dimensions | rank | ours, s | PyTorch, s | ratio | share of rate |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for title, sizes, names, dimensions, rank in workloads(random):
        X, y, bag, L = problem(random, sizes, names, dimensions, rank)
        ours = partial(PairObjective(X, y, bag), L, 3.0)
        theirs = partial(TorchObjective(X, bag, names), L, 3.0)
        (loss, gradient, _), (expected_loss, expected, _) = ours(), theirs()
        np.testing.assert_allclose(loss, expected_loss, rtol=1e-4)
        assert np.linalg.norm(gradient - expected) < 1e-2 * np.linalg.norm(expected)
        seconds, baseline = fastest(ours), fastest(theirs, 2)
        share = useful_flops(sizes, dimensions, rank) / seconds / rate
        print(
            f"| {title} | {dimensions} | {rank} | {seconds:.3f} | {baseline:.2f} "
            f"| {baseline / seconds:.1f} | {share:.0%} |"
        )


def time_sampled(random):
    print("\n| sampled, 128 by 128, one name in 5% of bags | set-up, s | one evaluation, s |")
    print("| --- | --- | --- |")
    for faces in (100_000, 1_000_000):
        sizes = news_like_sizes(random, faces)
        names = with_celebrity(draw_names(random, len(sizes), faces // 10, 3))
        X, y, bag, L = problem(random, sizes, names, 128, 128)
        start = time.perf_counter()
        objective = SampledPairObjective(X, y, bag, random_state=0)
        set_up = time.perf_counter() - start
        print(f"| {faces:,} faces | {set_up:.1f} | {fastest(partial(objective, L, 3.0), 2):.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    compare_with_torch(np.random.default_rng(0))
    time_sampled(np.random.default_rng(0))
