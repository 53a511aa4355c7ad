"""Two groups of samples, and the t-test between them under true or shuffled labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from moda_models.arrays import Flags, Floats

LEAST_PER_GROUP = 3


class Difference(NamedTuple):
    """Case minus reference, per labelling and feature. NaN where a feature cannot be tested."""

    mean: Floats
    t: Floats
    freedom: Floats


@dataclass(frozen=True)
class Comparison:
    """Samples x features for a case and a reference group, NaN where missing. If paired, their rows match."""

    case: Floats
    reference: Floats
    paired: bool

    def true_labels(self) -> Flags:
        """One labelling. Paired, a label says that a pair is the right way round; unpaired, that a sample is a case."""
        units = len(self.case) + (0 if self.paired else len(self.reference))
        return (np.arange(units) < len(self.case))[None, :]

    def shuffled_labels(self, draws: Floats) -> Flags:
        """A labelling for each row of uniform random numbers, which has one per pair or sample."""
        if self.paired:
            return draws < 0.5
        labels: Flags = draws.argsort(axis=1).argsort(axis=1) < len(self.case)
        return labels

    def difference(self, labels: Flags) -> Difference:
        """The paired t-test, or Welch's, for each labelling."""
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.paired:
                gaps = self.case - self.reference
                count = np.count_nonzero(~np.isnan(gaps), axis=0).astype(float)
                gaps = np.nan_to_num(gaps)
                mean, error = _mean_and_error(count, (2.0 * labels - 1) @ gaps, np.square(gaps).sum(axis=0))
                freedom = np.broadcast_to(count - 1, mean.shape)
            else:
                values = np.vstack([self.case, self.reference])
                present = ~np.isnan(values)
                values = np.nan_to_num(values - np.nansum(values, axis=0) / present.sum(axis=0))
                powers = (present.astype(float), values, np.square(values))
                case = [labels.astype(float) @ power for power in powers]
                reference = [power.sum(axis=0) - part for power, part in zip(powers, case, strict=True)]
                (first, first_error), (second, second_error) = _mean_and_error(*case), _mean_and_error(*reference)
                mean, error = first - second, first_error + second_error
                freedom = error**2 / (first_error**2 / (case[0] - 1) + second_error**2 / (reference[0] - 1))
            t = np.where(error > 1e-12 * (1 + mean**2), mean / np.sqrt(error), np.nan)
        return Difference(mean, t, freedom)

    def test(self) -> tuple[Floats, Floats, Floats]:
        """Each feature's mean difference, t and two-sided p."""
        mean, t, freedom = (row[0] for row in self.difference(self.true_labels()))
        return mean, t, 2 * stdtr(freedom, -np.abs(t))

    def pooled_deviation(self) -> Floats:
        """Each feature's standard deviation within the groups."""
        variances = [
            np.ma.masked_invalid(group).var(axis=0, ddof=1).filled(np.nan) for group in (self.case, self.reference)
        ]
        deviation: Floats = np.sqrt(np.mean(variances, axis=0))
        return deviation


def _mean_and_error(count: Floats, total: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """The mean and its variance."""
    mean = total / np.where(count >= LEAST_PER_GROUP, count, np.nan)
    return mean, np.maximum(squares - count * mean**2, 0) / (count - 1) / count
