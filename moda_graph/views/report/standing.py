"""Why a molecule is or is not a hub."""

import numpy as np
import pandas as pd

from moda_graph.results.causes import UPSTREAM
from moda_graph.views import listings
from moda_graph.views.results import Results

STANDINGS = {
    "cause": "It is a hub as one of the best upstream causes, judged by its targets and not by its own amount.",
    "hidden hub": "It is a hub, though not measured: it is predicted to go the way of its community.",
    "hub": "It is a hub: it changed strongly in the direction of a community, and is central there.",
    "unlisted": "It is not on the list, which does not say whether it changed.",
    "unmeasured": "It was not measured, and is no hub: that takes a finding, and a large and sure prediction.",
    "untested": "It is no hub: it has too few values to be tested, or they do not vary.",
    "no place": "It is no hub: it leads a community, but the places for hubs went to better ones.",
    "follower": "It is no hub: other members of its community changed more in that direction, or are more central.",
    "alone": "It is no hub: hubs stand for communities that changed, and it is in none of those listed.",
}


def standings(results: Results, ids: pd.Index[str], effects: pd.DataFrame) -> np.ndarray:
    """A key of `STANDINGS` for each."""
    hubs, measured = results.table("hubs"), results.table("measured")
    graded = listings.graded(results.table("communities")).reindex(columns=["members", "leading"])
    is_measured = ids.isin(measured["id"]) | ids.isin(effects["id"])
    conditions = {
        "cause": ids.isin(hubs.loc[hubs["role"] == UPSTREAM, "id"]),
        "hidden hub": ids.isin(hubs.loc[hubs["role"] == "hidden", "id"]),
        "hub": ids.isin(hubs["id"]),
        "unlisted" if results.record.lists else "unmeasured": ~is_measured,
        "untested": ~ids.isin(measured.dropna(subset="importance")["id"]),
        "no place": ids.isin(graded["leading"].explode()),
        "follower": ids.isin(graded["members"].explode()),
    }
    return np.select(list(conditions.values()), list(conditions), "alone")
