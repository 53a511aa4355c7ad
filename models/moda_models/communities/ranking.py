"""Scores for molecules and communities, and the verdict on each community."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from moda_models.arrays import Flags, Floats, Integers
from moda_models.communities.settings import CommunitySettings
from moda_models.communities.significance import Evidence, degree_strata, is_differential, stands_out
from moda_models.importance.effects import direction_words, strongest
from moda_models.ranks import empirical_discovery_rates, false_discovery_rates, percentiles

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


def strata_of(molecules: pd.DataFrame) -> Integers:
    """For the molecules with data, groups of one kind and like degree."""
    measured = molecules[molecules["importance"].notna()]
    return degree_strata(measured["kind"].to_numpy(), measured["degree"].to_numpy())


@dataclass(frozen=True)
class Contrast:
    """What one comparison shows of each molecule of the network; NaN without data."""

    name: str | None
    importance: Floats
    direction: Floats  # a signed percentile
    is_differential: Flags
    evidence: Sequence[Evidence] = ()  # without samples, only the first test is made

    def given_by(self, donors: Integers) -> "Contrast":
        return replace(self, importance=self.importance[donors], direction=self.direction[donors])


def contrasts_among(effects: pd.DataFrame, ids: "pd.Index[str]", importance: Floats) -> list[Contrast]:
    """Each contrast of the effects, for these molecules. With none, their overall `importance` stands in.

    Where omics disagree, a molecule goes the way of its strongest: a mean would cancel a real change.
    """
    contrasts = []
    for name, own in effects.groupby("contrast"):
        direction = strongest(own).set_index("id").reindex(ids)
        mean = own.groupby("id")["importance"].mean().reindex(ids).to_numpy(float)
        is_changed = direction["differential"].eq(True).to_numpy()
        contrasts.append(Contrast(str(name), mean, direction["signed_rank"].to_numpy(float), is_changed))
    return contrasts or [Contrast(None, importance, np.full(len(ids), np.nan), np.zeros(len(ids), bool))]


def standing_out(communities: Sequence[Integers], molecules: pd.DataFrame, contrast: Contrast) -> Floats:
    """Each community's p-value in the first test, or NaN if too few of its members have data."""
    has_data = ~np.isnan(contrast.importance)
    among_measured, direction = np.cumsum(has_data) - 1, contrast.direction[has_data]
    groups = [among_measured[members[has_data[members]]] for members in communities]
    tested = [position for position, group in enumerate(groups) if len(group) >= LEAST_MEASURED]
    p_values = np.full(len(communities), np.nan)
    if tested:
        p_values[tested] = stands_out(
            [groups[each] for each in tested],
            strata_of(molecules.assign(importance=contrast.importance)),
            contrast.importance[has_data],
            None if np.isnan(direction).any() else direction,
        )
    return p_values


def describe_changes(communities: Sequence[Integers], contrasts: Sequence[Contrast]) -> pd.DataFrame:
    """Per contrast and community: its `position`, its members' mean `shift`, and how many went `up` and `down`."""
    sizes = np.array(list(map(len, communities)), int)
    positions, members = np.repeat(np.arange(len(sizes)), sizes), np.concatenate([np.zeros(0, int), *communities])
    tables = []
    for contrast in contrasts:
        signed = np.nan_to_num(contrast.direction[members])
        changed = signed * contrast.is_differential[members]
        total, up, down = (np.bincount(positions, each, len(sizes)) for each in (signed, changed > 0, changed < 0))
        counts = {"shift": total / sizes, "up": up.astype(int), "down": down.astype(int)}
        tables.append(pd.DataFrame({"position": np.arange(len(sizes)), "contrast": contrast.name} | counts))
    changes = pd.concat(tables, ignore_index=True)
    return changes.assign(direction=direction_words(changes["shift"].to_numpy(float)))


def judge_communities(
    communities: Sequence[Integers],
    molecules: pd.DataFrame,
    contrasts: Sequence[Contrast],
    settings: CommunitySettings,
    random_seed: int,
    reselected: Iterable[tuple[Integers, Sequence[Integers]]] = (),
    searched: float = 1,
) -> pd.DataFrame:
    """As `describe_changes`, with the tests. Each q-value allows for every community and every contrast.

    `molecules` has `importance` (NaN without data), `degree` and a numeric `kind`. A community with too few measured
    members is not tested: its q is 1.

    Communities that were chosen by their values are compared with those `reselected` from shuffled values, each given
    with the molecule whose values each molecule got. The network was grown around the strongest of `searched` times
    as many molecules as it holds, so the second test's p-values are multiplied by that number.
    """

    def first_test(found: Sequence[Integers], compared: Iterable[Contrast]) -> Floats:
        return np.concatenate([standing_out(found, molecules, contrast) for contrast in compared])

    p_values = first_test(communities, contrasts)
    first = false_discovery_rates(p_values)
    if shuffled := [first_test(found, (each.given_by(donors) for each in contrasts)) for donors, found in reselected]:
        first = np.maximum(first, empirical_discovery_rates(p_values, shuffled))

    is_tested = ~np.isnan(p_values).reshape(len(contrasts), -1)
    second, has_data = np.full(is_tested.shape, np.nan), molecules["importance"].notna().to_numpy()
    rng = np.random.default_rng(random_seed)
    for contrast, tested, results in zip(contrasts, is_tested, second, strict=True):
        if contrast.evidence and tested.any():
            groups = [communities[each][has_data[communities[each]]] for each in np.flatnonzero(tested).tolist()]
            shuffles = is_differential(groups, len(molecules), contrast.evidence, settings.permutations, rng)
            results[tested] = np.minimum(shuffles * len(contrasts) * searched, 1)
    return describe_changes(communities, contrasts).assign(
        q_value=np.nan_to_num(np.fmax(first, second.ravel()), nan=1.0),
        q_stands_out=first,
        q_differential=second.ravel(),
    )


def strongest_contrasts(tests: pd.DataFrame) -> pd.DataFrame:
    """Each community's row with the smallest q-value, and of several the largest shift; indexed by `position`."""
    order = np.lexsort([-tests["shift"].abs().to_numpy(float), tests["q_value"].to_numpy(float)])
    return tests.iloc[order].drop_duplicates("position").set_index("position").sort_index()


def rank_communities(communities: Sequence[Integers], molecules: pd.DataFrame) -> pd.DataFrame:
    """A row per community, best first, indexed by its position: `rank`, `score`, `size` and members `measured`."""
    scores, has_data = molecules["score"].to_numpy(), molecules["importance"].notna().to_numpy()
    counts = np.array([has_data[members].sum() for members in communities], int)
    table = pd.DataFrame(
        {
            # Standard errors above a mean of random percentiles. Hidden members count in the mean, but not as
            # further evidence: their scores are made from the measured ones.
            "score": (np.array([scores[each].mean() for each in communities], float) - 0.5) * np.sqrt(12 * counts),
            "size": np.array(list(map(len, communities)), int),
            "measured": counts,
        }
    ).sort_values("score", ascending=False, kind="stable")
    return table.assign(rank=np.arange(1, len(table) + 1))
