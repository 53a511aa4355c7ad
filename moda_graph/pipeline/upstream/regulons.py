"""The graph's regulators of genes, with their targets."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from moda_graph.pipeline.snapshot import Snapshot
from moda_models.arrays import Integers
from moda_models.upstream.regulons import FEWEST_TARGETS


def regulons(snapshot: Snapshot, link_type: str, weight: pl.Expr) -> tuple[Integers, csr_array]:
    """The nodes with enough targets by this type of link, and regulators x nodes with each link's `weight`."""
    links = snapshot.tables.links.filter(pl.col("type") == link_type, pl.col("source") != pl.col("target"))
    links = links.select("source", "target", weight=weight).filter(pl.len().over("source") >= FEWEST_TARGETS)
    nodes, rows = np.unique(links["source"].to_numpy(), return_inverse=True)
    shape = (len(nodes), snapshot.tables.nodes.height)
    return nodes.astype(np.int64), csr_array(
        (links["weight"].to_numpy(), (rows, links["target"].to_numpy())), shape, float
    )
