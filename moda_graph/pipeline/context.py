"""The part of the knowledge graph that touches a study, kept with its run so that later stages need no database."""

from collections.abc import Sequence

import polars as pl
import pyarrow as pa

from moda_graph.stores.store import Rows, Store
from moda_graph.workspace.delimited import LIST_SEPARATOR
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import IN_PATHWAY

# Groups of molecules that often change together though nothing says that they act together.
POSITIONS = ("chromosome band", "chromosome arm")
NAMES = ("symbol family", "name word")
_LARGEST_GROUP = 0.25  # of the measured molecules: a larger group's mean is the mean of all


def add_context(
    run: RunFiles, store: Store, relationships: pl.DataFrame, ids: Sequence[str], measured: Sequence[str]
) -> None:
    """Add context_nodes.parquet, which starts with `ids`, and context_links.parquet, whose ends are its rows."""
    wanted = pl.DataFrame({"id": ids}, {"id": pl.String})
    molecules = pl.DataFrame({name: pa.array(each) for name, each in store.read("labels").collected().items()})
    molecules = molecules.with_columns(label=pl.when(kind="metabolite").then("name").otherwise("symbol"))
    relationships = relationships.filter(
        pl.col("source").is_in(wanted["id"].implode()) | pl.col("target").is_in(wanted["id"].implode())
    )
    pathways, memberships = _pathways(store)
    memberships = memberships.join(wanted, left_on="source", right_on="id", how="semi")
    likenesses = _likenesses(molecules.join(wanted, on="id", how="semi"), measured)
    links = pl.concat([relationships, memberships, likenesses.drop("label")], how="diagonal")

    groups = likenesses.select("label", id="target", kind="type").unique("id")
    nodes = pl.concat([molecules.select("id", "label", "kind"), pathways, groups], how="diagonal")
    others = pl.concat([links["source"], links["target"]]).unique().sort().to_frame("id")
    nodes = pl.concat([wanted, others.join(wanted, on="id", how="anti", maintain_order="left")]).join(
        nodes, on="id", how="left", maintain_order="left"
    )
    links = links.with_columns(
        pl.col("source", "target").cast(pl.Enum(nodes["id"])).to_physical().cast(pl.Int32),
        pl.col("sign").fill_null(0).cast(pl.Int8),
    )
    run.put_frame("context_nodes", nodes)
    run.put_frame("context_links", links.sort("type", "sources", "sign", "source", "target"))


def read_relationships(store: Store) -> pl.DataFrame:
    """Every relationship between molecules: `source`, `target`, `type`, `sources` as text, and `sign`."""
    known = store.read("numbers").collected()
    numbers, ids = pl.Series(known["number"], dtype=pl.Int64), pl.Series(known["id"], dtype=pl.String)
    types = [pa.string(), pa.list_(pa.string()), pa.int64(), pa.list_(pa.int64()), pa.list_(pa.int64())]
    return (
        _typed_frame(store.read("relationships"), types)
        .with_columns(pl.col("sources").list.join(LIST_SEPARATOR))
        .explode("source", "target")
        .with_columns(pl.col("source", "target").replace_strict(numbers, ids, return_dtype=pl.String))
    )


def _typed_frame(rows: Rows, types: Sequence[pa.DataType]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            name: pa.array([row[position] for row in rows.values], dtype)
            for position, (name, dtype) in enumerate(zip(rows.columns, types, strict=True))
        }
    )


def _pathways(store: Store) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The pathways as nodes, and their members as links."""
    table = _typed_frame(store.read("pathways"), [pa.string()] * 4 + [pa.bool_(), pa.list_(pa.string())])
    return (
        table.select("id", "source", "category", "overview", label="name", kind=pl.lit("pathway")),
        table.select(source="members", target="id", type=pl.lit(IN_PATHWAY), sources="source").explode("source"),
    )


def _likenesses(molecules: pl.DataFrame, measured: Sequence[str]) -> pl.DataFrame:
    """Links to the groups that share a position, a symbol's stem (KRT5, KRT14) or a word of their names."""
    is_gene = pl.col("kind").is_in(["gene", "protein"])
    labels = [
        pl.col("band").str.extract_all(".+"),
        pl.col("band").str.extract_all(r"^\w+?[pq]"),
        pl.when(is_gene).then(pl.col("symbol").str.extract_all("^[A-Z]{2,}")),
        pl.col("name").str.to_lowercase().str.extract_all("[a-z]{3,}").list.unique(),
    ]
    links = pl.concat(
        molecules.select("kind", source="id", label=label, type=pl.lit(name)).explode("label").drop_nulls()
        for name, label in zip((*POSITIONS, *NAMES), labels, strict=True)
    ).with_columns(target=pl.format("{}:{}:{}", "type", "kind", "label"))
    with_data = pl.col("source").is_in(pl.Series(measured, dtype=pl.String).implode()).sum().over("target")
    return links.filter(pl.len().over("target") > 1, with_data.is_between(1, _LARGEST_GROUP * len(measured))).drop(
        "kind"
    )
