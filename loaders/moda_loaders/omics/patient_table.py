"""A second table, with a row per patient, whose columns the samples take on."""

import re
from collections.abc import Collection, Sequence

import polars as pl

from moda_loaders.errors import InputError, some_of
from moda_loaders.table import Table


def with_patient_columns(
    samples: Table, patients: Sequence[str | None], table: Table, wanted: Collection[str]
) -> Table:
    """The sample table with those `wanted` columns that only the patients' `table` has. `patients` are per row."""
    names = [name for name in dict.fromkeys(wanted) if samples.find(name) is None and table.find(name) is not None]
    own = pl.Series("patient", list(map(_key, patients)), pl.String)
    rows = (
        pl.DataFrame([_patient_column(table, own, patients), *map(table.column, names)]).drop_nulls("patient").unique()
    )
    rows = rows.filter(pl.col("patient").is_in(own.implode()))
    if len(repeated := rows["patient"].filter(rows["patient"].is_duplicated())):
        raise InputError(
            f"{table.origin}: {some_of(repeated.unique().sort())} has several rows that differ in {some_of(names)}; "
            "keep one row for each patient."
        )
    joined = own.to_frame().join(rows, on="patient", how="left", maintain_order="left").drop("patient")
    cells = samples.cells.with_columns(each.alias(f"patient {each.name}") for each in joined)
    return Table(f"{samples.origin} with {table.origin}", [*samples.header, *names], cells, samples.separator)


def _key(name: str | None) -> str | None:
    """R writes TCGA-38-4625 with dots."""
    return name and re.sub(r"[\W_]+", "-", name).upper()


def _patient_column(table: Table, own: pl.Series, patients: Sequence[str | None]) -> pl.Series:
    """The column that holds most of the patients. Numbered patients also fit row numbers, which have no heading."""
    columns = [pl.Series("patient", list(map(_key, cells)), pl.String) for cells in table.cells]
    found = [own.drop_nulls().unique().is_in(cells.implode()).sum() for cells in columns]
    if not max(found):
        raise InputError(
            f"{table.origin}: no column holds the study's patients, such as {some_of(filter(None, patients))}; make "
            "the names agree, or say who they are with `pair` or `pair_pattern` in [samples]."
        )
    best = [position for position, count in enumerate(found) if count == max(found)]
    headed = [position for position in best if table.header[position]] or best
    known = [
        columns[position].set(~columns[position].is_in(own.implode()).fill_null(False), None) for position in headed
    ]
    if not all(cells.equals(known[0]) for cells in known):
        raise InputError(
            f"{table.origin}: the columns {some_of(table.header[position] for position in headed)} could each hold the "
            "patients, and they disagree; remove all but the right one."
        )
    return columns[headed[0]]
