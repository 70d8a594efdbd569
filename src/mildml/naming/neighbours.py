"""Nearest neighbours by inner product: exact for small jobs, approximate for large ones."""

import math

import numpy as np
from numpy.typing import NDArray

MOST_EXACT_PAIRS = 30_000_000
FEWEST_INDEXED = 2_000  # with fewer vectors or queries, building an index costs more than it saves
PAIRS_PER_BLOCK = 2_000_000
PROBED_CELLS = 12


def unit_length(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    """Scale the rows so that inner products are cosines. A zero row stays zero."""
    rows = np.asarray(vectors, dtype=np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.where(lengths > 0, lengths, 1)[:, None], np.float32)


def nearest(
    vectors: NDArray[np.floating], queries: NDArray[np.floating], k: int
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """For each query, the `k` rows of `vectors` with the largest inner product, best first.

    Returns indices and similarities, both (queries, min(k, vectors)). The same input gives the
    same result. Where an approximate search finds fewer, the rest are -1 and minus infinity.
    """
    rows = np.ascontiguousarray(vectors, dtype=np.float32)
    asked = np.ascontiguousarray(queries, dtype=np.float32)
    k = min(k, len(rows))
    small = len(rows) * len(asked) <= MOST_EXACT_PAIRS
    # Without columns, faiss would divide by zero and end the process.
    if small or min(len(rows), len(asked)) < FEWEST_INDEXED or rows.size == 0:
        return _exact(rows, asked, k)
    return _approximate(rows, asked, k)


def _exact(
    vectors: NDArray[np.float32], queries: NDArray[np.float32], k: int
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    indices = np.empty((len(queries), k), dtype=np.intp)
    similarities = np.empty((len(queries), k), dtype=np.float32)
    if k == 0:
        return indices, similarities
    step = max(1, PAIRS_PER_BLOCK // len(vectors))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        products = queries[block] @ vectors.T
        best = np.argpartition(products, -k, axis=1)[:, -k:]
        values = np.take_along_axis(products, best, axis=1)
        order = np.lexsort((best, -values), axis=1)
        indices[block] = np.take_along_axis(best, order, axis=1)
        similarities[block] = np.take_along_axis(values, order, axis=1)
    return indices, similarities


def _approximate(
    vectors: NDArray[np.float32], queries: NDArray[np.float32], k: int
) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    import faiss

    size, dimensions = vectors.shape
    cells = int(2 * math.sqrt(size))
    centres = faiss.IndexFlatIP(dimensions)
    index = faiss.IndexIVFFlat(centres, dimensions, cells, faiss.METRIC_INNER_PRODUCT)
    index.cp.niter = 5
    index.cp.min_points_per_centroid = 1
    index.cp.max_points_per_centroid = 40
    index.train(vectors)
    index.add(vectors)
    index.nprobe = PROBED_CELLS
    similarities, indices = index.search(queries, k)
    similarities[indices < 0] = -np.inf
    return indices.astype(np.intp, copy=False), similarities
