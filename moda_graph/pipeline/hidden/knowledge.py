"""What the graph and the atlas know of one family of molecules, as blocks with a row for each of them."""

from collections.abc import Collection, Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array, eye_array

from moda_graph.pipeline.sets.knowledge import acts_on
from moda_graph.pipeline.snapshot import NAMES, POSITIONS, Snapshot, snapshot_of
from moda_graph.stores.store import Store
from moda_loaders.schema import CHEMICAL_CLASS, IN_PATHWAY
from moda_models.arrays import Flags, Integers
from moda_models.hidden.atlas import Placed, combine
from moda_models.hidden.blocks import Block, profile, standardised
from moda_models.sets.membership import from_pairs, only

FAMILIES = ("gene", "metabolite", "mirna")
# Each layer's relationships, and its share of the graph's weight.
RELATION_LAYERS = {
    "interactions": (("INTERACTS_WITH",), 3),
    "signalling and regulation": (("SIGNALS_TO", "REGULATES"), 1),
    "miRNA targeting": (("TARGETS",), 2),
    "metabolism": (("ACTS_ON", "HAS_ACTIVITY", "CONVERTS_TO"), 2),
}
_SHARE_OF_BASIS = {"pathway": 2, "position": 5, "name": 1.5}
_CLASS_SHARE, _CONNECTIVITY_SHARE = 4, 0.7
# A collection that lists a molecule in more sets than this, on average, says the same many times over, and slowly.
_MOST_SETS = 25
_AXES_WEIGHT, _LEVELS_WEIGHT = 0.5, 0.12
_NEIGHBOURS_WEIGHT = {"gene": 0.25, "mirna": 0.25, "metabolite": 1}


def members_of_family(snapshot: Snapshot, family: str) -> Integers:
    """The nodes that are the blocks' rows."""
    return np.flatnonzero(snapshot.families == family)


def graph_blocks(snapshot: Snapshot, family: str) -> list[Block]:
    """Their weights add up to 1. The columns of a sparse one are the graph's nodes."""
    return snapshot.cached(_graph_blocks, family)


def atlas_blocks(snapshot: Snapshot, family: str, left_out: Collection[str] = ()) -> tuple[list[Block], Flags] | None:
    """With the molecules that the atlas holds, if it has a table of this family."""
    names = [table.name for table in snapshot.atlas if table.family == family and table.name not in left_out]
    return snapshot.cached(_atlas_blocks, family, *names) if names else None


def prepare_blocks(snapshot: Snapshot) -> None:
    """Work them out now, so that no run has to."""
    for family in FAMILIES:
        if len(members_of_family(snapshot, family)):
            graph_blocks(snapshot, family)
            atlas_blocks(snapshot, family)


def _graph_blocks(store: Store, family: str) -> list[Block]:
    snapshot = snapshot_of(store)
    rows, blocks, shares, degrees = members_of_family(snapshot, family), [], [], []
    for name, basis, traits, share in _layers(snapshot, rows):
        if (features := profile(traits)).nnz:
            blocks.append(Block(name, basis, features))
            shares.append(share)
            degrees += [np.log1p(np.diff(traits.indptr))] if basis in ("links", "pathway") else []
    is_protein = (snapshot.tables.nodes["kind"] == "protein").to_numpy()[rows]
    connectivity = standardised(np.column_stack([is_protein, *degrees]).astype(float), np.ones(len(rows), bool))
    blocks.append(Block("kind and degree", "connectivity", connectivity))
    shares.append(_CONNECTIVITY_SHARE)
    return [block.weighted(share / sum(shares)) for block, share in zip(blocks, shares, strict=True)]


def _layers(snapshot: Snapshot, rows: Integers) -> Iterator[tuple[str, str, csr_array, float]]:
    """Each layer's name, basis, molecules x nodes, and share."""
    nodes = snapshot.tables.nodes
    is_ordinary = ~nodes["currency"].fill_null(False).to_numpy()
    for name, (types, share) in RELATION_LAYERS.items():
        links = snapshot.layer(*types) + (acts_on(snapshot) if "ACTS_ON" in types else 0)
        if (neighbours := only(csr_array(links + links.T)[rows], is_ordinary)).nnz:
            # With itself among its neighbours, a molecule is like those that it is linked to.
            starts, ends = (neighbours + eye_array(nodes.height, format="csr")[rows]).nonzero()
            yield name, "links", from_pairs(starts, ends, neighbours.shape), share
    memberships = snapshot.layer(IN_PATHWAY)[rows]
    sources = nodes.filter(kind="pathway").group_by("source").agg(pl.col("category").eq(CHEMICAL_CLASS).any())
    for source, is_of_classes in sources.sort("source").iter_rows():
        is_own = nodes.select(((pl.col("source") == source) & ~pl.col("overview")).fill_null(False)).to_series()
        sets = only(memberships, is_own.to_numpy())
        if sets.nnz <= _MOST_SETS * np.count_nonzero(np.diff(sets.indptr)):
            yield f"{source} sets", "pathway", sets, _CLASS_SHARE if is_of_classes else _SHARE_OF_BASIS["pathway"]
    for basis, names in (("position", POSITIONS), ("name", NAMES)):
        for name in names:
            yield name, basis, snapshot.layer(name)[rows], _SHARE_OF_BASIS[basis]


def _atlas_blocks(store: Store, family: str, *names: str) -> tuple[list[Block], Flags]:
    snapshot = snapshot_of(store)
    rows = members_of_family(snapshot, family)
    tables = [
        Placed(np.searchsorted(rows, snapshot.rows_of(each.ids)), each.level, each.spread, each.vectors.astype("f"))
        for each in snapshot.atlas
        if each.name in names
    ]
    atlas = combine(tables, len(rows))
    return [
        Block("atlas axes", "atlas", atlas.axes).weighted(_AXES_WEIGHT),
        Block("atlas levels", "atlas", atlas.levels).weighted(_LEVELS_WEIGHT),
        Block("atlas neighbours", "atlas", atlas.neighbours).weighted(_NEIGHBOURS_WEIGHT[family]),
    ], atlas.holds
