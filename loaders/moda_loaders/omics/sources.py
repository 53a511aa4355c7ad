"""A study's tables, from files or from DataFrames."""

import hashlib
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from moda_loaders.table import Table, parse_table, read_table
from moda_loaders.text import checksum, require_file


def open_table(source: Path | pd.DataFrame, role: str, expected: Collection[str] = ()) -> Table:
    """The table in a file or a DataFrame. `role` names a DataFrame in messages."""
    if isinstance(source, Path):
        return read_table(source, expected)
    return parse_table(_as_text(source), f"The {role} DataFrame", expected, separator="\t")


def describe(source: Path | pd.DataFrame) -> dict[str, str]:
    """A table's name and checksum, without its folder."""
    if isinstance(source, Path):
        require_file(source)
        return {"name": source.name, "sha256": checksum(source)}
    return {"name": "DataFrame", "sha256": hashlib.sha256(_as_text(source).encode()).hexdigest()}


def _as_text(frame: pd.DataFrame) -> str:
    only_counts_rows = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    has_own_labels = frame.shape[1] > 0 and not pd.api.types.is_numeric_dtype(frame.dtypes.iloc[0])
    keep_index = not (only_counts_rows and (has_own_labels or isinstance(frame.index, pd.RangeIndex)))
    return frame.to_csv(sep="\t", index=keep_index, index_label=str(frame.index.name or "sample"), lineterminator="\n")
