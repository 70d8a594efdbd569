"""Which bags share a name, at a cost that does not depend on how many do."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mildml.bags.parse import Indices
from mildml.learning._kernels.blocks import BLOCK_FACES, Blocks
from mildml.learning._kernels.logistic import VECTORISE
from mildml.learning._kernels.multiply import Floats, aligned_zeros


class NameTable(NamedTuple):
    """For each name in one block, a line across the block's bags: its weight where it is listed."""

    line_of_name: Indices  # 0 for a name that is not in the block
    lines: Floats  # line 0 receives the answer of `sharing_with`
    mentions: Indices  # the range of the block's names in Blocks.names


def name_table(blocks: Blocks) -> NameTable:
    labels = len(blocks.name_weights)
    lines = 1 + min(labels, int(np.diff(blocks.name_start[blocks.bag_start]).max()))
    return NameTable(
        np.zeros(labels, np.intp),
        aligned_zeros(lines, BLOCK_FACES, blocks.name_weights.dtype),
        np.zeros(2, np.intp),
    )


@njit(nogil=True, cache=True)
def index_names(blocks: Blocks, block: int, table: NameTable) -> None:
    line_of_name, lines, mentions = table
    for mention in range(mentions[0], mentions[1]):
        line_of_name[blocks.names[mention]] = 0
    first, last = blocks.bag_start[block], blocks.bag_start[block + 1]
    mentions[0], mentions[1] = blocks.name_start[first], blocks.name_start[last]
    used = 0
    for bag in range(first, last):
        for mention in range(blocks.name_start[bag], blocks.name_start[bag + 1]):
            name = blocks.names[mention]
            if line_of_name[name] == 0:
                used += 1
                line_of_name[name] = used
                for other in range(last - first):
                    lines[used, other] = 0
            lines[line_of_name[name], bag - first] = blocks.name_weights[name]


@njit(inline="always")
def sharing_with(blocks: Blocks, bag: int, table: NameTable, count: int) -> Floats:
    """Per bag of the indexed block, the weight of the heaviest name shared with ``bag``, or 0."""
    sharing = table.lines[0]
    for other in range(count):
        sharing[other] = 0
    for mention in range(blocks.name_start[bag], blocks.name_start[bag + 1]):
        line = table.line_of_name[blocks.names[mention]]
        if line:
            weights = table.lines[line]
            for other in range(count):
                sharing[other] = max(sharing[other], weights[other])
    return sharing  # type: ignore[no-any-return]


def count_positive_pairs(blocks: Blocks) -> tuple[int, float]:
    """The number of positive pairs, and the sum of their weights."""
    pairs, weight = _count_positive_pairs(blocks, name_table(blocks))
    return int(pairs), weight


@njit(nogil=True, cache=True, fastmath=VECTORISE)
def _count_positive_pairs(blocks: Blocks, table: NameTable) -> tuple[int, float]:
    pairs, weight = 0, 0.0
    for block in range(len(blocks.size)):
        index_names(blocks, block, table)
        first, last = blocks.bag_start[block], blocks.bag_start[block + 1]
        for bag in range(last):
            sharing = sharing_with(blocks, bag, table, last - first)
            later = sharing[max(bag + 1 - first, 0) : last - first]
            for other in range(len(later)):
                pairs += later[other] > 0
                weight += later[other]
    return pairs, weight
