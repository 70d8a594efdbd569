"""The loss over all pairs of bags, one tile (a pair of blocks) at a time."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Floats
from mildml.compiling import compiled
from mildml.learning.objective.compiled.blocks import BLOCK_FACES, Blocks
from mildml.learning.objective.compiled.logistic import vectorised, weigh_pairs
from mildml.learning.objective.compiled.sharing import NameTable, name_table, weigh_sharing
from mildml.learning.objective.threads import run_in_order

# A pair of bags selects one pair of faces. Between larger bags the tile of slopes is
# mostly zeros, and visiting the selected pairs is quicker than a matrix product.
_LARGEST_DENSE_BAG = 5


class _Faces(NamedTuple):
    """With w the loss's slope in a pair's distance, half the gradient is degree * Z - pull."""

    Z: Floats
    norms: Floats
    pull: Floats  # per face, the sum of w * the other face
    degree: Floats  # per face, the sum of w


class _Block(NamedTuple):
    start: int
    stop: int
    size: int
    bags: int


class _Scratch(NamedTuple):
    tile: Floats  # per pair of faces: their product, later their slope
    pulled: Floats  # what one tile adds to `pull`
    values: Floats  # per pair of bags: their distance, later their slope
    choice: NDArray[np.int32]  # per pair of bags: the two selected faces' places in their blocks
    nearest: Floats  # per face of the lower block: its distance to one bag of the upper
    nearest_face: NDArray[np.int32]


def all_pairs(blocks: Blocks, Z: Floats, terms: Floats) -> tuple[float, float, Floats]:
    """The loss, its gradient in the bias, and half its gradient in Z."""
    pull, degree = np.zeros_like(Z), np.zeros(len(Z), Z.dtype)
    faces = _Faces(Z, np.einsum("ij,ij->i", Z, Z), pull, degree)

    # A round-robin tournament of stripes of blocks: the matches of a round touch different faces.
    stripes = min(len(blocks.size) // 4, 62) | 1
    matches = [
        (one, other)
        for turn in range(stripes)
        for one in range(stripes)
        if one <= (other := (turn - one) % stripes)
    ]
    spare: list[tuple[_Scratch, NameTable]] = []

    def play(match: tuple[int, int]) -> float:
        try:
            memory = spare.pop()
        except IndexError:
            memory = _scratch(blocks, Z.shape[1], Z.dtype), name_table(blocks)
        loss = _match(blocks, faces, terms, *match, stripes, *memory)
        spare.append(memory)
        return loss

    loss = sum(run_in_order(play, matches, cost=len(Z) * Z.size, writes=lambda match: match))
    Z *= degree[:, None]
    Z -= pull
    return loss, -float(degree.sum(dtype=np.float64)) / 2, Z


def _scratch(blocks: Blocks, rank: int, dtype: np.dtype[Any]) -> _Scratch:
    widest = int(np.diff(blocks.face_start).max())
    return _Scratch(
        np.zeros(BLOCK_FACES * widest, dtype),
        np.zeros((BLOCK_FACES, rank), dtype),
        np.zeros(BLOCK_FACES**2, dtype),
        np.zeros((2, BLOCK_FACES**2), np.int32),
        np.zeros(widest, dtype),
        np.zeros(widest, np.int32),
    )


@compiled(nogil=True)
def _match(
    blocks: Blocks,
    faces: _Faces,
    terms: Floats,
    one: int,
    other: int,
    stripes: int,
    scratch: _Scratch,
    table: NameTable,
) -> float:
    loss = 0.0
    for i in range(one, len(blocks.size), stripes):
        for j in range(i if one == other else other, len(blocks.size), stripes):
            upper, lower = min(i, j), max(i, j)
            down, across = _block(blocks, upper), _block(blocks, lower)
            _select_faces(down, across, faces, scratch)
            if upper == lower:  # a negative pair infinitely far apart adds nothing
                for bag in range(down.bags):
                    for earlier in range(bag + 1):
                        scratch.values[bag * down.bags + earlier] = np.inf
            loss += weigh_pairs(scratch.values, weigh_sharing(blocks, upper, lower, table), terms)
            if across.size == 1 and down.size <= _LARGEST_DENSE_BAG:
                _pull_dense(down, across, faces, scratch)
            else:
                _pull_selected(down, across, faces, scratch)
    return loss


@compiled(inline="always")
def _block(blocks: Blocks, number: int) -> _Block:
    bags = blocks.bag_start[number + 1] - blocks.bag_start[number]
    return _Block(
        blocks.face_start[number], blocks.face_start[number + 1], blocks.size[number], bags
    )


@vectorised
def _select_faces(down: _Block, across: _Block, faces: _Faces, scratch: _Scratch) -> None:
    """Equation 4 for each pair of bags: the least distance, and the faces that have it."""
    top, bottom, size, count = down
    left, right, other_size, other_count = across
    tile, _, values, choice, nearest, nearest_face = scratch
    width = right - left
    norms = faces.norms[left:right]
    for bag in range(count):
        for slot in range(size):
            face = slot * count + bag
            row = face % BLOCK_FACES
            if row == 0:  # once a tile, unless the bag is larger than a block
                Z = faces.Z[top + face : min(top + face + BLOCK_FACES, bottom)]
                np.dot(Z, faces.Z[left:right].T, tile[: len(Z) * width].reshape(len(Z), width))
            products, norm = tile[row * width :], faces.norms[top + face]
            for j in range(width):
                distance = norm + norms[j] - (products[j] + products[j])
                closer = (slot == 0) | (distance < nearest[j])
                nearest[j] = distance if closer else nearest[j]
                nearest_face[j] = np.int32(face) if closer else nearest_face[j]

        start = bag * other_count
        least, mine, theirs = values[start:], choice[0, start:], choice[1, start:]
        for slot in range(other_size):
            first = slot * other_count
            distances, partners = nearest[first:], nearest_face[first:]
            for j in range(other_count):
                distance, partner = distances[j], partners[j]
                closer = (slot == 0) | (distance < least[j])
                least[j] = distance if closer else least[j]
                mine[j] = partner if closer else mine[j]
                theirs[j] = np.int32(first + j) if closer else theirs[j]


@vectorised
def _pull_dense(down: _Block, across: _Block, faces: _Faces, scratch: _Scratch) -> None:
    """Spread the slopes over the tile of faces, and multiply. The lower bags have one face."""
    top, bottom, size, count = down
    left, right, _, other_count = across
    tile = scratch.tile[: (bottom - top) * other_count].reshape(bottom - top, other_count)
    zero = tile.dtype.type(0)
    degrees = faces.degree[left:right]
    for face in range(size * count):
        start = face % count * other_count
        slopes, mine, row = scratch.values[start:], scratch.choice[0, start:], tile[face]
        total = zero
        for j in range(other_count):
            slope = slopes[j]
            slope = slope if mine[j] == np.int32(face) else zero
            row[j] = slope
            degrees[j] += slope
            total += slope
        faces.degree[top + face] += total
    _add(np.dot(tile, faces.Z[left:right], scratch.pulled[: bottom - top]), faces.pull[top:])
    _add(np.dot(tile.T, faces.Z[top:bottom], scratch.pulled[:other_count]), faces.pull[left:])


@compiled(inline="always")
def _add(terms: Floats, totals: Floats) -> None:
    for i in range(len(terms)):
        for j in range(terms.shape[1]):
            totals[i, j] += terms[i, j]


@vectorised
def _pull_selected(down: _Block, across: _Block, faces: _Faces, scratch: _Scratch) -> None:
    Z, _, pull, degree = faces
    values, choice = scratch.values, scratch.choice
    for pair in range(down.bags * across.bags):
        slope = values[pair]
        if slope != 0:
            i, j = down.start + choice[0, pair], across.start + choice[1, pair]
            degree[i] += slope
            degree[j] += slope
            for column in range(Z.shape[1]):
                pull[i, column] += slope * Z[j, column]
                pull[j, column] += slope * Z[i, column]
