"""Whether values look like the scale that they are said to be on."""

import numpy as np
from numpy.typing import NDArray

from moda_loaders.errors import InputError

_LARGEST_LOGARITHM = 64
_LARGEST_LOG10 = 15
_ENOUGH_FEATURES = 30


def guess_scale(values: NDArray[np.float64]) -> str:
    """The likeliest scale of samples x features."""
    known = values[~np.isnan(values)]
    if known.max() > _LARGEST_LOGARITHM:
        return "counts" if known.min() >= 0 and np.mean(known % 0.5 == 0) > 0.7 else "linear"
    if _is_z_scored(values):
        return "standardised"
    if known.min() < 0:
        return "log_ratio" if abs(np.median(known)) < 1 else "log2"
    return "log2" if _is_compressed(known) else "linear"


def check_scale(values: NDArray[np.float64], scale: str, setting: str) -> None:
    """Refuse values that contradict their scale. `setting` says where it was stated."""
    least, most, many = np.nanmin(values), np.nanmax(values), values.shape[1] >= _ENOUGH_FEATURES
    # Array intensities dip below zero once their background is taken off.
    if least < 0 and (scale == "counts" or (scale == "linear" and most <= _LARGEST_LOGARITHM)):
        cause = f"it has negative values ({least:g})"
    elif scale == "counts" and most < _LARGEST_LOGARITHM:
        cause = f"its largest value is only {most:g}"
    elif scale == "linear" and many and most <= _LARGEST_LOGARITHM and _is_compressed(values[~np.isnan(values)]):
        cause = f"its values end at {most:g} with no long tail, as logarithms do"
    elif scale not in ("counts", "linear") and most > (_LARGEST_LOG10 if scale == "log10" else _LARGEST_LOGARITHM):
        cause = f"its values reach {most:g}"
    elif scale in ("log_ratio", "standardised") and abs(np.nanmedian(values)) > 2:
        cause = f"its values centre on {np.nanmedian(values):.3g}, not near zero"
    elif scale in ("log2", "log10") and many and _is_z_scored(values):
        cause = "every feature has a mean of 0 and a standard deviation of 1"
    else:
        return
    raise InputError(
        f"{setting} is '{scale}', but {cause}; set the true scale, which looks like '{guess_scale(values)}'."
    )


def _is_compressed(known: NDArray[np.float64]) -> bool:
    return bool(8 < known.max() < 3.5 * np.quantile(known[known != 0], 0.9))


def _is_z_scored(values: NDArray[np.float64]) -> bool:
    masked = np.ma.masked_invalid(values[:, :2000])
    return bool(np.mean((abs(masked.mean(axis=0)) < 0.05) & (abs(masked.std(axis=0) - 1) < 0.06)) > 0.9)
