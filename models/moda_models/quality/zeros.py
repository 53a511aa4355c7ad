"""Whether the zeros of logged values are measurements, or stand for missing ones."""

import numpy as np

from moda_models.arrays import Floats, Integers
from moda_models.importance.scaling import as_log2
from moda_models.quality.profiles import column_means

_MOST_FEATURES = 2000
# In log2 units. One read in a shallow library can be 3 or 4 on the scale of log2(CPM + 1).
_WIDE_GAP_IN_RNA, _WIDE_GAP, _NARROW_GAP = 5.0, 3.0, 1.5
_SWITCHED_SHARE, _HIGHEST_SWITCHED = 0.05, 14
_DEVIATIONS = 6


def zeros_are_missing(values: Floats, scale: str, groups: Integers, *, can_be_silent: bool) -> bool:
    """True if a quarter of the features with a zero have no other value anywhere near it.

    True zeros, as in log2(x + 1) of counts, are the end of a range that runs down to them. Where features
    `can_be_silent`, as genes can, neither one that is zero throughout a group nor a few that are either on or off
    (those of the Y chromosome, say) are a sign of a gap.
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
    gap = np.quantile(np.nanmin(np.abs(logs), axis=0), 0.75)
    if can_be_silent and telling.mean() < _SWITCHED_SHARE:
        return bool(gap > _HIGHEST_SWITCHED)
    # A feature that is mostly zero has too few other values to show how they scatter.
    mostly_measured = logs[:, is_measured[:, chosen].mean(axis=0) >= 0.5]
    deviations = np.sqrt(column_means((mostly_measured - column_means(mostly_measured)) ** 2))
    scatter = np.median(deviations) if len(deviations) else np.inf
    wide = _WIDE_GAP_IN_RNA if can_be_silent else _WIDE_GAP
    return bool(gap > min(wide, max(_NARROW_GAP, _DEVIATIONS * scatter)))
