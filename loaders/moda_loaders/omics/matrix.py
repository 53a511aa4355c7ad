"""One omic's measurements, found in its table by the names in the sample table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moda_loaders.errors import InputError, some_of
from moda_loaders.omics.samples import SampleSheet
from moda_loaders.omics.sources import open_table
from moda_loaders.omics.study_file import Omic
from moda_loaders.table import Table, fold

_LARGEST_LOGARITHM = 64


@dataclass(frozen=True)
class Matrix:
    """Samples x features, NaN where missing."""

    origin: str
    samples: pd.DataFrame  # the sample sheet's rows, in the order of `values`
    features: list[str]
    values: NDArray[np.float64]
    samples_absent: int  # in a contrast's group, but not in this omic


def read_matrix(name: str, omic: Omic, sheet: SampleSheet) -> Matrix:
    """Read a table with features in its first column and a column per sample. Other columns are ignored."""
    names = sheet.names(omic.sample_column)
    table = open_table(omic.file, name, list(names))
    headings = {fold(heading) for heading in table.header[1:]}
    present = names[names.map(fold).isin(headings)]
    if present.empty:
        raise InputError(
            f"{table.origin}: no column is headed by a sample of {sheet.table.origin}. The columns are "
            f"{some_of(table.header[1:])}; the samples are {some_of(names)}. Put features in rows and samples in "
            f"columns, or set omics.{name}.sample_column to the sample table's column with this file's names."
        )
    # Sorted, so that the order of rows and columns in the user's files cannot change a seeded result.
    samples = sheet.samples.loc[present.index].sort_values("id", key=lambda ids: ids.map(fold))
    values = table.numbers([table.position(present[row]) for row in samples.index])
    features = table.cells.to_series(0).fill_null("")
    order = features.str.to_lowercase().to_frame("name").with_row_index().sort("name", maintain_order=True)["index"]
    _check_scale(table, name, omic.scale, values)
    return Matrix(table.origin, samples, features[order].to_list(), values[order].T, len(sheet.samples) - len(samples))


def _check_scale(table: Table, name: str, scale: str, values: NDArray[np.float64]) -> None:
    if np.isnan(values).all():
        raise InputError(f"{table.origin}: the samples' columns hold no numbers; check that this is the right file.")
    least, most = np.nanmin(values), np.nanmax(values)
    if scale in ("counts", "linear") and least < 0:
        cause, likely = f"it has negative values ({least:g})", "log2"
    elif scale == "counts" and most < _LARGEST_LOGARITHM:
        cause, likely = f"its largest value is only {most:g}", "log2"
    elif scale not in ("counts", "linear") and most > _LARGEST_LOGARITHM:
        cause, likely = f"its values reach {most:g}", "counts' or 'linear"
    else:
        return
    raise InputError(
        f"{table.origin}: omics.{name}.scale is '{scale}', but {cause}; set the true scale, such as '{likely}'."
    )
