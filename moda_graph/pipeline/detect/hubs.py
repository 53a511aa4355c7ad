"""Hubs: the leading members of the best communities, and their best hidden members."""

import pandas as pd

from moda_graph.pipeline.sets.leaders import HIDDEN_SHARE, hub_communities, measured_hubs
from moda_graph.results.record import Findings
from moda_models.communities.hubs import take_turns
from moda_models.communities.settings import CommunitySettings
from moda_models.sets.grades import CHANGED
from moda_models.skill.states import SKILL_SHOWN, UNTESTABLE

_MOST_HIDDEN = 3  # per community


def choose_hubs(molecules: pd.DataFrame, communities: pd.DataFrame, settings: CommunitySettings) -> pd.DataFrame:
    """Each hub's `id`, beside the `community` that it stands for."""
    # A measured molecule without values has a predicted score: as a hub it would mislead either way.
    is_able = _is_hidden(molecules) & (molecules["skill"] == SKILL_SHOWN) & (molecules["score"] >= settings.hub_score)
    scores, giving = molecules[is_able].set_index("id")["score"].to_dict(), hub_communities(communities)
    best = [
        sorted(scores.keys() & each, key=lambda one: (-scores[one], one))[:_MOST_HIDDEN] for each in giving["members"]
    ]
    giving = giving.assign(hidden=pd.Series(best, giving.index, object))
    hidden = take_turns(giving, "hidden", int(settings.max_hubs * HIDDEN_SHARE))
    return pd.concat([measured_hubs(communities, settings), hidden]).sort_values("community", kind="stable")


def with_roles(molecules: pd.DataFrame, communities: pd.DataFrame, hubs: pd.DataFrame) -> pd.DataFrame:
    """The molecules with their `communities`, and whether each is a `hub` or an untested `candidate`."""
    belongs: dict[str, list[int]] = {molecule: [] for molecule in molecules["id"]}
    for community, members in zip(communities["community"], communities["members"], strict=True):
        for member in members:
            belongs[member].append(community)
    is_related = molecules["id"].isin(communities.loc[communities["disease_related"], "members"].explode())
    return molecules.assign(
        hub=molecules["id"].isin(hubs["id"]),
        candidate=is_related & _is_hidden(molecules) & (molecules["skill"] == UNTESTABLE),
        communities=pd.Series(list(belongs.values())),
    )


def findings(molecules: pd.DataFrame, communities: pd.DataFrame, *, has_samples: bool) -> Findings:
    """What was found, in numbers."""
    hubs = molecules[molecules["hub"]]
    return Findings(
        communities=len(communities),
        disease_related=int(communities["disease_related"].sum()),
        changed=int((communities["grade"] == CHANGED).sum()),
        hubs=len(hubs),
        hidden_hubs=int(_is_hidden(hubs).sum()),
        predicted_hubs=int(hubs["predicted"].sum()),
        candidates=int(molecules["candidate"].sum()),
        tests=["stands_out", "differential"] if has_samples else ["stands_out"],
    )


def _is_hidden(molecules: pd.DataFrame) -> "pd.Series[bool]":
    return ~(molecules["measured"] | molecules["predicted"])
