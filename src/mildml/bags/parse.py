"""Turn per-row labels and groups, in any of their accepted forms, into bags."""

from collections.abc import Hashable, Iterable, Set
from dataclasses import dataclass
from itertools import chain
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mildml.arrays import Indices


@dataclass(frozen=True)
class Bags:
    """Rows and names, bag by bag.

    Bag ``b`` has the rows ``rows[row_start[b]:row_start[b + 1]]``, ascending, and the label
    numbers ``names[name_start[b]:name_start[b + 1]]``, in mention order without repeats.
    """

    bag_of_row: Indices
    rows: Indices
    row_start: Indices
    names: Indices
    name_start: Indices
    labels: list[Hashable]

    @property
    def n_bags(self) -> int:
        return len(self.row_start) - 1

    @property
    def sizes(self) -> Indices:
        """The number of rows in each bag."""
        return np.diff(self.row_start)

    @property
    def name_counts(self) -> Indices:
        """The number of names in each bag."""
        return np.diff(self.name_start)

    def take(self, bag_indices: ArrayLike) -> tuple["Bags", Indices]:
        """The chosen bags (numbers or a mask) in the order given, and their rows in the original.

        Label numbers keep their meaning.
        """
        index = np.asarray(bag_indices)
        chosen = np.flatnonzero(index) if index.dtype == bool else index.astype(np.intp)
        rows, row_start = _take_runs(self.rows, self.row_start, chosen)
        names, name_start = _take_runs(self.names, self.name_start, chosen)
        bag_of_row = np.repeat(np.arange(len(chosen)), np.diff(row_start))
        bags = Bags(bag_of_row, np.arange(len(rows)), row_start, names, name_start, self.labels)
        return bags, rows

    def share_listed(self, labels: Iterable[Hashable], weights: Any = None) -> float:
        """The share of rows whose label, of those given, is one of their bag's names."""
        bag_of_name = np.repeat(np.arange(self.n_bags), self.name_counts).tolist()
        listed = {(bag, self.labels[n]) for bag, n in zip(bag_of_name, self.names, strict=True)}
        given = zip(self.bag_of_row.tolist(), labels, strict=True)
        return float(np.average([pair in listed for pair in given], weights=weights))


def parse_bags(y: Any, groups: Any = None) -> Bags:
    """Bags, numbered by first appearance, each with the union of its rows' labels.

    An entry of ``y`` is a label, a list of labels, or a row of an indicator matrix (sparse, or a
    two-dimensional boolean or 0/1 array, whose labels are its columns). None, NaN and the empty
    string are no name, and a result of ``find_names`` stands for its name.
    Without ``groups``, each row is its own bag.
    """
    if isinstance(y, Bags):
        return y
    counts, names, labels = _read_labels(y)
    bag_of_row = _read_groups(groups, len(counts))
    sizes = np.bincount(bag_of_row)

    bag_of_name = np.repeat(bag_of_row, counts)
    _, first = np.unique(bag_of_name.astype(np.int64) * len(labels) + names, return_index=True)
    first.sort()
    first = first[np.argsort(bag_of_name[first], kind="stable")]
    return Bags(
        bag_of_row,
        np.argsort(bag_of_row, kind="stable"),
        run_starts(sizes),
        names[first],
        run_starts(np.bincount(bag_of_name[first], minlength=len(sizes))),
        labels,
    )


def run_starts(lengths: ArrayLike) -> Indices:
    """Where each of some consecutive runs begins, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.intp)


def sorted_order(labels: list[Any]) -> list[int]:
    """The labels' numbers in order of value, or of their text if they cannot be compared."""
    try:
        return sorted(range(len(labels)), key=labels.__getitem__)
    except TypeError:
        return sorted(range(len(labels)), key=lambda number: repr(labels[number]))


def _take_runs(values: Indices, start: Indices, chosen: Indices) -> tuple[Indices, Indices]:
    lengths = np.diff(start)[chosen]
    new_start = run_starts(lengths)
    shift = np.repeat(start[:-1][chosen] - new_start[:-1], lengths)
    return values[np.arange(new_start[-1]) + shift], new_start


def _read_labels(y: Any) -> tuple[Indices, Indices, list[Hashable]]:
    """How many labels each row has, their numbers end to end, and the label of each number."""
    if hasattr(y, "tocsr"):
        if y.ndim != 2:
            raise ValueError(f"A sparse y must be an indicator matrix, got shape {y.shape}.")
        matrix = (y.tocsr() != 0).sorted_indices()
        counts = np.diff(matrix.indptr).astype(np.intp)
        return counts, matrix.indices.astype(np.intp), list(range(y.shape[1]))
    if hasattr(y, "__array__"):
        # NumPy would read pandas' nullable integers as floats, which round large ones.
        array = np.asarray(y, object if _is_nullable(y) else None)
        if array.ndim == 2 and _is_indicator(array):
            columns = list(getattr(y, "columns", range(array.shape[1])))
            return np.count_nonzero(array, axis=1), np.nonzero(array)[1], columns
        if array.ndim == 2 and array.dtype.kind in "iuf":
            _require_label_lists(array)
        y = array.tolist()
    entries = _one_per_row(y, "y")

    if any(issubclass(kind, _LISTS) for kind in set(map(type, entries))):
        lists = [entry if type(entry) is list else _as_list(entry) for entry in entries]
        counts = np.fromiter(map(len, lists), np.intp, len(lists))
        entries = list(chain.from_iterable(lists))
    else:
        counts = np.ones(len(entries), np.intp)
    numbers, labels = _number(entries, "y")
    if any(map(_is_mention, labels)):
        names = [entry.name if _is_mention(entry) else entry for entry in entries]
        numbers, labels = _number(names, "y")

    is_name = np.array([not _is_missing(label) and label != "" for label in labels], bool)
    named = [label for label, keep in zip(labels, is_name, strict=True) if keep]
    # A gap turns an array of integers into floats.
    if not is_name.all() and all(isinstance(n, float) and n.is_integer() for n in named):
        named = [int(label) for label in cast(list[float], named)]
    kept = is_name[numbers]
    rows = np.repeat(np.arange(len(counts)), counts)[kept]
    return (
        np.bincount(rows, minlength=len(counts)),
        (np.cumsum(is_name, dtype=np.intp) - 1)[numbers[kept]],
        named,
    )


def _read_groups(groups: Any, n_rows: int) -> Indices:
    if groups is None:
        return np.arange(n_rows)
    if hasattr(groups, "__array__"):
        array = np.asarray(groups)
        groups = list(map(tuple, array.tolist())) if array.ndim == 2 else array.tolist()
    entries = _one_per_row(groups, "groups")
    if len(entries) != n_rows:
        raise ValueError(f"groups has {len(entries)} entries but y has {n_rows}: give one per row.")
    numbers, distinct = _number(entries, "groups")
    for number, group in enumerate(distinct):
        if _is_missing(group):
            row = int(np.argmax(numbers == number))
            raise ValueError(f"groups is {group!r} at row {row}: every row needs a bag.")
    return numbers


_LISTS = (list, tuple, Set, np.ndarray)


def _as_list(entry: Any) -> list[Any]:
    if isinstance(entry, np.ndarray):
        return list(entry.ravel().tolist())
    if isinstance(entry, Set):
        return sorted(entry, key=repr)  # a set's own order changes from run to run
    return list(entry) if isinstance(entry, _LISTS) else [entry]


def _one_per_row(values: Any, what: str) -> list[Any]:
    if isinstance(values, str | bytes | Set | dict) or not isinstance(values, Iterable):
        raise ValueError(f"{what} must have one entry per row, got {values!r:.60}.")
    return list(values)


def _number(values: list[Any], what: str) -> tuple[Indices, list[Hashable]]:
    """Each value's number, by first appearance, and the distinct values."""
    try:
        number_of = {value: number for number, value in enumerate(dict.fromkeys(values))}
    except TypeError as error:
        raise ValueError(f"The values in {what} must be hashable ({error}).") from None
    return np.fromiter(map(number_of.__getitem__, values), np.intp, len(values)), list(number_of)


def _is_nullable(column: Any) -> bool:
    return hasattr(getattr(column, "dtype", None), "na_value")


def _is_indicator(array: NDArray[Any]) -> bool:
    if array.dtype == object:  # as from a data frame of mixed or nullable columns
        return all(isinstance(value, int | float) and value in (0, 1) for value in array.flat)
    return array.dtype.kind in "biuf" and bool(((array == 0) | (array == 1)).all())


def _require_label_lists(array: NDArray[Any]) -> None:
    """Read as labels, a matrix of scores, counts or signs would give nonsense without a word."""
    values = np.unique(array)
    fractional = (values != np.trunc(values))[~np.isnan(values)].any()
    if fractional or len(values) < array.shape[1]:
        raise ValueError(
            f"y has {array.shape[1]} columns with values such as {values[:4].tolist()}. An "
            "indicator matrix holds only 0 and 1: pass y > 0, or y.tolist() if these are labels."
        )


def _is_mention(label: Any) -> bool:
    """A result of `find_names`, which is unequal to its person's mentions in other captions."""
    return hasattr(label, "spans") and hasattr(label, "name")


def _is_missing(value: Any) -> bool:
    """None, or a value that is not equal to itself: NaN, NaT or pandas' NA."""
    equal = value == value
    return value is None or not (equal is True or equal is np.True_)
