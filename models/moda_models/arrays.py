"""The arrays that the models take and give."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_CELLS_AT_ONCE = 1_000_000


def column_blocks(rows: int, columns: int) -> list[slice]:
    """Parts of a matrix so small that what is computed from one needs little memory."""
    step = max(1, _CELLS_AT_ONCE // max(rows, 1))
    return [slice(first, first + step) for first in range(0, max(columns, 1), step)]
