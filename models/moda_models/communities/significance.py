"""The two tests of a community. Both use measured members only, since hidden scores are made from those."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.sparse import csr_array
from scipy.special import ndtri

from moda_models.arrays import Floats, Integers
from moda_models.importance.comparison import Comparison
from moda_models.ranks import percentiles

_STRATUM_SIZE = 100
_MOST_STRATA_PER_KIND = 10
_GRID = 128
_SMALLEST_P = 1e-12  # below this, rounding in the Fourier transform would show
_SHUFFLES_AT_ONCE = 250


@dataclass(frozen=True)
class Evidence:
    """One omic's samples in one contrast, for the features that reach the network."""

    comparison: Comparison
    units: Integers  # per row of the comparison, a number that it has in every omic of the contrast
    molecules: Integers  # per feature, its molecule


def degree_strata(kinds: Integers, degree: Floats) -> Integers:
    """Groups of molecules of one kind and like degree."""
    strata = kinds * _MOST_STRATA_PER_KIND
    for kind in np.unique(kinds):
        rows = kinds == kind
        count = np.clip(rows.sum() // _STRATUM_SIZE, 1, _MOST_STRATA_PER_KIND)
        strata[rows] += (percentiles(degree[rows]) * count).astype(int)
    return np.unique(strata, return_inverse=True)[1]


def stands_out(groups: Sequence[Integers], strata: Integers, importance: Floats, direction: Floats | None) -> Floats:
    """Per group, the p-value of its mean importance, or of its mean signed statistic in either direction, against
    groups drawn from the same strata. Trying more than one of these is paid for."""
    high, _ = _tail_probabilities(groups, strata, importance)
    if direction is None:
        return high
    up, down = _tail_probabilities(groups, strata, direction)
    p_values: Floats = np.minimum(2 * np.minimum(high, 2 * np.minimum(up, down)), 1)
    return p_values


def _tail_probabilities(groups: Sequence[Integers], strata: Integers, values: Floats) -> tuple[Floats, Floats]:
    """The chance of a sum at least as high, and at least as low, if each member were drawn from its stratum.

    The sum's distribution is a convolution, so it is computed rather than sampled: correcting over hundreds of
    communities needs smaller p-values than shuffling can reach. Drawing with replacement errs on the safe side.
    """
    scores = ndtri(percentiles(values))
    steps = np.rint((scores - scores.min()) / (np.ptp(scores) or 1) * (_GRID - 1)).astype(int)
    length = next_fast_len(_GRID * max(map(len, groups)), real=True)
    count = strata.max() + 1
    spectra = np.array(
        [rfft(np.bincount(steps[strata == each]) / np.sum(strata == each), length) for each in range(count)]
    )
    tails = np.empty((2, len(groups)))
    for position, group in enumerate(groups):
        chances = irfft(spectra[strata[group]].prod(axis=0), length)
        total = steps[group].sum()
        tails[:, position] = chances[total:].sum(), chances[: total + 1].sum()
    high, low = tails.clip(_SMALLEST_P, 1)
    return high, low


def is_differential(
    groups: Sequence[Integers], size: int, omics: Sequence[Evidence], permutations: int, rng: np.random.Generator
) -> Floats:
    """Per group, the p-value of its members' mean |t| in one contrast against shuffled sample labels.

    It is corrected over all groups by the largest standardised statistic of each shuffle (Westfall and Young), which
    allows for co-expression and overlap.
    """
    rows = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    membership = csr_array((np.ones(len(rows)), (rows, np.concatenate(groups))), shape=(len(groups), size))
    draws = rng.random((permutations, 1 + max(int(omic.units.max()) for omic in omics)))
    totals = np.zeros((1 + permutations, len(groups)))
    for omic in omics:
        # Features of one molecule share its vote.
        votes = membership[:, omic.molecules] * (1 / np.bincount(omic.molecules)[omic.molecules])
        labels = omic.comparison.shuffled_groups(draws[:, omic.units])
        for first in range(0, len(labels), _SHUFFLES_AT_ONCE):
            batch = slice(first, first + _SHUFFLES_AT_ONCE)
            totals[batch] += (votes @ np.abs(omic.comparison.t_statistics(labels[batch])).T).T
    standardised = (totals - totals.mean(axis=0)) / np.maximum(totals.std(axis=0), 1e-9)
    p_values: Floats = (standardised.max(axis=1)[:, None] >= standardised[0] - 1e-9).mean(axis=0)
    return p_values
