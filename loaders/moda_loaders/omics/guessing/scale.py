"""The scales that a table's values could be on."""

import numpy as np
from numpy.typing import NDArray

from moda_loaders.omics.quantities import is_count
from moda_loaders.omics.scales import guess_scale

MEANINGS = {
    "counts": "read counts",
    "linear": "intensities, concentrations or TPM, not logged",
    "log2": "logarithms to base 2",
    "log10": "logarithms to base 10",
    "log_ratio": "logged ratios to a reference, as from two-colour arrays",
    "standardised": "z-scores",
}

# As log10, larger values would be more reads, or a higher intensity, than any instrument gives.
_LARGEST_LOG10 = {"rna": 7.5, "other": 12}
_LARGEST_LOG2 = 42
_LARGEST_LOGARITHM = 64
_ENOUGH_FEATURES = 30


def possible_scales(values: NDArray[np.float64], quantity: str, *, is_rna: bool) -> tuple[str, ...]:
    """One scale where samples x features, or their name, show it clearly, and otherwise each that they could be on."""
    likeliest, known = guess_scale(values), values[~np.isnan(values)]
    if likeliest == "standardised":
        return (likeliest,)
    if known.max() > _LARGEST_LOGARITHM:
        # Salmon shares reads out in fractions, while a TPM that was rounded is still no count.
        by_name = quantity and ("counts" if is_count(quantity) else "linear" if quantity in ("TPM", "FPKM") else "")
        return ((by_name or likeliest) if is_rna else "linear",)
    if quantity.upper() == "NPX":
        return ("log2",)

    may_be_log10 = np.abs(known).max() <= _LARGEST_LOG10["rna" if is_rna else "other"]
    logged = ("log2", "log10") if may_be_log10 else ("log2",)
    means, spreads = _means_and_spreads(values)
    if known.min() < 0:
        # Ratios centre on zero in every feature, while logged amounts differ from one feature to the next.
        if likeliest != "log_ratio" or (len(means) and means.std() > 1.5):
            return logged
        return ("log_ratio",) if is_rna else (*logged, "log_ratio", "standardised")

    if np.all(known % 1 == 0):
        return ("linear",)
    if likeliest == "linear":
        has_long_tail = known.max() > 3.5 * np.quantile(known, 0.9)
        return ("linear",) if has_long_tail and len(means) >= _ENOUGH_FEATURES else ("linear", *logged)
    # A few concentrations can all be small by chance.
    may_be_linear = len(means) < _ENOUGH_FEATURES and _spread_grows_with_mean(means, spreads)
    return (*logged, "linear") if may_be_linear or known.max() > _LARGEST_LOG2 else logged


def _means_and_spreads(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    measured = values[:, (~np.isnan(values)).sum(axis=0) > 1]
    return np.nanmean(measured, axis=0), np.nanstd(measured, axis=0)


def _spread_grows_with_mean(means: NDArray[np.float64], spreads: NDArray[np.float64]) -> bool:
    """It does so in proportion before logarithms are taken, and hardly after. Features near zero do in both."""
    usable = (means > 1) & (spreads > 0)
    if len(set(means[usable])) < 3:
        return True
    if means[usable].max() < 2 * means[usable].min():
        # Features of one size show no trend, but logarithms vary by a small part of their size.
        return bool(np.median(spreads[usable] / means[usable]) > 0.15)
    log_means, log_spreads = np.log(means[usable]), np.log(spreads[usable])
    covariance = np.cov(log_means, log_spreads)
    return bool(
        covariance[0, 1] > 0.6 * covariance[0, 0] and covariance[0, 1] ** 2 > 0.3 * covariance.diagonal().prod()
    )
