"""Measurements onto a log scale on which samples are comparable."""

import warnings

import numpy as np

from moda_models.arrays import Flags, Floats

LEAST_COUNT = 10
_LEAST_SAMPLES = 2
_LEAST_AT_FLOOR = 3


def as_log2(values: Floats, scale: str) -> Floats:
    """A copy in log2 units, with NaN for a linear value of zero or less. Standardised values stay as they are."""
    if scale in ("counts", "linear"):
        logs = np.where(values > 0, values, np.nan)
        return np.log2(logs, out=logs)
    return values * (np.log2(10) if scale == "log10" else 1)


def to_log_scale(
    values: Floats, *, scale: str, normalise: str, impute: str, zero_is_missing: bool, standards: Flags
) -> tuple[Floats, Flags]:
    """Samples x features, normalised, on a log2 scale or the standardised one that they came in; and which were
    missing.

    Internal standards, and genes that reach 10 counts in fewer than 2 samples, become NaN.
    """
    is_linear = scale in ("counts", "linear")
    unused = standards | (scale == "counts" and (values >= LEAST_COUNT).sum(axis=0) < _LEAST_SAMPLES)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a feature may have no value at all
        logs = as_log2(values, scale)
        judges = standards if normalise == "standards" else ~unused
        if scale == "counts" or normalise == "none":
            logs -= (offsets := _offsets(logs, judges, normalise)[:, None])
        else:
            logs = _normalised_above_floors(logs, judges, normalise)
        if scale == "counts":
            np.log2(np.add(np.divide(values, np.exp2(offsets), out=logs), 1, out=logs), out=logs)
        elif is_linear and not zero_is_missing:
            # A zero is below detection: half of the feature's least detected value stands in for it.
            logs = np.where(values <= 0, np.nanmin(logs, axis=0) - 1, logs)
        logs[:, unused] = np.nan
        missing = np.isnan(logs)
        if impute != "none":
            logs = np.where(
                missing, np.nanmedian(logs, axis=0) if impute == "median" else np.nanmin(logs, axis=0) - 1, logs
            )
    return logs, missing


def _normalised_above_floors(logs: Floats, judges: Flags, normalise: str) -> Floats:
    """A least value that several samples share was filled in for "not detected", and stays one value.

    Scaled with its sample, it would mirror the scaling: a drug that nobody took would differ between the groups.
    """
    floors = np.nanmin(logs, axis=0)
    at_floor = logs == floors
    at_floor &= at_floor.sum(axis=0) >= _LEAST_AT_FLOOR
    # A standard is the same in every sample that needs no scaling.
    at_floor[:, judges] &= normalise != "standards"
    detected = np.where(at_floor, np.nan, logs)
    detected -= _offsets(detected, judges, normalise)[:, None]
    return np.where(at_floor, np.fmin(floors, np.nanmin(detected, axis=0)), detected)


def _offsets(logs: Floats, used: Flags, normalise: str) -> Floats:
    """What to take off each sample's log values, judged by the `used` features."""
    if normalise == "none" or not used.any():
        return np.zeros(len(logs))
    if normalise == "total":
        offsets = np.log2([np.nansum(np.exp2(sample[used])) for sample in logs])
    elif normalise == "median":
        offsets = np.array([np.nanmedian(sample[used]) for sample in logs])
    else:
        # The typical ratio to a typical sample, which one dominant feature cannot move. Features that are often
        # missing are left out, since they are seen only where they are high.
        present = ~np.isnan(logs)
        seen = present.sum(axis=0)
        common = used & (seen >= np.median(seen[used]))
        typical = logs.sum(axis=0, where=present)[common] / seen[common]
        offsets = np.array([np.nanmedian(sample[common] - typical) for sample in logs])
    centred: Floats = np.nan_to_num(offsets - np.nanmean(np.where(np.isfinite(offsets), offsets, np.nan)), neginf=0)
    return centred


def missing_mostly_in(missing: Flags, group: Flags, other: Flags) -> Flags:
    """The features whose missing share is at least a half higher in `group` than in `other`.

    That may be the strongest change of all, yet a test of the values that are there cannot see it.
    """
    lopsided: Flags = missing[group].mean(axis=0) - missing[other].mean(axis=0) >= 0.5
    return lopsided
