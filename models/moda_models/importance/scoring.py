"""Five measures of how well each feature goes with the outcome, and their combination."""

import numpy as np
import pandas as pd

from moda_models.arrays import column_blocks
from moda_models.importance.design import Design
from moda_models.importance.learners import forest_importance, lasso_importance, vip_importance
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
    outcome, values = design.outcome, design.values
    present = ~np.isnan(values)
    abundance = values.sum(axis=0, where=present) / present.sum(axis=0).clip(1) if counts else None
    statistics = design.model.statistics(design.testable(), moderated=settings.moderated, abundance=abundance)
    tested = np.flatnonzero(~np.isnan(statistics.effect))
    if not len(tested):
        return pd.DataFrame()
    effect, t, p_value = (part[tested] for part in statistics)
    features, spread = np.empty((len(values), len(tested)), order="F"), np.empty(len(tested))
    for block in column_blocks(*features.shape):
        part = values[:, tested[block]]
        spread[block], adjusted = outcome.spread(part), outcome.adjusted(part)
        features[:, block] = adjusted / np.maximum(adjusted.std(axis=0), 1e-9)
    effect_size = effect / np.maximum(spread, 1e-6)
    change, least = (effect_size, settings.effect_size) if least_fold_change is None else (effect, least_fold_change)

    table = pd.DataFrame(
        {
            "log2_fold_change": np.nan if least_fold_change is None else effect,
            "effect_size": effect_size,
            "t": t,
            "p_value": p_value,
            "fdr": false_discovery_rates(p_value),
            "forest": forest_importance(features, outcome.response, outcome.weights, settings.trees, random_seed),
            "lasso": lasso_importance(features, outcome.response, outcome.patients, random_seed),
            "vip": vip_importance(features, outcome.response),
        },
        index=tested,
    )
    measures = [-p_value, np.abs(change), *table[["forest", "lasso", "vip"]].to_numpy().T]
    table["importance"] = np.mean([percentiles(measure) for measure in measures], axis=0)
    table["differential"] = (table["fdr"] < settings.fdr) & (np.abs(change) > least)
    return table
