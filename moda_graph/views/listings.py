"""The molecules that a run puts forward."""

import pandas as pd

from moda_models.communities.leading import leading
from moda_models.skill.states import UNTESTABLE


def candidates(scores: pd.DataFrame, communities: pd.DataFrame) -> pd.DataFrame:
    """Untestable hidden members of the disease-related communities, or if there is none of the leads."""
    rows, status = scores["candidate"], "untested candidate"
    if not communities["disease_related"].any():
        in_leads = scores["id"].isin(leading(communities)["members"].explode())
        rows, status = in_leads & ~scores["measured"] & (scores["skill"] == UNTESTABLE), "untested, in a lead"
    columns = ["id", "symbol", "name", "kind", "score", "communities"]
    return scores.loc[rows, columns].assign(status=status).reset_index(drop=True)
