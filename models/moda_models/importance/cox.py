"""Cox's proportional hazards model with Efron's handling of ties, fitted for many features at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers, centred, column_blocks, orthonormal_basis

_MOST_STEPS = 30
_CONVERGED = 1e-14  # twice the gain in log-likelihood that the next step promises
_RIDGE = 1e-10  # gaps can leave a feature's patients without some level of a covariate


class _Likelihood(NamedTuple):
    """Per model."""

    log: Floats
    score: Floats
    information: Floats
    residuals: Floats  # patients x models: each one's event, less the number expected of them


@dataclass(frozen=True)
class Cox:
    """Each patient's follow-up `time`, whether it ended in the `event`, and the covariates."""

    time: Floats
    event: Flags
    covariates: Floats

    @cached_property
    def residuals(self) -> Floats:
        """The martingale residuals of the covariates alone. A feature's product with them is its score."""
        return self._baseline[1].residuals[:, 0]

    def fit(self, values: Floats) -> tuple[Floats, Floats]:
        """Each feature's log hazard ratio per unit and its standard error, on the patients that have a value."""
        blocks = column_blocks(len(values) * (1 + self._basis.shape[1]), values.shape[1])
        coefficients, errors = zip(*(self._fit(values[:, block]) for block in blocks), strict=True)
        return np.concatenate(coefficients), np.concatenate(errors)

    def _fit(self, values: Floats) -> tuple[Floats, Floats]:
        present, values = ~np.isnan(values), centred(values)
        scale = values.std(axis=0).clip(1e-300)
        start = np.tile(np.append(0, self._baseline[0]), (values.shape[1], 1))
        coefficients, likelihood = self._maximise(values / scale, present, start)
        variance = np.linalg.inv(likelihood.information)[:, 0, 0]
        return coefficients[:, 0] / scale, np.sqrt(np.abs(variance)) / scale

    @cached_property
    def _basis(self) -> Floats:
        return np.asarray(orthonormal_basis(centred(self.covariates)) * np.sqrt(len(self.time)))

    @cached_property
    def _baseline(self) -> tuple[Floats, _Likelihood]:
        """The covariates' coefficients, beside a feature of zeros."""
        nothing = np.zeros((len(self.time), 1))
        coefficients, likelihood = self._maximise(nothing, nothing == 0, np.zeros((1, 1 + self._basis.shape[1])))
        return coefficients[0, 1:], likelihood

    def _maximise(self, values: Floats, present: Flags, coefficients: Floats) -> tuple[Floats, _Likelihood]:
        """Newton's method. A step that loses likelihood is halved."""
        best, lengths = self._likelihood(values, present, coefficients), np.ones(len(coefficients))
        for _ in range(_MOST_STEPS):
            steps = np.linalg.solve(best.information, best.score[:, :, None])[:, :, 0]
            active = np.flatnonzero((steps * best.score).sum(axis=1) > _CONVERGED)
            if not len(active):
                break
            tried = coefficients[active] + lengths[active, None] * steps[active]
            found = self._likelihood(values[:, active], present[:, active], tried)
            gains = found.log >= best.log[active] - 1e-12 * np.abs(best.log[active])
            lengths[active] = np.where(gains, 1, lengths[active] / 2)
            better = active[gains]
            coefficients[better], best.log[better] = tried[gains], found.log[gains]
            best.score[better], best.information[better] = found.score[gains], found.information[gains]
            best.residuals[:, better] = found.residuals[:, gains]
        return coefficients, best

    def _likelihood(self, values: Floats, present: Flags, coefficients: Floats) -> _Likelihood:
        """An event is set against the patients still at risk, less a growing share of those that it ties with."""
        sets, basis = self._risk_sets, self._basis
        linear = values * coefficients[:, 0] + basis @ coefficients[:, 1:].T
        linear -= linear.max(axis=0)
        weights, counts = np.exp(linear) * present, present[sets.events].astype(float)
        shares = sets.tied_shares(counts)
        totals = sets.sums(weights, shares).clip(1e-150)
        expected = weights * sets.exposure(counts / totals, shares)
        residuals = self.event[:, None] * present - expected

        terms = [values, *basis.T[:, :, None]]
        means = np.stack([sets.sums(weights * term, shares) * counts / totals for term in terms]).transpose(2, 0, 1)
        information = np.empty((len(coefficients), len(terms), len(terms)))
        information[:, 0, 0] = np.einsum("ij,ij->j", expected * values, values)
        information[:, 0, 1:] = information[:, 1:, 0] = (expected * values).T @ basis
        information[:, 1:, 1:] = np.tensordot(expected, basis[:, :, None] * basis[:, None, :], (0, 0))
        return _Likelihood(
            log=(counts * (linear[sets.events] - np.log(totals))).sum(axis=0),
            score=np.column_stack([np.einsum("ij,ij->j", residuals, values), residuals.T @ basis]),
            information=information - means @ means.transpose(0, 2, 1) + _RIDGE * np.eye(len(terms)),
            residuals=residuals,
        )

    @cached_property
    def _risk_sets(self) -> _RiskSets:
        return _RiskSets(self.time, self.event)


class _RiskSets:
    """Sums over who is at risk at each event, in time linear in the patients. Arrays have a column per model."""

    def __init__(self, time: Floats, event: Flags) -> None:
        self.events: Integers = np.flatnonzero(event)[np.argsort(time[event], kind="stable")]
        times, self._moment = np.unique(time[self.events], return_inverse=True)
        # Moment 0 is before any event.
        self._moment += 1
        self._last_moment = np.searchsorted(times, time, "right")
        self._leaving, self._tied = (
            csr_array((np.ones(len(moments)), (moments, np.arange(len(moments)))), (len(times) + 1, len(moments)))
            for moments in (self._last_moment, self._moment)
        )

    def tied_shares(self, counts: Floats) -> Floats:
        """Of d events at one moment, the k-th has (k - 1) / d. `counts` are 0 for an event that a model lacks."""
        tied = self._tied @ counts
        earlier = np.cumsum(counts, axis=0) - counts - (np.cumsum(tied, axis=0) - tied)[self._moment]
        return np.asarray(counts * earlier / tied[self._moment].clip(1))

    def sums(self, amounts: Floats, shares: Floats) -> Floats:
        """Per event, the patients' amounts that stand against it."""
        at_risk = np.cumsum((self._leaving @ amounts)[::-1], axis=0)[::-1]
        return np.asarray(at_risk[self._moment] - shares * (self._tied @ amounts[self.events])[self._moment])

    def exposure(self, hazards: Floats, shares: Floats) -> Floats:
        """Per patient, the sum of the events' hazards that they stood against."""
        exposure = np.cumsum(self._tied @ hazards, axis=0)[self._last_moment]
        exposure[self.events] -= (self._tied @ (hazards * shares))[self._moment]
        return np.asarray(exposure)
