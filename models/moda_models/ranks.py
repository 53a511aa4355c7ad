"""Ranks, which put unlike measures on one scale, and the false discovery rate.

`scipy.stats` has both, and the tests compare with it. It is not used here because it is slow to import, and training,
detection and opening an older run need nothing else from it.
"""

import numpy as np
import pandas as pd

from moda_models.arrays import Floats


def percentiles(values: Floats) -> Floats:
    """(rank - 1/2) / n, which lies strictly between 0 and 1. Ties share their mean rank; NaN stays NaN.

    Each column of a matrix is ranked on its own.
    """
    ranks = pd.DataFrame(values).rank()
    return np.asarray((ranks.to_numpy() - 0.5) / np.maximum(ranks.count().to_numpy(), 1)).reshape(np.shape(values))


def normal_scores(values: Floats) -> Floats:
    """The normal quantiles of the `percentiles`."""
    from scipy.special import ndtri

    return np.asarray(ndtri(percentiles(values)))


def false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini-Hochberg q-values: of m sorted p-values, q_i is the least m p_j / j over j >= i.

    NaN means untested: it stays NaN and does not count.
    """
    order = np.argsort(p_values, kind="stable")[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    rates = np.full(len(p_values), np.nan)
    rates[order] = np.minimum.accumulate(adjusted[::-1])[::-1].clip(max=1)
    return rates


def empirical_discovery_rates(p_values: Floats, shuffled: list[Floats]) -> Floats:
    """q-values from the p-values of analyses of shuffled data: as small ones per shuffle, over those found."""
    by_chance = (1 + np.searchsorted(np.sort(np.concatenate(shuffled)), p_values, "right")) / (1 + len(shuffled))
    tested = ~np.isnan(p_values)
    return false_discovery_rates(np.where(tested, by_chance / max(int(tested.sum()), 1), np.nan))
