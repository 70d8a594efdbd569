"""What is known about the faces and names, besides the vectors."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mildml.bags.parse import Bags
from mildml.position import Position


@dataclass(frozen=True)
class Clues:
    """All optional. `FaceNamer.fit` describes each one."""

    # One entry per row.
    boxes: NDArray[Any] | None = None
    photo_sizes: NDArray[Any] | None = None
    detector_scores: NDArray[Any] | None = None
    # One entry for each of `Bags.names`.
    positions: Sequence[Position | None] | None = None
    name_weights: Sequence[float] | NDArray[Any] | None = None
    # One entry per bag.
    ordered: Sequence[bool | None] | NDArray[Any] | None = None
    # By row. A label need not be one of the bag's.
    answers: Mapping[int, Hashable | None] = field(default_factory=dict)
    rejections: Mapping[int, Collection[Hashable]] = field(default_factory=dict)
    imported: Mapping[int, Hashable] = field(default_factory=dict)
    hints: Mapping[int, Hashable] = field(default_factory=dict)  # as `imported`, but in doubt
    # For each of `Bags.names`, the name as it was written, where the labels are not that.
    spellings: Sequence[str] | None = None
    weak_features: bool = False  # a turned head can make one person as unlike as two

    def checked(self, bags: Bags) -> "Clues":
        """The same clues as float arrays, or a ValueError that names the one at fault."""
        n_rows, n_names = len(bags.rows), len(bags.names)
        clues = replace(
            self,
            boxes=_floats("boxes", self.boxes, (n_rows, 4)),
            photo_sizes=_floats("photo_sizes", self.photo_sizes, (n_rows, 2)),
            detector_scores=_floats("detector_scores", self.detector_scores, (n_rows,)),
            name_weights=_floats("name_weights", self.name_weights, (n_names,)),
        )
        for what in "boxes", "photo_sizes":
            values = getattr(clues, what)
            if values is not None and (values[:, -2:] <= 0).any():
                row = int(np.argmin(values[:, -2:].min(axis=1)))
                raise ValueError(
                    f"{what} needs a positive width and height, got {values[row]} in row {row}."
                )
        for what in "detector_scores", "name_weights":
            values = getattr(clues, what)
            if values is not None and len(outside := values[(values < 0) | (values > 1)]):
                raise ValueError(f"{what} must be between 0 and 1, got {outside[0]}.")
        for what, length in (
            ("positions", n_names),
            ("spellings", n_names),
            ("ordered", bags.n_bags),
        ):
            values = getattr(clues, what)
            if values is not None and len(values) != length:
                raise ValueError(f"{what} must have {length} entries, got {len(values)}.")
        for position in self.positions or ():
            if position is not None and not isinstance(position, Position):
                raise ValueError(f"A position must be a Position or None, got {position!r}.")
        for what in "answers", "rejections", "imported", "hints":
            _check_rows(what, getattr(self, what), n_rows)
        for row, labels in self.rejections.items():
            if isinstance(labels, str) or not isinstance(labels, Collection):
                raise ValueError(f"rejections[{row}] must be a set of labels, got {labels!r}.")
        return clues


def _floats(what: str, values: Any, shape: tuple[int, ...]) -> NDArray[np.float64] | None:
    if values is None:
        return None
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must be numbers of shape {shape} ({error}).") from None
    if array.size == 0 and shape[0] == 0:
        return array.reshape(shape)
    if array.shape != shape:
        raise ValueError(f"{what} must have shape {shape}, got {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{what} contains NaN or infinity.")
    return array


def _check_rows(what: str, by_row: Any, n_rows: int) -> None:
    if not isinstance(by_row, Mapping):
        raise ValueError(f"{what} must be a dict keyed by row, got {by_row!r:.60}.")
    for row in by_row:
        if not isinstance(row, Integral) or not 0 <= int(row) < n_rows:
            raise ValueError(f"{what} is keyed by row, from 0 to {n_rows - 1}, got {row!r}.")
