"""The self-check of a run: its skill on held-out molecules, beside the simple predictors."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from moda_graph.results.record import ATLAS, BORROWED, GRAPH, Holdout
from moda_models.skill.states import UNTESTABLE
from moda_models.skill.verdict import skill, state_of


def figures(judged: pd.DataFrame) -> dict[str, Any]:
    """The skill in these rows of forecasts, and the verdict on it."""
    cells = np.asarray(judged.groupby(["contrast", "kind", "fold"], dropna=False).ngroup(), np.int64)
    truth, molecules = judged["truth"].to_numpy(), judged["id"].nunique()
    others = {name: judged[name].to_numpy(float) for name in ("ridge", "random_walk", "neighbour_mean", "degree")}
    result = skill(truth, {"model": judged["value"].to_numpy()} | others, cells, molecules)
    if result["model"] is not None and judged["unit"].notna().all():
        by_size = {"model": judged["size"].to_numpy(), "walk": judged["size_random_walk"].to_numpy()}
        sizes = skill(abs(truth), by_size, cells, molecules)
        result |= {"size": sizes["model"], "size_random_walk": sizes["walk"]}
        result["right_direction"] = round(float(((judged["value"] > 0) == (truth > 0)).mean()), 4)
    return result | {"state": state_of(result)}


def holdout(judged: pd.DataFrame, kinds: Iterable[str]) -> Holdout:
    """Over all contrasts. Each of the `kinds` gets a verdict, even if none of it was measured."""
    verdicts: dict[object, dict[str, dict[str, Any]]] = {basis: {} for basis in (GRAPH, ATLAS, BORROWED)}
    for (basis, kind), rows in judged.groupby(["basis", "kind"]):
        if (verdict := figures(rows))["state"] != UNTESTABLE or basis == GRAPH:
            verdicts[basis][str(kind)] = verdict
    graph, atlas = verdicts[GRAPH], verdicts[ATLAS]
    is_main = judged["basis"] == judged["kind"].map(lambda kind: ATLAS if kind in atlas else GRAPH)
    return Holdout.model_validate(
        figures(judged[is_main])
        | {
            "kinds": dict(sorted(({kind: {"state": UNTESTABLE} for kind in kinds} | graph | atlas).items())),
            "without_atlas": {kind: graph[kind] for kind in atlas},
            "borrowing": verdicts[BORROWED],
        }
    )
