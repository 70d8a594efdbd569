"""Every pairing of a face with a name of its bag, laid out in flat arrays.

A mention is one name in one bag. Bags and faces are put in an order that depends only on their
content, so the caller's row order cannot change a result, and the first bags are a random sample.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from mildml.arrays import Floats, Indices, Vectors
from mildml.bags.parse import Bags, run_starts
from mildml.naming.clues import Clues


@dataclass(frozen=True)
class Pairs:
    """Bag `b` has a faces-by-mentions table, flattened by rows, from `pair_start[b]` on."""

    face_start: Indices
    mention_start: Indices
    source_bag: Indices  # per bag: its number in the caller's `Bags`
    source_row: Indices  # per face: its row in the caller's X
    face_keys: NDArray[np.uint64]  # per face: a hash of its content
    source_name: Indices  # per mention: its index in `Bags.names`, -1 if only a clue gave it
    label: Indices  # per mention: index into `labels`
    labels: list[Hashable]

    @property
    def n_bags(self) -> int:
        return len(self.source_bag)

    @cached_property
    def face_counts(self) -> Indices:
        return np.diff(self.face_start)

    @cached_property
    def mention_counts(self) -> Indices:
        return np.diff(self.mention_start)

    @cached_property
    def pair_start(self) -> Indices:
        return run_starts(self.face_counts * self.mention_counts)

    @cached_property
    def bag_of_face(self) -> Indices:
        return run_numbers(self.face_start)

    @cached_property
    def bag_of_mention(self) -> Indices:
        return run_numbers(self.mention_start)

    @cached_property
    def face_of_row(self) -> Indices:
        return np.argsort(self.source_row)

    @cached_property
    def first_pair(self) -> Indices:
        """Where each face's pairs begin, and where the last one's end."""
        return run_starts(self.mention_counts[self.bag_of_face])

    @cached_property
    def face(self) -> Indices:
        """Each pair's face."""
        return run_numbers(self.first_pair)

    @cached_property
    def mention(self) -> Indices:
        """Each pair's mention."""
        return self.mention_start[self.bag_of_face[self.face]] + run_places(self.first_pair)

    @cached_property
    def name_set(self) -> NDArray[np.uint64]:
        """Per bag, a number that is equal for bags with the same names."""
        return run_sums(scramble(self.label), self.mention_start)

    @cached_property
    def pair_label(self) -> Indices:
        return self.label[self.mention]

    def by_face(self, values: Floats) -> Floats:
        return np.bincount(self.face, values, len(self.source_row)).astype(np.float64)

    def by_mention(self, values: Floats) -> Floats:
        return np.bincount(self.mention, values, len(self.label)).astype(np.float64)

    def table(self, bag: int, values: NDArray[Any]) -> NDArray[Any]:
        """A faces-by-mentions view of one bag's part of per-pair values."""
        shape = self.face_counts[bag], self.mention_counts[bag]
        return values[self.pair_start[bag] : self.pair_start[bag + 1]].reshape(shape)

    def span(self, bags: range) -> slice:
        """The pairs of some consecutive bags."""
        return slice(self.pair_start[bags.start], self.pair_start[bags.stop])

    def batches(self, size: int) -> Iterator[range]:
        """All bags, in runs of about `size` pairs."""
        bag = 0
        while bag < self.n_bags:
            stop = min(np.searchsorted(self.pair_start, self.pair_start[bag] + size), self.n_bags)
            yield range(bag, stop)
            bag = int(stop)


def arrange_pairs(X: Vectors, bags: Bags, clues: Clues) -> Pairs:
    """Pair the faces with their bags' names, and with any that answers or imports add."""
    source_name, with_added = _add_given_names(bags, clues)
    face_keys = _hash_rows(X)
    if clues.boxes is not None:
        face_keys += _hash_rows(clues.boxes.astype(np.float32))
    label_keys = np.array([crc32(ascii(label).encode()) for label in with_added.labels], np.intp)
    listed_keys = scramble(label_keys[bags.names] + (run_places(bags.name_start) << 32))
    bag_keys = run_sums(face_keys[bags.rows], bags.row_start)
    # Names only break ties, so that renaming somebody changes no draw.
    source_bag = np.lexsort((run_sums(listed_keys, bags.name_start), bag_keys))

    place = np.argsort(source_bag)
    source_row = np.lexsort((face_keys, place[bags.bag_of_row]))
    mentions = np.argsort(place[run_numbers(with_added.name_start)], kind="stable")
    used, first, label = np.unique(
        with_added.names[mentions], return_index=True, return_inverse=True
    )
    by_appearance = np.argsort(first)
    return Pairs(
        face_start=run_starts(bags.sizes[source_bag]),
        mention_start=run_starts(with_added.name_counts[source_bag]),
        source_bag=source_bag,
        source_row=source_row,
        face_keys=face_keys[source_row],
        source_name=source_name[mentions],
        label=np.argsort(by_appearance)[label],
        labels=[with_added.labels[number] for number in used[by_appearance].tolist()],
    )


def _add_given_names(bags: Bags, clues: Clues) -> tuple[Indices, Bags]:
    number_of = {label: number for number, label in enumerate(bags.labels)}
    added = set()
    given = [*clues.answers.items(), *clues.imported.items(), *clues.hints.items()]
    for row, label in sorted(given, key=lambda entry: ascii(entry[1])):
        if label is not None:
            bag, number = int(bags.bag_of_row[row]), number_of.setdefault(label, len(number_of))
            if number not in bags.names[bags.name_start[bag] : bags.name_start[bag + 1]]:
                added.add((bag, ascii(label), number))
    owners, numbers = np.array([entry[::2] for entry in sorted(added)], np.intp).reshape(-1, 2).T
    before = bags.name_start[owners + 1]
    counts = bags.name_counts + np.bincount(owners, minlength=bags.n_bags)
    names = np.insert(bags.names, before, numbers)
    return np.insert(np.arange(len(bags.names)), before, -1), Bags(
        bags.bag_of_row, bags.rows, bags.row_start, names, run_starts(counts), list(number_of)
    )


def _hash_rows(values: Vectors) -> NDArray[np.uint64]:
    # Some columns are enough to tell faces apart.
    bits = values[:, :: max(1, values.shape[1] // 16)].view(np.uint32)
    keys = np.zeros(len(values), np.uint64)
    for column in np.ascontiguousarray(bits.T):
        keys = scramble(keys + column)
    return keys


def scramble(numbers: NDArray[Any]) -> NDArray[np.uint64]:
    """A hash of each number (SplitMix64's output function)."""
    keys = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
    return keys


def run_numbers(start: Indices) -> Indices:
    """For each element of some consecutive runs, the number of its run."""
    return np.repeat(np.arange(len(start) - 1), np.diff(start))


def run_places(start: Indices) -> Indices:
    """For each element of some consecutive runs, its place within its run."""
    return np.arange(start[-1]) - np.repeat(start[:-1], np.diff(start))


def run_sums(values: NDArray[Any], start: Indices) -> NDArray[Any]:
    """The sum of each run of integers, 0 for an empty one."""
    return np.diff(np.insert(np.cumsum(values), 0, 0)[start])


def group_sums(values: Floats, groups: Indices) -> Floats:
    """For each value, the sum of its group."""
    return np.asarray(np.bincount(groups, values)[groups], np.float64)


def best_of_each(values: Floats, *groupings: Indices) -> Indices:
    """The places of the largest values, taken greedily, at most one from any group."""
    waiting, chosen = np.argsort(-values, kind="stable"), [np.zeros(0, np.intp)]
    while len(waiting):
        wins = np.ones(len(waiting), bool)
        numbers = [np.unique(groups[waiting], True, True)[1:] for groups in groupings]
        for first, number in numbers:
            wins &= first[number] == np.arange(len(waiting))
        chosen.append(waiting[wins])
        is_free = [np.bincount(number, wins)[number] == 0 for _, number in numbers]
        waiting = waiting[np.logical_and.reduce(is_free)]
    return np.concatenate(chosen)


def distinct(values: Indices) -> Indices:
    """As `np.unique`, which is slower for millions of integers."""
    values = np.sort(values)
    return np.asarray(values[np.diff(values, prepend=-1) != 0])
