"""Group the faces that recur though nobody has named them."""

import numpy as np

from mildml.bags.parse import Indices
from mildml.naming.neighbours import nearest
from mildml.naming.people.likeness import Likeness, Vectors, gather

NEIGHBOURS = 6
ROUNDS = 2  # the second joins groups whose faces all had closer neighbours of their own
# Each face has as many chances to resemble a stranger as there are faces, so the evidence must
# exceed that number, by this much in logarithms.
MARGIN = 2.0
LEAST_SHARE_OF_OWN = 0.8  # blurred strangers are alike too, but less than one person is


def group_unknown(faces: Vectors, photos: Indices, likeness: Likeness) -> Indices:
    """Number the groups from the largest down; -1 for a face on its own.

    Two faces of one photo are never in one group.
    """
    size = len(faces)
    grid = np.linspace(0, 1, 201)
    enough = likeness.log_ratio(grid) >= np.log(max(size, 2)) + MARGIN
    if size < 2 or not enough.any():
        return np.full(size, -1)
    least = max(float(grid[enough.argmax()]), LEAST_SHARE_OF_OWN * likeness.own)

    everyone = np.arange(size)
    group = active = everyone
    for _ in range(ROUNDS):
        sets = gather(faces, everyone, group, np.ones(size), size)
        found, cosine = nearest(sets.direction[active], sets.direction[active], NEIGHBOURS + 1)
        rows, places = np.nonzero((cosine >= least) & (active[found] != active[:, None]))
        order = np.argsort(-cosine[rows, places], kind="stable")
        links = np.column_stack([active[rows], active[found[rows, places]]])[order]
        sums = sets.direction * (sets.length * sets.weight).astype(np.float32)[:, None]
        group = _join(links, sums, group, photos, least)
        active = np.flatnonzero(np.bincount(group) > 1)

    counts = np.bincount(group)
    numbers = np.argsort(np.argsort(-counts, kind="stable"))
    return np.where(counts[group] > 1, numbers[group], -1)


def _join(links: Indices, sums: Vectors, group: Indices, photos: Indices, least: float) -> Indices:
    """Follow the links, closest first, while the two groups' faces match on average."""
    parent = list(range(len(sums)))
    linked = np.isin(group, links)
    shown_in: dict[int, set[int]] = {}
    for one, photo in np.column_stack([group, photos])[linked].tolist():
        shown_in.setdefault(one, set()).add(photo)

    def root(one: int) -> int:
        while parent[one] != one:
            one = parent[one]
        return one

    for first, second in links.tolist():
        large, small = root(first), root(second)
        if large == small:
            continue
        if len(shown_in[large]) < len(shown_in[small]):
            large, small = small, large
        # Not the cosine of the two averages, which is high for any two heaps of blurred faces.
        usual = sums[large] @ sums[small] / (len(shown_in[large]) * len(shown_in[small]))
        if usual >= least and shown_in[small].isdisjoint(shown_in[large]):
            parent[small] = large
            sums[large] += sums[small]
            shown_in[large] |= shown_in.pop(small)
    return np.array([root(one) for one in group.tolist()], np.intp)
