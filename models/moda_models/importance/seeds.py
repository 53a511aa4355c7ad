"""The molecules that the disease network grows from."""

import pandas as pd

_LEAST_SHARE = 0.1


def choose_seeds(candidates: pd.DataFrame, limit: int) -> list[str]:
    """At most `limit` ids: those differential in the most contrasts, and among them the strongest.

    `candidates` has a row per omic and molecule: `omic`, `id`, the number of `contrasts` in which it is differential
    and its `evidence`. Omics share the places by their number of candidates, with a floor for small ones.
    """
    eligible = candidates[candidates["contrasts"] > 0]
    ranked = eligible.sort_values(["contrasts", "evidence", "id"], ascending=[False, False, True])
    omics = ranked.groupby("omic")
    share = (omics["id"].transform("size") / len(ranked)).clip(lower=_LEAST_SHARE)
    # Taking turns in proportion to the shares passes one omic's unused places on to the others.
    turn = (omics.cumcount() + 0.5) / share
    return list(ranked.assign(turn=turn).sort_values("turn", kind="stable")["id"].drop_duplicates().head(limit))
