"""The simple predictors that the model is shown beside.

`values` has a row per molecule, with NaN for those that are not visible, and may have a column per fit.
"""

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Floats, Singles

_RESTART = 0.3
_STEPS = 20


def random_walk(matrix: csr_array, values: Floats) -> Floats:
    """The walk of the visible values, divided by the walk of their mask."""
    return _ratio(walked(matrix, _with_counts(values)), values)


def neighbour_mean(matrix: csr_array, values: Floats) -> Floats:
    return _ratio(matrix @ _with_counts(values), values)


def walked(matrix: csr_array, start: Singles) -> Singles:
    """Where a walk with restarts spends its time, for each column of starting weights."""
    onward = ((1 - _RESTART) / np.maximum(np.diff(matrix.indptr), 1)).astype(np.float32)
    step = csr_array((onward[matrix.indices], matrix.indices, matrix.indptr), matrix.shape)
    reached, restarts = start, np.float32(_RESTART) * start
    for _ in range(_STEPS):
        reached = step @ reached + restarts
    return reached


def _with_counts(values: Floats) -> Singles:
    return np.column_stack([np.nan_to_num(values), ~np.isnan(values)]).astype(np.float32)


def _ratio(sums: Singles, values: Floats) -> Floats:
    totals, counts = (each.reshape(values.shape) for each in np.hsplit(sums, 2))
    return np.where(counts > 0, totals / np.where(counts > 0, counts, 1), np.nanmean(values, axis=0))
