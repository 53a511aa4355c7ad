"""Transcription factors, judged by their signed targets."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moda_graph.pipeline.snapshot import Snapshot, snapshot_of
from moda_graph.pipeline.upstream.regulons import Regulons, genes_of, values_of
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_graph.stores.store import Store
from moda_models.upstream.factors import score_factors, unmixing_of


def judge(snapshot: Snapshot, signatures: Signatures) -> Judged:
    nodes, targets = regulons = regulons_of(snapshot)
    if not len(nodes):
        return regulons.unjudged(signatures)
    rows, genes = genes_of(snapshot)
    own, values = np.searchsorted(rows, nodes), values_of(signatures, rows)
    unmixing = snapshot.cached(_unmixing)
    return Judged(nodes, targets, *score_factors(targets[:, rows], unmixing.astype(np.float32), own, genes, values))


def prepare(snapshot: Snapshot) -> None:
    """Fill the cache now, so that no run has to."""
    genes_of(snapshot)
    snapshot.cached(_unmixing)


def regulons_of(snapshot: Snapshot) -> Regulons:
    """A link of unknown sign counts as activation, as most are."""
    return Regulons.of(snapshot, "REGULATES", pl.when(pl.col("sign") < 0).then(-1).otherwise(1))


def _unmixing(store: Store) -> NDArray[np.float16]:
    return unmixing_of(regulons_of(snapshot_of(store)).targets).astype(np.float16)
