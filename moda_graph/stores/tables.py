"""Between the values that a user has and wants, and those of the database drivers."""

from typing import Any

import pandas as pd

from moda_graph.stores.graph import Rows


def as_plain(value: Any) -> Any:
    """NumPy and pandas values as the plain ones that both drivers take."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, dict):
        return {key: as_plain(each) for key, each in value.items()}
    return list(map(as_plain, value)) if isinstance(value, list | tuple | set) else value


def as_table(rows: Rows) -> pd.DataFrame:
    """A query's rows, each column with the type of its values."""
    table = pd.DataFrame(rows.values, columns=rows.columns, dtype=object)
    for position, (_, column) in enumerate(table.items()):
        # pandas would turn whole numbers beside a null into floats.
        whole = pd.api.types.infer_dtype(column) == "integer" and column.isna().any()
        table.isetitem(position, (column.astype("Int64") if whole else column.infer_objects()).array)
    return table
