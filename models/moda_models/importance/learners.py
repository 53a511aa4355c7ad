"""The three multivariate measures of importance. Each takes samples x features and a response per sample."""

import warnings

import numpy as np
from joblib import Parallel, delayed
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path
from sklearn.tree import DecisionTreeRegressor

from moda_models.arrays import Flags, Floats, Integers

_FOLDS = 5
_SAMPLES_PER_TREE = 1000  # a tree's cost grows faster than its samples
_TREES_PER_TASK = 25
_LEAST_SAMPLES_FOR_THREADS = 200  # smaller trees spend their time in Python, where threads only wait
_SCREENED = 1000


def forest_importance(features: Floats, response: Floats, weights: Floats, trees: int, random_seed: int) -> Floats:
    """Each feature's share of the decrease in impurity, as a mean over a random forest's trees (Breiman 2001).

    A tree is grown on samples drawn by `weights`, and tries the square root of the features at each split. Impurity
    is the variance of the response. For groups coded 0 and 1, or a column per group, that is the Gini impurity up to a
    constant. The trees are scikit-learn's; its forest would spend longer on setting each one up than on growing it.
    """
    singles, chances = np.asfortranarray(features, np.float32), weights / weights.sum()

    def grow(count: int, seed: int) -> Floats:
        rng, total = np.random.RandomState(seed), np.zeros(features.shape[1])
        tree = DecisionTreeRegressor(max_features="sqrt", random_state=rng)
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for drawn in rng.multinomial(min(len(features), _SAMPLES_PER_TREE), chances, count).astype(float):
                total += tree.fit(singles, response, drawn, check_input=False).tree_.compute_feature_importances()
        return total

    counts = np.diff([*range(0, trees, _TREES_PER_TASK), trees])
    seeds = np.random.SeedSequence(random_seed).generate_state(len(counts))
    threads = Parallel(-1 if len(features) >= _LEAST_SAMPLES_FOR_THREADS else 1, require="sharedmem")
    importance: Floats = np.sum(threads(map(delayed(grow), counts, seeds, strict=True)), axis=0).clip(0)
    return importance / (importance.sum() or 1)


def lasso_importance(features: Floats, response: Floats, patients: Integers, random_seed: int) -> Floats:
    """|b| for the b that minimises |y - X b|^2 / 2n + penalty |b|_1, with centred features X.

    The penalty is the one that best predicts patients who were held out whole.
    """
    folds, response = patient_folds(patients, response, random_seed), response - response.mean()
    penalties = np.abs(response @ features).max() / len(response) * np.geomspace(1, 0.03, 12)
    importance = np.zeros(features.shape[1])
    if not penalties[0]:
        return importance
    errors = np.zeros(len(penalties))
    for held_out in folds:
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


def patient_folds(patients: Integers, groups: Flags | Integers | Floats, random_seed: int) -> list[Flags]:
    """Masks of the samples to hold out. Patients are dealt out in turn by group, so each fold has its share of each."""
    distinct, rows = np.unique(patients, return_inverse=True)
    mean_group = np.bincount(rows, groups) / np.bincount(rows)
    turn = np.lexsort([np.random.default_rng(random_seed).random(len(distinct)), mean_group]).argsort()
    folds = min(_FOLDS, len(distinct))
    return [turn[rows] % folds == fold for fold in range(folds)]


def _screened(features: Floats, centred_response: Floats) -> Integers:
    """LASSO keeps fewer features than there are samples, so it is fitted on those most correlated with the response."""
    closeness = np.abs(centred_response @ features)
    candidates = np.flatnonzero(closeness >= np.sort(closeness)[-_SCREENED:][0])
    return np.asarray(candidates[np.argsort(-closeness[candidates], kind="stable")[:_SCREENED]])


def _path(features: Floats, response: Floats, penalties: Floats) -> Floats:
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        warnings.simplefilter("ignore", ConvergenceWarning)  # only the coefficients' order is used
        path = lasso_path(
            np.asfortranarray(features), response, alphas=penalties, tol=1e-3, precompute=False, check_input=False
        )
    return np.asarray(path[1])


def vip_importance(features: Floats, response: Floats, components: int = 2) -> Floats:
    """Variable importance in the projection of PLS, for p centred features.

        VIP_j = sqrt(p sum_k s_k w_kj^2 / sum_k s_k)

    w_k are the unit weights of component k, and s_k is the response's sum of squares that it explains.
    """
    response = response - response.mean()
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
