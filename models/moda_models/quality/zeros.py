"""Whether the zeros of logged values are measurements, or stand for missing ones."""

import numpy as np

from moda_models.arrays import Floats, Integers
from moda_models.importance.scaling import as_log2
from moda_models.quality.profiles import column_means

_MOST_FEATURES = 2000
# In log2 units. One read in a shallow library can be 3 or 4 on the scale of log2(CPM + 1).
_WIDE_GAP, _NARROW_GAP = 5.0, 1.5
_DEVIATIONS = 6


def zeros_are_missing(values: Floats, scale: str, groups: Integers, *, can_be_silent: bool) -> bool:
    """True if most features with a zero have no other value anywhere near it.

    True zeros, as in log2(x + 1) of counts, are the end of a range that runs down to them. Where features
    `can_be_silent`, as genes can, one that is zero throughout a group is no sign of a gap.
    """
    is_zero, is_measured = values == 0, np.abs(values) > 0
    telling = is_zero.any(axis=0) & is_measured.any(axis=0)
    if can_be_silent:
        for group in np.unique(groups):
            telling &= is_measured[groups == group].any(axis=0)
    if not len(chosen := np.flatnonzero(telling)):
        return False
    chosen = chosen[:: -(-len(chosen) // _MOST_FEATURES)]
    logs = np.where(is_measured[:, chosen], as_log2(values[:, chosen], scale), np.nan)
    gap = np.median(np.nanmin(np.abs(logs), axis=0))
    # A feature that is mostly zero has too few other values to show how they scatter.
    mostly_measured = logs[:, is_measured[:, chosen].mean(axis=0) >= 0.5]
    deviations = np.sqrt(column_means((mostly_measured - column_means(mostly_measured)) ** 2))
    scatter = np.median(deviations) if len(deviations) else np.inf
    return bool(gap > min(_WIDE_GAP, max(_NARROW_GAP, _DEVIATIONS * scatter)))
