"""Tables of differential results from DESeq2, limma or edgeR."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.grid import fold
from moda_loaders.omics.annotations import LABEL, feature_columns
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.study_file import Results
from moda_loaders.table import Table

HEADINGS = {
    "log2_fold_change": ("log2FoldChange", "logFC", "log2FC"),
    "p_value": ("pvalue", "P.Value", "p_value"),
    "fdr": ("padj", "adj.P.Val", "FDR"),
}
_ENOUGH_ROWS = 20


@dataclass(frozen=True)
class ResultTable:
    """One contrast. `filtered` says why the table seems to hold only selected rows."""

    origin: str
    features: pl.DataFrame
    statistics: pd.DataFrame
    filtered: str | None


def read_results(source: Any, role: str, settings: Results) -> ResultTable:
    """Read the fold change, p and adjusted p of every feature."""
    table = open_table(source, role, [heading for choices in HEADINGS.values() for heading in choices], settings.sheet)
    positions = []
    for choices in HEADINGS.values():
        found = [position for position, heading in enumerate(table.header) if fold(heading) in map(fold, choices)]
        if not found:
            raise InputError(
                f"{table.origin}: no column is headed {' or '.join(choices)}; give the table as DESeq2, limma or "
                "edgeR wrote it."
            )
        positions.append(found[0])
    statistics = pd.DataFrame(table.numbers(positions), columns=list(HEADINGS))
    probabilities = statistics[["p_value", "fdr"]]
    if ((probabilities < 0) | (probabilities > 1)).any(axis=None):
        raise InputError(
            f"{table.origin}: a p-value lies outside 0 to 1; give the values themselves, not their logarithms."
        )
    others = [position for position in range(len(table.header)) if position not in positions]
    features = feature_columns(
        Table(table.origin, [table.header[each] for each in others], table.cells[:, others]), settings
    )
    order = features.with_row_index().drop_nulls(LABEL).sort(LABEL, maintain_order=True)["index"]
    statistics = statistics.iloc[order.to_numpy()].reset_index(drop=True)
    return ResultTable(table.origin, features[order], statistics, _sign_of_filtering(statistics))


def _sign_of_filtering(statistics: pd.DataFrame) -> str | None:
    """A whole table always has features that did not change."""
    if len(statistics) >= _ENOUGH_ROWS:
        if (largest := statistics["p_value"].max()) < 0.25:
            return f"no p-value is above {largest:.2g}"
        if (smallest := np.abs(statistics["log2_fold_change"]).min()) > 0.2:
            return f"no log2 fold change is smaller than {smallest:.2g}"
    return None
