"""Predicted flux as one more omic of a study."""

from dataclasses import replace

import pandas as pd
import polars as pl

from moda_graph.pipeline.flux.metabolism import Metabolism
from moda_graph.pipeline.flux.prediction import USABLE, predict_flux
from moda_graph.pipeline.prepare import PreparedOmic
from moda_loaders.omics.annotations import LABEL
from moda_loaders.omics.matrix import Matrix

FLUX = "flux"


def flux_omic(
    metabolism: Metabolism, expression: pd.DataFrame, prepared: dict[str, PreparedOmic]
) -> tuple[Matrix, pd.DataFrame, list[str]]:
    """The matrix, its mapping and what to tell the reader. A measured metabolite is left to its measurement."""
    mrna = prepared["mrna"]
    flux = predict_flux(metabolism, expression, mrna.matrix.origin)
    table = flux.metabolites
    reason = (
        table["status"]
        .mask(table["status"] == USABLE)
        .mask(table["duplicate_of"].notna(), "duplicate of " + table["duplicate_of"].fillna(""))
    )
    if "metabolite" in prepared:
        reason = reason.mask(table["id"].isin(prepared["metabolite"].mapping["id"].dropna()), "measured")
    labels = table["name"] + " [" + table["model_id"] + "]"
    mapping = pd.DataFrame(
        {
            "position": table.index,
            "feature": labels,
            "id": table["id"].where(reason.isna()),
            "reason": reason,
            "candidates": None,
        }
    )
    matrix = replace(
        mrna.matrix,
        origin=f"The flux predicted by {metabolism.path.name}",
        features=pl.DataFrame({LABEL: labels.to_list()}),
        values=flux.values.where(reason.isna(), axis=0).to_numpy().T,
    )
    return matrix, mapping, flux.notes
