"""The columns of a sample table that give a continuous trait, or survival."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.grid import MISSING, fold
from moda_loaders.omics.layout import text_share
from moda_loaders.omics.patients import means_unknown
from moda_loaders.omics.study_file import Samples, SurvivalColumns
from moda_loaders.table import Table

SURVIVAL = "shorter survival"

# cBioPortal writes 1:DECEASED and 0:LIVING.
_HAPPENED = re.compile(r"1(\.0*|:.*)?|t(rue)?|y(es)?|dead|deceased|died|death|event|relapsed?|recurred|progressed")
_CENSORED = re.compile(r"0(\.0*|:.*)?|f(alse)?|no?|alive|living|censored|disease_?free")
_STANDS_FOR_MISSING = (-9999, -999, -99, -9, -1, 99, 999, 9999, 99999)
_LEAST_TO_RECOGNISE, _MOSTLY = 10, 0.9


@dataclass(frozen=True, eq=False)
class Association:
    """A contrast without groups. Its series hold the samples that have it, by row of the sample table."""

    name: str
    column: str
    amounts: pd.Series[float]  # of the trait, or the times of follow-up
    events: pd.Series[bool] | None = None
    lacking: tuple[str, ...] = ()  # the samples that it was meant for, and that have no value


def read_associations(table: Table, samples: pd.DataFrame, settings: Samples) -> list[Association]:
    """`samples` have an `id`, `group` and `patient`."""
    if settings.within:
        samples = samples[samples["group"].map(fold).isin(set(map(fold, settings.within)))]
    found = [_trait(table, samples, column) for column in settings.trait or ()]
    if settings.survival:
        found.append(_survival(table, samples, settings.survival))
    for association in found if not settings.within else ():
        _require_one_kind_of_sample(table, samples, association)
    return found


def _trait(table: Table, samples: pd.DataFrame, column: str) -> Association:
    amounts = _amounts(table, samples, column, "to compare its labels, name it as `group` and give `contrasts`")
    others = amounts[~amounts.isin(_STANDS_FOR_MISSING)]
    low, high = others.min(), others.max()
    is_far = (amounts < low - (high - low)) | (amounts > high + (high - low)) | ((amounts < 0) & (low > -amounts))
    if others.nunique() > 2 and len(codes := amounts[is_far]):
        raise InputError(
            f"{table.origin}: '{column}' is {codes.iloc[0]:g} for {some_of(samples['id'][codes.index])}, and otherwise "
            f"{low:g} to {high:g}, so that seems to mean 'not known'. Empty those cells, or exclude those samples."
        )
    return Association(f"higher {column}", column, amounts, lacking=_lacking(samples, amounts))


def _survival(table: Table, samples: pd.DataFrame, columns: SurvivalColumns) -> Association:
    times = _amounts(table, samples, columns.time, "give the length of follow-up as a number, such as days")
    if len(negative := times[times < 0]):
        raise InputError(
            f"{table.origin}: '{columns.time}' is negative for {some_of(samples['id'][negative.index])}; correct it, "
            "or empty those cells."
        )
    events = _events(table, _known(table, samples, columns.event), columns)
    rows = times.index.intersection(events.index)
    records = pd.DataFrame({"patient": samples["patient"][rows], "time": times[rows], "event": events[rows]})
    records = records.drop_duplicates()
    if len(torn := records.index[records["patient"].duplicated(keep=False)]):
        raise InputError(
            f"{table.origin}: samples of one patient differ in '{columns.time}' or '{columns.event}': "
            f"{some_of(samples['id'][torn])}. Give each patient one follow-up, or exclude the later samples."
        )
    return Association(SURVIVAL, columns.time, times[rows], events[rows], _lacking(samples, times[rows]))


def _events(table: Table, cells: pd.Series[str], columns: SurvivalColumns) -> pd.Series[bool]:
    labels = cells.map(fold)
    if columns.happened:
        happened = labels.str.removesuffix(".0").isin(set(map(fold, columns.happened)))
        if not happened.any():
            remedy = suggest(columns.happened[0], sorted(cells.unique()))
            raise InputError(
                f"{table.origin}: no sample has {some_of(columns.happened)} in '{columns.event}'; {remedy}"
            )
        return happened
    happened, censored = (labels.map(words.fullmatch).notna() for words in (_HAPPENED, _CENSORED))
    # Under a heading such as `censored` or `alive`, a 1 may well mean the opposite.
    is_in_doubt = re.search(r"(?i)cens|alive|living", columns.event) and labels.isin(["1", "true", "yes"]).any()
    if is_in_doubt or not (happened | censored).all():
        raise InputError(
            f"{table.origin}: '{columns.event}' holds {some_of(sorted(cells.unique()))}, which leaves open which "
            'means that the event happened; add that label to samples.survival, as happened = "LABEL".'
        )
    return happened


def _known(table: Table, samples: pd.DataFrame, column: str) -> pd.Series[Any]:
    cells = pd.Series(table.column(column).to_list(), dtype=object)[samples.index].dropna()
    cells = cells[[cell.lower() not in MISSING and not means_unknown(cell) for cell in cells]]
    if cells.empty:
        raise InputError(f"{table.origin}: '{column}' is empty for every sample; fill it in, or name another column.")
    return cells


def _amounts(table: Table, samples: pd.DataFrame, column: str, remedy_for_text: str) -> pd.Series[float]:
    cells = _known(table, samples, column)
    frame = pl.DataFrame({"id": samples["id"][cells.index].to_list(), "cell": cells.to_list()})
    if np.mean(text_share(frame.select("cell")).to_numpy()) > 0.5:
        raise InputError(f"{table.origin}: '{column}' holds text, such as '{cells.iloc[0]}'; {remedy_for_text}.")
    return pd.Series(Table(table.origin, ["", column], frame, table.separator).numbers([1])[:, 0], cells.index)


def _lacking(samples: pd.DataFrame, amounts: pd.Series[float]) -> tuple[str, ...]:
    return tuple(samples["id"].drop(amounts.index).unique())


def _require_one_kind_of_sample(table: Table, samples: pd.DataFrame, association: Association) -> None:
    """A patient's tumour and normal tissue would be averaged; or if nothing pairs them, count as two patients."""
    rows = samples.loc[association.amounts.index].assign(amount=association.amounts)
    groups = rows["group"].value_counts().index
    if len(groups) < 2:
        return
    first, second = (rows.loc[rows["group"] == group, "amount"] for group in groups[:2])
    is_telling = second.nunique() >= max(_LEAST_TO_RECOGNISE, _MOSTLY * len(second))
    if (rows.groupby("patient")["group"].nunique() > 1).any() or (is_telling and second.isin(first).mean() > _MOSTLY):
        raise InputError(
            f"{table.origin}: the same patients seem to have samples in several groups ({some_of(groups)}), which "
            f"cannot be pooled against '{association.column}'. Say which to use, such as within = \"{groups[0]}\" in "
            "[samples]."
        )
