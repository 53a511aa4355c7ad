"""Ranks, which put unlike measures on one scale, and the false discovery rate."""

import numpy as np

from moda_models.arrays import Floats


def percentiles(values: Floats) -> Floats:
    """Each value's rank as a share strictly between 0 and 1. Ties share their mean rank; NaN stays NaN."""
    ordered = np.sort(values[~np.isnan(values)])
    ranks = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2
    return np.where(np.isnan(values), np.nan, ranks / max(len(ordered), 1))


def false_discovery_rates(p_values: Floats) -> Floats:
    """Benjamini-Hochberg q-values. NaN means untested: it stays NaN and does not count."""
    order = np.argsort(p_values, kind="stable")[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    rates = np.full(len(p_values), np.nan)
    rates[order] = np.minimum.accumulate(adjusted[::-1])[::-1].clip(max=1)
    return rates


def empirical_discovery_rates(p_values: Floats, shuffled: list[Floats]) -> Floats:
    """q-values from the p-values of analyses of shuffled data: as small ones per shuffle, over those found."""
    by_chance = (1 + np.searchsorted(np.sort(np.concatenate(shuffled)), p_values, "right")) / (1 + len(shuffled))
    tested = ~np.isnan(p_values)
    return false_discovery_rates(np.where(tested, by_chance / max(tested.sum(), 1), np.nan))
