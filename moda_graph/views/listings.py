"""The molecules, communities and processes that a run puts forward."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from moda_graph.results.causes import UPSTREAM, leading_causes
from moda_graph.results.hidden import leading_part
from moda_models.communities.leading import leading
from moda_models.sets.grades import FINDING, GRADED, GRADES
from moda_models.skill.states import ABOVE_CHANCE, UNTESTABLE


def candidates(scores: pd.DataFrame, communities: pd.DataFrame) -> pd.DataFrame:
    """Untestable hidden members of the disease-related communities, or if there is none of the leads."""
    rows, status = scores["candidate"], "untested candidate"
    if not communities["disease_related"].any():
        in_leads = scores["id"].isin(leading(communities)["members"].explode())
        rows, status = in_leads & ~scores["measured"] & (scores["skill"] == UNTESTABLE), "untested, in a lead"
    columns = ["id", "symbol", "name", "kind", "score", "communities"]
    return scores.loc[rows, columns].assign(status=status).reset_index(drop=True)


def graded(sets: pd.DataFrame) -> pd.DataFrame:
    """The communities or processes that are findings, or at least changed."""
    return sets[sets["grade"].isin(GRADED)]


def above_chance(hidden: pd.DataFrame) -> pd.DataFrame:
    """The predicted changes of the kinds whose self-check beat chance."""
    return hidden[hidden["skill"].isin(ABOVE_CHANCE) & hidden["unit"].notna()]


def leaders(community: Mapping[Any, Any]) -> list[str]:
    """The labels of its leading members, which release 0.3.0 did not name."""
    return [community["labels"][community["members"].index(each)] for each in community.get("leading", ())]


def foremost(sets: pd.DataFrame, overall: int, each: int) -> pd.DataFrame:
    """The best few communities or processes `overall`, and the best graded ones of `each` contrast and family.

    Without the latter, a study's metabolites would be lost behind hundreds of sets of genes.
    """
    queues = graded(sets).groupby([key for key in ("contrast", "family") if key in sets], dropna=False)
    return sets[sets.index.isin(sets.index[:overall].union(queues.head(each).index))]


def foremost_hidden(hidden: pd.DataFrame, overall: int, each: int) -> pd.DataFrame:
    """The best few predictions `overall`, and the best with skill of `each` contrast and omic."""
    return hidden[hidden.index.isin(hidden.index[:overall].union(leading_part(hidden, each).index))]


def foremost_causes(causes: pd.DataFrame, overall: int) -> pd.DataFrame:
    """The best few leading causes `overall`, and the best of each contrast and role."""
    best = leading_causes(causes)
    return best[best.index.isin(best.index[:overall]) | ~best.duplicated(["contrast", "role"])]


def activities(hubs: pd.DataFrame) -> pd.Series[str]:
    """By id, whether each upstream hub's activity is up or down."""
    return hubs[hubs["role"] == UPSTREAM].set_index("id")["direction"].rename("activity")


def home_communities(communities: pd.DataFrame, hubs: pd.DataFrame) -> pd.DataFrame:
    """By id, each member's one `community`: that which it stands for as a hub, or else the best that it is in."""
    members = communities[["community"]].assign(id=communities["members"]).explode("id")
    # A cause only explains its community, if it has one.
    leaders = hubs.loc[hubs["role"] != UPSTREAM, ["id", "community"]].astype({"community": int})
    homes = pd.concat([leaders, members]).drop_duplicates("id")
    return homes.join(described(communities), on="community").set_index("id")


def described(communities: pd.DataFrame) -> pd.DataFrame:
    """By number, what is said of a community beside its members."""
    return communities.set_index("community")[["name", "contrast", "direction", "grade"]].add_prefix("community_")


def in_contrast(communities: pd.DataFrame, tests: pd.DataFrame, contrast: str) -> pd.DataFrame:
    """The communities with their verdicts in one contrast, best first. Only their strongest has a `score`."""
    verdict = ["contrast", "direction", "grade", "q_value", "q_differential", "q_stands_out"]
    own = tests[tests["contrast"] == contrast].set_index("community")
    table = communities.assign(
        score=communities["score"].where(communities["contrast"] == contrast),
        **{name: communities["community"].map(own[name]) for name in verdict},
    )
    table = table.assign(disease_related=table["grade"] == FINDING, level=pd.Categorical(table["grade"], GRADES))
    ordered = table.sort_values(["level", "score", "q_value"], ascending=[True, False, True], ignore_index=True)
    return ordered.drop(columns="level")
