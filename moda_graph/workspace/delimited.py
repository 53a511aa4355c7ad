"""Result tables as delimited text that spreadsheets open safely, and back."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from moda_graph.results.declaration import Table, Type

LIST_SEPARATOR = ";"
# A spreadsheet would run such text as a formula. It gets an apostrophe in front, which reading takes off again.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_GUARDED = re.compile(rb"'[=+\-@\t\r]")
_LISTS: dict[str, type] = {"texts": str, "integers": int}
# Integers with gaps are written as `1.0`.
_READ_AS = {"number": pa.float64(), "integer": pa.float64(), "flag": pa.bool_()}


def to_text(table: pd.DataFrame, separator: str = "\t") -> str:
    """Booleans are `true` and `false`, lists are joined by semicolons, and a missing value is an empty cell."""
    if table.columns.empty:
        return "\n"
    headings = _cells(pd.Series(table.columns, dtype=object), separator).fill_null("")
    columns = [_cells(column, separator) for _, column in table.items()]
    # Readers skip an empty line, so a lone empty cell is quoted.
    empty = '""' if len(columns) == 1 else ""
    lines = pc.binary_join_element_wise(*(cells.fill_null(empty) for cells in columns), separator)
    return "\n".join([separator.join(headings.to_pylist()), *lines.to_numpy(zero_copy_only=False), ""])


def from_text(content: bytes, table: Table) -> pd.DataFrame:
    """A declared table that `to_text` wrote with tabs."""
    return conform(parse(content, table).to_pandas(pa.system_memory_pool(), use_threads=False), table)


def parse(content: bytes, table: Table) -> pa.Table:
    """The same for Arrow, and quicker: lists stay joined, and integers are floats."""
    parsed = pyarrow.csv.read_csv(
        pa.BufferReader(content),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=len(content) + 1),
        pyarrow.csv.ParseOptions(delimiter="\t", newlines_in_values=True),
        pyarrow.csv.ConvertOptions(
            column_types={name: _READ_AS.get(column.type, pa.string()) for name, column in table.columns.items()},
            null_values=[""],
            strings_can_be_null=True,
        ),
        memory_pool=pa.system_memory_pool(),  # Arrow's own keeps what is freed
    )
    if not _GUARDED.search(content):
        return parsed
    columns = [_unguarded(each) if each.type == pa.string() else each for each in parsed.columns]
    return pa.table(columns, names=_unguarded(pa.array(parsed.column_names)).to_pylist())


def conform(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The frame with the declared types and order, so that it is the same before it is written and after it is read."""
    typed = {name: _as_type(column, table.type_of(str(name))) for name, column in frame.items()}
    order = list(typed) if table.others else [name for name in table.columns if name in typed]
    return pd.DataFrame({name: pd.Series(typed[name], dtype=typed[name].dtype) for name in order})


def as_words(value: Any) -> str:
    """One value as plain text."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        return LIST_SEPARATOR.join(map(as_words, value))
    return "" if value is None or value is pd.NA or value != value else str(value)


def _as_type(column: pd.Series[Any], kind: Type) -> NDArray[Any]:
    if kind in _LISTS:
        return np.fromiter(_lists(column.tolist(), _LISTS[kind]), object, len(column))
    is_missing = column.isna().to_numpy()
    if kind == "text" or (kind == "flag" and is_missing.any()):
        values = column.to_numpy(object, copy=True)
        values[is_missing] = np.nan
        values[values == ""] = np.nan
        return values
    if kind == "flag":
        return column.to_numpy(bool)
    return column.astype(float if kind == "number" or is_missing.any() else "int64").to_numpy()


def _lists(cells: list[Any], item: type) -> Iterator[list[Any]]:
    """Most cells of a long table repeat a few texts, so each is split once."""
    split = {
        text: list(map(item, text.split(LIST_SEPARATOR))) for text in {each for each in cells if isinstance(each, str)}
    }
    for cell in cells:
        if isinstance(cell, str):
            yield split[cell].copy()
        else:
            yield list(map(item, cell)) if isinstance(cell, list) else []


def _cells(column: pd.Series[Any], separator: str) -> pa.StringArray:
    """Null where the cell is empty. A number has the fewest digits that read back as the same number."""
    if column.dtype.kind in "biuf":
        cells = pa.array(column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array, from_pandas=True)
        cells = cells.cast(pa.string())
        return _where(cells, r"^-?\d+$", _with_decimal) if column.dtype.kind == "f" else cells
    values = column.to_numpy(object)
    if pd.api.types.infer_dtype(values) == "string":
        cells = pa.array(values, pa.string(), from_pandas=True)
        cells = _where(cells, f"^{_FORMULA.pattern}", _guarded)
    else:
        cells = pa.array(map(_cell, column.tolist()), pa.string())
    cells = _where(cells, f'[{separator}"\\r\\n]', _quoted)
    return pc.if_else(pc.equal(cells, ""), None, cells)


def _where(cells: pa.StringArray, pattern: str, change: Callable[[pa.StringArray], pa.StringArray]) -> pa.StringArray:
    """The cells, of which those that match are changed."""
    matches = pc.match_substring_regex(cells, pattern)
    return pc.if_else(matches, change(cells), cells) if matches.true_count else cells


def _quoted(cells: pa.StringArray) -> pa.StringArray:
    return pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")


def _with_decimal(cells: pa.StringArray) -> pa.StringArray:
    return pc.binary_join_element_wise(cells, ".0", "")


def _guarded(cells: pa.StringArray) -> pa.StringArray:
    return pc.binary_join_element_wise("'", cells, "")


def _unguarded(cells: pa.StringArray) -> pa.StringArray:
    return pc.replace_substring_regex(cells, f"^'({_FORMULA.pattern})", r"\1")


def _cell(value: Any) -> str:
    text = as_words(value)
    return f"'{text}" if not isinstance(value, int | float) and _FORMULA.match(text) else text
