"""The three multivariate measures of importance."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import Lasso

from moda_models.arrays import Flags, Floats


def forest_importance(features: Floats, is_case: Flags, trees: int, random_seed: int) -> Floats:
    """Mean decrease in Gini impurity, with the groups weighted equally."""
    forest = RandomForestClassifier(trees, class_weight="balanced", random_state=random_seed)
    importance: Floats = forest.fit(features, is_case).feature_importances_
    return importance


def lasso_importance(features: Floats, is_case: Flags, penalty: float) -> Floats:
    """Absolute coefficients, at this share of the penalty that would select nothing."""
    response = is_case - is_case.mean()
    strongest = np.abs(response @ features).max() / len(response)
    if strongest == 0:
        return np.zeros(features.shape[1])
    importance: Floats = np.abs(Lasso(penalty * strongest, max_iter=20_000, tol=1e-3).fit(features, response).coef_)
    return importance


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
