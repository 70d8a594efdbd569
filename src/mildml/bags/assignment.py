"""The best way to pair one bag's faces with its names."""

import numpy as np

from mildml.arrays import Floats, Indices
from mildml.compiling import compiled


@compiled
def best_assignment(gain: Floats) -> Indices:
    """Each row's column, or -1, in the one-to-one pairing with the largest total gain.

    Leaving a row out gains 0. This is the Hungarian method by shortest augmenting paths, compiled
    so that loops over a million bags can call it.
    """
    n_rows, n_columns = gain.shape
    # Column n_columns + i stands for leaving row i out.
    width = n_columns + n_rows
    chosen = np.full(n_rows, -1, np.intp)
    owner = np.full(width, -1, np.intp)
    row_price = np.zeros(n_rows)
    column_price = np.zeros(width)
    reached_from = np.zeros(width, np.intp)
    for new_row in range(n_rows):
        distance = np.full(width, np.inf)
        settled = np.zeros(width, np.bool_)
        row, column, travelled = new_row, -1, 0.0
        while row >= 0:
            for step in range(n_columns + 1):
                j = step if step < n_columns else n_columns + row
                cost = -gain[row, j] if step < n_columns else 0.0
                length = travelled + cost - row_price[row] - column_price[j]
                if not settled[j] and length < distance[j]:
                    distance[j], reached_from[j] = length, row
            travelled = np.inf
            for j in range(width):
                if not settled[j] and distance[j] < travelled:
                    travelled, column = distance[j], j
            settled[column] = True
            row = owner[column]
        row_price[new_row] += travelled
        for j in range(width):
            if settled[j] and j != column:
                row_price[owner[j]] += travelled - distance[j]
                column_price[j] -= travelled - distance[j]
        while column >= 0:
            row = reached_from[column]
            owner[column] = row
            chosen[row], column = column, chosen[row]
    for row in range(n_rows):
        if chosen[row] >= n_columns:
            chosen[row] = -1
    return chosen
