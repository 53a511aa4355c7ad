"""Result tables as delimited text that spreadsheets open safely, and back."""

import io
import re
from typing import Any

import pandas as pd

LIST_SEPARATOR = ";"
# A spreadsheet would run such text as a formula. It gets an apostrophe in front, which reading takes off again.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_GUARDED = re.compile(rb"'[=+\-@\t\r]")
_LISTS = {"communities": int, "members": str, "labels": str, "sources": str}
_TEXTS = (
    *(
        "omic",
        "cohort",
        "panel",
        "screen",
        "group",
        "gene",
        "gene_id",
        "metabolite",
        "metabolite_id",
        "metabolite_symbol",
    ),
    "id",
    "symbol",
    "name",
    "feature",
    "reason",
    "contrast",
    "candidates",
    "flag",
    "run",
    "skill",
    "category",
    "pathway",
    *_LISTS,
)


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


def from_text(content: bytes) -> pd.DataFrame:
    """A table that `to_text` wrote with tabs."""
    table = pd.read_csv(
        io.BytesIO(content),
        sep="\t",
        dtype=dict.fromkeys(_TEXTS, "str"),
        keep_default_na=False,
        na_values=[""],
    )
    if _GUARDED.search(content):
        guarded = f"^'({_FORMULA.pattern})"
        table.columns = table.columns.str.replace(guarded, r"\1", regex=True)
        for column in table.columns.intersection(list(_TEXTS)):
            table[column] = table[column].str.replace(guarded, r"\1", regex=True)
    for column in table.columns.intersection(list(_LISTS)):
        parts: list[list[str]] = [
            cell.split(LIST_SEPARATOR) if cell else [] for cell in table[column].fillna("").tolist()
        ]
        table[column] = pd.Series([list(map(_LISTS[column], each)) for each in parts], dtype=object)
    return table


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
