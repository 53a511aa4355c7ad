"""Two groups of patients as an outcome, and the linear model that is sound for how they overlap."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from moda_models.arrays import Flags, Floats, Integers, centred, column_blocks
from moda_models.importance.comparison import Comparison
from moda_models.importance.design import LEAST_PER_GROUP

_HIGHEST_CORRELATION = 0.95


@dataclass(frozen=True)
class TwoGroups:
    """An `Outcome` with at most one sample per patient and group, and covariates as numeric columns."""

    is_case: Flags
    patients: Integers
    covariates: Floats

    has_groups: ClassVar[bool] = True
    step: ClassVar[float] = 1

    @property
    def response(self) -> Floats:
        return self.is_case.astype(float)

    @property
    def is_upper(self) -> Flags:
        return self.is_case

    @property
    def weights(self) -> Floats:
        """The groups count equally."""
        return np.asarray(1 / np.bincount(self.is_case)[self.is_case.astype(int)])

    @cached_property
    def pairs(self) -> Integers:
        """The case's row and the reference's row of each patient who has both."""
        cases, references = np.flatnonzero(self.is_case), np.flatnonzero(~self.is_case)
        _, first, second = np.intersect1d(self.patients[cases], self.patients[references], return_indices=True)
        return np.array([cases[first], references[second]])

    @cached_property
    def singles(self) -> Integers:
        """The rows that have no partner."""
        return np.setdiff1d(np.arange(len(self.patients)), self.pairs)

    @property
    def kind(self) -> Literal["paired", "partly paired", "unpaired"]:
        return "unpaired" if not self.pairs.size else "partly paired" if len(self.singles) else "paired"

    @property
    def units(self) -> Integers:
        paired, alone = 2 * self.patients[self.pairs[0]], 2 * self.patients[self.singles]
        return np.concatenate([paired, paired + 1, alone] if self.kind == "partly paired" else [paired, alone])

    def correlation(self, values: Floats) -> float:
        """How alike a patient's two samples are: their standardised residuals' mean product over features."""
        total, count = 0.0, 0
        for block in column_blocks(*values.shape):
            present, residuals = ~np.isnan(values[:, block]), np.empty_like(values[:, block])
            for group in (self.is_case, ~self.is_case):
                residuals[group] = centred(values[group, block])
            variance = np.einsum("ij,ij->j", residuals, residuals) / present.sum(axis=0).clip(1)
            varies = variance > 0
            total += (np.einsum("ij,ij->j", *residuals[self.pairs])[varies] / variance[varies]).sum()
            count += int((present[self.pairs[0]] & present[self.pairs[1]] & varies).sum())
        return float(np.clip(total / max(count, 1), 0, _HIGHEST_CORRELATION))

    def model(self, values: Floats) -> Comparison:
        """Paired, the model is of differences within patients. Partly paired, it is generalised least squares: with
        correlation r, a pair gives the rows (case - reference) / sqrt(2 - 2r) and (case + reference) / sqrt(2 + 2r),
        which are independent of each other and of the rest."""
        correlation = self.correlation(values) if self.kind == "partly paired" else 0

        def rows(array: Floats) -> Floats:
            if self.kind == "unpaired":
                return array
            case, reference = array[self.pairs]
            if self.kind == "paired":
                return np.asarray(case - reference)
            differences = (case - reference) / np.sqrt(2 - 2 * correlation)
            return np.concatenate([differences, (case + reference) / np.sqrt(2 + 2 * correlation), array[self.singles]])

        nuisance = np.column_stack([np.ones(len(values)), self.covariates])
        return Comparison(rows(values), rows(self.response), rows(nuisance))

    def has_enough(self, present: Flags) -> Flags:
        least = np.minimum(present[self.is_case].sum(axis=0), present[~self.is_case].sum(axis=0))
        return np.asarray(least >= LEAST_PER_GROUP)

    def spread(self, values: Floats) -> Floats:
        """The root of the mean of the two groups' variances."""
        variances = [
            np.square(centred(group)).sum(axis=0) / (np.count_nonzero(~np.isnan(group), axis=0) - 1)
            for group in (values[self.is_case], values[~self.is_case])
        ]
        return np.asarray(np.sqrt(np.mean(variances, axis=0)).clip(1e-6))

    def adjusted(self, values: Floats) -> Floats:
        """If paired, also without what the patient adds."""
        values, terms = centred(values), centred(np.column_stack([self.response, self.covariates]))
        if self.kind == "paired":
            for array in (values, terms):
                array[self.pairs] -= array[self.pairs].mean(axis=0)
        if self.covariates.size:
            values -= terms[:, 1:] @ np.linalg.lstsq(terms, values)[0][1:]
        return values

    def describe(self, values: Floats) -> dict[str, Any]:
        return {
            "design": self.kind,
            "paired": self.kind != "unpaired",
            "cases": int(self.is_case.sum()),
            "references": int((~self.is_case).sum()),
            "pairs": self.pairs.shape[1],
        } | ({"correlation": self.correlation(values)} if self.kind == "partly paired" else {})
