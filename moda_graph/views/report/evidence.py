"""What the report's network shows, and says of a molecule that is clicked or searched for."""

import json
from collections import defaultdict
from typing import Any

import pandas as pd

from moda_graph.views import palette
from moda_graph.views.links import links
from moda_graph.views.results import Results

_MOST_LISTED = 12_000
_MOST_ROWS = 8
_FIELDS = ["id", "symbol", "name", "label", "kind", "score", "basis", "change", "differential", "hub", "seed"]
_OPTIONAL = ["communities", "hit_rate", "skill", "borrowed"]


def network_data(results: Results) -> dict[str, Any]:
    """The drawn `communities`, their `molecules` with evidence, and in brief the best of the `others`."""
    molecules = results.molecules
    is_drawn = molecules["id"].isin(results.drawn["members"].explode())
    drawn = {row["id"]: row for row in _plain(molecules[is_drawn].reindex(columns=[*_FIELDS, *_OPTIONAL]))}
    statistics, neighbours = _statistics(results, list(drawn)), _neighbours(results, list(drawn))
    for key, row in drawn.items():
        row["fill"] = palette.fill_of(row["change"], row["differential"], row["basis"])
        row["links"] = {} if results.is_simulated else links(key)
        row["statistics"], row["neighbours"] = statistics[key], neighbours[key]
    others = molecules[~is_drawn].head(_MOST_LISTED)[["id", "symbol", "name", "score", "basis"]]
    return {
        "communities": [_community(results, row) for row in _plain(results.drawn.drop(columns=["members", "labels"]))],
        "molecules": drawn,
        "others": json.loads(others.to_json(orient="values", double_precision=3)),
        "complete": len(drawn) + len(others) == len(molecules),
    }


def _community(results: Results, row: dict[str, Any]) -> dict[str, Any]:
    members, edges = results.layouts[row["community"]]
    place = {molecule: number for number, molecule in enumerate(members["id"])}
    pairs = sorted({tuple(sorted((place[a], place[b]))) for a, b in zip(edges["source"], edges["target"], strict=True)})
    enrichment = results.table("enrichment")
    pathways = enrichment[enrichment["community"] == row["community"]].head(5) if len(enrichment) else enrichment
    return row | {
        "members": list(place),
        "x": members["x"].tolist(),
        "y": members["y"].tolist(),
        "edges": pairs,
        "pathways": [
            each | {"links": {} if results.is_simulated else links(each["pathway"])}
            for each in _plain(pathways.reindex(columns=["pathway", "name", "overlap", "q_value"]))
        ],
    }


def _statistics(results: Results, ids: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Each molecule's own tests, the most significant first."""
    columns = ["id", "omic", "contrast", "log2_fold_change", "effect_size", "fdr"]
    table = results.statistics.loc[lambda rows: rows["id"].isin(ids)].reindex(columns=columns)
    return _by_molecule(table.dropna(subset="fdr").sort_values("fdr", kind="stable"))


def _neighbours(results: Results, ids: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Each molecule's best measured neighbours in the disease network, and who says that they are linked."""
    edges = results.table("edges")
    measured = results.molecules.loc[lambda rows: rows["basis"] == "measured", ["id", "label", "score", "change"]]
    ends = pd.concat(
        edges[edges[own].isin(ids)].rename(columns={own: "id", other: "other"})
        for own, other in (("source", "target"), ("target", "source"))
    ).merge(measured.rename(columns={"id": "other"}))
    best = ends.sort_values(["score", "other"], ascending=[False, True], kind="stable").drop_duplicates(["id", "other"])
    return _by_molecule(best[["id", "label", "score", "change", "type", "sources"]])


def _by_molecule(table: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    found = defaultdict(list)
    for row in _plain(table.groupby("id").head(_MOST_ROWS)):
        found[row.pop("id")].append(row)
    return found


def _plain(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as JSON takes them, with four significant digits."""
    return [
        {str(key): _brief(value) if isinstance(value, float) else value for key, value in row.items()}
        for row in table.to_dict("records")
    ]


def _brief(value: float) -> float | None:
    return float(f"{value:.4g}") if abs(value) < float("inf") else None
