"""Sets of molecules, which the graph holds as pathways of their own categories."""

import polars as pl

from moda_loaders.knowledge.columns import reason_so_far

LARGEST_SET = 2000
TOO_LARGE = f"set of over {LARGEST_SET:,} molecules"
TOO_SMALL = "set of one molecule"


def as_memberships(rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Rows of a molecule (`source`) and its `set`, with the set's id as `target`, and a `reason` if its size rules it
    out."""
    size = pl.col("source").drop_nulls().n_unique().over("set")
    unfit = pl.when(size > LARGEST_SET).then(pl.lit(TOO_LARGE)).when(size < 2).then(pl.lit(TOO_SMALL))
    return rows.with_columns(target=f"set:{key}:" + pl.col("set"), reason=pl.coalesce(reason_so_far(rows), unfit))


def sets_of(memberships: pl.DataFrame, category: str) -> pl.DataFrame:
    """The `id`, `name` and `category` of each set that has members. Its commonest spelling names it."""
    kept = memberships.filter(pl.col("reason").is_null())
    return kept.group_by(id="target").agg(pl.col("name").mode().min()).with_columns(category=pl.lit(category))
