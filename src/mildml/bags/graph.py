"""Face naming by constrained clustering: equation 3 of Guillaumin, Verbeek and Schmid (2010)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mildml.arrays import Floats, Indices
from mildml.bags.assignment import best_assignment
from mildml.bags.parse import Bags
from mildml.compiling import compiled

# A bag changes only for a gain beyond rounding error, so that ties cannot flip for ever.
RELATIVE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class GraphNaming:
    labels: Indices  # label number per row, -1 for none
    objective: list[float]  # equation 3 at the start and after each sweep
    margins: Floats  # per row, what the objective would lose without its label; 0 if it has none


def name_by_graph(
    Z: NDArray[np.floating[Any]],
    bags: Bags,
    bias: float,
    *,
    start: ArrayLike | None = None,
    max_sweeps: int = 50,
) -> GraphNaming:
    """Maximise the sum of `bias - |z_i - z_j|^2` over all i, j with the same label, i = j included.

    Each sweep gives every bag in turn its exact best assignment, the others held fixed, so the
    objective never falls. A face takes at most one of its bag's names, and a name at most one of
    its bag's faces. A sweep is linear in the collection, because a name's faces enter only through
    their count, sum and sum of squared norms.

    `start` holds a label number or -1 per row. By default each face starts from the name whose
    bags it resembles most.
    """
    Z = np.ascontiguousarray(Z, dtype=np.float32 if Z.dtype == np.float32 else np.float64)
    # Distances ignore the origin, and sums of squares are accurate only near it.
    centre = Z.mean(axis=0, dtype=np.float64)
    layout = bags.rows, bags.row_start, bags.names, bags.name_start
    # One row per label: the sum of its faces, then their count, then their squared norms' sum.
    sums = np.zeros((len(bags.labels), Z.shape[1] + 2))
    if start is None:
        labels = _first_guess(Z, centre, layout, sums)
        sums[:] = 0
    else:
        labels = _checked_start(start, bags)
    _add_labelled(Z, centre, labels, sums)
    margins = np.zeros(len(Z))
    objective = [_objective(sums, bias)]
    for _ in range(max_sweeps):
        changed = _sweep(Z, centre, layout, float(bias), labels, sums, margins)
        objective.append(_objective(sums, bias))
        if not changed:
            break
    return GraphNaming(labels, objective, margins)


def _checked_start(start: ArrayLike, bags: Bags) -> Indices:
    labels = np.array(start, dtype=np.intp)
    if labels.shape != bags.bag_of_row.shape:
        raise ValueError(f"start has shape {labels.shape}, but there are {len(bags.rows)} rows.")
    n_labels = len(bags.labels)
    bag_of_name = np.repeat(np.arange(len(bags.name_start) - 1), np.diff(bags.name_start))
    taken = (bags.bag_of_row * n_labels + labels)[labels >= 0]
    listed = np.isin(taken, bag_of_name * n_labels + bags.names)
    if labels.max(initial=-1) >= n_labels or not listed.all() or len(set(taken)) < len(taken):
        raise ValueError(
            "start must give each row one of its bag's labels or -1, each at most once."
        )
    return np.maximum(labels, -1)


def _objective(sums: Floats, bias: float) -> float:
    total, count, squares = sums[:, :-2], sums[:, -2], sums[:, -1]
    return float(bias * count @ count - 2 * count @ squares + 2 * np.vdot(total, total))


@compiled(fastmath=True, forceinline=True)
def _add(z: NDArray[Any], centre: Floats, weight: float, sums: Floats) -> None:
    square = 0.0
    for k in range(len(z)):
        value = z[k] - centre[k]
        sums[k] += weight * value
        square += value * value
    sums[-2] += weight
    sums[-1] += weight * square


@compiled(fastmath=True, forceinline=True)
def _total_distance(z: NDArray[Any], centre: Floats, sums: Floats) -> float:
    total = sums[-1]
    for k in range(len(z)):
        value = z[k] - centre[k]
        total += value * (sums[-2] * value - 2 * sums[k])
    return float(total)


@compiled
def _add_labelled(Z: NDArray[Any], centre: Floats, labels: Indices, sums: Floats) -> None:
    for row in range(len(labels)):
        if labels[row] >= 0:
            _add(Z[row], centre, 1.0, sums[labels[row]])


@compiled
def _first_guess(
    Z: NDArray[Any], centre: Floats, layout: tuple[Indices, ...], sums: Floats
) -> Indices:
    """Assign by mean distance to the faces of the name's other bags, each bag counting once."""
    rows, row_start, names, name_start = layout
    labels = np.full(len(Z), -1, np.intp)
    everyone = np.zeros(sums.shape[1])
    for bag in range(len(row_start) - 1):
        faces = rows[row_start[bag] : row_start[bag + 1]]
        for row in faces:
            _add(Z[row], centre, 1 / len(Z), everyone)
            for name in names[name_start[bag] : name_start[bag + 1]]:
                _add(Z[row], centre, 1 / len(faces), sums[name])
    for bag in range(len(row_start) - 1):
        faces = rows[row_start[bag] : row_start[bag + 1]]
        listed = names[name_start[bag] : name_start[bag + 1]]
        gain = np.zeros((len(faces), len(listed)))
        for j, name in enumerate(listed):
            others = sums[name] + everyone
            for row in faces:
                _add(Z[row], centre, -1 / len(faces), others)
            for i, row in enumerate(faces):
                distance = _total_distance(Z[row], centre, others) / others[-2]
                typical = _total_distance(Z[row], centre, everyone)
                gain[i, j] = (typical + 1e-300) / (distance + typical + 1e-300)
        for i, j in enumerate(best_assignment(gain)):
            if j >= 0:
                labels[faces[i]] = listed[j]
    return labels


@compiled
def _sweep(
    Z: NDArray[Any],
    centre: Floats,
    layout: tuple[Indices, ...],
    bias: float,
    labels: Indices,
    sums: Floats,
    margins: Floats,
) -> bool:
    rows, row_start, names, name_start = layout
    changed = False
    for bag in range(len(row_start) - 1):
        faces = rows[row_start[bag] : row_start[bag + 1]]
        listed = names[name_start[bag] : name_start[bag + 1]]
        for row in faces:
            if labels[row] >= 0:
                _add(Z[row], centre, -1.0, sums[labels[row]])
        gain = np.empty((len(faces), len(listed)))
        current = np.full(len(faces), -1, np.intp)
        for i, row in enumerate(faces):
            for j, name in enumerate(listed):
                distance = _total_distance(Z[row], centre, sums[name])
                gain[i, j] = bias + 2 * (bias * sums[name, -2] - distance)
                if labels[row] == name:
                    current[i] = j
        best = best_assignment(gain)
        improvement = size = 0.0
        for i in range(len(faces)):
            new = gain[i, best[i]] if best[i] >= 0 else 0.0
            old = gain[i, current[i]] if current[i] >= 0 else 0.0
            improvement += new - old
            size += abs(new) + abs(old)
        if improvement > RELATIVE_TOLERANCE * size:
            current, changed = best, True
        for i, row in enumerate(faces):
            labels[row], margins[row] = -1, 0.0
            if current[i] >= 0:
                labels[row], margins[row] = listed[current[i]], gain[i, current[i]]
                _add(Z[row], centre, 1.0, sums[labels[row]])
    return changed
