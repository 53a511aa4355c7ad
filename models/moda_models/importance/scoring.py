"""Five measures of how well each feature tells two groups apart, and their combination."""

import numpy as np
import pandas as pd

from moda_models.arrays import column_blocks
from moda_models.importance.comparison import Fit
from moda_models.importance.design import Design
from moda_models.importance.learners import forest_importance, lasso_importance, vip_importance
from moda_models.importance.moderation import t_test
from moda_models.importance.settings import ImportanceSettings
from moda_models.ranks import false_discovery_rates, percentiles


def score_features(
    design: Design,
    settings: ImportanceSettings,
    *,
    least_fold_change: float | None,
    counts: bool = False,
    random_seed: int,
) -> pd.DataFrame:
    """A row for each feature that can be tested, indexed by its position.

    `importance` is the mean of the five measures' percentiles, so no measure wins by its units and no omic by its
    size. With no `least_fold_change`, differences are not log2 fold changes and are judged in standard deviations.
    """
    fit = design.comparison.fit()
    tested = np.flatnonzero(design.testable() & ~np.isnan(fit.effect))
    if not len(tested):
        return pd.DataFrame()
    fit = Fit(*(part[tested] for part in fit))
    features, (mean, within) = np.empty((len(design.values), len(tested)), order="F"), np.empty((2, len(tested)))
    for block in column_blocks(*features.shape):
        values, adjusted = design.values[:, tested[block]], design.adjusted(tested[block])
        mean[block] = np.nanmean(values, axis=0)
        within[block] = sum(np.nanvar(values[group], axis=0, ddof=1) for group in (design.is_case, ~design.is_case)) / 2
        features[:, block] = adjusted / np.maximum(adjusted.std(axis=0), 1e-9)
    t, p_value = t_test(fit, moderated=settings.moderated, abundance=mean if counts else None)
    effect_size = fit.effect / np.sqrt(np.maximum(within, 1e-12))
    change, least = (
        (effect_size, settings.effect_size) if least_fold_change is None else (fit.effect, least_fold_change)
    )

    table = pd.DataFrame(
        {
            "log2_fold_change": np.nan if least_fold_change is None else fit.effect,
            "effect_size": effect_size,
            "t": t,
            "p_value": p_value,
            "fdr": false_discovery_rates(p_value),
            "forest": forest_importance(features, design.is_case, settings.trees, random_seed),
            "lasso": lasso_importance(features, design.is_case, design.patients, random_seed),
            "vip": vip_importance(features, design.is_case),
        },
        index=tested,
    )
    measures = [-p_value, np.abs(change), *table[["forest", "lasso", "vip"]].to_numpy().T]
    table["importance"] = np.mean([percentiles(measure) for measure in measures], axis=0)
    table["differential"] = (table["fdr"] < settings.fdr) & (np.abs(change) > least)
    return table
