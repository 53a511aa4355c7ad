"""Scores for molecules and communities, and the verdict on each community."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from moda_models.arrays import Floats, Integers
from moda_models.communities.settings import CommunitySettings
from moda_models.communities.significance import Evidence, degree_strata, is_differential, stands_out
from moda_models.ranks import false_discovery_rates, percentiles

LEAST_MEASURED = 3


def score_molecules(importance: Floats, prediction: Floats, kinds: Integers) -> Floats:
    """A percentile for each molecule: of importance among those with data, else of the prediction within its kind.

    Predictions shrink to the mean, so on the scale of the measurements no hidden molecule would ever rank high.
    """
    scores = percentiles(importance)
    for kind in np.unique(kinds):
        rows = np.isnan(importance) & (kinds == kind)
        scores[rows] = percentiles(prediction[rows])
    return scores


def judge_communities(
    communities: Sequence[Integers],
    molecules: pd.DataFrame,
    contrasts: Sequence[Sequence[Evidence]],
    settings: CommunitySettings,
    random_seed: int,
) -> pd.DataFrame:
    """A row per community, best first, indexed by its position in `communities`.

    `molecules` has `score`, `importance` and `direction` (NaN without data), `degree` and a numeric `kind`. With no
    `contrasts`, only the first test is made. A community with too few measured members is not tested: its q is 1.
    """
    scores = molecules["score"].to_numpy()
    has_data = molecules["importance"].notna().to_numpy()
    measured = molecules[has_data]
    groups = [members[has_data[members]] for members in communities]
    counts = np.array(list(map(len, groups)), int)
    tested = np.flatnonzero(counts >= LEAST_MEASURED)

    first, second = np.full((2, len(communities)), np.nan)
    if len(tested):
        among_measured = np.cumsum(has_data) - 1
        p_values = stands_out(
            [among_measured[groups[each]] for each in tested],
            degree_strata(measured["kind"].to_numpy(), measured["degree"].to_numpy()),
            measured["importance"].to_numpy(),
            measured["direction"].to_numpy() if measured["direction"].notna().all() else None,
        )
        first[tested] = false_discovery_rates(p_values)
        if contrasts:
            chosen = [groups[each] for each in tested]
            second[tested] = is_differential(chosen, len(molecules), contrasts, settings.permutations, random_seed)
    q_values = np.nan_to_num(np.fmax(first, second), nan=1.0)
    table = pd.DataFrame(
        {
            # Standard errors above a mean of random percentiles. Hidden members count in the mean, but not as
            # further evidence: their scores are made from the measured ones.
            "score": (np.array([scores[each].mean() for each in communities], float) - 0.5) * np.sqrt(12 * counts),
            "size": np.array(list(map(len, communities)), int),
            "measured": counts,
            "q_value": q_values,
            "disease_related": q_values <= settings.alpha,
            "q_stands_out": first,
            "q_differential": second,
        }
    ).sort_values("score", ascending=False, kind="stable")
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table
