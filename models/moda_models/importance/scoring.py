"""Five measures of how well each feature tells two groups apart, and their combination."""

import numpy as np
import pandas as pd

from moda_models.importance.comparison import Comparison
from moda_models.importance.learners import forest_importance, lasso_importance, vip_importance
from moda_models.importance.settings import ImportanceSettings
from moda_models.ranks import false_discovery_rates, percentiles


def score_features(
    comparison: Comparison, settings: ImportanceSettings, *, least_fold_change: float | None, random_seed: int
) -> pd.DataFrame:
    """A row for each feature that can be tested, indexed by its position.

    `importance` is the mean of the five measures' percentiles, so no measure wins by its units and no omic by its
    size. With no `least_fold_change`, differences are not log2 fold changes and are judged in standard deviations.
    """
    mean, t, p_value = comparison.test()
    tested = np.flatnonzero(~np.isnan(t))
    if not len(tested):
        return pd.DataFrame()
    with np.errstate(divide="ignore", invalid="ignore"):
        effect_size = mean / comparison.pooled_deviation()
    change, least = (effect_size, settings.effect_size) if least_fold_change is None else (mean, least_fold_change)

    case, reference = comparison.case[:, tested], comparison.reference[:, tested]
    if comparison.paired:
        case = (case - reference) / 2
        reference = -case
    features = np.vstack([case, reference])
    features = np.nan_to_num((features - np.nanmean(features, axis=0)) / np.nanstd(features, axis=0))
    is_case = np.arange(len(features)) < len(case)

    table = pd.DataFrame(
        {
            "log2_fold_change": np.nan if least_fold_change is None else mean[tested],
            "effect_size": effect_size[tested],
            "t": t[tested],
            "p_value": p_value[tested],
            "fdr": false_discovery_rates(p_value[tested]),
            "forest": forest_importance(features, is_case, settings.trees, random_seed),
            "lasso": lasso_importance(features, is_case, settings.lasso_penalty),
            "vip": vip_importance(features, is_case),
        },
        index=tested,
    )
    measures = [-p_value[tested], np.abs(change[tested]), *table[["forest", "lasso", "vip"]].to_numpy().T]
    table["importance"] = np.mean([percentiles(measure) for measure in measures], axis=0)
    table["differential"] = (table["fdr"] < settings.fdr) & (np.abs(change[tested]) > least)
    return table
