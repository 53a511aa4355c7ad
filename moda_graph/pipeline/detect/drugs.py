"""drugs.tsv: the drugs that act on a run's hubs and causes, in the order in which a lab might try them."""

import pandas as pd
import polars as pl

from moda_graph.results import catalogue
from moda_graph.workspace.run_files import RunFiles
from moda_models.sets.grades import FINDING

_LAST_CAUSE = 20  # by rank
_POTENT = 6.0  # 1 µM
_LEADS_EACH = 3  # of a target, and of a drug, in one contrast
_TARGET = ["id", "symbol", "role", "contrast", "direction", "grade"]
# How promising a row is, the best first. Only the first three can be leads.
_OPPOSING_MECHANISM, _OPPOSING_OR_MECHANISM, _BINDS, _BINDS_WHAT_FELL, _SAME_WAY, _WEAK = range(6)


def add_drugs(run: RunFiles) -> None:
    """Add drugs.tsv, if the run's graph had drugs."""
    if "drug_targets.parquet" in run.contents:
        targets = targets_among(run.table("hubs"), run.optional_table("upstream"))
        table = drugs_for(targets, run.frame("drug_targets"))
        run.put_table("drugs", pd.DataFrame(table.to_dict(as_series=False)))


def targets_among(hubs: pd.DataFrame, causes: pd.DataFrame) -> pl.DataFrame:
    """Each hub and leading cause once per contrast, with its `rank` or its community's.

    One that is both counts as a cause: its direction is then that of its activity, which is what a drug changes.
    """
    leading = causes[(causes["grade"] == FINDING) & (causes["rank"] <= _LAST_CAUSE)]
    parts = [leading, hubs.assign(rank=hubs["community"])]
    schema = pl.Schema(dict.fromkeys(_TARGET, pl.String()) | {"rank": pl.Int64()})
    frames = (pl.from_pandas(part.reindex(columns=list(schema))).cast(schema) for part in parts)
    return pl.concat(frames).unique(["id", "contrast"], keep="first", maintain_order=True)


def drugs_for(targets: pl.DataFrame, drugs: pl.DataFrame) -> pl.DataFrame:
    """A row per drug, target and contrast. The leads come first, and targets of equal promise take turns."""
    stronger = pl.col("affinity").rank("min", descending=True).over("drug_id") - 1
    change = pl.col("direction").replace_strict({"up": 1, "down": -1}, default=None, return_dtype=pl.Int64)
    rows = (
        drugs.lazy()
        .with_columns(stronger_targets=stronger)
        .rename({"target": "id"})
        .join(targets.lazy(), on="id")
        .with_columns(opposes=pl.col("sign") * change < 0)
        .with_columns(
            promise=_promise(), evidence=pl.when("mechanism").then(pl.lit("mechanism")).otherwise(pl.lit("affinity"))
        )
    )
    is_part = pl.col("genes") > 1
    # A drug that binds much else more tightly says little about this target.
    best_first = [pl.col("promise"), is_part, pl.col("stronger_targets"), -pl.col("affinity"), pl.col("rank")]
    rows = rows.sort(*best_first, "drug_id", "id", "contrast", nulls_last=True).with_columns(turn=_place_within("id"))
    # A complex is one lead, however many of its parts are hubs.
    is_first_part = _place_within("drug_id", pl.coalesce("part_of", "id"), "direction") == 1
    is_open = (pl.col("promise") <= _BINDS) & (pl.col("turn") <= _LEADS_EACH) & is_first_part
    rows = rows.with_columns(lead=is_open & (is_open.cum_sum().over("drug_id", "contrast") <= _LEADS_EACH))
    ordered = rows.sort(~pl.col("lead"), "promise", "turn", is_part, "rank", nulls_last=True, maintain_order=True)
    return ordered.select(list(catalogue.table("drugs").columns)).collect()


def _promise() -> pl.Expr:
    """Most drugs that merely bind a target lower its activity, which would not help where it fell."""
    mechanism, opposes = pl.col("mechanism"), pl.col("opposes")
    return (
        pl.when(~mechanism & (pl.col("affinity") < _POTENT))
        .then(_WEAK)
        .when(~opposes)
        .then(_SAME_WAY)
        .when(opposes & mechanism)
        .then(_OPPOSING_MECHANISM)
        .when(opposes | mechanism)
        .then(_OPPOSING_OR_MECHANISM)
        .when(direction="down")
        .then(_BINDS_WHAT_FELL)
        .otherwise(_BINDS)
    )


def _place_within(*keys: str | pl.Expr) -> pl.Expr:
    return pl.int_range(1, pl.len() + 1).over("contrast", *keys)
