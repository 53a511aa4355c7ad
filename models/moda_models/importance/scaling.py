"""Measurements onto a log scale on which samples are comparable."""

import numpy as np

from moda_models.arrays import Floats

_LEAST_COUNT = 10
_LEAST_SAMPLES = 3


def to_log_scale(values: Floats, scale: str) -> Floats:
    """Samples x features on a log2 scale; values that already are on one, or are standardised, stay as they are.

    Counts and linear values are divided by each sample's median ratio to a typical sample, which one dominant
    feature cannot move. A gene that reaches 10 counts in fewer than 3 samples is not measured, and becomes NaN.
    """
    if scale not in ("counts", "linear"):
        return values
    if scale == "counts":
        values = np.where((values >= _LEAST_COUNT).sum(axis=0) >= _LEAST_SAMPLES, values, np.nan)
    positive = np.ma.masked_where(~(values > 0), values)
    if not positive.count():
        return np.full_like(values, np.nan)
    logs = np.ma.log2(positive)
    common = logs[:, logs.count(axis=0) >= np.median(logs.count(axis=0))]
    sizes = np.exp2(np.ma.median(common - common.mean(axis=0), axis=1).filled(0))  # type: ignore[no-untyped-call]
    normalised: Floats = values / sizes[:, None]
    if scale == "counts":
        return np.log2(normalised + 1)
    # A zero is below detection: half of the feature's least detected value stands in for it.
    floor = (positive / sizes[:, None]).min(axis=0).filled(np.nan) / 2
    logarithms: Floats = np.log2(np.maximum(normalised, floor))
    return logarithms
