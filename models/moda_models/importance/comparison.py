"""A contrast as a linear model, and the test of its effect under true or shuffled labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from moda_models.arrays import Floats, column_blocks

_NEGLIGIBLE = 1e-9


class Fit(NamedTuple):
    """Per feature: the effect, its variance in units of the residual variance, that variance, and its degrees of
    freedom."""

    effect: Floats
    unscaled: Floats
    variance: Floats
    freedom: Floats


@dataclass(frozen=True)
class Comparison:
    """Independent rows x features, NaN where missing, to be explained by `group` once `nuisance` is allowed for.

    Without pairs a row is a patient. With pairs, rows are differences and sums within patients, and swapping a
    patient's labels changes a row's sign.
    """

    values: Floats
    group: Floats
    nuisance: Floats
    has_pairs: bool

    def is_confounded(self) -> bool:
        """Whether the nuisance terms alone tell the groups apart."""
        return bool(np.square(self._adjusted(self.group)).sum() < _NEGLIGIBLE * np.square(self.group).sum())

    def fit(self) -> Fit:
        """Least squares on each feature's own rows. NaN where too few are left to estimate the effect."""
        fits = [self._fit(self.values[:, block]) for block in column_blocks(*self.values.shape)]
        return Fit(*map(np.concatenate, zip(*fits, strict=True)))

    def _fit(self, values: Floats) -> Fit:
        present = ~np.isnan(values)
        _, first, pattern = np.unique(np.packbits(present, axis=0), axis=1, return_index=True, return_inverse=True)
        weights, pattern = present[:, first].T.astype(float), pattern.ravel()
        basis, terms = self._basis, self._basis.shape[1]
        values = np.where(present, values, 0)

        gram = (weights @ (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)).reshape(
            len(weights), terms, terms
        )
        sizes, axes = np.linalg.eigh(gram)
        usable = sizes > _NEGLIGIBLE
        inverse = (axes * (usable / np.where(usable, sizes, 1))[:, None, :]) @ axes.transpose(0, 2, 1)
        group = (self.group - np.einsum("pij,pj->pi", inverse, (weights * self.group) @ basis) @ basis.T) * weights
        information = np.square(group).sum(axis=1)
        freedom = (weights.sum(axis=1) - usable.sum(axis=1) - 1)[pattern]
        information = np.where((information[pattern] > _NEGLIGIBLE) & (freedom > 0), information[pattern], np.nan)

        residuals = (values - basis @ np.einsum("fij,jf->if", inverse[pattern], basis.T @ values)) * present
        group_of_feature = group[pattern].T if len(weights) > 1 else group.T
        effect = (group_of_feature * residuals).sum(axis=0) / information
        squares = np.square(residuals - group_of_feature * effect).sum(axis=0)
        return Fit(effect, 1 / information, squares / np.maximum(freedom, 1), freedom)

    def shuffled_groups(self, draws: Floats) -> Floats:
        """The true `group`, then a shuffled one for each row of uniform random numbers, which has one per row here."""
        group = self._adjusted(self.group)
        shuffled = (
            np.where(draws < 0.5, group, -group)
            if self.has_pairs
            else np.sort(group)[draws.argsort(axis=1).argsort(axis=1)]
        )
        return np.vstack([group, shuffled])

    def t_statistics(self, groups: Floats) -> Floats:
        """Ordinary t for each labelling and feature. A missing value counts as an average one, in every labelling
        alike."""
        groups = self._adjusted(groups.T).T
        correlation = (
            groups @ self._unit_residuals / np.maximum(np.linalg.norm(groups, axis=1, keepdims=True), _NEGLIGIBLE)
        )
        freedom = max(len(self.values) - self._basis.shape[1] - 1, 1)
        t: Floats = correlation * np.sqrt(freedom / np.maximum(1 - correlation**2, 1e-4))
        return t

    @cached_property
    def _basis(self) -> Floats:
        """Orthonormal columns that span the nuisance terms."""
        if not self.nuisance.size:
            return np.zeros((len(self.values), 0))
        vectors, sizes, _ = np.linalg.svd(self.nuisance, full_matrices=False)
        return vectors[:, sizes > _NEGLIGIBLE * max(sizes.max(), 1)]

    def _adjusted(self, columns: Floats) -> Floats:
        return columns - self._basis @ (self._basis.T @ columns)

    @cached_property
    def _unit_residuals(self) -> Floats:
        present = ~np.isnan(self.values)
        filled = np.where(present, self.values, 0)
        for _ in range(1 if present.all() else 20):
            # Each round brings the missing cells closer to what the nuisance terms predict for them.
            residuals = self._adjusted(filled)
            filled = np.where(present, filled, filled - residuals)
        residuals *= present
        unit: Floats = residuals / np.maximum(np.linalg.norm(residuals, axis=0), _NEGLIGIBLE)
        return unit
