"""From a model's output to claims that hold as often as they say, by its errors on molecules that it never saw."""

from typing import NamedTuple

import numpy as np
from scipy.special import erf

from moda_models.arrays import Flags, Floats
from moda_models.skill.verdict import hit_rates

COVERAGE = 0.9
_LEAST_SLOPE, _MOST_SLOPE, _SLOPE_DEVIATION = 0.05, 3, 0.4


class Forecast(NamedTuple):
    """A row per molecule."""

    value: Floats
    size: Floats  # the expected size of the value, which is larger where the value is less sure
    hit_rate: Floats
    direction_probability: Floats
    change: Floats
    low: Floats
    high: Floats


class Observed(NamedTuple):
    """What the study saw in the `judges`, a mask of the rows: their statistic, and their change in its own unit."""

    judges: Flags
    values: Floats
    changes: Floats


def forecast(mean: Floats, scale: Floats, error: Floats, seen: Observed) -> Forecast:
    """For each molecule's predicted `mean`, the `scale` of its error, and the standard `error` that it would have.

    The interval is a conformal one (Lei et al. 2018): as wide, in units of each molecule's scale, as 90% of the
    judges' errors.
    """
    judges = seen.judges
    value = _rescaled(mean, seen)
    misses = np.abs(seen.values - value[judges]) / scale[judges]
    size = _expected_size(value, scale * np.sqrt(np.mean(misses**2)))
    # An error is as likely to go one way as the other, so half of those that outweigh the value reverse its sign.
    outweighing = 1 - np.searchsorted(np.sort(misses), np.abs(value) / scale) / (len(misses) + 1)
    change, width = value * error, scale * error
    margin = width * _conformal_quantile(np.abs(seen.changes - change[judges]) / width[judges])
    rates = hit_rates(np.abs(seen.values), size[judges], size)
    return Forecast(value, size, rates, 1 - outweighing / 2, change, change - margin, change + margin)


def _rescaled(mean: Floats, seen: Observed) -> Floats:
    """Shrunk or stretched to fit the judges, so that where nothing can be predicted, little is."""
    centre = mean[seen.judges].mean()
    offsets = mean[seen.judges] - centre
    # A few judges give a noisy slope, so it is drawn towards 1.
    prior = np.mean((seen.values - mean[seen.judges]) ** 2) / _SLOPE_DEVIATION**2 + 1e-12
    slope = np.clip((offsets @ seen.values + prior) / (offsets @ offsets + prior), _LEAST_SLOPE, _MOST_SLOPE)
    return np.asarray(centre + slope * (mean - centre))


def _expected_size(mean: Floats, deviation: Floats) -> Floats:
    """The mean of a folded normal distribution."""
    ratio = mean / np.maximum(deviation, 1e-12) / np.sqrt(2)
    return np.asarray(deviation * np.sqrt(2 / np.pi) * np.exp(-(ratio**2)) + mean * erf(ratio))


def _conformal_quantile(misses: Floats) -> float:
    ordered = np.sort(misses[np.isfinite(misses)])
    return (
        float(ordered[min(int(np.ceil(COVERAGE * (len(ordered) + 1))), len(ordered)) - 1]) if len(ordered) else np.nan
    )
