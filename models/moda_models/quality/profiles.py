"""Each sample's values for a spread of well-measured features, by which samples are compared with each other."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from moda_models.arrays import Flags, Floats
from moda_models.importance.scaling import LEAST_COUNT, as_log2

_MOST_FEATURES = 1000


@dataclass(frozen=True)
class Profiles:
    """Samples x features in log2 units, NaN where nothing was detected."""

    logs: Floats

    @classmethod
    def of(cls, values: Floats, scale: str) -> Self:
        """Evenly spaced features, among those that half of the samples have."""
        is_centred = scale in ("log_ratio", "standardised")

        def detected(part: Floats) -> Flags:
            return ~np.isnan(part) if is_centred else (part > 0) | (part < 0)

        seen = np.count_nonzero(values >= LEAST_COUNT if scale == "counts" else detected(values), axis=0)
        usual = np.flatnonzero(2 * seen >= len(values))
        chosen = values[:, usual[:: max(1, -(-len(usual) // _MOST_FEATURES))]]
        return cls(np.where(detected(chosen), as_log2(chosen, scale), np.nan))

    @property
    def features(self) -> int:
        return int(self.logs.shape[1])

    def offsets(self) -> Floats:
        """How far each sample lies above a typical one: the median over features, so that changes do not move it."""
        return np.nan_to_num(row_quantiles(self.logs - column_means(self.logs), 0.5))

    def centred(self) -> Floats:
        return self.logs - self.offsets()[:, None]

    def only(self, samples: Flags) -> Self:
        return type(self)(self.logs[samples])


def column_means(values: Floats) -> Floats:
    """Over the values that are there; NaN, and no warning, for a column without any."""
    present = ~np.isnan(values)
    counts = present.sum(axis=0)
    return np.asarray(values.sum(axis=0, where=present) / np.where(counts, counts, np.nan))


def row_quantiles(values: Floats, share: float) -> Floats:
    """The lower quantile of the values that each row has. Many times faster than `np.nanquantile`."""
    if not values.shape[1]:
        return np.full(len(values), np.nan)
    places = ((~np.isnan(values)).sum(axis=1) - 1) * share
    return np.asarray(np.sort(values, axis=1)[np.arange(len(values)), places.astype(int)])


def robust_deviation(values: Floats) -> float:
    """The median absolute deviation, scaled to be the standard deviation of normal values."""
    return float(1.4826 * np.median(np.abs(values - np.median(values))))
