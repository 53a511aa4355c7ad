"""A contrast as a linear model, and the test of its effect on a feature or on a set of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers, column_blocks, orthonormal_basis
from moda_models.importance.moderation import Fit, t_test
from moda_models.importance.outcome import Statistics, SumTest
from moda_models.ranks import normal_scores

_NEGLIGIBLE = 1e-9
_PRIOR_FREEDOM = 4


@dataclass(frozen=True)
class Comparison:
    """Independent rows x features, NaN where missing, to be explained by `group` once `nuisance` is allowed for.

    A `Model` of each feature y = effect * group + nuisance @ b + noise. With g and y less what the nuisance explains:

        effect = g . y / g . g        t = r sqrt(freedom / (1 - r^2)),  r = g . y / (|g| |y|)

    Without pairs a row is a patient. With pairs, rows are differences and sums within patients. `group` may be a
    trait. A skewed trait and a skewed sum would often agree by chance, so there the model `ranks_sums`.
    """

    values: Floats
    group: Floats
    nuisance: Floats
    is_relative: bool = False
    ranks_sums: bool = False

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        return cls(arrays["values"].astype(float), arrays["group"], arrays["nuisance"], ranks_sums="ranks" in arrays)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {
            "values": self.values.astype(np.float32),
            "group": self.group,
            "nuisance": self.nuisance,
        }
        return arrays | ({"ranks": np.ones(1)} if self.ranks_sums else {})

    def only(self, features: Integers) -> Self:
        return replace(self, values=self.values[:, features])

    def relative(self) -> Self:
        return replace(self, is_relative=True)

    def is_confounded(self) -> bool:
        """Whether the nuisance terms alone tell the groups apart."""
        return bool(np.square(self._adjusted(self.group)).sum() <= _NEGLIGIBLE * np.square(self.group).sum())

    def statistics(self, among: Flags, *, moderated: bool, abundance: Floats | None) -> Statistics:
        """Least squares on each feature's own rows, and the t-test of its effect."""
        fits = [self._fit(self.values[:, block]) for block in column_blocks(*self.values.shape)]
        fit = Fit(*map(np.concatenate, zip(*fits, strict=True)))
        tested, results = among & ~np.isnan(fit.effect), np.full((3, len(among)), np.nan)
        fit = Fit(*(part[tested] for part in fit))
        trend = None if abundance is None else abundance[tested]
        results[:, tested] = fit.effect, *t_test(fit, moderated=moderated, abundance=trend)
        return Statistics(*results)

    def _fit(self, values: Floats) -> Fit:
        present = ~np.isnan(values)
        # Features with the same gaps share their algebra. As bytes, the patterns sort far faster than as columns.
        packed = np.ascontiguousarray(np.packbits(present, axis=0).T)
        _, first, pattern = np.unique(
            packed.view(f"S{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
        )
        weights = present[:, first].T.astype(float)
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

    def test_sums(self, weights: csr_array) -> SumTest:
        """The t-test of weighted sums of features, each scaled by its spread. A missing value counts as an average one.

        The scaling does not depend on who is in which group, so this is the exact limit of a rotation test (Wu et al.
        2010), and equals limma's `fry` on the scaled values.
        """
        group, sums = self._adjusted(self.group), weights @ self._scaled_residuals.T
        if self.ranks_sums:
            sums = self._adjusted(normal_scores(sums.T)).T
        products = _unit_rows(sums) * (group / np.linalg.norm(group))
        r = products.sum(axis=1)
        return SumTest(r * np.sqrt(self.freedom / np.maximum(1 - r**2, 1e-12)), _unit_rows(products))

    def rotated_sums(self, weights: csr_array, draws: Floats | None) -> Floats:
        """The t of those sums, with each variance drawn towards that of sets of its size, which no rotation changes."""
        sums = weights @ self._scaled_residuals.T
        squares, sizes = np.square(sums).sum(axis=1), abs(weights).sum(axis=1)
        varies, terms = squares > _NEGLIGIBLE, np.column_stack([np.ones(len(sizes)), np.log(np.maximum(sizes, 1))])
        usual = np.exp(terms @ np.linalg.lstsq(terms[varies], np.log(squares[varies]))[0]) / (self.freedom + 1)
        groups = self._adjusted(self.group[:, None] if draws is None else draws.T)
        effects = sums @ (groups / np.linalg.norm(groups, axis=0))
        variance = ((squares + _PRIOR_FREEDOM * usual)[:, None] - effects**2) / (self.freedom + _PRIOR_FREEDOM)
        return np.asarray(effects / np.sqrt(variance))

    @property
    def freedom(self) -> int:
        return int(max(len(self.group) - self._basis.shape[1] - 1, 1))

    @cached_property
    def _basis(self) -> Floats:
        return orthonormal_basis(self.nuisance)

    def _adjusted(self, columns: Floats) -> Floats:
        return np.asarray(columns - self._basis @ (self._basis.T @ columns))

    @cached_property
    def _scaled_residuals(self) -> Floats:
        present = ~np.isnan(self.values)
        filled = np.where(present, self.values, 0)
        for _ in range(1 if present.all() else 20):
            # Each round brings the missing cells closer to what the nuisance terms predict for them.
            residuals = self._adjusted(filled)
            filled = np.where(present, filled, filled - residuals)
        residuals *= present
        squares = np.square(residuals).sum(axis=0)
        # Adding the median keeps a feature that barely varies, and so is mostly noise, from counting in full.
        scaled = residuals / np.sqrt(np.maximum(squares + np.median(squares), _NEGLIGIBLE))
        return np.asarray(scaled - scaled.mean(axis=1, keepdims=True) if self.is_relative else scaled)


def _unit_rows(matrix: Floats) -> Floats:
    return np.asarray(matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), _NEGLIGIBLE))
