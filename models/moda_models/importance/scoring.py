"""Five measures of how well each feature goes with the outcome, and their combination."""

import numpy as np
import pandas as pd

from moda_models.arrays import Floats, Integers, column_blocks
from moda_models.importance.design import Design
from moda_models.importance.settings import ImportanceSettings
from moda_models.ranks import false_discovery_rates, percentiles


def score_features(
    design: Design,
    settings: ImportanceSettings,
    *,
    least_fold_change: float | None,
    counts: bool = False,
    random_seed: int,
    learners: bool = True,
) -> pd.DataFrame:
    """A row for each feature that can be tested, indexed by its position.

    `importance` is the mean of the five measures' percentiles, so no measure wins by its units and no omic by its
    size. With no `least_fold_change`, differences are not log2 fold changes and are judged in standard deviations.
    The limits on a change are made for groups, so against a trait or survival the FDR alone decides.
    Without the `learners` there is no importance.
    """
    outcome, values = design.outcome, design.values
    present = ~np.isnan(values)
    abundance = values.sum(axis=0, where=present) / present.sum(axis=0).clip(1) if counts else None
    statistics = design.model.statistics(design.testable(), moderated=settings.moderated, abundance=abundance)
    tested = np.flatnonzero(~np.isnan(statistics.effect))
    if not len(tested):
        return pd.DataFrame()
    effect, t, p_value = (part[tested] for part in statistics)
    blocks = column_blocks(len(values), len(tested))
    spread = np.concatenate([outcome.spread(values[:, tested[block]]) for block in blocks])
    effect_size, fold_change = effect / spread, effect * outcome.step
    if least_fold_change is None or np.isnan(outcome.step):
        change, least, fold_change = effect_size, settings.effect_size, np.full(len(tested), np.nan)
    else:
        change, least = fold_change, least_fold_change

    table = pd.DataFrame(
        {
            "log2_fold_change": fold_change,
            "effect_size": effect_size,
            "t": t,
            "p_value": p_value,
            "fdr": false_discovery_rates(p_value),
        },
        index=tested,
    )
    if not outcome.has_groups:
        table["coefficient"], least = effect, 0
    learned = _learned_weights(design, tested, settings.trees, random_seed) if learners else {}
    measures = [percentiles(measure) for measure in (-p_value, np.abs(change), *learned.values())]
    return table.assign(
        **learned,
        importance=np.mean(measures, axis=0) if learners else np.nan,
        differential=(table["fdr"] < settings.fdr) & (np.abs(change) > least),
    )


def _learned_weights(design: Design, tested: Integers, trees: int, random_seed: int) -> dict[str, Floats]:
    # scikit-learn is slow to import.
    from moda_models.importance.learners import forest_importance, lasso_importance, vip_importance

    outcome, features = design.outcome, np.empty((len(design.values), len(tested)), order="F")
    for block in column_blocks(*features.shape):
        adjusted = outcome.adjusted(design.values[:, tested[block]])
        features[:, block] = adjusted / np.maximum(adjusted.std(axis=0), 1e-9)
    return {
        "forest": forest_importance(features, outcome.response, outcome.weights, trees, random_seed),
        "lasso": lasso_importance(features, outcome.response, outcome.patients, random_seed),
        "vip": vip_importance(features, outcome.response),
    }
