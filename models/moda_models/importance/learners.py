"""The three multivariate measures of importance."""

import warnings

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from moda_models.arrays import Flags, Floats, Integers

_FOLDS = 5
_SAMPLES_PER_TREE = 1000  # a tree's cost grows faster than its samples
_SCREENED = 1000


def forest_importance(features: Floats, groups: Flags | Integers, trees: int, random_seed: int) -> Floats:
    """Mean decrease in Gini impurity, with the groups weighted equally."""
    forest = RandomForestClassifier(
        trees,
        class_weight="balanced",
        max_samples=min(len(features), _SAMPLES_PER_TREE),
        random_state=random_seed,
        n_jobs=-1,
    )
    importance: Floats = forest.fit(np.asfortranarray(features, np.float32), groups).feature_importances_
    return importance


def lasso_importance(features: Floats, is_case: Flags, patients: Integers, random_seed: int) -> Floats:
    """Absolute coefficients, at the penalty that best predicts patients who were held out whole."""
    response = is_case - is_case.mean()
    penalties = np.abs(response @ features).max() / len(response) * np.geomspace(1, 0.03, 12)
    importance = np.zeros(features.shape[1])
    if not penalties[0]:
        return importance
    errors = np.zeros(len(penalties))
    for held_out in patient_folds(patients, is_case, random_seed):
        known = ~held_out
        mean = response[known].mean()
        chosen = _screened(features, (response - mean) * known)
        screened = features[:, chosen] - features[:, chosen][known].mean(axis=0)
        predictions = screened[held_out] @ _path(screened[known], response[known] - mean, penalties) + mean
        errors += np.square(predictions - response[held_out, None]).sum(axis=0)
    chosen = _screened(features, response)
    path = _path(features[:, chosen], response, penalties[: errors.argmin() + 1])
    importance[chosen] = np.abs(path[:, -1])
    return importance


def patient_folds(patients: Integers, groups: Flags | Integers, random_seed: int) -> list[Flags]:
    """Masks of the samples to hold out. Patients are dealt out in turn by group, so each fold has its share of each."""
    distinct, rows = np.unique(patients, return_inverse=True)
    mean_group = np.bincount(rows, groups) / np.bincount(rows)
    turn = np.lexsort([np.random.default_rng(random_seed).random(len(distinct)), mean_group]).argsort()
    folds = min(_FOLDS, len(distinct))
    return [turn[rows] % folds == fold for fold in range(folds)]


def _screened(features: Floats, centred_response: Floats) -> Integers:
    """LASSO keeps fewer features than there are samples, so it is fitted on those most correlated with the response."""
    return np.argsort(-np.abs(centred_response @ features), kind="stable")[:_SCREENED]


def _path(features: Floats, response: Floats, penalties: Floats) -> Floats:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only the coefficients' order is used
        return np.asarray(lasso_path(features, response, alphas=penalties, tol=1e-3)[1])


def vip_importance(features: Floats, is_case: Flags, components: int = 2) -> Floats:
    """Variable importance in the projection of PLS-DA, for centred features."""
    response = is_case - is_case.mean()
    weighted, total, earlier = np.zeros(features.shape[1]), 0.0, np.empty((len(features), 0))
    for _ in range(components):
        weights = response @ features
        if (length := np.linalg.norm(weights)) < 1e-10:
            break
        # Taking earlier components out of the scores and the response equals taking them out of the whole matrix.
        scores = features @ (weights / length)
        scores -= earlier @ (scores @ earlier)
        scores /= np.linalg.norm(scores)
        explained = (response @ scores) ** 2
        weighted += explained * (weights / length) ** 2
        total += explained
        response, earlier = response - scores * (response @ scores), np.column_stack([earlier, scores])
    return np.sqrt(len(weighted) * weighted / (total or 1))
