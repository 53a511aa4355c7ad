"""Which measured molecules each member of the ensemble is kept from."""

import numpy as np

from moda_models.arrays import Flags, Integers

_LEAST_FOLDS = 5


def assign_folds(eligible: Flags, kinds: Integers, members: int, random_seed: int) -> Integers:
    """Each eligible molecule's fold, dealt out by kind, and -1 for the rest. A small ensemble leaves some unused."""
    rows = np.random.default_rng(random_seed).permutation(np.flatnonzero(eligible))
    folds = np.full(len(eligible), -1)
    folds[rows[np.argsort(kinds[rows], kind="stable")]] = np.arange(len(rows)) % max(members, _LEAST_FOLDS)
    return np.where(folds < members, folds, -1)


def visible_without(has_values: Flags, folds: Integers, fold: int) -> Flags:
    """The molecules with values, less one fold. `folds` covers the first rows, which are the disease network."""
    visible = has_values.copy()
    visible[np.flatnonzero(folds == fold)] = False
    return visible
