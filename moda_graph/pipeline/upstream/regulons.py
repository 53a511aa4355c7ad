"""The graph's regulators of genes with their targets, and what the atlas says of those genes."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_graph.pipeline.hidden.knowledge import atlas_blocks, members_of_family
from moda_graph.pipeline.snapshot import Snapshot, snapshot_of
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_graph.stores.store import Store
from moda_models.arrays import Floats, Integers, Singles
from moda_models.upstream.regulons import FEWEST_TARGETS, Genes


class Regulons(NamedTuple):
    nodes: Integers
    targets: csr_array  # regulators x the snapshot's nodes

    @classmethod
    def of(cls, snapshot: Snapshot, link_type: str, sign: pl.Expr) -> Regulons:
        """The nodes with enough targets by this type of link."""
        links = snapshot.tables.links.filter(pl.col("type") == link_type, pl.col("source") != pl.col("target"))
        ends, size = (links["source"].to_numpy(), links["target"].to_numpy()), snapshot.tables.nodes.height
        every = csr_array((links.with_columns(sign=sign)["sign"].to_numpy(), ends), (size, size), np.float32)
        nodes = np.flatnonzero(np.diff(every.indptr) >= FEWEST_TARGETS)
        return cls(nodes, every[nodes])

    def unjudged(self, signatures: Signatures) -> Judged:
        unknown = np.full((len(self.nodes), len(signatures.names)), np.nan)
        return Judged(self.nodes, self.targets, unknown, unknown.copy())


class _Packed(NamedTuple):
    """The axes take a byte a number, since the cache is slow to read."""

    rows: Integers
    levels: Singles
    axes: NDArray[np.int8]
    units: Singles


def genes_of(snapshot: Snapshot) -> tuple[Integers, Genes]:
    """The nodes that code for a protein, regulate or are regulated. A list of changed genes is taken to be of these."""
    packed = snapshot.cached(_pack_genes, *(table.name for table in snapshot.atlas if table.family == "gene"))
    return packed.rows, Genes(packed.levels, packed.axes * packed.units)


def values_of(signatures: Signatures, rows: Integers) -> Floats:
    """Rows x signatures."""
    nodes, means = signatures.per_molecule
    values, is_wanted = np.full((len(rows), means.shape[1]), np.nan), np.isin(nodes, rows)
    values[np.searchsorted(rows, nodes[is_wanted])] = means[is_wanted]
    return values


def _pack_genes(store: Store, *_atlas_tables: str) -> _Packed:
    snapshot = snapshot_of(store)
    regulation = snapshot.layer("REGULATES", "TARGETS")
    is_linked = regulation.sum(axis=0) + regulation.sum(axis=1) > 0
    family = members_of_family(snapshot, "gene")
    kept = (is_linked | (snapshot.tables.nodes["kind"] == "protein").to_numpy())[family]
    levels = axes = np.zeros((kept.sum(), 0), np.float32)
    if atlas := atlas_blocks(snapshot, "gene"):
        features = {block.name: block.features for block in atlas[0]}
        levels, axes = features["atlas levels"][kept], features["atlas axes"][kept]
    # Made orthogonal again among these genes, so that each axis can be fitted alone.
    axes = axes @ np.linalg.eigh(axes.T @ axes).eigenvectors[:, ::-1]
    units = np.abs(axes).max(axis=0, initial=1e-9) / np.float32(127)
    return _Packed(family[kept], levels, np.rint(axes / units).astype(np.int8), units)
