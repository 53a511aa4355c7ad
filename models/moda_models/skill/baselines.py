"""The simple predictors that the model is shown beside."""

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers
from moda_models.skill.folds import visible_without

_RESTART = 0.3
_STEPS = 40


def random_walk(matrix: csr_array, importance: Floats, visible: Flags) -> Floats:
    """The walk of the visible importances, divided by the walk of their mask."""
    start = reached = _with_counts(importance, visible)
    degree = np.maximum(np.diff(matrix.indptr), 1)[:, None]
    for _ in range(_STEPS):
        reached = (1 - _RESTART) * (matrix @ (reached / degree)) + _RESTART * start
    return _ratio(reached, importance[visible].mean())


def neighbour_mean(matrix: csr_array, importance: Floats, visible: Flags) -> Floats:
    return _ratio(matrix @ _with_counts(importance, visible), importance[visible].mean())


def held_out_baselines(matrix: csr_array, importance: Floats, folds: Integers) -> dict[str, Floats]:
    """Each baseline's prediction for the molecules of each fold, made without that fold."""
    predictors = {"random_walk": random_walk, "neighbour_mean": neighbour_mean}
    predictions = {name: np.full(len(folds), np.nan) for name in predictors}
    for fold in range(folds.max() + 1):
        visible, rows = visible_without(~np.isnan(importance), folds, fold), np.flatnonzero(folds == fold)
        for name, predict in predictors.items():
            predictions[name][rows] = predict(matrix, importance, visible)[rows]
    return predictions | {"degree": np.diff(matrix.indptr)[: len(folds)].astype(float)}


def _with_counts(importance: Floats, visible: Flags) -> Floats:
    return np.column_stack([np.where(visible, importance, 0), visible])


def _ratio(sums: Floats, unreached: float) -> Floats:
    return np.asarray(np.divide(sums[:, 0], sums[:, 1], out=np.full(len(sums), unreached), where=sums[:, 1] > 0))
