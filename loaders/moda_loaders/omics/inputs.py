"""A study's tables, from files or from objects in memory."""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from moda_loaders.errors import InputError, require_extra
from moda_loaders.files import checksum, require_file
from moda_loaders.grid import Grid, fold, parse_grid, read_grid
from moda_loaders.table import Table, find_table


def open_grid(
    source: Any,
    role: str,
    expected: Collection[str] = (),
    sheet: str | None = None,
    layer: str | None = None,
    *,
    of_values: bool = False,
) -> Grid:
    """The cells of a file, DataFrame or AnnData. `role` names an object in messages; see also `read_grid`."""
    if isinstance(source, Path) and not holds_anndata(source):
        return read_grid(source, expected, sheet, of_values=of_values)
    origin = str(source) if isinstance(source, Path) else f"The {role} table"
    return parse_grid(
        _as_text(_read_h5ad(source) if isinstance(source, Path) else source, origin, layer), origin, separator="\t"
    )


def holds_anndata(source: Any) -> bool:
    """Whether it is an AnnData object, or a file of one."""
    return source.suffix.lower() == ".h5ad" if isinstance(source, Path) else not isinstance(source, pd.DataFrame)


def open_table(source: Any, role: str, expected: Collection[str] = (), sheet: str | None = None) -> Table:
    """As `open_grid`, with its header found."""
    return find_table(open_grid(source, role, expected, sheet), expected)


def name_of(source: Any) -> str:
    """An input's name, without its folder."""
    return source.name if isinstance(source, Path) else type(source).__name__


def describe(source: Any) -> dict[str, str]:
    """An input's name and checksum."""
    if not isinstance(source, Path):
        return {
            "name": name_of(source),
            "sha256": hashlib.sha256(_as_text(source, "", None).encode()).hexdigest(),
        }
    if source.is_dir():
        sums = sorted(checksum(path) for path in source.rglob("*") if path.is_file())
        return {"name": name_of(source), "sha256": hashlib.sha256("".join(sums).encode()).hexdigest()}
    require_file(source)
    return {"name": name_of(source), "sha256": checksum(source)}


def _read_h5ad(path: Path) -> Any:
    require_file(path)
    require_extra("anndata", f"{path}: reading AnnData", "anndata")
    import anndata

    try:
        return anndata.read_h5ad(path)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path}: not an AnnData file that can be read ({error}); write it again.") from error


def _as_text(source: Any, origin: str, layer: str | None) -> str:
    if not isinstance(source, pd.DataFrame):
        if layer is not None and layer not in source.layers:
            raise InputError(
                f"{origin}: there is no layer '{layer}'; remove `values`, or name one of {list(source.layers)}."
            )
        # Sample attributes are stacked above the values, with their labels in a column of their own.
        attributes = source.obs.astype(object).T.rename_axis("sample").reset_index()
        values = source.to_df(layer).T.rename_axis("feature").reset_index()
        columns = ["feature", "sample", *source.obs_names]
        head, body = attributes.reindex(columns=columns), values.reindex(columns=columns)
        return str(head.to_csv(sep="\t", index=False, lineterminator="\n")) + _rows_as_text(body)
    only_counts_rows = source.index.name is None and pd.api.types.is_integer_dtype(source.index)
    has_own_labels = source.shape[1] > 0 and not pd.api.types.is_numeric_dtype(source.dtypes.iloc[0])
    keep_index = not (only_counts_rows and (has_own_labels or isinstance(source.index, pd.RangeIndex)))
    # Beside a column of samples, an index without a name is only the rows' numbers.
    label = source.index.name or ("" if "sample" in map(fold, map(str, source.columns)) else "sample")
    header = source.head(0).to_csv(sep="\t", index=keep_index, index_label=str(label), lineterminator="\n")
    return header + _rows_as_text(source.reset_index(allow_duplicates=True) if keep_index else source)


def _rows_as_text(table: pd.DataFrame) -> str:
    """By Polars, which writes numbers twenty times as fast as pandas."""
    columns = {str(position): _as_series(column) for position, (_, column) in enumerate(table.items())}
    return pl.DataFrame(columns).write_csv(separator="\t", include_header=False)


def _as_series(column: pd.Series[Any]) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return pl.Series(column.to_numpy(), nan_to_null=True)
    return pl.Series(column.astype("string[pyarrow]"), dtype=pl.String).replace("", None)
