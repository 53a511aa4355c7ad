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
        known = features[~held_out]
        centre, mean = known.mean(axis=0), response[~held_out].mean()
        chosen, path = _screened_path(known - centre, response[~held_out] - mean, penalties)
        predictions = (features[np.ix_(held_out, chosen)] - centre[chosen]) @ path + mean
        errors += np.square(predictions - response[held_out, None]).sum(axis=0)
    chosen, path = _screened_path(features, response, penalties[: errors.argmin() + 1])
    importance[chosen] = np.abs(path[:, -1])
    return importance


def patient_folds(patients: Integers, groups: Flags | Integers, random_seed: int) -> list[Flags]:
    """Masks of the samples to hold out. Patients are dealt out in turn by group, so each fold has its share of each."""
    distinct, rows = np.unique(patients, return_inverse=True)
    mean_group = np.bincount(rows, groups) / np.bincount(rows)
    turn = np.lexsort([np.random.default_rng(random_seed).random(len(distinct)), mean_group]).argsort()
    folds = min(_FOLDS, len(distinct))
    return [turn[rows] % folds == fold for fold in range(folds)]


def _screened_path(features: Floats, response: Floats, penalties: Floats) -> tuple[Integers, Floats]:
    """LASSO keeps fewer features than there are samples, so it is fitted on those most correlated with the response."""
    chosen = np.argsort(-np.abs(response @ features), kind="stable")[:_SCREENED]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only the coefficients' order is used
        return chosen, lasso_path(features[:, chosen], response, alphas=penalties, tol=1e-3)[1]


def vip_importance(features: Floats, is_case: Flags, components: int = 2) -> Floats:
    """Variable importance in the projection of PLS-DA, for centred features."""
    response = is_case - is_case.mean()
    weighted, total = np.zeros(features.shape[1]), 0.0
    for _ in range(components):
        weights = response @ features
        if (length := np.linalg.norm(weights)) < 1e-10:
            break
        scores = features @ (weights / length)
        explained = (response @ scores) ** 2 / (scores @ scores)
        weighted += explained * (weights / length) ** 2
        total += explained
        features = features - np.outer(scores, scores @ features / (scores @ scores))
    return np.sqrt(len(weighted) * weighted / (total or 1))
