"""What one table of measurements holds: its samples, what it says about them, its features and its values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import Grid
from moda_loaders.omics.annotations import LABEL, feature_columns, is_annotation_heading
from moda_loaders.omics.guessing.families import molecule_share
from moda_loaders.omics.guessing.groups import Attributes, groupings_in
from moda_loaders.omics.guessing.words import is_design_heading, is_patient_heading, is_sample_heading, words
from moda_loaders.omics.layout import Layout, headings_in, locate_names, locate_numbers, mostly_filled, text_share
from moda_loaders.omics.sample_names import NAMES_DISAGREE, details_of
from moda_loaders.omics.shapes.export import Export, as_export
from moda_loaders.omics.study_file import Identifiers
from moda_loaders.table import Table

_SAMPLES_READ = 60
_VALUES_READ = 500_000
_TOP_ROWS, _BOTTOM_ROWS = 200, 20
_CORNER = 400
_USUAL_ATTRIBUTES = {"age", "sex", "gender", "bmi", "batch", "weight", "height", "stage", "grade"}


@dataclass(frozen=True)
class Survey:
    """One file. With a sample table, a sample is known by its row there, and otherwise by its name."""

    path: Path
    samples: list[str]
    sample_column: str | None  # the sample table's column that has this file's names
    attributes: Attributes
    headings: list[str]
    features: pl.DataFrame
    values: NDArray[np.float64]  # samples x features; of a large table, every so many features
    quantity: str  # what the file calls them, if it does


def survey_with_table(path: Path, grid: Grid, table: Table) -> Survey:
    """The file as read by the column of the sample table that names the most of its samples."""
    found = find_samples(grid, table)
    if found is None:
        headings = list(locate_numbers(grid).columns) or list(filter(None, grid.cells.row(0)))
        names = next((each for each in table.header if is_sample_heading(each)), table.header[0])
        raise InputError(
            f"{grid.origin}: no column of {table.origin} names its samples. The file has {some_of(headings)}, and the "
            f"sample table {some_of(table.column(names).drop_nulls())}; {NAMES_DISAGREE}."
        )
    heading, layout = found
    rows = [str(row) for row, name in enumerate(table.column(heading)) if name in layout.columns]
    return _survey(path, layout, rows, heading, as_export(grid).quantity)


def survey_without_table(grids: Mapping[Path, Grid]) -> list[Survey]:
    """The files as read by themselves. One with groups shows which way round the others are."""
    surveys = [_survey_alone(path, grid, turned=_has_samples_in_rows(grid)) for path, grid in grids.items()]
    grouped = {sample for survey in surveys if groupings_in(survey.attributes) for sample in survey.samples}
    return [
        _survey_alone(survey.path, grids[survey.path], turned=True)
        if len(grouped.intersection(survey.features[LABEL])) > len(grouped.intersection(survey.samples))
        else survey
        for survey in surveys
    ]


def find_samples(grid: Grid, table: Table) -> tuple[str, Layout] | None:
    """The table's column that names the most of the grid's samples, and where they are."""
    best: tuple[str, Layout] | None = None
    for heading, column in zip(table.header, table.cells, strict=True):
        names = column.drop_nulls().unique(maintain_order=True).to_list()
        # Ages and patients' numbers are found among row numbers and values by chance.
        are_numbers = all(re.fullmatch(r"-?\d{0,3}([.,]\d+)?", name) for name in names)
        heads_samples = is_sample_heading(heading) or (heading == table.header[0] != "")
        most_found = len(best[1].columns) if best else 1
        if len(names) <= max(3, most_found) or (are_numbers and not heads_samples):
            continue
        upright, header, found, is_turned = locate_names(grid, names, details=details_of(table, heading))
        if len(found) > most_found:
            best = heading, Layout(upright, header, {name: places[0] for name, places in found.items()}, is_turned)
    return best


def is_usual_attribute(heading: str) -> bool:
    """Whether numbers under this heading describe the samples, and measure no molecule."""
    is_short = len(words(heading)) <= 2
    is_usual = bool(_USUAL_ATTRIBUTES.intersection(words(heading))) and is_short
    return is_usual or is_patient_heading(heading) or (is_design_heading(heading) and is_short)


def _survey_alone(path: Path, grid: Grid, *, turned: bool) -> Survey:
    layout = _turned_layout(grid) if turned else locate_numbers(grid)
    if not layout.columns:
        raise _no_measurements(grid)
    return _survey(path, layout, list(layout.columns), None, as_export(grid).quantity)


def _survey(path: Path, layout: Layout, samples: list[str], sample_column: str | None, quantity: str) -> Survey:
    grid, columns = layout.grid, list(layout.columns.values())
    described = _attribute_rows(layout)
    headings = headings_in(grid, layout.header)
    others = [column for column in range(grid.cells.width) if column not in set(columns)]
    if not others:
        raise _no_measurements(grid)
    if layout.turned:
        others = mostly_filled(grid.cells, others)

    first_row = 0 if layout.turned else layout.header
    is_body = ~pl.int_range(pl.len()).is_in([layout.header, *described]) & (pl.int_range(pl.len()) >= first_row)
    # Where attributes are stacked above the values, the annotations have their headings in a later row.
    if not headings[others[0]]:
        for row, cells in enumerate(grid.cells.head(_TOP_ROWS)[:, others].rows()):
            if row > layout.header and any(is_annotation_heading(cell) for cell in cells if cell):
                headings = [cell or "" for cell in grid.cells.row(row)]
                is_body &= pl.int_range(pl.len()) > row
                break
    body = grid.cells.filter(is_body)
    body = body.filter((text_share(body[:, columns[:_SAMPLES_READ]]) < 0.5).fill_null(False))
    if body.is_empty():
        raise _no_measurements(grid)

    features = feature_columns(Table(grid.origin, [headings[each] for each in others], body[:, others]), Identifiers())
    is_named = features[LABEL].is_not_null()
    if not is_named.any():
        raise InputError(f"{grid.origin}: its features have no names; add a column of them.")
    measured = pl.DataFrame([features[LABEL], *body[:, columns]]).filter(is_named)
    measured = measured.gather_every(max(1, measured.height * measured.width // _VALUES_READ))
    values = Table(grid.origin, ["", *layout.columns], measured, grid.separator).numbers(range(1, measured.width)).T
    if np.isnan(values).all():
        raise _no_measurements(grid)
    attributes = _attributes(layout, described)
    return Survey(
        path, samples, sample_column, attributes, [*headings, quantity], features.filter(is_named), values, quantity
    )


def _attribute_rows(layout: Layout) -> dict[int, str]:
    """The label of each row that describes the samples. Such rows are at the top or the bottom."""
    cells, columns = layout.grid.cells, list(layout.columns.values())
    rows = sorted({*range(cells.height)[:_TOP_ROWS], *range(cells.height)[-_BOTTOM_ROWS:]} - {layout.header})
    shares = text_share(cells[rows, columns[:_SAMPLES_READ]])
    labelling = list(range(min(columns)))
    if layout.turned:
        labelling = mostly_filled(cells, labelling)
    found = {}
    for row, share, line in zip(rows, shares, cells[rows].rows(), strict=True):
        before = [line[each] for each in labelling]
        label = next(filter(None, reversed(before)), "")
        is_only_label = sum(map(bool, before)) == 1 or layout.turned
        is_stacked = len(before) > 1 and not before[0] and is_only_label
        if share is not None and (share > 0.5 or is_stacked or (is_only_label and is_usual_attribute(label))):
            found[row] = label
    return found


def _attributes(layout: Layout, rows: Mapping[int, str]) -> Attributes:
    return {
        label: {sample: cell for sample, cell in zip(layout.columns, layout.row(row), strict=True) if cell}
        for row, label in rows.items()
    }


def _has_samples_in_rows(grid: Grid) -> bool:
    """A column of groups may instead class the features, as lipids are classed, so the names are weighed too."""
    if isinstance(grid, Export):
        return False
    height, width = grid.cells.shape
    kept = sorted({*range(width)[:_CORNER], *range(width)[-_BOTTOM_ROWS:]})
    corner = Grid(grid.origin, grid.cells[: min(height, _CORNER), kept], grid.separator)
    upright, turned = locate_numbers(corner), _turned_layout(corner)
    if not turned.columns or not upright.columns:
        return bool(turned.columns)
    if groupings_in(_attributes(upright, _attribute_rows(upright))):
        return False
    by_column = [each for each in groupings_in(_attributes(turned, _attribute_rows(turned))) if not each.is_background]
    if any(each.names_its_reference for each in by_column):
        return True
    across, down = molecule_share(list(upright.columns)), molecule_share(list(turned.columns))
    # Numbers down the side have no form, and may well be Entrez ids.
    if across > down + 0.5 and not all(name.isdigit() for name in turned.columns):
        return True
    has_annotations = any(is_annotation_heading(cell) for cell in corner.cells.row(upright.header) if cell)
    return bool(by_column) and across >= down and not has_annotations


def _turned_layout(grid: Grid) -> Layout:
    """The samples' names are in the first column in which none is repeated, under the first full row."""
    header = locate_numbers(Grid(grid.origin, grid.cells.head(_TOP_ROWS)[:, :_CORNER])).header
    turned = Grid(grid.origin, grid.cells.slice(header), grid.separator).turned()
    for row, (_, *names) in enumerate(turned.cells.head(_BOTTOM_ROWS).rows()):
        filled = {name: column for column, name in enumerate(names, 1) if name}
        if len(filled) >= 0.9 * len(names):
            return Layout(turned, row, filled, turned=True)
    return Layout(turned, 0, {}, turned=True)


def _no_measurements(grid: Grid) -> InputError:
    return InputError(f"{grid.origin}: it holds no measurements; check that this is the right file.")
