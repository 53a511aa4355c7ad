"""The panels that the usual methods would pick from the same discovery data."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from moda_models.arrays import Floats, Integers
from moda_models.importance.learners import forest_importance

_TREES = 200
_SCREENED = 2000
_PLS_ROUNDS = 50


def baseline_panels(values: Floats, classes: Integers, size: int, random_seed: int) -> dict[str, Integers]:
    """By method, the columns of its `size` picks."""
    values = values - values.mean(axis=0)
    values /= np.maximum(values.std(axis=0), 1e-9)
    indicators = classes[:, None] == np.arange(classes.max() + 1)
    response = (indicators - indicators.mean(axis=0)) / indicators.std(axis=0)
    # The share of variance between the classes, which ranks as the F or t statistic does.
    separation = (np.square(indicators.T @ values) / indicators.sum(axis=0)[:, None]).sum(axis=0)
    merits = {
        "random forest": forest_importance(
            values, indicators.astype(float), 1 / np.bincount(classes)[classes], _TREES, random_seed
        ),
        "LASSO": _lasso_persistence(values, response, separation),
        "top differential": separation,
        "sparse PLS-DA": _sparse_pls(values, response, size),
    }
    # A sparse method that picks too few is filled up with the most differential.
    return {name: np.lexsort([-separation, -merit])[:size] for name, merit in merits.items()}


def _lasso_persistence(values: Floats, response: Floats, separation: Floats) -> Floats:
    """The highest penalty, as a count of steps, at which each feature is in the model."""
    screened, steps = np.argsort(-separation, kind="stable")[:_SCREENED], np.zeros(values.shape[1])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only the order of entry is used
        is_in = np.any(lasso_path(values[:, screened], response, eps=0.01, alphas=60, tol=1e-3)[1], axis=0)
    steps[screened] = np.logical_or.accumulate(is_in, axis=1).sum(axis=1)
    return steps


def _sparse_pls(values: Floats, response: Floats, size: int) -> Floats:
    """The loadings of sparse PLS-DA (Le Cao et al. 2011): a component fewer than classes, which share the picks."""
    components, merit = response.shape[1] - 1, np.zeros(values.shape[1])
    kept = -(-size // components)
    for _ in range(components):
        products = values.T @ response
        mixture = np.linalg.svd(products, full_matrices=False)[2][0]
        for _ in range(_PLS_ROUNDS):
            loadings = products @ mixture
            threshold = np.sort(np.append(0, np.abs(loadings)))[-min(kept, len(loadings)) - 1]
            loadings = np.sign(loadings) * np.maximum(np.abs(loadings) - threshold, 0)
            mixture = products.T @ loadings
            mixture /= np.linalg.norm(mixture) or 1
        if not (scores := values @ loadings).any():
            break
        merit = np.maximum(merit, np.abs(loadings) / np.abs(loadings).max())
        values, response = (each - np.outer(scores, scores @ each / (scores @ scores)) for each in (values, response))
    return merit
