"""The two tests of a set of molecules in one contrast: did it change, and does it stand out from the others?"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri, stdtr

from moda_models.arrays import Flags, Floats, centred
from moda_models.ranks import normal_scores
from moda_models.sets.evidence import Evidence, Rotations, Samples
from moda_models.sets.listed import over_representation
from moda_models.sets.membership import sizes_of
from moda_models.sets.rotation import MOST_FREEDOM, family_wise_p_values

LEAST_MEASUREMENTS = 3
_LEAST_FOR_A_VOICE = 2  # a lone metabolite must not weigh as much as fifty genes
# Members of a set vary together even where nothing changed. This is what limma's camera assumes of them.
ASSUMED_CORRELATION = 0.01
_SMALLEST_P = 1e-300


def set_tests(sets: csr_array, omics: Sequence[Evidence], rotations: Rotations) -> pd.DataFrame:
    """A row per set, with NaN where too few members were measured. Each omic has an equal voice.

    `sign` is its direction, or 0 for unsigned statistics. `p_differential` needs samples. `p_stands_out` is small
    only in that same direction. `strength`, to rank by, is the second test's z with the assumed correlation; without
    samples to guard against noise, the p-value assumes it too. In a very small study `p_family_wise` is the first
    test's p-value, corrected over these sets.
    """
    weights = [csr_array(sets @ omic.votes) for omic in omics]
    counts = np.array([sizes_of(each) for each in weights])
    voices = counts >= _LEAST_FOR_A_VOICE
    is_tested = (counts * voices).sum(axis=0) >= LEAST_MEASUREMENTS

    # Two omics of the same molecules may say one thing twice, so they count as perfectly correlated.
    families = np.array([omic.family for omic in omics])
    per_family = np.array([voices[families == family].sum(axis=0) for family in set(families)])
    spread = np.sqrt(np.maximum(np.square(per_family).sum(axis=0), 1))
    apart = np.array([_apart(each, omic) for each, omic in zip(weights, omics, strict=True)])
    independent, correlated = (apart * voices[:, None]).sum(axis=0) / spread

    samples, p_family_wise = [omic.samples for omic in omics if omic.samples], np.full(len(is_tested), np.nan)
    if samples:
        change = _changed(sets, samples, voices)
        sign, p_differential = np.sign(change), 2 * ndtr(-np.abs(change))
        p_stands_out = np.minimum(2 * ndtr(-sign * independent), 1)
        is_small = np.array([omic.model.freedom <= MOST_FREEDOM for omic in samples])
        rows = np.flatnonzero(is_tested)
        if voices[is_small][:, rows].any():
            tested = csr_array(sets[rows])
            p_family_wise[rows] = family_wise_p_values(tested, samples, voices[:, rows], sign[rows], rotations)
    elif all(omic.is_signed for omic in omics):
        sign, p_differential, p_stands_out = np.sign(correlated), np.nan, 2 * ndtr(-np.abs(correlated))
    else:
        sign, p_differential, p_stands_out = np.zeros(len(correlated)), np.nan, ndtr(-correlated)
    strength = np.where(sign < 0, -correlated, correlated)
    tests = {"sign": sign, "p_differential": p_differential, "p_stands_out": p_stands_out, "strength": strength}
    return pd.DataFrame(tests | {"p_family_wise": p_family_wise}).where(pd.Series(is_tested), axis=0)


def _apart(weights: csr_array, omic: Evidence) -> tuple[Floats, Floats]:
    if not omic.is_list:
        return stands_out(weights, omic.statistics)
    z, count = over_representation(weights, omic.statistics), np.full(1, float(len(omic.statistics)))
    return z, z / np.sqrt(variance_inflation(sizes_of(weights).astype(float), count))


def stands_out(weights: csr_array, statistics: Floats) -> tuple[Floats, Floats]:
    """Per set, the z of its measurements against the others: as independent, and with the assumed correlation.

    It is limma's cameraPR (Wu and Smyth 2012) on normal scores, whose sums are near normal even for a set of three.
    With r the correlation of a set's weights with the scores, over G measurements of which m are its own:

        t = r sqrt((G - 2) / (1 - r^2)),  divided by sqrt(1 + correlation (m - 1) (G - m) / G)

    A negative weight marks a member that should move against the others. `statistics` may have a column per
    signature, with NaN where a measurement is missing.
    """
    scores = centred(normal_scores(statistics))
    is_known = (~np.isnan(statistics)).astype(float)
    total, lengths, squares = (each @ is_known for each in (weights, abs(weights), weights.power(2)))
    count = np.maximum(is_known.sum(axis=0), 1)
    norms = np.sqrt(np.maximum(squares - total**2 / count, 0)) * np.linalg.norm(scores, axis=0)
    r = np.divide(weights @ scores, norms, out=np.zeros(norms.shape), where=norms > 1e-6)
    freedom = np.maximum(count - 2, 1)
    t = r * np.sqrt(freedom / np.maximum(1 - r**2, 1e-12))
    inflation = variance_inflation(lengths**2 / np.maximum(squares, 1e-12), count)
    return _as_z(t, freedom), _as_z(t / np.sqrt(inflation), freedom)


def variance_inflation(size: Floats, count: Floats) -> Floats:
    """Of the mean of a set of this size among `count` measurements, by the assumed correlation."""
    return np.asarray(1 + ASSUMED_CORRELATION * np.maximum(size - 1, 0) * (count - size) / np.maximum(count, 1))


def _changed(sets: csr_array, omics: Sequence[Samples], voices: Flags) -> Floats:
    """Per set, the z of its change: each omic's, summed by Stouffer's rule with the correlation of shared patients."""
    tests = [omic.model.test_sums(csr_array(sets @ omic.votes)) for omic in omics]
    z = np.array([_as_z(test.t, omic.model.freedom) for test, omic in zip(tests, omics, strict=True)])
    variance = np.maximum(voices.sum(axis=0), 1).astype(float)
    for first, second in combinations(range(len(omics)), 2):
        _, here, there = np.intersect1d(omics[first].units, omics[second].units, return_indices=True)
        correlation = (tests[first].shares[:, here] * tests[second].shares[:, there]).sum(axis=1)
        variance += 2 * correlation.clip(0, 1) * voices[first] * voices[second]
    return np.asarray((z * voices).sum(axis=0) / np.sqrt(variance))


def _as_z(t: Floats, freedom: float | Floats) -> Floats:
    return np.asarray(-np.sign(t) * ndtri(np.maximum(stdtr(freedom, -np.abs(t)), _SMALLEST_P)))
