"""hubs.tsv: each hub with its change in the contrast of its community."""

import numpy as np
import pandas as pd

from moda_graph.results.causes import UPSTREAM
from moda_models.importance.effects import strongest

_OF_MOLECULE = ["id", "symbol", "name", "kind", "score", "measured", "predicted", "seed", "communities", "hit_rate"]
_OF_EFFECT = ["id", "contrast", "omic", "direction", "log2_fold_change", "fdr"]


def hub_table(
    chosen: pd.DataFrame, scores: pd.DataFrame, communities: pd.DataFrame, effects: pd.DataFrame
) -> pd.DataFrame:
    """`chosen` has each hub's `id` and `community`, and for a hidden one any `direction_probability`."""
    own = strongest(effects[effects["id"].isin(chosen["id"])], ["id", "contrast"]).reindex(columns=_OF_EFFECT)
    named = communities[["community", "contrast", "grade"]].assign(community_name=communities["name"])
    ways = communities.set_index("community")["direction"]
    hubs = chosen.merge(scores.reindex(columns=_OF_MOLECULE)).merge(named).merge(own, how="left")
    hubs = hubs.reindex(columns=hubs.columns.union(["direction_probability"]))
    # A hidden molecule is a hub only if it is predicted to go its community's way.
    hubs["direction"] = hubs["direction"].mask(hubs["direction_probability"].notna(), hubs["community"].map(ways))
    return hubs.assign(role=np.select([hubs["measured"], hubs["predicted"]], ["measured", "flux"], "hidden"))


def with_causes(
    hubs: pd.DataFrame, causes: pd.DataFrame, explained: pd.DataFrame, scores: pd.DataFrame
) -> pd.DataFrame:
    """Those hubs, and then these rows of upstream.tsv. One that is both is listed as a cause."""
    best = explained.drop_duplicates(["id", "role", "contrast"])[
        ["id", "role", "contrast", "community", "community_name"]
    ]
    rows = causes[["id", "role", "contrast", "direction", "grade", "log2_fold_change", "fdr"]].merge(best, how="left")
    rows = rows.merge(scores.reindex(columns=_OF_MOLECULE)).assign(role=UPSTREAM, hit_rate=np.nan)
    return pd.concat([hubs[~hubs["id"].isin(rows["id"])], rows], ignore_index=True) if len(rows) else hubs
