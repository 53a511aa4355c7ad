"""Samples that two cohorts share, told by their values, since names are often changed."""

import numpy as np

from moda_models.arrays import Floats, Integers

_LEAST_MOLECULES = 30
_LEAST_SAMPLES = 3


def likeness(first: Floats, first_groups: Integers, second: Floats, second_groups: Integers) -> Floats:
    """First x second: the correlation of what sets each sample apart from its own group, over the same molecules.

    The disease itself is thus taken out, and with it what all tumours share. It is 0 with too few molecules to tell.
    """
    if first.shape[1] < _LEAST_MOLECULES:
        return np.zeros((len(first), len(second)))
    return np.asarray(_peculiarities(first, first_groups) @ _peculiarities(second, second_groups).T)


def _peculiarities(values: Floats, groups: Integers) -> Floats:
    values = values.copy()
    for group in np.flatnonzero(np.bincount(groups) >= _LEAST_SAMPLES):
        values[groups == group] -= values[groups == group].mean(axis=0)
    values /= np.maximum(values.std(axis=0), 1e-9)
    values -= values.mean(axis=1, keepdims=True)
    return np.asarray(values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-9))
