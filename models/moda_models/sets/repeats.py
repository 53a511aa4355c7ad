"""Which sets say again what a better one says."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers
from moda_models.sets.membership import sizes_of

_SETS_AT_ONCE = 500

# From the members that two sets share, and the sizes of the better and the worse one.
Likeness = Callable[[Floats, Integers, Integers], Floats]


def jaccard(shared: Floats, first: Integers, second: Integers) -> Floats:
    return np.asarray(shared / (first + second - shared))


def share_of_smaller(shared: Floats, first: Integers, second: Integers) -> Floats:
    return np.asarray(shared / np.minimum(first, second))


def representatives(
    sets: csr_array, likeness: Likeness, least: float, agrees: Callable[[int, Integers], Flags] | None = None
) -> Integers:
    """For sets that come best first, the row that stands for each: its own, or that of the first one kept that is at
    `least` so like it, and that `agrees` with it."""
    sizes, standing = sizes_of(sets), np.arange(sets.shape[0])
    for start in range(0, len(sizes), _SETS_AT_ONCE):
        # Sets that are already spoken for need not be compared again.
        rest = start + np.flatnonzero(standing[start:] >= start)
        block = rest[rest < start + _SETS_AT_ONCE]
        shared = (sets[block] @ csr_array(sets[rest].T)).tocoo()
        better, worse = block[shared.row], rest[shared.col]
        is_alike = (better < worse) & (likeness(shared.data, sizes[better], sizes[worse]) >= least)
        rows, firsts = np.unique(better[is_alike], return_index=True)
        for row, others in zip(rows.tolist(), np.split(worse[is_alike], firsts[1:]), strict=False):
            if standing[row] == row:
                others = others[standing[others] == others]
                standing[others[agrees(row, others)] if agrees else others] = row
    return standing


def without_near_copies(sets: csr_array, least: float) -> csr_array:
    """The larger of any two sets whose Jaccard index is at `least` this."""
    sets = sets[np.argsort(-sizes_of(sets), kind="stable")]
    return csr_array(sets[np.unique(representatives(sets, jaccard, least))])
