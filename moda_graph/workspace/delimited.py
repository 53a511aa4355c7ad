"""Result tables as delimited text that spreadsheets open safely, and back."""

import io
import re
from typing import Any

import numpy as np
import pandas as pd

from moda_graph.results.declaration import Table, Type

LIST_SEPARATOR = ";"
# A spreadsheet would run such text as a formula. It gets an apostrophe in front, which reading takes off again.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_GUARDED = re.compile(rb"'[=+\-@\t\r]")
_LISTS: dict[str, type] = {"texts": str, "integers": int}


def to_text(table: pd.DataFrame, separator: str = "\t") -> str:
    """Booleans are `true` and `false`, lists are joined by semicolons, and a missing value is an empty cell."""
    cells = table.copy()
    for position, dtype in enumerate(table.dtypes):
        column = table.iloc[:, position]
        if isinstance(dtype, pd.StringDtype):
            cells.isetitem(position, column.str.replace(f"^({_FORMULA.pattern})", r"'\1", regex=True).array)
        elif dtype.kind not in "iuf":
            cells.isetitem(position, [_cell(value) for value in column.tolist()])
    return cells.to_csv(sep=separator, index=False, header=list(map(_cell, table.columns)), lineterminator="\n")


def from_text(content: bytes, table: Table) -> pd.DataFrame:
    """A declared table that `to_text` wrote with tabs."""
    words = [name for name, column in table.columns.items() if column.type in ("text", *_LISTS)]
    frame = pd.read_csv(
        io.BytesIO(content),
        sep="\t",
        dtype=dict.fromkeys(words, "str"),
        keep_default_na=False,
        na_values=[""],
        float_precision="round_trip",
    )
    if _GUARDED.search(content):
        guarded = f"^'({_FORMULA.pattern})"
        frame.columns = frame.columns.str.replace(guarded, r"\1", regex=True)
        for column in frame.columns.intersection(words):
            frame[column] = frame[column].str.replace(guarded, r"\1", regex=True)
    return conform(frame, table)


def conform(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The frame with the declared types and order, so that it is the same before it is written and after it is read."""
    typed = frame.reset_index(drop=True)
    for position, (name, column) in enumerate(list(typed.items())):
        typed.isetitem(position, _as_type(column, table.type_of(str(name))).array)
    return typed if table.others else typed[[name for name in table.columns if name in typed]]


def _as_type(column: "pd.Series[Any]", kind: Type) -> "pd.Series[Any]":
    if kind in _LISTS:
        cells = (cell.split(LIST_SEPARATOR) if isinstance(cell, str) else cell for cell in column.tolist())
        return pd.Series(
            [list(map(_LISTS[kind], cell)) if isinstance(cell, list) else [] for cell in cells], dtype=object
        )
    is_missing = column.isna()
    if kind == "text":
        return column.astype(object).mask(is_missing | (column == ""), np.nan)
    if kind == "flag":
        return column.astype(object).mask(is_missing, np.nan) if is_missing.any() else column.astype(bool)
    return column.astype(float if kind == "number" or is_missing.any() else "int64")


def as_words(value: Any) -> str:
    """One value as plain text."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        return LIST_SEPARATOR.join(map(as_words, value))
    return "" if value is None or value is pd.NA or value != value else str(value)


def _cell(value: Any) -> str:
    text = as_words(value)
    return f"'{text}" if not isinstance(value, int | float) and _FORMULA.match(text) else text
