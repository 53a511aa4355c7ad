"""Gene expression on a linear scale, as a metabolic model needs it."""

import numpy as np
import pandas as pd

from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import UNKNOWN
from moda_loaders.omics.matrix import Matrix

ABSOLUTE_SCALES = ("counts", "linear", "log2")


def linear_expression(matrix: Matrix, scale: str, mapping: pd.DataFrame) -> pd.DataFrame:
    """Genes x samples, by molecule id, or by label for a feature without one. Counts become counts per million.

    A gene's missing value is taken as its median, so that the same reactions are capped in every sample.
    """
    if scale not in ABSOLUTE_SCALES:
        raise InputError(
            f"{matrix.origin}: {scale} values do not say how abundant a gene is, so no flux follows from them; give "
            "counts, TPM or their log2."
        )
    values = np.exp2(matrix.values) if scale == "log2" else matrix.values.clip(min=0)
    if scale == "counts":
        values = values / np.maximum(np.nansum(values, axis=1, keepdims=True), 1) * 1e6
    rows = mapping[mapping["id"].notna() | (mapping["reason"].fillna(UNKNOWN) == UNKNOWN)]
    genes = rows["id"].fillna(rows["feature"]).to_numpy()
    table = pd.DataFrame(values[:, rows["position"]].T, genes, matrix.samples["id"].to_numpy()).dropna(how="all")
    if (gaps := table.isna()).any(axis=None):
        table = table.mask(gaps, table.median(axis=1), axis=0)
    # Several rows of a gene are its transcripts, except on an array, whose probes each measure all of it.
    return table.groupby(level=0).mean() if scale == "log2" else table.groupby(level=0).sum()


def group_means(expression: pd.DataFrame, matrix: Matrix) -> pd.DataFrame:
    """Genes x groups."""
    return expression.T.groupby(matrix.samples["group"].to_numpy()).mean().T
