"""The molecules that the disease network grows from."""

from collections.abc import Sequence

import pandas as pd

_LEAST_SHARE = 0.1


def choose_seeds(candidates: pd.DataFrame, leaders: Sequence[str], limit: int) -> list[str]:
    """At most `limit` ids: up to half of them `leaders` of communities, and then the molecules that are differential
    in the most contrasts, the strongest first. If none is differential, the strongest stand in.

    `candidates` has a row per omic and molecule: `omic`, `id`, `direction`, the number of `contrasts` in which it is
    differential and its `evidence`. Each omic's two directions share the places by their number of candidates, with a
    floor for small ones.
    """
    is_differential = candidates["contrasts"] > 0
    eligible = candidates[is_differential] if is_differential.any() else candidates
    ranked = eligible.sort_values(["contrasts", "evidence", "id"], ascending=[False, False, True])
    queues = ranked.groupby(["omic", ranked["direction"] > 0])
    share = (queues["id"].transform("size") / len(ranked)).clip(lower=_LEAST_SHARE)
    # Taking turns in proportion to the shares passes one queue's unused places on to the others.
    turn = (queues.cumcount() + 0.5) / share
    strongest = ranked.assign(turn=turn).sort_values("turn", kind="stable")["id"]
    return list(dict.fromkeys([*leaders[: limit // 2], *strongest]))[:limit]
