"""Bags laid out in blocks, so that the minimum over a pair of bags is elementwise."""

from typing import NamedTuple

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.bags.parse import Bags, run_starts

BLOCK_FACES = 256


class Blocks(NamedTuple):
    """Bags, largest first, in blocks of one size.

    A block has up to BLOCK_FACES faces, or one larger bag. It holds its bags' first faces, then
    their second faces and so on.
    """

    size: Indices
    bag_start: Indices
    face_start: Indices
    names: Indices
    name_start: Indices
    name_weights: Floats


def lay_out(
    bags: Bags, rows: Indices, name_weights: Floats, block_faces: int = BLOCK_FACES
) -> tuple[Blocks, Indices]:
    """The blocks, and the row of X at each of their places."""
    ordered, order = bags.take(np.argsort(-bags.sizes, kind="stable"))
    sizes, counts = np.unique(bags.sizes, return_counts=True)
    faces = []
    start = 0
    for size, count in zip(sizes[::-1], counts[::-1], strict=True):
        same_size = rows[order[start : start + size * count]].reshape(count, size)
        start += size * count
        step = max(block_faces // size, 1)
        faces += [same_size[first : first + step] for first in range(0, count, step)]

    bag_start = run_starts([len(block) for block in faces])
    face_start = run_starts([block.size for block in faces])
    places = np.concatenate([block.T.ravel() for block in faces])
    labels, names = np.unique(ordered.names, return_inverse=True)
    blocks = Blocks(
        np.array([block.shape[1] for block in faces], np.intp),
        bag_start,
        face_start,
        names,
        ordered.name_start,
        name_weights[labels],
    )
    return blocks, places
