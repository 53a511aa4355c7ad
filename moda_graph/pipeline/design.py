"""From a contrast and the samples that an omic has, to its design."""

from typing import Any

import numpy as np
import pandas as pd

from moda_loaders.errors import InputError
from moda_loaders.omics.matrix import Matrix
from moda_loaders.omics.samples import SampleSheet
from moda_models.arrays import Floats
from moda_models.importance.design import LEAST_PER_GROUP, Design
from moda_models.importance.two_groups import TwoGroups


def design_contrast(values: Floats, matrix: Matrix, sheet: SampleSheet, contrast: tuple[str, str]) -> Design:
    """Compare patients, never samples: several samples of one patient and group are averaged."""
    samples = matrix.samples
    chosen = samples["group"].isin(contrast).to_numpy()
    is_case = (samples["group"] == contrast[0]).to_numpy()[chosen]
    patients = np.searchsorted(np.unique(sheet.samples["patient"].to_numpy(str)), samples["patient"].to_numpy(str))[
        chosen
    ]
    keys, rows = np.unique(2 * patients + is_case, return_inverse=True)
    sizes = [int(np.sum(keys % 2 == side)) for side in (1, 0)]
    named = f"'{contrast[0]}' against '{contrast[1]}'"
    if min(sizes) < LEAST_PER_GROUP:
        raise InputError(
            f"{matrix.origin}: {named} has {sizes[0]} and {sizes[1]} patients, and a test needs {LEAST_PER_GROUP} of "
            "each; check the sample names, or remove the contrast."
        )

    def per_patient(array: Floats) -> Floats:
        if len(keys) == len(rows):
            return np.asarray(array[np.flatnonzero(chosen)[rows.argsort()]])
        return pd.DataFrame(array[chosen]).groupby(rows).mean().to_numpy(float)

    def design(measured: Floats, covariates: list[Floats]) -> Design:
        return Design(measured, TwoGroups(keys % 2 == 1, keys // 2, np.hstack([np.empty((len(keys), 0)), *covariates])))

    measured = per_patient(values)
    covariates = {
        name: per_patient(columns.loc[samples.index].to_numpy(float)) for name, columns in sheet.covariates.items()
    }
    whole = design(measured, list(covariates.values()))
    if whole.model.is_confounded():
        alone = [
            name for name, columns in covariates.items() if design(measured[:, :1], [columns]).model.is_confounded()
        ]
        blamed = alone[:1] or list(covariates)
        coded = [name for name in blamed if name in sheet.coded]
        as_slope = f" '{coded[0]}' was read as codes; if it is an amount, list it in samples.slopes." if coded else ""
        raise InputError(
            f"{sheet.table.origin}: '{' with '.join(blamed)}' is confounded with {named}: it alone "
            "tells the groups apart, so no analysis can tell its effect from theirs. Add samples that break the tie, "
            f"or remove it from the study file if you know that it has no effect.{as_slope}"
        )
    return whole


def describe_design(design: Design, contrast: tuple[str, str], sheet: SampleSheet) -> dict[str, Any]:
    """The design for run.json, without any sample's name."""
    named = {"case": contrast[0], "reference": contrast[1], "adjusted_for": list(sheet.covariates)}
    return named | design.outcome.describe(design.values)
