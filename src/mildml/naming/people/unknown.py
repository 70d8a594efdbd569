"""Recurring faces that nobody has named, in groups that one answer can name."""

import numpy as np
from scipy.sparse import csr_array

from mildml.arrays import Indices, Vectors
from mildml.naming.model.likeness import Likeness, products
from mildml.naming.neighbours import nearest, unit_length

NEIGHBOURS, ROUNDS = 4, 2
LEAST_SHARE_OF_OWN = 0.85  # blurred strangers are alike too, but less than one person is
LEAST_LOG_RATIO = 3.0


def group_unknown(points: Vectors, photos: Indices, seeds: Indices, likeness: Likeness) -> Indices:
    """Number the groups from the largest down; -1 for a face on its own.

    `seeds` are the namer's groups, or -1. It joins faces only where it would stake a name on it,
    whereas the user looks at a group first, so they grow while their faces match on average.
    """
    if len(points) == 0:
        return seeds
    cosines = np.linspace(0, 1, 101)
    telling = cosines[likeness.at_cosine(cosines) < LEAST_LOG_RATIO].max(initial=0)
    least = max(LEAST_SHARE_OF_OWN * likeness.own, telling)
    faces = np.arange(len(points))
    _, first, seed = np.unique(seeds, return_index=True, return_inverse=True)
    group = np.where(seeds < 0, faces, first[seed])
    for number in range(ROUNDS):
        sizes = np.bincount(group, minlength=len(points))
        sums = (
            csr_array((np.ones(len(faces), np.float32), (group, faces)), (len(faces),) * 2) @ points
        )
        active = np.flatnonzero(sizes > min(number, 1))
        directions = unit_length(sums[active])
        found, _ = nearest(directions, directions, NEIGHBOURS + 1)
        rows, places = np.nonzero(found >= 0)
        one, other = active[rows], active[found[rows, places]]
        usual = products(sums, one, sums, other) / (sizes[one] * sizes[other])
        order = np.argsort(-usual, kind="stable")[: np.count_nonzero(usual >= least)]
        group = _join(np.column_stack([one, other])[order], sums, group, photos, least)

    _, first, group, sizes = np.unique(
        group, return_index=True, return_inverse=True, return_counts=True
    )
    numbers = np.argsort(np.lexsort((first, -sizes)))
    return np.where(sizes[group] > 1, numbers[group], -1)


def _join(links: Indices, sums: Vectors, group: Indices, photos: Indices, least: float) -> Indices:
    """Follow the links in turn, but never join two faces of one photo."""
    parent = list(range(len(sums)))
    shown_in: dict[int, set[int]] = {}
    for one, photo in np.column_stack([group, photos]).tolist():
        shown_in.setdefault(one, set()).add(photo)

    def root(one: int) -> int:
        while parent[one] != one:
            one = parent[one]
        return one

    for link in links.tolist():
        small, large = sorted(map(root, link), key=lambda one: len(shown_in[one]))
        pairs = len(shown_in[small]) * len(shown_in[large])
        if (
            shown_in[small].isdisjoint(shown_in[large])
            and sums[small] @ sums[large] >= least * pairs
        ):
            parent[small] = large
            sums[large] += sums[small]
            shown_in[large] |= shown_in.pop(small)
    return np.array([root(one) for one in group.tolist()], np.intp)
