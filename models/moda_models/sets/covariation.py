"""Whether a gene and a metabolite vary together within the groups, over the samples that have both."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from moda_models.arrays import Flags, Floats, Integers, orthonormal_basis
from moda_models.ranks import percentiles

LEAST_PATIENTS = 8
_LEAST_FREEDOM = 4
# Among fewer molecules, what most of them share may be the very thing that is looked for.
_LEAST_FOR_FACTORS = 50
_NEGLIGIBLE = 1e-6


class SharedSamples(NamedTuple):
    """Two omics on the same samples, of which a patient has at most one per group. Values are NaN where missing."""

    genes: Floats  # samples x molecules
    metabolites: Floats
    patients: Integers
    is_case: Flags
    covariates: Floats


class Covariation(NamedTuple):
    """Per pair; NaN where it cannot be tested."""

    correlation: Floats
    p_value: Floats
    patients: Integers  # who have both values


def covariation(
    shared: SharedSamples, genes: Integers, metabolites: Integers, shuffles: int, rng: np.random.Generator
) -> Covariation:
    """The partial rank correlation of each pair of columns, and its two-sided p-value from shuffles of whole patients.

    Each pair's statistic is standardised by its own shuffles. Those of all pairs then form one null distribution, so
    that p-values can be far smaller than one in `shuffles`.
    """
    known = orthonormal_basis(np.column_stack([shared.is_case, ~shared.is_case, shared.covariates]))
    factors = [_sample_wide_factors(values, known) for values in (shared.genes, shared.metabolites)]
    terms = orthonormal_basis(np.column_stack([known, *factors]))
    (gene_columns, genes), (metabolite_columns, metabolites) = (
        np.unique(each, return_inverse=True) for each in (genes, metabolites)
    )
    x, y = _ranks(shared.genes[:, gene_columns], terms), _ranks(shared.metabolites[:, metabolite_columns], terms)
    has_both = ~np.isnan(x)[:, genes] & ~np.isnan(y)[:, metabolites]
    patients = pd.DataFrame(has_both).groupby(shared.patients).any().sum().to_numpy()
    x, y, tested = np.nan_to_num(x), np.nan_to_num(y), np.flatnonzero(patients >= LEAST_PATIENTS)

    correlation, p_value = np.full((2, len(genes)), np.nan)
    if len(tested):
        genes, metabolites = genes[tested], metabolites[tested]
        own_x, own_y = x[:, genes] * has_both[:, tested], y[:, metabolites] * has_both[:, tested]
        lengths = np.linalg.norm(own_x, axis=0) * np.linalg.norm(own_y, axis=0)
        correlation[tested] = (own_x * own_y).sum(axis=0) / np.maximum(lengths, _NEGLIGIBLE)
        orders = shuffled_patients(shared.patients, shared.is_case, shuffles, rng)
        p_value[tested] = _pooled_p_values(x, y, genes, metabolites, orders, terms)
    return Covariation(correlation, p_value, patients)


def shuffled_patients(patients: Integers, is_case: Flags, shuffles: int, rng: np.random.Generator) -> Integers:
    """The samples' own order, and then one for each shuffle, in which patients with the same groups change places."""
    numbers = np.unique(patients, return_inverse=True)[1]
    rows = np.full((numbers.max() + 1, 2), -1)
    rows[numbers, is_case.astype(int)] = np.arange(len(patients))
    orders = np.tile(np.arange(len(patients)), (shuffles + 1, 1))
    for groups in np.unique(rows >= 0, axis=0):
        alike = rows[((rows >= 0) == groups).all(axis=1)][:, groups]
        orders[1:, alike] = alike[rng.permuted(np.tile(np.arange(len(alike)), (shuffles, 1)), axis=1)]
    return orders


def _ranks(values: Floats, terms: Floats) -> Floats:
    """Each column's ranks, without what the `terms` explain.

    A column is NaN throughout if too few samples are left to judge by, or if half of its values are one value, as
    where a detection limit was filled in.
    """
    ranks = np.full(values.shape, np.nan)
    for place, column in enumerate(values.T):
        rows = ~np.isnan(column)
        if rows.sum() - terms.shape[1] < _LEAST_FREEDOM or _is_mostly_tied(column[rows]):
            continue
        own = terms if rows.all() else orthonormal_basis(terms[rows])
        if np.linalg.norm(residuals := _without(column[rows], own)) > _NEGLIGIBLE:
            # Ranking brings back a little of what was removed.
            ranks[rows, place] = _without(percentiles(residuals.round(6)) * len(residuals), own)
    return ranks


def _is_mostly_tied(values: Floats) -> bool:
    return bool(2 * np.unique(values, return_counts=True)[1].max() >= len(values))


def _sample_wide_factors(values: Floats, known: Floats) -> Floats:
    """Each sample's general level and the omic's first principal component.

    Loading, quality or a tissue's make-up move both omics, and would make nearly every pair correlate.
    """
    if values.shape[1] < _LEAST_FOR_FACTORS:
        return np.empty((len(values), 0))
    present = ~np.isnan(values)
    means = np.nansum(values, axis=0) / present.sum(axis=0).clip(1)
    residuals = _without(np.where(present, values, means), known) * present
    residuals /= np.maximum(np.linalg.norm(residuals, axis=0), _NEGLIGIBLE)
    level = orthonormal_basis(residuals.mean(axis=1, keepdims=True))
    residuals = _without(residuals, level)
    return np.column_stack([level, np.linalg.eigh(residuals @ residuals.T)[1][:, -1]])


def _pooled_p_values(
    x: Floats, y: Floats, genes: Integers, metabolites: Integers, orders: Integers, terms: Floats
) -> Floats:
    def sizes() -> Iterator[tuple[Integers, Floats]]:
        """Per metabolite, its pairs and their |z| as orders x pairs. All at once might not fit in memory."""
        for metabolite in np.unique(metabolites):
            pairs, moved = np.flatnonzero(metabolites == metabolite), y[orders, metabolite]
            own = x[:, genes[pairs]]
            # Gaps are zeros. They often fall in the same samples of both omics, until these are shuffled.
            has_moved, has_own = (moved != 0).astype(float), (own != 0).astype(float)
            overlap = np.maximum(has_moved @ has_own, 1)
            variances = (np.square(moved) @ has_own) * (has_moved @ np.square(own)) / overlap
            # A shuffle puts some of the values where the terms would have removed them.
            left = 1 - np.square(moved @ terms).sum(axis=1, keepdims=True) / np.square(y[:, metabolite]).sum()
            products = moved @ own / np.sqrt(np.maximum(variances * left, _NEGLIGIBLE))
            z = (products - products.mean(axis=0)) / np.maximum(products.std(axis=0), _NEGLIGIBLE)
            yield pairs, np.abs(z).astype(np.float32)

    observed = np.empty(len(genes), np.float32)
    for pairs, z in sizes():
        observed[pairs] = z[0]
    as_large = sum(z.size - np.searchsorted(np.sort(z, axis=None), observed - _NEGLIGIBLE) for _, z in sizes())
    return np.asarray(as_large / (len(orders) * len(genes)))


def _without(columns: Floats, basis: Floats) -> Floats:
    return np.asarray(columns - basis @ (basis.T @ columns))
