"""Clues given row by row, as estimators take them, rearranged bag by bag."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mildml.bags.parse import Bags


def per_name(what: str, values: Any, y: Any, bags: Bags, default: Any) -> list[Any] | None:
    """From one list per row, parallel to its labels, to one entry for each of `bags.names`."""
    if values is None:
        return None
    entries = _one_per_row(what, values, bags)
    is_matrix = isinstance(y, Bags) or getattr(y, "ndim", 1) == 2
    lists = None if is_matrix else list(y)
    flat = [default] * len(bags.names)
    for row, entry in enumerate(entries):
        if entry is None:
            continue
        bag = bags.bag_of_row[row]
        places = range(bags.name_start[bag], bags.name_start[bag + 1])
        place_of = {bags.labels[bags.names[place]]: place for place in places}
        labels, entry = _as_list(list(place_of) if lists is None else lists[row]), _as_list(entry)
        if len(entry) != len(labels):
            raise ValueError(
                f"{what} must be parallel to y, but row {row} has {len(entry)} for {labels!r:.60}."
            )
        for label, value in zip(labels, entry, strict=True):
            if label in place_of and value is not None and flat[place_of[label]] is default:
                flat[place_of[label]] = value
    return flat


def per_bag(what: str, values: Any, bags: Bags) -> list[Any] | None:
    """From one flag, or one per row, to one per bag."""
    if values is None:
        return None
    if isinstance(values, bool | np.bool_):
        return [values] * bags.n_bags
    entries = _one_per_row(what, values, bags)
    return [entries[row] for row in bags.rows[bags.row_start[:-1]]]


def _one_per_row(what: str, values: Any, bags: Bags) -> list[Any]:
    entries = list(values) if np.iterable(values) else [values]
    if len(entries) != len(bags.rows):
        raise ValueError(
            f"{what} must have {len(bags.rows)} entries, one per row, got {len(entries)}."
        )
    return entries


def _as_list(entry: Any) -> Sequence[Any]:
    return list(entry) if isinstance(entry, list | tuple | np.ndarray) else [entry]
