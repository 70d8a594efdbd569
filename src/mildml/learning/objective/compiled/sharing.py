"""Which bags share a name, at a cost that does not depend on how many do."""

from typing import NamedTuple

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.compiling import compiled
from mildml.learning.objective.compiled.blocks import BLOCK_FACES, Blocks
from mildml.learning.objective.compiled.logistic import vectorised


class NameTable(NamedTuple):
    """Working memory for `weigh_sharing`."""

    line_of_name: Indices  # 0 for a name that is not in the lower block
    lines: Floats  # per name, across the lower block's bags: its weight where it is listed
    sharing: Floats


def name_table(blocks: Blocks) -> NameTable:
    labels, dtype = len(blocks.name_weights), blocks.name_weights.dtype
    lines = 1 + min(labels, int(np.diff(blocks.name_start[blocks.bag_start]).max()))
    return NameTable(
        np.zeros(labels, np.intp),
        np.zeros((lines, BLOCK_FACES), dtype),
        np.zeros(BLOCK_FACES**2, dtype),
    )


@compiled(nogil=True, no_cpython_wrapper=True)
def weigh_sharing(blocks: Blocks, upper: int, lower: int, table: NameTable) -> Floats:
    """For each pair of bags from two blocks, row by row, the heaviest shared name's weight, or 0.

    Within one block, only the pairs above the diagonal are marked.
    """
    line_of_name, lines, sharing = table
    names, name_start = blocks.names, blocks.name_start
    top, bottom = blocks.bag_start[upper], blocks.bag_start[upper + 1]
    left, right = blocks.bag_start[lower], blocks.bag_start[lower + 1]
    width = right - left

    used = 0
    for bag in range(left, right):
        for mention in range(name_start[bag], name_start[bag + 1]):
            name = names[mention]
            if line_of_name[name] == 0:
                used += 1
                line_of_name[name] = used
            lines[line_of_name[name], bag - left] = blocks.name_weights[name]

    for pair in range((bottom - top) * width):
        sharing[pair] = 0
    for bag in range(top, bottom):
        for mention in range(name_start[bag], name_start[bag + 1]):
            line = line_of_name[names[mention]]
            if line:
                first = max(bag + 1 - left, 0)
                row, weights = sharing[(bag - top) * width + first :], lines[line, first:]
                for other in range(width - first):
                    row[other] = max(row[other], weights[other])

    for bag in range(left, right):
        for mention in range(name_start[bag], name_start[bag + 1]):
            lines[line_of_name[names[mention]], bag - left] = 0
    for mention in range(name_start[left], name_start[right]):
        line_of_name[names[mention]] = 0
    return sharing[: (bottom - top) * width]


def count_positive_pairs(blocks: Blocks) -> tuple[int, float]:
    """The number of positive pairs, and the sum of their weights."""
    return _count_positive_pairs(blocks, name_table(blocks))


@vectorised
def _count_positive_pairs(blocks: Blocks, table: NameTable) -> tuple[int, float]:
    pairs, weight = 0, 0.0
    for lower in range(len(blocks.size)):
        for upper in range(lower + 1):
            sharing = weigh_sharing(blocks, upper, lower, table)
            for pair in range(len(sharing)):
                pairs += sharing[pair] > 0
                weight += sharing[pair]
    return pairs, weight
