"""Scoring 20,000 genes x 550 samples in three contrasts, beside SciPy and scikit-learn; and ten times the samples.

Both sides use all cores and the same settings: the forest's trees and weights, and the LASSO's screening, folds,
penalties and tolerance. MODA also moderates its t-test and screens anew in each fold, which the other side is spared.

The cohort is simulated: 200 co-expressed modules, and 1,500 genes that change with stage by differing amounts.
"""

import warnings

import numpy as np
from harness import report, timed
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LassoCV

from moda_models.importance.design import Design
from moda_models.importance.scoring import score_features
from moda_models.importance.settings import ImportanceSettings
from moda_models.importance.two_groups import TwoGroups

GENES = 20_000
SCREENED = 1000
CONTRASTS = ((1, 0), (2, 0), (2, 1))


def cohort(samples):
    rng = np.random.default_rng(0)
    stage = rng.choice(3, samples, p=[0.1, 0.35, 0.55])
    values = rng.normal(size=(samples, GENES)) + 0.6 * rng.normal(size=(samples, 200))[:, rng.integers(200, size=GENES)]
    values[:, :1500] += np.array([0, 1, 1.5])[stage, None] * rng.laplace(0, 0.45, 1500)
    return values, stage


def moda(values, is_case):
    design = Design(values, TwoGroups(is_case, np.arange(len(values)), np.empty((len(values), 0))))
    return score_features(design, ImportanceSettings(), least_fold_change=1, random_seed=0)["importance"].to_numpy()


def plain(values, is_case):
    p_values = stats.ttest_ind(values[is_case], values[~is_case]).pvalue
    scaled, response = stats.zscore(values), is_case.astype(float)
    forest = RandomForestClassifier(
        ImportanceSettings().trees,
        class_weight="balanced",
        max_samples=min(len(values), 1000),
        n_jobs=-1,
        random_state=1,
    ).fit(scaled, is_case)
    screened, lasso = np.argsort(p_values)[:SCREENED], np.zeros(GENES)
    with warnings.catch_warnings(action="ignore"):
        lasso[screened] = (
            LassoCV(alphas=12, eps=0.03, cv=5, tol=1e-3, n_jobs=-1).fit(scaled[:, screened], response).coef_
        )
    pls = PLSRegression(2, scale=False).fit(scaled, response)
    vip = pls.x_weights_**2 @ ((pls.x_scores_**2).sum(axis=0) * pls.y_loadings_[0] ** 2)
    change = np.abs(values[is_case].mean(axis=0) - values[~is_case].mean(axis=0))
    measures = (-p_values, change, forest.feature_importances_, np.abs(lasso), vip)
    return np.mean([stats.rankdata(measure) for measure in measures], axis=0)


def top(score, values, stage):
    per_contrast = [
        score(values[rows], stage[rows] == case)
        for case, reference in CONTRASTS
        for rows in [np.isin(stage, (case, reference))]
    ]
    return set(np.argsort(-np.mean(per_contrast, axis=0))[:100])


def best_of_three(score, values, stage):
    return min((timed(top, score, values, stage) for _ in range(3)), key=lambda outcome: outcome[1])


if __name__ == "__main__":
    (ours, our_time), (theirs, their_time) = (best_of_three(score, *cohort(550)) for score in (moda, plain))
    times = {"moda_s": our_time, "plain_s": their_time, "ratio": their_time / our_time}
    report([times | {"shared_top_100": len(ours & theirs)}])
    _, large = timed(top, moda, *cohort(5500))
    report([{"samples": 5500, "moda_s": large, "times_longer": large / our_time}])
