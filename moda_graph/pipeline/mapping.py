"""From a study's feature names to molecules of the graph."""

from collections.abc import Iterable, Sequence

import pandas as pd
import polars as pl

from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.stores.store import Store
from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.species import refuse_rodent_symbols
from moda_loaders.schema import family_of_id


def resolver_for(store: Store) -> Resolver:
    """The resolver of the store's graph."""
    return snapshot_of(store).resolver


def connected_ids(resolver: Resolver, ids: Iterable[str]) -> set[str]:
    """Those of the molecules that have a neighbour. Degree leaves miRNA targeting out, so a miRNA always counts."""
    wanted = set(ids)
    families = set(map(family_of_id, wanted))
    has_edges = (pl.col("degree") > 0) | (pl.col("kind") == "mirna")
    return wanted & {each for family in families for each in resolver.molecules(family).filter(has_edges)["id"]}


def map_mixed(resolver: Resolver, features: Sequence[str], origin: str = "The list of molecules") -> pd.DataFrame:
    """As `identify`, for a list of any kinds of molecule."""
    answers = resolver.resolve_mixed(features)
    rows = pl.DataFrame({"value": features}, {"value": pl.String}).with_row_index("position")
    rows = rows.join(answers, on="value", how="left").sort("position", "id")
    refuse_rodent_symbols(rows.filter(pl.col("id").str.starts_with("hgnc:"))["value"], origin)
    names = resolver.labels({family_of_id(each) for each in rows["id"].drop_nulls()})
    return (
        rows.join(names, on="id", how="left", maintain_order="left")
        .select(
            pl.col("position").cast(pl.Int64),
            feature="value",
            id="id",
            name="name",
            matched_by=pl.when(pl.col("id").is_not_null()).then(pl.lit("the list")),
            reason="reason",
            candidates=pl.col("candidates").list.join(" "),
        )
        .to_pandas()
    )


def one_molecule(store: Store, text: str) -> str:
    """The id of the one molecule that any identifier or name stands for."""
    found = map_mixed(resolver_for(store), [text])
    if options := " ".join(found["id"] if len(found) > 1 else found["candidates"].dropna()):
        raise InputError(f"'{text}' names several molecules; give one of these ids: {options}.")
    if found["id"].isna().all():
        symbols = store.read("labels").collected()["symbol"]
        remedy = suggest(text, symbols, "give its symbol, its full name or an identifier.")
        raise InputError(f"The graph has no molecule '{text}'; {remedy}")
    return str(found["id"].iloc[0])


def require_mapped(mapping: pd.DataFrame, origin: str, what: str) -> None:
    """Refuse a table of which nothing reaches the graph."""
    if mapping["id"].isna().all():
        reason = mapping["reason"].mode().iloc[0]
        raise InputError(
            f"{origin}: none of its {what} can be used ({reason}: "
            f"{some_of(mapping['feature'][mapping['reason'] == reason])}). Check the omic's kind, and that the graph "
            "has a source for it; for probes or numbers, set `id_table` or `numbers_are`."
        )
