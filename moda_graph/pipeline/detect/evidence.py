"""A run's per-sample values, as the test against shuffled labels takes them."""

from collections import defaultdict

import numpy as np
import pandas as pd

from moda_graph.workspace.per_sample import unpack_samples
from moda_graph.workspace.run_files import RunFiles
from moda_models.communities.significance import Evidence
from moda_models.importance.comparison import Comparison


def evidence_by_contrast(run: RunFiles, ids: "pd.Index[str]") -> dict[str, list[Evidence]]:
    """Each omic's samples, for these molecules."""
    if not run.record.contrasts:
        return {}
    stored, contrasts = run.arrays("samples"), defaultdict(list)
    for position, design in enumerate(run.record.contrasts):
        arrays, measured = unpack_samples(position, stored)
        molecules = ids.get_indexer(pd.Index(measured))
        if len(inside := np.flatnonzero(molecules >= 0)):
            model = Comparison.from_arrays(arrays | {"values": arrays["values"][:, inside]}, has_pairs=design.paired)
            contrasts[design.contrast].append(Evidence(model, arrays["units"], molecules[inside]))
    return contrasts
