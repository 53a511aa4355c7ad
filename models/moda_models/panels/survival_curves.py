"""Kaplan and Meier's estimate of the share of patients without the event."""

import numpy as np

from moda_models.arrays import Flags, Floats, Integers


def kaplan_meier(time: Floats, event: Flags, moments: Floats) -> tuple[Floats, Integers]:
    """At each of the `moments`: that share, which is NaN once nobody is followed, and the patients still at risk."""
    times, events = np.unique(time[event], return_counts=True)
    ordered = np.sort(time)
    shares = np.append(1, np.cumprod(1 - events / (len(time) - np.searchsorted(ordered, times))))
    at_risk = len(time) - np.searchsorted(ordered, moments)
    share = shares[np.searchsorted(times, moments, "right")]
    return np.where((at_risk > 0) | (share == 0), share, np.nan), at_risk
