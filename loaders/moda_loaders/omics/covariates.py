"""A covariate as columns of a design: an amount is one slope, and a category is a factor."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import fold
from moda_loaders.omics.layout import text_share
from moda_loaders.omics.patients import means_unknown
from moda_loaders.omics.study_file import Samples
from moda_loaders.table import Table

_CATEGORY = re.compile(
    r"\b(sites?|cent(er|re|ro)s?|zentrum|hospital|clinic|institut\w*|lab|laboratory|location|region|country|city|"
    r"cohort|study|batch|plate|chip|slide|lane|flowcell|run|plex|instrument|operator|cage|litter|family|ethnic\w*|"
    r"race|type|group|class|category|code|id)\b"
)
_AMOUNT = re.compile(
    r"\b(age|bmi|weight|height|size|dose|score|years?|months?|weeks?|days?|hours?|time|duration|order|pmi|rin|count|"
    r"level|percent)\b"
)
_HIGHEST_CODE = 30
_FEW_LEVELS = 12


@dataclass(frozen=True)
class Covariate:
    """`is_coded` says that numbers were taken as a factor's levels without the study file saying so."""

    columns: pd.DataFrame
    is_factor: bool
    is_coded: bool = False


def read_covariate(
    table: Table, name: str, text: pd.Series[str], samples: pd.DataFrame, settings: Samples
) -> Covariate:
    """A slope as one scaled column, or a factor as a column per level but the first. `text` has the samples' cells."""
    used = Table(table.origin, table.header, table.cells[samples.index.to_list()], table.separator)
    is_declared = fold(name) in map(fold, [settings.batch or "", *(settings.factors or ())])
    is_slope = fold(name) in map(fold, settings.slopes or ())
    unknown = text.map(means_unknown, na_action="ignore").eq(True).to_numpy()
    known = used.column(name).filter(~unknown).to_frame()
    is_numeric = not is_declared and (is_slope or bool((text_share(known) == 0).sum() > known.height / 2))
    if len(lacking := samples["id"][text.isna() | (unknown & is_numeric)]):
        raise InputError(
            f"{table.origin}: '{name}' is missing for {some_of(lacking)}; fill it in, or remove those samples."
        )
    if not is_numeric:
        return Covariate(pd.get_dummies(text.map(fold), drop_first=True, dtype=float), is_factor=True)
    values = used.numbers([used.position(name)])[:, 0]
    if not is_slope and _are_codes(name, values, samples["patient"]):
        levels = pd.get_dummies(pd.Series(values, samples.index), drop_first=True, dtype=float)
        # With two levels, a factor and a slope are the same model.
        return Covariate(levels.rename(columns=str), is_factor=True, is_coded=levels.shape[1] > 1)
    return Covariate(pd.DataFrame((values - values.mean()) / (values.std() or 1), samples.index), is_factor=False)


def _are_codes(heading: str, values: NDArray[np.float64], patients: pd.Series[str]) -> bool:
    """In doubt they are: a factor still fits a trend, but a slope cannot fit one site that stands apart."""
    words = re.sub(r"[\W\d_]+", " ", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading)).lower()
    names_category, names_amount = bool(_CATEGORY.search(words)), bool(_AMOUNT.search(words))
    levels, are_whole = len(set(values)), bool((values % 1 == 0).all())
    # A patient's age stands beside each of their samples, and that is no sign of a code.
    independent = len(set(zip(patients, values, strict=True)))
    if names_category != names_amount:
        return names_category and (are_whole or 2 * levels <= independent)
    if not are_whole or levels == independent:
        return False
    count_from_one = values.min() >= 0 and values.max() <= max(min(2 * levels, _HIGHEST_CODE), levels + 1)
    return bool(count_from_one or (levels <= _FEW_LEVELS and 3 * levels <= 2 * independent))
