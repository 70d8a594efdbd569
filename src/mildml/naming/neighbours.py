"""Nearest neighbours by inner product: exact for small jobs, approximate for large ones.

It runs on BLAS alone. faiss bundles a second OpenMP runtime, which on macOS crashes beside
scikit-learn's (https://github.com/faiss-wheels/faiss-wheels/issues/73).
"""

import math

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Indices, Vectors
from mildml.compiling import compiled

MOST_EXACT_PAIRS = 30_000_000
FEWEST_INDEXED = 2_000  # with fewer vectors or queries, building an index costs more than it saves
PAIRS_PER_BLOCK = 2_000_000
PROBED_CELLS = 12
SAMPLE_PER_CELL = 40
K_MEANS_PASSES = 5


def unit_length(vectors: NDArray[np.floating]) -> Vectors:
    """Scale the rows so that inner products are cosines. A zero row stays zero."""
    rows = np.asarray(vectors, dtype=np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.asarray(rows / np.where(lengths > 0, lengths, 1)[:, None], np.float32)


def nearest(
    vectors: NDArray[np.floating], queries: NDArray[np.floating], k: int
) -> tuple[Indices, Vectors]:
    """For each query, the `k` rows of `vectors` with the largest inner product, best first.

    Returns indices and similarities, both (queries, min(k, vectors)). The same input gives the
    same result. Where an approximate search finds fewer, the rest are -1 and minus infinity.
    """
    rows = np.ascontiguousarray(vectors, dtype=np.float32)
    asked = np.ascontiguousarray(queries, dtype=np.float32)
    k = min(k, len(rows))
    small = len(rows) * len(asked) <= MOST_EXACT_PAIRS
    if small or min(len(rows), len(asked)) < FEWEST_INDEXED or k == 0:
        return _exact(rows, asked, k)
    return _approximate(rows, asked, k)


def _exact(vectors: Vectors, queries: Vectors, k: int) -> tuple[Indices, Vectors]:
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


def _approximate(vectors: Vectors, queries: Vectors, k: int) -> tuple[Indices, Vectors]:
    """An inverted file: deal the vectors into cells, and search each query's closest cells.

    The search goes cell by cell, so that all of a cell's queries share one matrix product.
    """
    centres = _cell_centres(vectors, int(2 * math.sqrt(len(vectors))))
    probed = _closest_cells(queries, centres, PROBED_CELLS)
    home = probed[:, :1] if queries is vectors else _closest_cells(vectors, centres, 1)
    indices, similarities = _no_neighbours(len(queries), k)
    by_cell = (_rows_by_cell(cells, len(centres)) for cells in (home, probed))
    for members, askers in zip(*by_cell, strict=True):
        cell, step = (
            vectors[members].T,
            PAIRS_PER_BLOCK // (len(members) + vectors.shape[1] + 1) + 1,
        )
        for start in range(0, len(askers), step):
            rows = askers[start : start + step]
            _keep_largest(queries[rows] @ cell, rows, members, indices, similarities)
    return indices, similarities


def _cell_centres(vectors: Vectors, count: int) -> Vectors:
    """Spherical k-means on a sample."""
    chosen = np.random.default_rng(0).permutation(len(vectors))[: SAMPLE_PER_CELL * count]
    sample = vectors[chosen]
    centres = unit_length(sample[:count])
    for _ in range(K_MEANS_PASSES):
        cells = _closest_cells(sample, centres, 1)[:, 0]
        sums = np.zeros_like(centres)
        np.add.at(sums, cells, sample)
        centres = unit_length(sums[np.unique(cells)])
    return centres


def _closest_cells(vectors: Vectors, centres: Vectors, count: int) -> Indices:
    cells, similarities = _no_neighbours(len(vectors), min(count, len(centres)))
    every, step = np.arange(len(centres)), PAIRS_PER_BLOCK // (8 * len(centres)) + 1
    for start in range(0, len(vectors), step):
        products = vectors[start : start + step] @ centres.T
        _keep_largest(products, np.arange(start, start + len(products)), every, cells, similarities)
    return cells


def _rows_by_cell(cells: Indices, n_cells: int) -> list[Indices]:
    """For each cell, the rows of `cells` that list it."""
    listed = cells.ravel()
    # NumPy sorts 16-bit numbers in linear time.
    rows = np.argsort(listed.astype(np.min_scalar_type(n_cells)), kind="stable") // cells.shape[1]
    return np.split(rows, np.cumsum(np.bincount(listed, minlength=n_cells))[:-1])


def _no_neighbours(n_queries: int, k: int) -> tuple[Indices, Vectors]:
    return np.full((n_queries, k), -1, np.intp), np.full((n_queries, k), -np.inf, np.float32)


@compiled(nogil=True)
def _keep_largest(
    products: Vectors, rows: Indices, columns: Indices, indices: Indices, similarities: Vectors
) -> None:
    """Merge each row of products into that query's list, which stays sorted with the best first."""
    last = indices.shape[1] - 1
    for i in range(len(rows)):
        row = rows[i]
        least = similarities[row, last]
        for j in range(len(columns)):
            product = products[i, j]
            if product > least:
                place = last
                while place > 0 and similarities[row, place - 1] < product:
                    similarities[row, place] = similarities[row, place - 1]
                    indices[row, place] = indices[row, place - 1]
                    place -= 1
                similarities[row, place], indices[row, place] = product, columns[j]
                least = similarities[row, last]
