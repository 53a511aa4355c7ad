"""A run's files as the arrays that the models take."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_graph.workspace.delimited import LIST_SEPARATOR
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import IN_PATHWAY, KINDS, RELATIONS
from moda_models.context.features import Context, Layer
from moda_models.gnn.inputs import NetworkInputs

STATISTICS = ["importance", "direction", "change", "noise"]
ALL_SOURCES = "all sources"
BORROWED = "borrowed from "
_SIGNS = {"activation": 1, "inhibition": -1}


def network_inputs(run: RunFiles) -> NetworkInputs:
    """The run's exported tensors, in the order of network.tsv."""
    tensors = run.arrays("tensors")
    return NetworkInputs(tensors["edges"], tensors["structure"], tensors["values"], tensors["is_seed"])


def member_arrays(run: RunFiles, model: str) -> list[dict[str, NDArray[Any]]]:
    """The weights of each member of the `own` or the `borrowing` ensemble."""
    members: dict[int, dict[str, NDArray[Any]]] = {}
    for key, array in run.arrays("model").items():
        owner, number, name = key.split("/")
        if owner == model:
            members.setdefault(int(number), {})[name] = array
    return [members[number] for number in sorted(members)]


def context_of(run: RunFiles) -> Context:
    """The run's context, with a layer per source, sign and kind of group."""
    nodes, measured = run.frame("context_nodes"), run.table("measured").set_index("id")
    rows = nodes.head(run.record.network.context_molecules)
    ids, layers = pd.Index(rows["id"].to_list()), []
    for name, links in layer_links(run.frame("context_links")):
        starts, ends = (
            pl.concat([links[a], links[b]]).to_numpy() for a, b in [("source", "target"), ("target", "source")]
        )
        inside = starts < len(ids)
        matrix = csr_array((np.ones(inside.sum(), bool), (starts[inside], ends[inside])), (len(ids), nodes.height))
        layers.append(Layer(name, matrix.astype(np.float32)))
    borrowed = {}
    for other, table in run.table("borrowed").groupby("run", sort=False) if run.record.borrowed else ():
        # A molecule that the other study lacks counts as its average one, which must be zero.
        centred = table.set_index("id")[STATISTICS] - [0.5, 0, 0, 0.5]
        borrowed[f"{BORROWED}{other}"] = centred.reindex(ids).to_numpy(float)
    values = measured.reindex(index=ids, columns=STATISTICS).dropna(axis="columns", how="all").to_numpy(float)
    return Context(tuple(layers), values, pd.Index(KINDS).get_indexer(pd.Index(rows["kind"].to_list())), borrowed)


def layer_links(links: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each layer's name and rows of context_links.parquet."""
    groups = links.partition_by("type", "sources", "sign", as_dict=True)
    layers: dict[str, list[pl.DataFrame]] = {}
    for (relation, sources, sign), rows in groups.items():
        if relation in RELATIONS:
            # miRNA targeting would swamp the other sources.
            names = sources.split(LIST_SEPARATOR)
            if relation != "TARGETS":
                names += [ALL_SOURCES, *(name for name, each in _SIGNS.items() if each == sign)]
        else:
            names = [f"{sources} pathways" if relation == IN_PATHWAY else relation]
        for name in names:
            layers.setdefault(name, []).append(rows)
    return ((name, pl.concat(parts)) for name, parts in sorted(layers.items()))
