"""The arrays that the models take and give."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]

_CELLS_AT_ONCE = 1_000_000
_NEGLIGIBLE = 1e-9


def column_blocks(rows: int, columns: int) -> list[slice]:
    """Parts of a matrix so small that what is computed from one needs little memory."""
    step = max(1, _CELLS_AT_ONCE // max(rows, 1))
    return [slice(first, first + step) for first in range(0, max(columns, 1), step)]


def centred(values: Floats) -> Floats:
    """Each column about the mean of the values that it has, with zero where one is missing."""
    missing = np.isnan(values)
    if not missing.any():
        return np.asarray(values - values.mean(axis=0))
    return np.where(missing, 0, values - np.nansum(values, axis=0) / (~missing).sum(axis=0).clip(1))


def places_in_groups(groups: Integers) -> Integers:
    """For sorted group numbers, each one's place within its group, from zero."""
    return np.asarray(np.arange(len(groups)) - np.searchsorted(groups, groups))


def orthonormal_basis(terms: Floats) -> Floats:
    """Orthonormal columns that span the terms."""
    if not terms.size:
        return np.zeros((len(terms), 0))
    vectors, sizes, _ = np.linalg.svd(terms.astype(float), full_matrices=False)
    return vectors[:, sizes > _NEGLIGIBLE * max(sizes.max(), 1)]
