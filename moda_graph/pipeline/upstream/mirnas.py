"""miRNAs, judged by the fall of their targets."""

import numpy as np
import polars as pl

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream.regulons import regulons
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_models.upstream.regulons import target_scores


def judge(snapshot: Snapshot, signatures: Signatures) -> Judged:
    nodes, targets = regulons(snapshot, "TARGETS", pl.lit(-1))
    genes, values = signatures.per_molecule
    activity = target_scores(targets[:, genes], np.full(len(nodes), -1), values)
    return Judged(nodes, targets, activity, np.abs(activity))
