"""Scores for molecules and communities, and the verdict on each community."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from moda_models.arrays import Floats, Integers
from moda_models.communities.settings import CommunitySettings
from moda_models.communities.significance import Evidence, degree_strata, is_differential, stands_out
from moda_models.ranks import empirical_discovery_rates, false_discovery_rates, percentiles

LEAST_MEASURED = 3
_VALUES = ("importance", "direction")


def score_molecules(importance: Floats, prediction: Floats, kinds: Integers) -> Floats:
    """A percentile for each molecule: of importance among those with data, else of the prediction within its kind.

    Predictions shrink to the mean, so on the scale of the measurements no hidden molecule would ever rank high.
    """
    scores = percentiles(importance)
    for kind in np.unique(kinds):
        rows = np.isnan(importance) & (kinds == kind)
        scores[rows] = percentiles(prediction[rows])
    return scores


def strata_of(molecules: pd.DataFrame) -> Integers:
    """For the molecules with data, groups of one kind and like degree."""
    measured = molecules[molecules["importance"].notna()]
    return degree_strata(measured["kind"].to_numpy(), measured["degree"].to_numpy())


def standing_out(communities: Sequence[Integers], molecules: pd.DataFrame) -> Floats:
    """Each community's p-value in the first test, or NaN if too few of its members have data."""
    has_data = molecules["importance"].notna().to_numpy()
    measured, among_measured = molecules[has_data], np.cumsum(has_data) - 1
    groups = [among_measured[members[has_data[members]]] for members in communities]
    tested = [position for position, group in enumerate(groups) if len(group) >= LEAST_MEASURED]
    p_values = np.full(len(communities), np.nan)
    if tested:
        p_values[tested] = stands_out(
            [groups[each] for each in tested],
            strata_of(molecules),
            measured["importance"].to_numpy(),
            measured["direction"].to_numpy() if measured["direction"].notna().all() else None,
        )
    return p_values


def judge_communities(
    communities: Sequence[Integers],
    molecules: pd.DataFrame,
    contrasts: Sequence[Sequence[Evidence]],
    settings: CommunitySettings,
    random_seed: int,
    reselected: Iterable[tuple[Integers, Sequence[Integers]]] = (),
    searched: float = 1,
) -> pd.DataFrame:
    """A row per community, best first, indexed by its position in `communities`.

    `molecules` has `score`, `importance` and `direction` (NaN without data), `degree` and a numeric `kind`. With no
    `contrasts`, only the first test is made. A community with too few measured members is not tested: its q is 1.
    Communities that were chosen by their values are judged against those `reselected` from shuffled values, each
    given with the molecule whose values each molecule got. A network that was grown around the strongest of `searched`
    times as many molecules as it holds could have lain that many times elsewhere, which the second test pays for.
    """
    scores, has_data = molecules["score"].to_numpy(), molecules["importance"].notna().to_numpy()
    groups = [members[has_data[members]] for members in communities]
    counts = np.array(list(map(len, groups)), int)

    p_values, second = standing_out(communities, molecules), np.full(len(communities), np.nan)
    first = false_discovery_rates(p_values)
    shuffled = [
        standing_out(found, molecules.assign(**{name: molecules[name].to_numpy()[donors] for name in _VALUES}))
        for donors, found in reselected
    ]
    if shuffled:
        first = np.maximum(first, empirical_discovery_rates(p_values, shuffled))
    if contrasts and len(tested := np.flatnonzero(~np.isnan(p_values))):
        chosen = [groups[each] for each in tested]
        shuffles = is_differential(chosen, len(molecules), contrasts, settings.permutations, random_seed)
        second[tested] = np.minimum(shuffles * searched, 1)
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
