"""The two tests of a community. Both use measured members only, since hidden scores are made from those."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.sparse import csr_array
from scipy.special import ndtri

from moda_models.arrays import Floats, Integers
from moda_models.importance.outcome import Model
from moda_models.ranks import percentiles

_STRATUM_SIZE = 100
_MOST_STRATA_PER_KIND = 10
_GRID = 128
_SMALLEST_P = 1e-12  # below this, rounding in the Fourier transform would show
_CELLS_AT_ONCE = 200_000  # of features x shuffles, so that they stay in the processor's cache
_LEAST_SHUFFLES_AT_ONCE = 50


@dataclass(frozen=True)
class Evidence:
    """One omic's samples in one contrast, for the features that reach the network."""

    model: Model
    units: Integers  # per row of the model, a number that it has in every omic of the contrast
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
    With h_s the histogram of stratum s's normal scores on a grid, and F the Fourier transform:

        chances of each sum = F^-1(product over members i of F(h_stratum(i)))
    """
    scores = ndtri(percentiles(values))
    steps = np.rint((scores - scores.min()) / (np.ptp(scores) or 1) * (_GRID - 1)).astype(int)
    histograms = np.bincount(strata * _GRID + steps, minlength=(strata.max() + 1) * _GRID).reshape(-1, _GRID)
    histograms = histograms / histograms.sum(axis=1, keepdims=True)
    sizes, tails = np.array(list(map(len, groups))), np.empty((2, len(groups)))
    for size in np.unique(sizes):
        alike, length = np.flatnonzero(sizes == size), next_fast_len(_GRID * size, real=True)
        members, spectra = np.array([groups[each] for each in alike.tolist()]), rfft(histograms, length)
        chances = irfft(reduce(np.multiply, (spectra[strata[column]] for column in members.T)), length)
        sums, found = np.arange(length), steps[members].sum(axis=1, keepdims=True)
        tails[:, alike] = chances.sum(axis=1, where=sums >= found), chances.sum(axis=1, where=sums <= found)
    high, low = tails.clip(_SMALLEST_P, 1)
    return high, low


def is_differential(
    groups: Sequence[Integers], size: int, omics: Sequence[Evidence], permutations: int, rng: np.random.Generator
) -> Floats:
    """Per group, the p-value of its members' mean |t| in one contrast against shuffled sample labels.

    It is corrected over all groups by the largest standardised statistic of each shuffle (Westfall and Young), which
    allows for co-expression and overlap. With z as (1 + shuffles) x groups, and the true labels in row 0:

        p_g = the share of rows b in which max_k z_bk >= z_0g
    """
    rows = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    membership = csr_array((np.ones(len(rows)), (rows, np.concatenate(groups))), shape=(len(groups), size))
    draws = rng.random((permutations, 1 + max(int(omic.units.max()) for omic in omics)))
    totals = np.zeros((1 + permutations, len(groups)))
    for omic in omics:
        # Features of one molecule share its vote.
        votes = membership[:, omic.molecules] * (1 / np.bincount(omic.molecules)[omic.molecules])
        used = np.unique(votes.nonzero()[1])
        votes, model = csr_array(votes)[:, used], omic.model.only(used)
        totals[0] += votes @ np.abs(model.observed_statistics()[:, 0])
        step = max(_CELLS_AT_ONCE // max(len(used), 1), _LEAST_SHUFFLES_AT_ONCE)
        for first in range(0, permutations, step):
            statistics = model.shuffled_statistics(draws[first : first + step, omic.units])
            totals[1 + first : 1 + first + step] += (votes @ np.abs(statistics, out=statistics)).T
    standardised = (totals - totals.mean(axis=0)) / np.maximum(totals.std(axis=0), 1e-9)
    p_values: Floats = (standardised.max(axis=1)[:, None] >= standardised[0] - 1e-9).mean(axis=0)
    return p_values
