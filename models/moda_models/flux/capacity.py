"""How much of each compound the network can make, in each sample."""

import numpy as np
from scipy.spatial.distance import cdist

from moda_models.arrays import Floats, Integers
from moda_models.flux.compression import Compressed
from moda_models.flux.program import NEGLIGIBLE, Program

_AGREEMENT = 1e-8
_PROPORTIONAL = 1e-3
_LEAST_SAMPLES = 3


def capacities(network: Compressed, targets: list[tuple[int, ...]]) -> Floats:
    """Targets x samples, where a target is the drains whose sum is maximised. One without limit is infinite.

    If it has a limit in the first sample, it must have one in all.
    """
    whole = Program(network.matrix)
    return np.array([_capacity(network, whole, list(drains)) for drains in targets])


def first_alike(values: Floats) -> Integers:
    """For each row of positive mean, the first row that is proportional to it: a statistic cannot tell them apart."""
    first = np.arange(len(values))
    if values.shape[1] >= _LEAST_SAMPLES:
        relative = values / values.mean(axis=1, keepdims=True)
        for row, alike in enumerate(cdist(relative, relative, "chebyshev") < _PROPORTIONAL):
            first[row] = np.argmax(alike & (first == np.arange(len(values))))
    return first


def _capacity(network: Compressed, whole: Program, drains: list[int]) -> Floats:
    """Samples differ only in their caps, so each solution of the whole network brackets all the others.

    Its prices give a ceiling, and the reactions that solutions have used form a small network that gives a floor.
    The whole network is solved again only where the two do not meet.
    """
    samples, reactions = network.caps.shape
    values, ceilings = np.zeros(samples), np.full(samples, np.inf)
    used = np.isin(np.arange(network.matrix.shape[1]), drains)
    gains, limits, small = used.astype(float), np.where(used, np.inf, 0), None
    whole.set_gains(gains)
    for sample in range(samples if drains else 0):
        limits[:reactions] = network.caps[sample]
        if small:
            small.limit(limits[used])
            values[sample] = small.solve()
        if ceilings[sample] - values[sample] <= _AGREEMENT * values[sample] + NEGLIGIBLE:
            continue
        whole.limit(limits)
        values[sample] = whole.solve(primal=not small)
        if values[sample] == np.inf:
            return np.full(samples, np.inf)
        fluxes, prices = whole.solution()
        binding = np.flatnonzero(prices[:reactions] > NEGLIGIBLE)
        ceilings = np.minimum(ceilings, network.caps[:, binding] @ prices[binding])
        used |= fluxes > NEGLIGIBLE
        small = Program(network.matrix[:, used])
        small.set_gains(gains[used])
    return np.where(values > NEGLIGIBLE, values, 0)
