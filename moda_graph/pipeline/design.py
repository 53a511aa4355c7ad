"""From a contrast and the samples that an omic has, to its design."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from moda_loaders.errors import InputError
from moda_loaders.grid import fold
from moda_loaders.omics.associations import Association
from moda_loaders.omics.matrix import Matrix
from moda_loaders.omics.samples import SampleSheet
from moda_models.arrays import Flags, Floats, Integers
from moda_models.importance.associations import LEAST_EVENTS, LEAST_PATIENTS, Survival, Trait
from moda_models.importance.design import LEAST_PER_GROUP, Design
from moda_models.importance.outcome import Outcome
from moda_models.importance.two_groups import TwoGroups

Contrast = tuple[str, str] | Association  # the groups are case and reference


def name_of_contrast(contrast: Contrast) -> str:
    return contrast.name if isinstance(contrast, Association) else " vs ".join(contrast)


def design_contrast(values: Floats, matrix: Matrix, sheet: SampleSheet, contrast: Contrast) -> Design:
    """Compare patients, never samples: several samples of one patient and group are averaged."""
    samples = matrix.samples
    patients = np.searchsorted(np.unique(sheet.samples["patient"].to_numpy(str)), samples["patient"].to_numpy(str))
    if isinstance(contrast, Association):
        rows = _Rows(samples.index.isin(contrast.amounts.index), patients)
        outcome, named = _association(matrix, rows, contrast), f"'{contrast.column}'"
    else:
        is_case = (samples["group"] == contrast[0]).to_numpy()
        rows = _Rows(samples["group"].isin(contrast).to_numpy(), 2 * patients + is_case)
        named = f"'{contrast[0]}' against '{contrast[1]}'"
        outcome = _two_groups(matrix, rows, named)

    def design(measured: Floats, covariates: list[Floats]) -> Design:
        return Design(measured, outcome(np.hstack([np.empty((len(measured), 0)), *covariates])))

    measured = rows.means(values)
    covariates = {
        name: rows.means(sheet.covariates[name].loc[samples.index].to_numpy(float))
        for name in _adjusted_for(contrast, sheet)
    }
    whole = design(measured, list(covariates.values()))
    if whole.model.is_confounded():
        alone = [
            name for name, columns in covariates.items() if design(measured[:, :1], [columns]).model.is_confounded()
        ]
        blamed = alone[:1] or list(covariates)
        coded = [name for name in blamed if name in sheet.coded]
        as_slope = f" '{coded[0]}' was read as codes; if it is an amount, list it in samples.slopes." if coded else ""
        settles = "tells the groups apart" if whole.outcome.has_groups else "gives that outcome"
        raise InputError(
            f"{sheet.table.origin}: '{' with '.join(blamed)}' is confounded with {named}: it alone "
            f"{settles}, so no analysis can tell their effects apart. Add samples that break the tie, "
            f"or remove it from the study file if you know that it has no effect.{as_slope}"
        )
    return whole


def describe_design(design: Design, contrast: Contrast, sheet: SampleSheet) -> dict[str, Any]:
    """The design for run.json, without any sample's name."""
    if isinstance(contrast, Association):
        named = {"contrast": contrast.name, "column": contrast.column}
    else:
        named = {"case": contrast[0], "reference": contrast[1]}
    return named | {"adjusted_for": _adjusted_for(contrast, sheet)} | design.outcome.describe(design.values)


class _Rows:
    """A design's rows: the `chosen` samples, with those of one key as one."""

    def __init__(self, chosen: Flags, keys: Integers) -> None:
        self._chosen = np.flatnonzero(chosen)
        self.keys, self._rows = np.unique(keys[chosen], return_inverse=True)

    def means(self, array: Floats) -> Floats:
        if len(self.keys) == len(self._rows):
            return np.asarray(array[self._chosen[self._rows.argsort()]])
        return pd.DataFrame(array[self._chosen]).groupby(self._rows).mean().to_numpy(float)


def _adjusted_for(contrast: Contrast, sheet: SampleSheet) -> list[str]:
    """Age may be a covariate of the other contrasts, and a trait too."""
    own = fold(contrast.column) if isinstance(contrast, Association) else None
    return [name for name in sheet.covariates if fold(name) != own]


def _two_groups(matrix: Matrix, rows: _Rows, named: str) -> Callable[[Floats], Outcome]:
    sizes = [int(np.sum(rows.keys % 2 == side)) for side in (1, 0)]
    if min(sizes) < LEAST_PER_GROUP:
        raise InputError(
            f"{matrix.origin}: {named} has {sizes[0]} and {sizes[1]} patients, and a test needs {LEAST_PER_GROUP} of "
            "each; check the sample names, or remove the contrast."
        )
    return lambda covariates: TwoGroups(rows.keys % 2 == 1, rows.keys // 2, covariates)


def _association(matrix: Matrix, rows: _Rows, association: Association) -> Callable[[Floats], Outcome]:
    def per_patient(values: pd.Series[Any]) -> Floats:
        return rows.means(values.reindex(matrix.samples.index).to_numpy(float)[:, None])[:, 0]

    amounts = per_patient(association.amounts)
    if association.events is None:
        if len(amounts) < LEAST_PATIENTS or not np.ptp(amounts):
            raise InputError(
                f"{matrix.origin}: {len(amounts)} of its patients have '{association.column}', and a test needs "
                f"{LEAST_PATIENTS} whose values are not all the same; check the sample names and that column."
            )
        return lambda covariates: Trait(amounts, rows.keys, covariates)
    events = per_patient(association.events) > 0
    if events.sum() < LEAST_EVENTS:
        raise InputError(
            f"{matrix.origin}: {events.sum()} of its {len(events)} patients had the event, and a test needs "
            f"{LEAST_EVENTS}; check samples.survival and the sample names."
        )
    return lambda covariates: Survival(amounts, rows.keys, covariates, events)
