"""Outcomes without groups: a continuous trait, and survival. Each row is a patient."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from moda_models.arrays import Flags, Floats, Integers, centred
from moda_models.importance.comparison import Comparison
from moda_models.importance.cox import Cox
from moda_models.importance.outcome import Statistics

LEAST_PATIENTS = 5
LEAST_EVENTS = 5


@dataclass(frozen=True)
class Trait:
    """An `Outcome` that is an amount. A feature's effect is its slope on that, as in limma."""

    amounts: Floats
    patients: Integers
    covariates: Floats

    has_groups: ClassVar[bool] = False

    @property
    def response(self) -> Floats:
        return self.amounts

    @property
    def is_upper(self) -> Flags:
        return self.amounts > np.median(self.amounts)

    @property
    def weights(self) -> Floats:
        return np.ones(len(self.patients))

    @property
    def units(self) -> Integers:
        return self.patients

    @property
    def step(self) -> float:
        return float(self.amounts.std(ddof=1))

    def model(self, values: Floats) -> Comparison:
        return Comparison(values, self.response, self._nuisance, ranks_sums=True)

    def has_enough(self, present: Flags) -> Flags:
        return np.asarray(present.sum(axis=0) >= LEAST_PATIENTS)

    def spread(self, values: Floats) -> Floats:
        return _deviations(values) / self.step

    def adjusted(self, values: Floats) -> Floats:
        values, terms = centred(values), centred(np.column_stack([self.response, self.covariates]))
        return np.asarray(values - terms[:, 1:] @ np.linalg.lstsq(terms, values)[0][1:])

    def describe(self, values: Floats) -> dict[str, Any]:
        return {"design": "trait", "paired": False, "patients": len(self.patients), "deviation": self.step}

    @property
    def _nuisance(self) -> Floats:
        return np.column_stack([np.ones(len(self.patients)), self.covariates])


@dataclass(frozen=True)
class Survival(Trait):
    """The `amounts` are times of follow-up. A feature's effect is its log hazard ratio, so it is up if it goes with
    an early event. The learners and the tests of sets take the martingale residuals for a trait."""

    event: Flags

    @cached_property
    def cox(self) -> Cox:
        return Cox(self.amounts, self.event, self.covariates)

    @property
    def response(self) -> Floats:
        return self.cox.residuals

    @property
    def is_upper(self) -> Flags:
        return self.event

    @property
    def step(self) -> float:
        return np.nan

    def model(self, values: Floats) -> Comparison:
        return _Hazards(values, self.response, self._nuisance, ranks_sums=True, cox=self.cox)

    def has_enough(self, present: Flags) -> Flags:
        return np.asarray(present[self.event].sum(axis=0) >= LEAST_EVENTS)

    def spread(self, values: Floats) -> Floats:
        """A log hazard ratio per standard deviation is also about how many of those a patient with the event lies
        above the others at risk."""
        return 1 / _deviations(values)

    def describe(self, values: Floats) -> dict[str, Any]:
        return {"design": "survival", "paired": False, "patients": len(self.patients), "events": int(self.event.sum())}


@dataclass(frozen=True, kw_only=True)
class _Hazards(Comparison):
    cox: Cox

    def statistics(self, among: Flags, *, moderated: bool, abundance: Floats | None) -> Statistics:
        """Wald's test, whose z stands for t."""
        from scipy.special import ndtr  # here, since checking a study builds models and tests nothing

        results = np.full((3, len(among)), np.nan)
        coefficients, errors = self.cox.fit(self.values[:, among])
        results[:, among] = coefficients, coefficients / errors, 2 * ndtr(-np.abs(coefficients / errors))
        return Statistics(*results)


def _deviations(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.square(centred(values)).sum(axis=0) / ((~np.isnan(values)).sum(axis=0) - 1)))
