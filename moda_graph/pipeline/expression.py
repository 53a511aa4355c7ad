"""Gene expression on a linear scale, as a metabolic model needs it."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import UNKNOWN
from moda_loaders.omics.matrix import Matrix

_BASES = {"log2": 2.0, "log10": 10.0}
ABSOLUTE_SCALES = ("counts", "linear", *_BASES)


def linear_expression(matrix: Matrix, scale: str, mapping: pd.DataFrame) -> pd.DataFrame:
    """Genes x samples, by molecule id, or by label for a feature without one. Counts become counts per million.

    A gene's missing value is taken as its median, so that the same reactions are capped in every sample.
    """
    if scale not in ABSOLUTE_SCALES:
        raise InputError(
            f"{matrix.origin}: {scale} values do not say how abundant a gene is, so no flux follows from them; give "
            "counts, TPM or their logarithms."
        )
    rows = mapping[mapping["id"].notna() | (mapping["reason"].fillna(UNKNOWN) == UNKNOWN)]
    rows = rows[rows["position"].isin(np.flatnonzero(~np.isnan(matrix.values).all(axis=0)))]
    genes, gene_of_row = np.unique(rows["id"].fillna(rows["feature"]).to_numpy(str), return_inverse=True)
    values = np.take(matrix.values.T, rows["position"], axis=0)
    if scale in _BASES:
        np.power(_BASES[scale], values, out=values)
    values.clip(min=0, out=values)
    if scale == "counts":
        values *= 1e6 / matrix.values.sum(axis=1, where=matrix.values > 0).clip(1)
    for row in np.flatnonzero(np.isnan(values).any(axis=1)):
        values[row, np.isnan(values[row])] = np.nanmedian(values[row])
    # Several rows of a gene are its transcripts, except on an array, whose probes each measure all of it.
    shares = 1 / np.bincount(gene_of_row)[gene_of_row] if scale in _BASES else np.ones(len(rows))
    summing = csr_array((shares, (gene_of_row, np.arange(len(rows)))), (len(genes), len(rows)))
    return pd.DataFrame(summing @ values, genes.astype(object), matrix.samples["id"].to_numpy(), copy=False)


def group_means(expression: pd.DataFrame, matrix: Matrix) -> pd.DataFrame:
    """Genes x groups."""
    members = pd.get_dummies(matrix.samples["group"].to_numpy(), dtype=float)
    return expression @ (members / members.sum()).set_axis(expression.columns)
