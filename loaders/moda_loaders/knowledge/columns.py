"""Turning the columns of a source's table into molecules, lists and citations."""

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.schema import Family

NO_IDENTIFIER = "no identifier"
_GROUPING = "[,.' \u00a0\u202f]"


def resolve_column(rows: pl.DataFrame, column: str, resolver: Resolver, family: Family) -> pl.DataFrame:
    """Replace a column's identifiers by molecule ids, and give a `reason` where there is none."""
    answers = resolver.resolve(rows[column], family).select(pl.col("value").alias(column), "id", why="reason")
    absent = pl.when(pl.col(column).is_null()).then(pl.lit(NO_IDENTIFIER))
    return (
        rows.join(answers, on=column, how="left", maintain_order="left")
        .with_columns(pl.col("id").alias(column), reason=pl.coalesce(reason_so_far(rows), "why", absent))
        .drop("id", "why")
    )


def resolve_gene(rows: pl.DataFrame, column: str, resolver: Resolver, *identifiers: pl.Expr) -> pl.DataFrame:
    """As `resolve_column`, taking for each row the first of several identifiers that names one gene."""
    found, why = (pl.repeat(None, rows.height, dtype=pl.String, eager=True) for _ in range(2))
    for identifier in identifiers:
        if len(places := found.is_null().arg_true()):
            values = (rows if len(places) == rows.height else rows[places]).select(value=identifier)
            answers = resolve_column(values, "value", resolver, "gene")
            found = found.scatter(places, answers["value"])
            why = why.scatter(places, why.gather(places).replace(NO_IDENTIFIER, None).fill_null(answers["reason"]))
    return rows.with_columns(
        found.alias(column), reason=pl.coalesce(reason_so_far(rows), pl.when(found.is_null()).then(why))
    )


def reason_so_far(rows: pl.DataFrame) -> pl.Expr:
    """Why a row gives no link, if that is known yet."""
    return pl.col("reason") if "reason" in rows.columns else pl.lit(None, pl.String)


def chromosome_band(location: pl.Expr) -> pl.Expr:
    """The first band of a map location, such as 11p14.2."""
    return location.str.extract(r"^((\d+|X|Y)[pq][\d.]*)")


def pubmed_ids(text: pl.Expr) -> pl.Expr:
    """The PubMed ids in a cell, however they are separated or prefixed, and with thousands grouped or not."""
    ungrouped = text.str.replace_all(rf"\b(\d{{1,2}}){_GROUPING}(\d{{3}}){_GROUPING}(\d{{3}})\b", "${1}${2}${3}")
    ungrouped = ungrouped.str.replace_all(rf"(^|[^\d.,])(\d{{1,3}}){_GROUPING}(\d{{3}})\b", "${1}${2}${3}")
    found = ungrouped.str.replace_all(r"\.0\b", "").str.extract_all(r"\b[1-9]\d{0,8}\b")
    return found.cast(pl.List(pl.Int64))


def split(text: pl.Expr, separator: str) -> pl.Expr:
    """A cell's values, trimmed, without empty ones."""
    trimmed = text.fill_null("").str.split(separator).list.eval(pl.element().str.strip_chars())
    return trimmed.list.filter(pl.element() != "")


def curies(values: pl.Expr, curie: pl.Expr) -> pl.Expr:
    """A list of identifiers as CURIEs, given the expression that makes one from `pl.element()`."""
    return values.list.eval(curie).list.drop_nulls()
