"""Which molecule of the graph each gene and compound of a metabolic model is."""

import pandas as pd
import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import compound_key
from moda_loaders.metabolism.model import Entity
from moda_loaders.schema import Family

# Only these models' own ids are identifiers: another's could pass for some unrelated name.
_OWN_ID = r"^(MAM\d{5}|ENSG\d{11}|\d+)$"
_SCHEMA = pl.Schema({"model_id": pl.String(), "name": pl.String(), "identifiers": pl.List(pl.String)})


def identities(entities: list[Entity], family: Family, resolver: Resolver | None) -> pd.DataFrame:
    """A row per entity: `id` (None if it has no molecule), `symbol`, `name`, `model_id` and `degree`.

    Models carry wrong identifiers, so each database and the name cast a vote. Between equals the name decides for a
    compound, and an identifier for a gene, whose old symbol may be another's by now. Of several compounds that
    claim one molecule, the best supported gets it. A tie is never guessed.
    """
    table = pl.DataFrame(list(map(tuple, entities)), _SCHEMA, orient="row").with_row_index("row")
    table = table.with_columns(symbol="name" if family == "gene" else "model_id")
    if resolver is None:
        table = table.with_columns(id=pl.lit(None, pl.String), degree=0)
        return table.select("id", "symbol", "name", "model_id", "degree").to_pandas()
    listed = pl.concat_list("identifiers", pl.col("model_id").str.extract(_OWN_ID))
    claims = table.select("row", value=listed).explode("value").drop_nulls()
    claims = claims.with_columns(voter=pl.col("value").str.extract(r"^([A-Z]*)"))
    claims = pl.concat([claims, table.select("row", value="name", voter=pl.lit("name"))])
    known = resolver.molecules(family).select("id", "symbol", "name", "degree")
    votes = (
        claims.join(resolver.resolve(claims["value"], family, measured=True).select("value", "id"), on="value")
        .join(known, on="id")
        .group_by("row", *known.columns)
        .agg(votes=pl.col("voter").n_unique(), named=(pl.col("voter") == "name").any())
    )
    decides = pl.col("named") == (family == "metabolite")
    chosen = _only_best(votes, 4 * pl.col("votes") + 2 * decides + (pl.col("degree") > 0), "row")
    if family == "metabolite":
        is_called_so = compound_key(pl.col("name")) == compound_key(pl.col("own_name"))
        chosen = chosen.join(table.select("row", own_name="name"), on="row")
        chosen = _only_best(chosen, 100 * is_called_so + 10 * pl.col("named") + pl.col("votes"), "id")
    table = table.join(chosen, on="row", how="left", suffix="_in_graph", maintain_order="left")
    return table.select(
        "id",
        pl.coalesce("symbol_in_graph", "symbol").alias("symbol"),
        pl.coalesce("name_in_graph", "name").alias("name"),
        "model_id",
        pl.col("degree").fill_null(0),
    ).to_pandas()


def _only_best(rows: pl.DataFrame, merit: pl.Expr, group: str) -> pl.DataFrame:
    return rows.filter(merit == merit.max().over(group)).filter(pl.col(group).is_unique())
