"""Telling the sample table from the tables of measurements."""

from collections.abc import Collection, Mapping
from pathlib import Path

import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.grid import Grid
from moda_loaders.omics.annotations import is_annotation_heading
from moda_loaders.omics.guessing.groups import Attributes
from moda_loaders.omics.guessing.survey import find_samples, is_usual_attribute
from moda_loaders.omics.guessing.words import is_design_heading, is_patient_heading, is_sample_heading
from moda_loaders.omics.shapes.export import as_export
from moda_loaders.table import Table, find_table

_ROWS_READ = 300
_COLUMNS_READ = 400
_NUMBER = r"^\W?[\d.,'\s]*\d([eE][+-]?\d+)?$"
_MOST_CLINICAL_MEASURES = 40


def find_sample_table(grids: Mapping[Path, Grid]) -> Path | None:
    """The file that describes the others' samples, if one does. It may well be mostly numbers."""
    measured = {path: _measured_columns(grid) for path, grid in grids.items()}
    without_measurements = [
        path for path, columns in measured.items() if len(columns) < 2 and not as_export(grids[path]).quantity
    ]
    if len(without_measurements) > 1 or len(without_measurements) == len(grids):
        raise InputError(
            f"{' and '.join(map(str, without_measurements[:2]))}: no measurements were found, as in a sample table. "
            "Give one sample table at most, and at least one table with a number for each sample and feature."
        )
    if without_measurements or len(grids) == 1:
        return next(iter(without_measurements), None)
    for path in sorted(grids, key=lambda each: len(measured[each])):
        others = [grid for other, grid in grids.items() if other != path]
        if _describes(grids[path], len(measured[path]), others):
            return path
    return None


def as_sample_table(grid: Grid) -> Table:
    """The table under any lines of comment, which cBioPortal writes."""
    is_comment = pl.first().str.starts_with("#").fill_null(False)
    table = find_table(grid.with_cells(grid.cells.filter(~is_comment)))
    # A study file cannot name a column whose heading is repeated, as some of ISA-Tab's are.
    kept = [position for position, heading in enumerate(table.header) if table.header.count(heading) == 1]
    return Table(table.origin, [table.header[each] for each in kept], table.cells[:, kept], table.separator)


def attributes_of(table: Table, id_column: str, rows: Collection[str]) -> Attributes:
    """What the table says about the samples in these rows."""
    kept = table.cells[sorted(map(int, rows))]
    names = kept.to_series(table.position(id_column)).to_list()
    return {
        heading: {name: cell for name, cell in zip(names, column, strict=True) if name and cell}
        for heading, column in zip(table.header, kept, strict=True)
        if heading and heading != id_column
    }


def _measured_columns(grid: Grid) -> list[str]:
    """Those with numbers of more kinds than a code has."""
    cells = grid.cells.tail(_ROWS_READ)[:, :_COLUMNS_READ]
    numbers = {column.name: column.filter(column.str.contains(_NUMBER)) for column in cells}
    least_kinds = min(3, cells.height - 1)
    return [name for name, each in numbers.items() if each.n_unique() >= least_kinds and 10 * len(each) > cells.height]


def _describes(grid: Grid, measured: int, others: list[Grid]) -> bool:
    is_mostly_measured = measured > 0.6 * min(grid.cells.width, _COLUMNS_READ)
    if is_mostly_measured and measured > _MOST_CLINICAL_MEASURES:
        return False
    try:
        table = as_sample_table(grid)
    except InputError:
        return False  # a matrix, with attributes stacked above it
    clinical = [each for each in table.header if is_usual_attribute(each) and not is_design_heading(each)]
    if is_mostly_measured and not clinical:
        return False
    if not is_mostly_measured and any(is_sample_heading(each) or is_patient_heading(each) for each in table.header):
        return True
    return all(_names_samples_of(other, table, measured) for other in others)


def _names_samples_of(other: Grid, table: Table, measured: int) -> bool:
    if not (found := find_samples(other, table)):
        return False
    heading, layout = found
    # Two tables of the same features also share a column of names.
    return not layout.turned or (not is_annotation_heading(heading) and len(_measured_columns(other)) > 2 * measured)
