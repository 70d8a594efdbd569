"""The loss's parts for a list of pairs of bags."""

from mildml.arrays import Floats, Indices
from mildml.learning.objective.compiled.logistic import vectorised


@vectorised
def select_faces(
    Z: Floats, rows: Indices, row_start: Indices, pairs: Indices, faces: Indices, least: Floats
) -> None:
    """Equation 4: write each pair's two closest rows to ``faces``, their distance to ``least``."""
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        first = True
        for p in range(row_start[one], row_start[one + 1]):
            for q in range(row_start[other], row_start[other + 1]):
                i, j = rows[p], rows[q]
                distance = Z.dtype.type(0)
                for column in range(Z.shape[1]):
                    difference = Z[i, column] - Z[j, column]
                    distance += difference * difference
                if first or distance < least[pair]:
                    least[pair], faces[pair, 0], faces[pair, 1] = distance, i, j
                    first = False


@vectorised
def gather_gradient(
    Z: Floats, faces: Indices, slopes: Floats, ends: Indices, top: int, gradient: Floats
) -> None:
    """Add half the gradient in the rows of Z from ``top`` on, from the pairs with an end there.

    An end is a place in ``faces.ravel()``.
    """
    for end in ends:
        pair, side = end >> 1, end & 1
        i, j, slope = faces[pair, side], faces[pair, 1 - side], slopes[pair]
        if slope != 0 and top <= i < top + len(gradient):
            for column in range(Z.shape[1]):
                gradient[i - top, column] += slope * (Z[i, column] - Z[j, column])
