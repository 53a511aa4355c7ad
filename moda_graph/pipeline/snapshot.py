"""What depends on the knowledge graph alone. It is read through the store once per fingerprint, and then cached."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_graph.stores.graph import Rows
from moda_graph.stores.store import Address, Store
from moda_graph.workspace.delimited import LIST_SEPARATOR
from moda_graph.workspace.errors import StoreError
from moda_loaders.atlas.table import AtlasTable
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.schema import FAMILY_OF_KIND, IN_PATHWAY, MOLECULES, RELATIONS, Family, conform
from moda_models.arrays import Integers
from moda_models.sets.membership import from_pairs

# Groups of molecules that often change together though nothing says that they act together.
POSITIONS = ("chromosome band", "chromosome arm")
NAME_WORD = "name word"
NAMES = ("symbol family", NAME_WORD)
_FAMILIES = sorted(set(FAMILY_OF_KIND.values()))


class Tables(NamedTuple):
    """The graph with its nodes numbered: the molecules by id, then the pathways, then the groups of like molecules."""

    nodes: pl.DataFrame  # id, label, kind; a molecule's symbol, name, degree, currency; a pathway's source and class
    links: pl.DataFrame  # source and target as rows of `nodes`, type, sources as text, sign


class Snapshot:
    """Each part is read when it is first needed."""

    def __init__(self, store: Store, fingerprint: str) -> None:
        self.store, self.fingerprint = store, fingerprint
        self.resolver = Resolver(lambda family: self.cached(_read_family, family))
        self._layers: dict[tuple[str, ...], csr_array] = {}
        self._atlases: dict[Address, list[AtlasTable]] = {}

    @property
    def atlas(self) -> list[AtlasTable]:
        """The atlas's tables, by name. Which of the private ones there are depends on the workspace."""
        if (address := self.store.address) not in self._atlases:
            self._atlases = {address: _checked(self.store, self.fingerprint, lambda store: store.graph.atlas())}
        return list(self._atlases[address])

    @cached_property
    def tables(self) -> Tables:
        return self.cached(_read_tables)

    @cached_property
    def ids(self) -> pd.Index[str]:
        ids: list[str] = self.tables.nodes["id"].to_list()
        return pd.Index(ids)

    @cached_property
    def labels(self) -> NDArray[np.object_]:
        return self.tables.nodes.select(pl.coalesce("label", "id")).to_series().to_numpy()

    @cached_property
    def families(self) -> NDArray[np.object_]:
        """Each node's family; empty for one that is no molecule."""
        return self.tables.nodes["kind"].replace_strict(FAMILY_OF_KIND, default="").to_numpy()

    def layer(self, *types: str) -> csr_array:
        """Nodes x nodes, with a 1 from source to target wherever there is a link of these types."""
        if types not in self._layers:
            links, size = self.tables.links.filter(pl.col("type").is_in(types)), self.tables.nodes.height
            self._layers[types] = from_pairs(links["source"].to_numpy(), links["target"].to_numpy(), (size, size))
        return self._layers[types]

    @cached_property
    def neighbours(self) -> csr_array:
        """Nodes x nodes, both ways, by every relationship between molecules but miRNA targeting."""
        one_way = self.layer(*(each for each in RELATIONS if each != "TARGETS")).astype(bool)
        return csr_array(one_way + one_way.T)

    def rows_of(self, ids: Sequence[str]) -> Integers:
        """The molecules' rows among the nodes."""
        wanted = pl.DataFrame({"id": ids}, {"id": pl.String})
        rows = wanted.join(self.tables.nodes.select("id").with_row_index(), on="id", how="left", maintain_order="left")
        if lacking := rows.filter(pl.col("index").is_null())["id"].to_list():
            raise StoreError(
                f"The molecule {lacking[0]} in {self.store.graph.place} is not one that MODA built; "
                "run `moda build` again."
            )
        return rows["index"].to_numpy().astype(np.int64)

    def describe(self, rows: Integers) -> pd.DataFrame:
        """These molecules' `id`, `symbol`, `name`, `kind` and `graph_degree`."""
        return self.tables.nodes[rows].select("id", "symbol", "name", "kind", graph_degree="degree").to_pandas()

    def fill_cache(self) -> None:
        """Read every part now, so that no run has to."""
        for family in _FAMILIES:
            self.resolver.molecules(family)
        _ = self.tables
        self._atlases.clear()  # a build may have brought this workspace the private tables

    def cached[Part](self, read: Callable[..., Part], *arguments: str | int) -> Part:
        """`read(store, *arguments)`, kept in the workspace for as long as the graph stays the same."""
        workspace = self.store.workspace
        # Reading must not create a workspace.
        cached = workspace.memory.cache(_checked, ignore=["store"]) if workspace.path.is_dir() else _checked
        part: Part = cached(self.store, self.fingerprint, read, *arguments)
        return part


_LATEST: dict[str, Snapshot] = {}


def snapshot_of(store: Store) -> Snapshot:
    """A process keeps the snapshot that it used last, with the indexes that its resolver has built."""
    fingerprint = store.manifest()["fingerprint"]
    if fingerprint not in _LATEST:
        _LATEST.clear()
    snapshot = _LATEST.setdefault(fingerprint, Snapshot(store, fingerprint))
    snapshot.store = store
    return snapshot


def _checked(store: Store, fingerprint: str, read: Callable[..., Any], *arguments: str | int) -> Any:
    part = read(store, *arguments)
    if store.manifest()["fingerprint"] != fingerprint:
        raise StoreError(f"The graph in {store.graph.place} was replaced while it was read; give the command again.")
    return part


def _read_family(store: Store, family: Family) -> pl.DataFrame:
    kinds = [kind for kind, each in FAMILY_OF_KIND.items() if each == family]
    return conform(_columns(store.read("molecules", kinds=kinds)), MOLECULES)


def _read_tables(store: Store) -> Tables:
    resolver = snapshot_of(store).resolver
    degrees = (resolver.molecules(family).select("id", "degree", "currency") for family in _FAMILIES)
    molecules = _columns(store.read("labels")).join(pl.concat(degrees), on="id").sort("id")
    molecules = molecules.with_columns(label=pl.when(kind="metabolite").then("name").otherwise("symbol"))
    pathways = _typed_frame(store.read("pathways"), [pa.string()] * 4 + [pa.bool_(), pa.list_(pa.string())]).sort("id")
    memberships = pathways.select(source="members", target="id", type=pl.lit(IN_PATHWAY), sources="source")
    likenesses = _likenesses(molecules)
    nodes = pl.concat(
        [
            molecules.drop("band"),
            pathways.select("id", "source", "category", "overview", label="name", kind=pl.lit("pathway")),
            likenesses.select("label", id="target", kind="type").unique("id").sort("id"),
        ],
        how="diagonal",
    )
    links = pl.concat(
        [read_relationships(store), memberships.explode("source"), likenesses.drop("label")], how="diagonal"
    )
    links = links.with_columns(
        pl.col("source", "target").cast(pl.Enum(nodes["id"])).to_physical().cast(pl.Int32),
        pl.col("sign").fill_null(0).cast(pl.Int8),
    )
    links = links.sort("type", "sources", "sign", "source", "target").cast(
        dict.fromkeys(("type", "sources"), pl.Categorical)
    )
    return Tables(nodes.rechunk(), links.rechunk())


def _likenesses(molecules: pl.DataFrame) -> pl.DataFrame:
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
    return links.filter(pl.len().over("target") > 1).drop("kind")


def _columns(rows: Rows) -> pl.DataFrame:
    # pyarrow reads nested lists many times faster than polars does.
    return pl.DataFrame({name: pa.array(values) for name, values in rows.collected().items()})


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
