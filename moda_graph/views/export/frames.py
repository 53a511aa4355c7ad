"""A run's tables for Polars, which writes large files quickly and lets other threads run meanwhile.

Lists are joined by semicolons in them.
"""

from typing import Any, cast

import pandas as pd
import polars as pl

from moda_graph.results import catalogue
from moda_graph.workspace.delimited import as_words, parse
from moda_graph.workspace.run_files import RunFiles

LISTS = {"communities": "long", "sources": "string"}  # among a network's attributes, with the type of their items
_DTYPES = {"flag": pl.Boolean(), "integer": pl.Int64(), "number": pl.Float64()}
_TYPE_NAMES: dict[object, str] = {pl.Boolean: "boolean", pl.Int64: "long", pl.Float64: "double"}


def stored(run: RunFiles, name: str) -> pl.DataFrame:
    """One of the run's own tables."""
    declared = catalogue.table(name)
    frame = cast(pl.DataFrame, pl.from_arrow(parse(run.contents[f"{name}.tsv"], declared)))
    return frame.cast({column: _DTYPES.get(declared.type_of(column), pl.String()) for column in frame.columns})


def converted(table: pd.DataFrame) -> pl.DataFrame:
    """A table that a view made."""
    return pl.DataFrame([_series(str(name), column) for name, column in table.items()])


def type_names(frame: pl.DataFrame, *without: str) -> dict[str, str]:
    """Each column's type, as both GraphML and CX2 call it."""
    return {name: _TYPE_NAMES.get(dtype, "string") for name, dtype in frame.schema.items() if name not in without}


def _series(name: str, column: pd.Series[Any]) -> pl.Series:
    if column.dtype.kind in "bif":
        return pl.Series(name, column.to_numpy(), nan_to_null=True)
    values = column.to_numpy(object, copy=True)
    values[column.isna().to_numpy()] = None
    if (kind := pd.api.types.infer_dtype(values)) in ("string", "boolean"):
        return pl.Series(name, values.tolist(), pl.String if kind == "string" else pl.Boolean)
    return pl.Series(name, [None if each is None else as_words(each) for each in values], pl.String)
