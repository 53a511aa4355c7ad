"""The part of the knowledge graph that touches a study, kept with its run so that later stages need no database."""

import numpy as np
import polars as pl

from moda_graph.pipeline.snapshot import NAMES, POSITIONS, Tables
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import SET_CATEGORIES
from moda_models.arrays import Integers


def add_context(run: RunFiles, graph: Tables, described: Integers) -> None:
    """Add context_nodes.parquet, which starts with the `described` rows of the graph's nodes, and
    context_links.parquet, whose ends are its own rows."""
    size = graph.nodes.height
    source, target = graph.links["source"].to_numpy(), graph.links["target"].to_numpy()
    is_described = np.bincount(described, minlength=size) > 0
    # Sets and groups of like molecules are used from the graph itself. Here they would only slow the enrichment.
    is_group = graph.nodes["category"].is_in(SET_CATEGORIES) | graph.nodes["kind"].is_in([*POSITIONS, *NAMES])
    kept = (is_described[source] | is_described[target]) & ~is_group.fill_null(False).to_numpy()[target]

    is_other = np.bincount(np.concatenate([source[kept], target[kept]]), minlength=size).astype(bool) & ~is_described
    rows = np.concatenate([described, np.flatnonzero(is_other)])
    new_row = np.zeros(size, np.int32)
    new_row[rows] = np.arange(len(rows))
    ends = pl.Series("source", new_row[source[kept]]), pl.Series("target", new_row[target[kept]])
    run.put_frame("context_nodes", graph.nodes.select("id", "label", "kind", "source", "category", "overview")[rows])
    run.put_frame("context_links", graph.links.filter(kept).with_columns(*ends))
