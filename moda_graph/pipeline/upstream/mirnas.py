"""miRNAs, judged by the fall of their targets."""

import numpy as np
import polars as pl

from moda_graph.pipeline.snapshot import Snapshot, snapshot_of
from moda_graph.pipeline.upstream.regulons import Regulons, genes_of, values_of
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_graph.stores.store import Store
from moda_models.arrays import Integers
from moda_models.upstream.mirnas import score_mirnas

# The genes and host genes of miRNAs, such as MIR21, MIRLET7B and MIR155HG, are their own measurements.
_OWN_GENES = r"^MIR(LET)?\d"


def judge(snapshot: Snapshot, signatures: Signatures) -> Judged:
    nodes, targets = regulons = regulons_of(snapshot)
    if not len(nodes):
        return regulons.unjudged(signatures)
    rows, genes = genes_of(snapshot)
    proven, values = proven_targets(snapshot)[nodes], values_of(signatures, rows)
    values[snapshot.tables.nodes["symbol"].gather(rows).str.contains(_OWN_GENES).fill_null(False).to_numpy()] = np.nan
    return Judged(nodes, targets, *score_mirnas(targets[:, rows], proven, genes, values))


def regulons_of(snapshot: Snapshot) -> Regulons:
    return Regulons.of(snapshot, "TARGETS", pl.lit(-1))


def proven_targets(snapshot: Snapshot) -> Integers:
    """Per node, how many of its targets have strong evidence."""
    return snapshot.cached(_read_proven_targets)


def _read_proven_targets(store: Store) -> Integers:
    snapshot, found = snapshot_of(store), store.read("proven_targets").collected()
    counts = np.zeros(snapshot.tables.nodes.height, np.int64)
    counts[snapshot.rows_of(found["id"])] = found["targets"]
    return counts
