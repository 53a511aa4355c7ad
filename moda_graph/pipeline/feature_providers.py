"""Where the model's feature blocks come from, and which ensembles are trained on them.

A new source of features is a function that gives its blocks, and a place in `PROVIDERS` or `EXTENSIONS`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_graph.pipeline.model_inputs import STATISTICS
from moda_graph.pipeline.snapshot import NAMES, POSITIONS
from moda_graph.workspace.delimited import LIST_SEPARATOR
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import IN_PATHWAY, KINDS, RELATIONS
from moda_models.arrays import Flags
from moda_models.context.blocks import FeatureBlock, FixedBlock
from moda_models.context.features import Context
from moda_models.context.layers import Layer, connectivity

OWN = "own"
_ALL_SOURCES = "all sources"
_SIGNS = {"activation": 1, "inhibition": -1}


def graph_blocks(run: RunFiles, statistics: pd.DataFrame) -> list[FeatureBlock]:
    """A layer per source, sign and kind of group; then each molecule's connectivity in them."""
    nodes, has_values, layers = run.frame("context_nodes"), statistics["importance"].notna().to_numpy(), []
    for name, links in layer_links(run.frame("context_links")):
        starts, ends = (
            pl.concat([links[a], links[b]]).to_numpy() for a, b in [("source", "target"), ("target", "source")]
        )
        inside = starts < len(statistics)
        matrix = csr_array(
            (np.ones(inside.sum(), bool), (starts[inside], ends[inside])), (len(statistics), nodes.height)
        )
        layers.append(Layer(name, _basis_of_layer(name), matrix.astype(np.float32), has_values))
    kinds = pd.Index(KINDS).get_indexer(pd.Index(nodes["kind"].head(len(statistics)).to_list()))
    return [*layers, connectivity(layers, kinds)]


def borrowed_blocks(run: RunFiles, statistics: pd.DataFrame) -> list[FixedBlock]:
    """Per borrowed run, each molecule's own statistics in it."""
    blocks = []
    for other, table in run.table("borrowed").groupby("run", sort=False) if run.record.borrowed else ():
        # A molecule that the other study lacks counts as its average one, which must be zero.
        centred = (table.set_index("id")[STATISTICS] - [0.5, 0, 0, 0.5]).reindex(statistics.index).to_numpy(float)
        # Importance follows the size of a change, whichever its sign.
        blocks.append(FixedBlock(f"borrowed from {other}", "borrowed", np.hstack([centred, np.abs(centred)])))
    return blocks


@dataclass(frozen=True)
class Extension:
    """Further blocks, which cover only some molecules. An ensemble of its own is trained with them, is judged apart,
    and speaks only for those molecules, so that their skill does not vouch for the rest."""

    name: str  # of the ensemble in model.safetensors and losses.tsv, and of its verdicts in run.json
    flag: str  # marks the molecules that it speaks for, in predictions.safetensors and scores.tsv
    provider: Callable[[RunFiles, pd.DataFrame], Sequence[FixedBlock]]


PROVIDERS: list[Callable[[RunFiles, pd.DataFrame], Sequence[FeatureBlock]]] = [graph_blocks]
EXTENSIONS = [Extension("borrowing", "borrowed", borrowed_blocks)]


def context_of(run: RunFiles) -> Context:
    """What the run's own ensemble is given."""
    statistics = _statistics(run)
    blocks = tuple(block for provider in PROVIDERS for block in provider(run, statistics))
    return Context(blocks, statistics.to_numpy(float))


def extended(context: Context, run: RunFiles, extension: Extension) -> tuple[Context, Flags]:
    """The context with the extension's blocks, and the molecules that any of those covers."""
    blocks, covered = extension.provider(run, _statistics(run)), np.zeros(len(context.values), bool)
    for block in blocks:
        covered |= block.covers
    return Context((*context.blocks, *blocks), context.values), covered


def context_behind(run: RunFiles, predictions: Mapping[str, NDArray[Any]], row: int) -> tuple[str, Context]:
    """The name and the context of the ensemble that speaks for one molecule."""
    for extension in reversed(EXTENSIONS):
        if predictions[extension.flag][row]:
            return extension.name, extended(context_of(run), run, extension)[0]
    return OWN, context_of(run)


def layer_links(links: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each layer's name and rows of context_links.parquet."""
    groups = links.partition_by("type", "sources", "sign", as_dict=True)
    layers: dict[str, list[pl.DataFrame]] = {}
    for (relation, sources, sign), rows in groups.items():
        if relation in RELATIONS:
            # miRNA targeting would swamp the other sources.
            names = sources.split(LIST_SEPARATOR)
            if relation != "TARGETS":
                names += [_ALL_SOURCES, *(name for name, each in _SIGNS.items() if each == sign)]
        else:
            names = [f"{sources} pathways" if relation == IN_PATHWAY else relation]
        for name in names:
            layers.setdefault(name, []).append(rows)
    return ((name, pl.concat(parts)) for name, parts in sorted(layers.items()))


def _basis_of_layer(name: str) -> str:
    if name in POSITIONS:
        return "position"
    if name in NAMES:
        return "name"
    return "pathway" if name.endswith(" pathways") else "links"


def _statistics(run: RunFiles) -> pd.DataFrame:
    """Those that the study has, indexed by the ids of the molecules that get a context."""
    ids = run.frame("context_nodes")["id"].head(run.record.network.context_molecules).to_list()
    measured = run.table("measured").set_index("id")
    return measured.reindex(index=ids, columns=STATISTICS).dropna(axis="columns", how="all")
