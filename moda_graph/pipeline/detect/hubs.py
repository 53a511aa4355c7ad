"""Hubs: the high-scoring members of disease-related communities."""

import pandas as pd

from moda_graph.results.record import Findings
from moda_models.skill.states import SKILL_SHOWN, UNTESTABLE


def with_hubs(molecules: pd.DataFrame, communities: pd.DataFrame, least_score: float) -> pd.DataFrame:
    """The molecules with their `communities`, and whether each is a `hub` or an untested `candidate`."""
    belongs: dict[str, list[int]] = {molecule: [] for molecule in molecules["id"]}
    for community, members in zip(communities["community"], communities["members"], strict=True):
        for member in members:
            belongs[member].append(community)
    is_related = molecules["id"].isin(communities.loc[communities["disease_related"], "members"].explode())
    is_hidden = _is_hidden(molecules)
    # A measured molecule without values has a predicted score: as a hub it would mislead either way.
    is_eligible = molecules["importance"].notna() | (is_hidden & (molecules["skill"] == SKILL_SHOWN))
    return molecules.assign(
        hub=is_related & is_eligible & (molecules["score"] >= least_score),
        candidate=is_related & is_hidden & (molecules["skill"] == UNTESTABLE),
        communities=pd.Series(list(belongs.values())),
    )


def findings(molecules: pd.DataFrame, communities: pd.DataFrame, *, has_samples: bool) -> Findings:
    """What was found, in numbers."""
    hubs = molecules[molecules["hub"]]
    return Findings(
        communities=len(communities),
        disease_related=int(communities["disease_related"].sum()),
        hubs=len(hubs),
        hidden_hubs=int(_is_hidden(hubs).sum()),
        predicted_hubs=int(hubs["predicted"].sum()),
        candidates=int(molecules["candidate"].sum()),
        tests=["stands_out", "differential"] if has_samples else ["stands_out"],
    )


def _is_hidden(molecules: pd.DataFrame) -> "pd.Series[bool]":
    return ~(molecules["measured"] | molecules["predicted"])
