"""The moderated t-test (Smyth 2004): each feature's variance is drawn towards that of all features."""

from typing import NamedTuple

import numpy as np

from moda_models.arrays import Floats

_LEAST_FOR_TREND = 30


class Fit(NamedTuple):
    """Per feature: the effect, its variance in units of the residual variance, that variance, and its degrees of
    freedom."""

    effect: Floats
    unscaled: Floats
    variance: Floats
    freedom: Floats


def t_test(fit: Fit, *, moderated: bool = True, abundance: Floats | None = None) -> tuple[Floats, Floats]:
    """Each feature's t and two-sided p. With `abundance`, the prior variance follows a smooth trend in it, as
    counts need. With a prior variance s0^2 of d0 degrees of freedom, and a feature's own s^2 of d:

        t = effect / sqrt(unscaled * (d0 s0^2 + d s^2) / (d0 + d)),  with d0 + d degrees of freedom
    """
    from scipy.special import stdtr  # here, since checking a study builds models and tests nothing

    variance, freedom = fit.variance, fit.freedom
    if moderated and len(variance) > 1:
        prior, prior_freedom = _prior(variance, freedom, abundance)
        variance = (
            prior
            if np.isinf(prior_freedom)
            else (prior_freedom * prior + freedom * variance) / (prior_freedom + freedom)
        )
        freedom = np.minimum(freedom + prior_freedom, freedom.sum())
    t = fit.effect / np.sqrt(np.maximum(variance, 1e-24) * fit.unscaled)
    return t, 2 * stdtr(freedom, -np.abs(t))


def _prior(variance: Floats, freedom: Floats, abundance: Floats | None) -> tuple[Floats, float]:
    """Match the mean and spread of the log variances to those of a scaled F distribution."""
    from scipy.interpolate import CubicSpline
    from scipy.optimize import brentq
    from scipy.special import digamma, polygamma

    variance = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    logs = np.log(variance) - digamma(freedom / 2) + np.log(freedom / 2)
    basis = np.ones((len(logs), 1))
    if abundance is not None and len(logs) >= _LEAST_FOR_TREND:
        knots = np.unique(np.quantile(abundance, np.linspace(0, 1, 4)))
        basis = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")(abundance) if len(knots) > 1 else basis
    trend = basis @ np.linalg.lstsq(basis, logs)[0]
    freedoms, counts = np.unique(freedom, return_counts=True)
    trigamma = np.average(polygamma(1, freedoms / 2), weights=counts)
    excess = np.square(logs - trend).sum() / (len(logs) - basis.shape[1]) - trigamma
    if excess < 1e-8:
        return (np.exp(trend) if basis.shape[1] > 1 else np.full(len(logs), variance.mean())), np.inf
    half = brentq(lambda x: polygamma(1, x) - excess, 1e-8, 1e9, xtol=1e-14)
    return np.exp(trend + digamma(half) - np.log(half)), 2 * half
