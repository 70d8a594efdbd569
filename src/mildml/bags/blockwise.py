"""Work done block by block, so that no large temporary exists."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK_ROWS = 2048


def by_blocks(function: Callable[[Any], NDArray[Any]], rows: NDArray[Any]) -> NDArray[Any]:
    """``function(rows)``, for a function that treats each row alone."""
    first = function(rows[:BLOCK_ROWS])
    result = np.empty((len(rows), *first.shape[1:]), first.dtype)
    result[:BLOCK_ROWS] = first
    for start in range(BLOCK_ROWS, len(rows), BLOCK_ROWS):
        result[start : start + BLOCK_ROWS] = function(rows[start : start + BLOCK_ROWS])
    return result
