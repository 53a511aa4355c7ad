"""What there is to learn from: per family of molecules and contrast, one value for each measured molecule."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from moda_graph.workspace.run_files import RunFiles
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_loaders.schema import family_of_id

_LEAST_MEASURED = 10
_LEAST_P = 1e-300
FOLD_CHANGE, DEVIATIONS = "log2 fold change", "standard deviations"


class Measured(NamedTuple):
    """Ready measures have no omic, contrast or unit, and their `value` is the importance."""

    family: str
    omic: str | None
    contrast: str | None
    unit: str | None
    table: pd.DataFrame  # by id: the signed `value`, the `change`, and the log of that's standard error, `log_error`


def measured_signatures(run: RunFiles) -> list[Measured]:
    """Of a family's omics, the one that measured most stands for it. Predicted flux is no measurement."""
    if run.record.lists:
        return []  # a list says nothing of the molecules that it leaves out
    effects = run.table("effects")
    found = _of_effects(effects) if len(effects) else _of_ready_measures(run.table("measured"))
    return [each for each in found if len(each.table) >= _LEAST_MEASURED]


def signed_statistics(tests: pd.DataFrame) -> pd.Series[float]:
    """The t; or in another tool's table that has none, the z of the p-value."""
    tests = tests.reindex(columns=["t", "log2_fold_change", "p_value"])
    return tests["t"].fillna(-np.sign(tests["log2_fold_change"]) * ndtri(tests["p_value"].clip(_LEAST_P) / 2))


def _of_effects(effects: pd.DataFrame) -> Iterator[Measured]:
    effects = effects.dropna(subset="p_value").assign(family=lambda rows: rows["omic"].map(FAMILY_OF_OMIC))
    for (family, contrast), rows in effects.groupby(["family", "contrast"]):
        omic = rows["omic"].value_counts().sort_index().idxmax()
        own = rows[rows["omic"] == omic].set_index("id").sort_index()
        has_fold_changes = own["log2_fold_change"].notna().any()
        change = own["log2_fold_change" if has_fold_changes else "effect_size"]
        value = signed_statistics(own)
        error = (change / value).abs().where(lambda each: (each > 0) & np.isfinite(each))
        table = pd.DataFrame({"value": value, "change": change, "log_error": np.log(error.fillna(error.median()))})
        table = table.replace([np.inf, -np.inf], np.nan).dropna()
        yield Measured(str(family), str(omic), str(contrast), FOLD_CHANGE if has_fold_changes else DEVIATIONS, table)


def _of_ready_measures(measured: pd.DataFrame) -> Iterator[Measured]:
    importance = measured.set_index("id")["importance"].dropna()
    for family, own in importance.groupby(importance.index.map(family_of_id)):
        if str(family) in FAMILY_OF_OMIC.values():
            yield Measured(str(family), None, None, None, own.to_frame("value").assign(change=own, log_error=0.0))
