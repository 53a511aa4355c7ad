"""Hubs: the leading members of the best communities, and their best hidden members."""

import pandas as pd

from moda_graph.pipeline.sets.leaders import hub_communities, measured_hubs, other_places
from moda_graph.results.causes import UPSTREAM
from moda_graph.results.record import Findings
from moda_models.communities.hubs import take_turns
from moda_models.communities.settings import CommunitySettings
from moda_models.sets.grades import CHANGED
from moda_models.skill.states import ABOVE_CHANCE, UNTESTABLE

_MOST_HIDDEN = 3  # per community
_SURE = 0.9
_LEAST_HELD_OUT = 100  # fewer cannot tell a probability of 0.9 from one of 0.8


def choose_hubs(
    molecules: pd.DataFrame, hidden: pd.DataFrame, communities: pd.DataFrame, settings: CommunitySettings, causes: int
) -> pd.DataFrame:
    """Each hub's `id`, beside the `community` that it stands for, and a hidden one's `direction_probability`.

    Places are left for this many `causes`.
    """
    giving = hub_communities(communities)
    able = _able_hidden(molecules, hidden, giving, settings)
    best = able.groupby("community")["id"].agg(lambda ids: list(ids[:_MOST_HIDDEN]))
    chosen = take_turns(giving.assign(hidden=giving["community"].map(best)), "hidden", other_places(settings) - causes)
    chosen = chosen.astype({"id": object}).merge(able[["id", "community", "direction_probability"]])
    return pd.concat([measured_hubs(communities, settings), chosen]).sort_values("community", kind="stable")


def _able_hidden(
    molecules: pd.DataFrame, hidden: pd.DataFrame, communities: pd.DataFrame, settings: CommunitySettings
) -> pd.DataFrame:
    """The members that score high, and are very likely to go their community's way in its contrast; the best first."""
    # A measured molecule without values has a predicted score: as a hub it would mislead either way.
    high = molecules.loc[_is_hidden(molecules) & (molecules["score"] >= settings.hub_score), ["id", "score"]]
    is_tried = hidden["skill"].isin(ABOVE_CHANCE) & (hidden["held_out"] >= _LEAST_HELD_OUT)
    sure = hidden[is_tried & ~(hidden["direction_probability"] < _SURE)]
    # Ready measures have neither a contrast nor a direction, and there the empty ones match.
    keys = ["id", "contrast", "direction"]
    members = communities.assign(id=communities["members"]).explode("id")[["community", *keys]]
    members, sure = (
        each.astype(dict.fromkeys(keys, object)).fillna(dict.fromkeys(keys, "")) for each in (members, sure)
    )
    able = members.merge(high).merge(sure[[*keys, "direction_probability"]])
    return able.sort_values(["score", "id"], ascending=[False, True])


def with_roles(molecules: pd.DataFrame, communities: pd.DataFrame, hubs: pd.Series[str]) -> pd.DataFrame:
    """The molecules with their `communities`, and whether each is a `hub` or an untested `candidate`."""
    belongs: dict[str, list[int]] = {molecule: [] for molecule in molecules["id"]}
    for community, members in zip(communities["community"], communities["members"], strict=True):
        for member in members:
            belongs[member].append(community)
    is_related = molecules["id"].isin(communities.loc[communities["disease_related"], "members"].explode())
    return molecules.assign(
        hub=molecules["id"].isin(hubs),
        candidate=is_related & _is_hidden(molecules) & (molecules["skill"] == UNTESTABLE),
        communities=pd.Series(list(belongs.values())),
    )


def findings(molecules: pd.DataFrame, hubs: pd.DataFrame, communities: pd.DataFrame, *, has_samples: bool) -> Findings:
    """What was found, in numbers."""
    roles = hubs["role"].value_counts()
    return Findings(
        communities=len(communities),
        disease_related=int(communities["disease_related"].sum()),
        changed=int((communities["grade"] == CHANGED).sum()),
        hubs=len(hubs),
        hidden_hubs=roles.get("hidden", 0),
        predicted_hubs=roles.get("flux", 0),
        upstream_hubs=roles.get(UPSTREAM, 0),
        candidates=int(molecules["candidate"].sum()),
        tests=["stands_out", "differential"] if has_samples else ["stands_out"],
    )


def _is_hidden(molecules: pd.DataFrame) -> pd.Series[bool]:
    return ~(molecules["measured"] | molecules["predicted"])
