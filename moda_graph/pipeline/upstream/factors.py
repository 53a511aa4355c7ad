"""Transcription factors, judged by their signed targets."""

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream.regulons import regulons
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_models.upstream.regulons import target_scores


def judge(snapshot: Snapshot, signatures: Signatures) -> Judged:
    nodes, targets = regulons(snapshot, "REGULATES", pl.when(pl.col("sign") < 0).then(-1).otherwise(1))
    genes, values = signatures.per_molecule
    activity = target_scores(targets[:, genes], pd.Index(genes).get_indexer(pd.Index(nodes)), values)
    return Judged(nodes, targets, activity, np.abs(activity))
