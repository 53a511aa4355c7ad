"""Two groups of patients, and the linear model that is sound for how they overlap."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from moda_models.arrays import Flags, Floats, Integers, column_blocks
from moda_models.importance.comparison import Comparison

LEAST_PER_GROUP = 2
_HIGHEST_CORRELATION = 0.95


@dataclass(frozen=True)
class Design:
    """Samples x features, at most one sample per patient and group, with covariates as numeric columns."""

    values: Floats
    is_case: Flags
    patients: Integers
    covariates: Floats

    @cached_property
    def pairs(self) -> Integers:
        """The case's row and the reference's row of each patient who has both."""
        cases, references = np.flatnonzero(self.is_case), np.flatnonzero(~self.is_case)
        _, first, second = np.intersect1d(self.patients[cases], self.patients[references], return_indices=True)
        return np.array([cases[first], references[second]])

    @cached_property
    def singles(self) -> Integers:
        """The rows that have no partner."""
        return np.setdiff1d(np.arange(len(self.values)), self.pairs)

    @property
    def kind(self) -> Literal["paired", "partly paired", "unpaired"]:
        return "unpaired" if not self.pairs.size else "partly paired" if len(self.singles) else "paired"

    @cached_property
    def correlation(self) -> float:
        """How alike a patient's two samples are, on average over all features."""
        total, count = 0.0, 0
        for block in column_blocks(*self.values.shape):
            residuals = np.ma.masked_invalid(self.values[:, block], copy=True)
            for group in (self.is_case, ~self.is_case):
                residuals[group] -= residuals[group].mean(axis=0)
            residuals /= residuals.std(axis=0)
            products = residuals[self.pairs[0]] * residuals[self.pairs[1]]
            total, count = total + products.filled(0).sum(), count + products.count()
        return float(np.clip(total / max(count, 1), 0, _HIGHEST_CORRELATION))

    @property
    def units(self) -> Integers:
        """For each row of the comparison, a number that the same row has in every omic."""
        paired, alone = 2 * self.patients[self.pairs[0]], 2 * self.patients[self.singles]
        return (
            np.concatenate([paired, paired + 1, alone])
            if self.kind == "partly paired"
            else np.concatenate([paired, alone])
        )

    @cached_property
    def comparison(self) -> Comparison:
        """Paired, the model is of differences within patients. Partly paired, it is generalised least squares: the
        pairs' differences and sums, scaled by their correlation, are independent of each other and of the rest."""
        nuisance = np.column_stack([np.ones(len(self.values)), self.covariates])
        return Comparison(
            self._rows(self.values), self._rows(self.is_case.astype(float)), self._rows(nuisance), bool(self.pairs.size)
        )

    def _rows(self, array: Floats) -> Floats:
        if self.kind == "unpaired":
            return array
        case, reference = array[self.pairs[0]], array[self.pairs[1]]
        if self.kind == "paired":
            return np.asarray(case - reference)
        rho = self.correlation
        return np.concatenate(
            [(case - reference) / np.sqrt(2 - 2 * rho), (case + reference) / np.sqrt(2 + 2 * rho), array[self.singles]]
        )

    def testable(self) -> Flags:
        """The features that vary, and have enough values in each group."""
        present = ~np.isnan(self.values)
        enough = np.minimum(present[self.is_case].sum(axis=0), present[~self.is_case].sum(axis=0)) >= LEAST_PER_GROUP
        return np.asarray(enough & (np.fmax.reduce(self.values, axis=0) > np.fmin.reduce(self.values, axis=0)))

    def adjusted(self, features: Integers) -> Floats:
        """These features without gaps, and without what covariates and, if paired, the patient add to them."""
        values: Floats = self.values[:, features]
        values = np.nan_to_num(values - np.nanmean(values, axis=0))
        model = np.column_stack([self.is_case - self.is_case.mean(), self.covariates - self.covariates.mean(axis=0)])
        if self.kind == "paired":
            for array in (values, model):
                array[self.pairs] -= array[self.pairs].mean(axis=0)
        if self.covariates.size:
            values -= model[:, 1:] @ np.linalg.lstsq(model, values)[0][1:]
        return np.asarray(values)
