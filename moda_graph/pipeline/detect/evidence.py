"""A run's per-sample values, as the test against shuffled labels takes them."""

from collections import defaultdict

import pandas as pd

from moda_graph.workspace.run_files import RunFiles
from moda_models.communities.significance import Evidence
from moda_models.importance.comparison import Comparison


def evidence_by_contrast(run: RunFiles, ids: "pd.Index[str]") -> dict[str, list[Evidence]]:
    """Each omic's samples, for these molecules. Their columns are in the order of the tested rows of mapping.tsv."""
    if not run.record.contrasts:
        return {}
    arrays, mapped = run.arrays("samples"), run.table("mapping").query("tested").dropna(subset="id")
    contrasts = defaultdict(list)
    for position, design in enumerate(run.record.contrasts):
        molecules = ids.get_indexer(pd.Index(mapped.loc[mapped["omic"] == design.omic, "id"]))
        if (inside := molecules >= 0).any():
            values = arrays[f"{position}.values"][:, inside].astype(float)
            group, nuisance = (arrays[f"{position}.{part}"].astype(float) for part in ("group", "nuisance"))
            comparison = Comparison(values, group, nuisance, design.paired)
            contrasts[design.contrast].append(Evidence(comparison, arrays[f"{position}.units"], molecules[inside]))
    return contrasts
