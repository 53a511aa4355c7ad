"""What the report's network shows, and says of a molecule that is clicked or searched for."""

import json
from collections import defaultdict
from collections.abc import Collection
from itertools import chain
from typing import Any

import pandas as pd

from moda_graph.views import palette
from moda_graph.views.changes import UNKNOWN
from moda_graph.views.links import links
from moda_graph.views.predictions import lacks_metabolites
from moda_graph.views.results import Results
from moda_graph.views.wording import MEANING_OF_GRADE, in_print, verdict_in_words

_MOST_LISTED = 12_000
_MOST_NEIGHBOURS = 8
_MOST_PATHWAYS = 5
_OF_COMMUNITY = ["community", "name", "contrast", "direction", "grade", "size", "measured", "q_value"]
_FIELDS = ["id", "symbol", "name", "label", "kind", "score", "basis", "hub", "seed"]
_OPTIONAL = ["communities", "hit_rate", "skill", "borrowed"]


def network_data(results: Results) -> dict[str, Any]:
    """The drawn `communities`, their `molecules` with evidence, and in brief the best of the `others`.

    Each of the `contrasts` has the changes of those molecules and of their neighbours.
    """
    molecules = results.molecules
    is_drawn = molecules["id"].isin(results.drawn["members"].explode())
    drawn = {row["id"]: row for row in _plain(molecules[is_drawn].reindex(columns=[*_FIELDS, *_OPTIONAL]))}
    effects, neighbours = own_effects(results, list(drawn)), _neighbours(results, list(drawn))
    for key, row in drawn.items():
        row["fill"] = palette.fill_of(UNKNOWN, False, row["basis"])
        row["links"] = {} if results.is_simulated else links(key)
        row["effects"], row["neighbours"] = effects[key], neighbours[key]
    others = molecules[~is_drawn].head(_MOST_LISTED)[["id", "symbol", "name", "score", "basis"]]
    shown = {*drawn, *(each["other"] for rows in neighbours.values() for each in rows)}
    return {
        "contrasts": [{"name": name, "changes": _changes(results, name, shown)} for name in results.contrasts],
        "communities": _communities(results),
        "molecules": drawn,
        "others": json.loads(others.to_json(orient="values", double_precision=3)),
        "lacks_metabolites": lacks_metabolites(results.record),
        "complete": len(drawn) + len(others) == len(molecules),
    }


def _communities(results: Results) -> list[dict[str, Any]]:
    numbers = results.drawn["community"]
    pathways, tests = (
        results.files.optional_table(name).loc[lambda table: table["community"].isin(numbers)]
        for name in ("enrichment", "community_tests")
    )
    best = pathways.groupby("community").head(_MOST_PATHWAYS)
    pathways_of = _grouped(best.reindex(columns=["community", "pathway", "name", "overlap", "q_value"]), "community")
    for pathway in chain.from_iterable(pathways_of.values()):
        pathway["links"] = {} if results.is_simulated else links(pathway["pathway"])
    tests = tests.dropna(subset="contrast")[["community", "contrast", "direction", "grade", "up", "down", "q_value"]]
    tests_of = _grouped(tests, "community")
    return [
        row
        | {"verdict": verdict_in_words(row), "meaning": MEANING_OF_GRADE[row["grade"]]}
        | _network(*results.layouts[number])
        | {"pathways": pathways_of[number], "tests": tests_of[number]}
        for number, row in zip(numbers, _plain(results.drawn[_OF_COMMUNITY]), strict=True)
    ]


def _network(members: pd.DataFrame, edges: pd.DataFrame) -> dict[str, Any]:
    place = {molecule: number for number, molecule in enumerate(members["id"])}

    def pairs(links: pd.DataFrame) -> list[tuple[int, ...]]:
        ends = zip(links["source"].tolist(), links["target"].tolist(), strict=True)
        return sorted({tuple(sorted((place[a], place[b]))) for a, b in ends})

    is_alike = edges["type"] == "ALIKE"
    lines = {"edges": pairs(edges[~is_alike]), "alike": pairs(edges[is_alike])}
    return {"members": list(place), "x": members["x"].tolist(), "y": members["y"].tolist()} | lines


def _changes(results: Results, contrast: str, ids: set[str]) -> dict[str, dict[str, Any]]:
    changes = results.changes_in(contrast).loc[lambda table: table["id"].isin(ids)]
    return {
        molecule: {
            "change": change,
            "differential": is_differential,
            "fill": palette.fill_of(change, is_differential, "measured"),
        }
        for molecule, change, is_differential in changes[["id", "change", "differential"]].itertuples(index=False)
    }


def own_effects(results: Results, ids: Collection[str]) -> dict[str, list[dict[str, Any]]]:
    """Each molecule's tested effects, the most significant first."""
    columns = ["id", "omic", "contrast", "direction", "differential", "log2_fold_change", "effect_size", "fdr"]
    effects = results.effects[results.effects["id"].isin(ids)].dropna(subset="direction")[columns]
    return _grouped(effects.assign(omic=effects["omic"].map(in_print)), "id")


def _neighbours(results: Results, ids: list[str]) -> dict[str, list[dict[str, Any]]]:
    """Each molecule's best measured neighbours in the network or a community, and who says that they are linked."""
    edges = pd.concat([results.table("community_edges"), results.table("edges")]).loc[
        lambda rows: rows["type"] != "ALIKE"
    ]
    measured = results.molecules.loc[lambda rows: rows["basis"] == "measured", ["id", "label", "score"]]
    ends = pd.concat(
        edges[edges[own].isin(ids)].rename(columns={own: "id", other: "other"})
        for own, other in (("source", "target"), ("target", "source"))
    ).merge(measured.rename(columns={"id": "other"}))
    best = ends.sort_values(["score", "other"], ascending=[False, True], kind="stable").drop_duplicates(["id", "other"])
    return _grouped(
        best.groupby("id").head(_MOST_NEIGHBOURS)[["id", "other", "label", "score", "type", "sources"]], "id"
    )


def _grouped(table: pd.DataFrame, key: str) -> dict[Any, list[dict[str, Any]]]:
    found = defaultdict(list)
    for row in _plain(table):
        found[row.pop(key)].append(row)
    return found


def _plain(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows as JSON takes them, with four significant digits."""
    return [
        {str(key): _brief(value) if isinstance(value, float) else value for key, value in row.items()}
        for row in table.to_dict("records")
    ]


def _brief(value: float) -> float | None:
    return float(f"{value:.4g}") if abs(value) < float("inf") else None
