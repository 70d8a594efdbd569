"""The faces that best explain why a face was given to a person."""

import numpy as np
from numpy.typing import NDArray

from mildml.naming.neighbours import nearest, unit_length

# At this cosine two faces are one picture saved twice, which shows the reader nothing new.
COPY_SIMILARITY = 0.97
CONSIDERED_PER_SHOWN = 8


def supporting_faces(
    vector: NDArray[np.floating],
    others: NDArray[np.floating],
    count: int = 4,
    *,
    confidence: NDArray[np.floating] | None = None,
) -> list[tuple[int, float]]:
    """Choose up to `count` of a person's `others` as (row, cosine), best first.

    A face supports the more, the more it resembles `vector` and the higher its own `confidence`.
    Copies of `vector`, or of a face already chosen, come last.
    """
    if len(others) == 0:
        return []
    face, faces = unit_length(vector[None]), unit_length(others)
    weighted = faces if confidence is None else faces * confidence[:, None]
    chosen: list[int] = []
    copies: list[int] = []
    for row in nearest(weighted, face, count * CONSIDERED_PER_SHOWN)[0][0].tolist():
        seen = np.vstack([face, faces[chosen]])
        (copies if (seen @ faces[row]).max() >= COPY_SIMILARITY else chosen).append(row)
    return [(row, float(faces[row] @ face[0])) for row in (chosen + copies)[:count]]
