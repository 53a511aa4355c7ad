"""What the page's scripts are given: every molecule that a reader may look for, and the communities to draw."""

import json
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.results.labels import labels_of
from moda_graph.views import listings, palette
from moda_graph.views.contrasts import sides_of
from moda_graph.views.links import PAGES
from moda_graph.views.phrases import in_print
from moda_graph.views.report.networks import communities, neighbours
from moda_graph.views.report.standing import STANDINGS, standings
from moda_graph.views.report.tables import ARROWS
from moda_graph.views.results import Results

_SIDES = ["lower_mean", "lower_sd", "upper_mean", "upper_sd"]
_SMALLEST_P = 1e-300


def page_data(results: Results) -> str:
    """JSON. Each table is a list of values by the name of their column."""
    run = results.files
    effects, mapping = run.optional_table("effects"), run.table("mapping")
    hidden = listings.above_chance(run.optional_table("hidden"))
    causes = listings.graded(run.optional_table("upstream"))
    tables = {
        "molecules": _molecules(results, effects, hidden, causes, mapping),
        "effects": _effects(results, effects),
        "predictions": hidden[
            ["id", "contrast", "direction", "change", "low", "high", "direction_probability", "unit"]
        ],
        "causes": causes[["id", "contrast", "direction", "rank", "grade"]],
        "unmapped": mapping.loc[mapping["id"].isna(), ["feature", "omic", "reason"]].drop_duplicates(),
        "neighbours": neighbours(results),
        "samples": _samples(results),
        "components": run.optional_table("pca"),
    }
    others: dict[str, Any] = {
        "communities": communities(results),
        "contrasts": results.contrasts,
        "sides": {each.contrast: sides_of(each) for each in results.record.contrasts},
        "omics": {omic: in_print(omic) for omic in results.record.mapping},
        "standings": STANDINGS,
        "arrows": ARROWS,
        "colours": {
            change: [palette.fill_of(change, each, "measured") for each in (False, True)] for change in ("up", "down")
        }
        | {"mixed": [palette.PURPLE] * 2},
        "pages": {} if results.is_simulated else PAGES,
    }
    parts = {name: _by_column(table) for name, table in tables.items()}
    parts |= {name: json.dumps(value, allow_nan=False) for name, value in others.items()}
    return "{" + ",".join(f'"{name}":{text}' for name, text in parts.items()) + "}"


def _by_column(table: pd.DataFrame) -> str:
    columns = (f'"{name}":{values.to_json(orient="records", double_precision=4)}' for name, values in table.items())
    return "{" + ",".join(columns) + "}"


def _molecules(
    results: Results, effects: pd.DataFrame, hidden: pd.DataFrame, causes: pd.DataFrame, mapping: pd.DataFrame
) -> pd.DataFrame:
    """The user's own name for a feature is a synonym too."""
    named = [
        table.reindex(columns=["id", "symbol", "name", "kind"])
        for table in (effects, results.molecules, hidden, causes)
    ]
    molecules = pd.concat([each for each in named if len(each)]).drop_duplicates("id").set_index("id", drop=False)
    own = pl.from_pandas(mapping.dropna(subset=["id", "feature"])[["id", "feature"]]).rename({"feature": "synonyms"})
    others = pl.concat([results.names.select("id", "synonyms").explode("synonyms").drop_nulls(), own])
    synonyms = others.group_by("id").agg(pl.col("synonyms").unique(maintain_order=True).str.join("\n")).to_pandas()
    scored = results.molecules.set_index("id")[["basis", "hub", "communities"]]
    table = molecules.assign(label=labels_of(molecules), standing=standings(results, molecules.index, effects))
    table = table.join(scored).join(synonyms.set_index("id"))
    return table[["id", "label", "name", "synonyms", "standing", "basis", "hub", "communities"]]


def _effects(results: Results, effects: pd.DataFrame) -> pd.DataFrame:
    """Probabilities are given as -log10, since small ones would be rounded away."""
    table = effects[["id", "omic", "contrast", "direction", "differential"]].assign(
        size=effects["log2_fold_change"].fillna(effects["effect_size"]),
        folds=effects["log2_fold_change"].notna(),
        p=-np.log10(effects["p_value"].clip(_SMALLEST_P)),
        fdr=-np.log10(effects["fdr"].clip(_SMALLEST_P)),
    )
    if results.values.is_empty():
        return table
    return table.merge(
        results.values.select("id", "omic", "contrast", pl.col(_SIDES).cast(pl.Float64).round(2)).to_pandas(),
        how="left",
    )


def _samples(results: Results) -> pd.DataFrame:
    if results.values.is_empty():
        return pd.DataFrame()
    drawn = results.drawn["members"].explode().to_list()
    rows = results.values.filter(pl.col("id").is_in(drawn)).drop_nulls("samples")
    return rows.select("id", "omic", "contrast", "lower_samples", "samples").to_pandas()
