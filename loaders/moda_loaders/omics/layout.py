"""Finding the samples in a grid, whichever way round it is and whatever stands beside or above the values."""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.grid import MISSING, Grid, fold
from moda_loaders.omics.annotations import is_annotation_heading
from moda_loaders.omics.sample_names import gist_of, match_names, match_within

_ROWS_SEARCHED = 200
_COLUMNS_SEARCHED = 40
_COLUMNS_COUNTED = 300
_LONG = 2000  # cells in a line
_PLAIN_NUMBER = r"^-?\d+([.,]\d+)?$"
_CELLS_GLANCED_AT = 1000
_NUMBER = r"^[+\-\u2212]?[\d.,' \u00a0\u202f]*\d([eE][+-]?\d+)?$"
# Columns of numbers that describe a feature, and are no sample.
_ANNOTATION = re.compile(
    r".*(entrez|gene_?id|pubchem|chebi|comp_id|metabolon_id).*|id|id_ref|chr(om)?|start|end|length|mass|ri|rt|m/?z|taxid"
    r"|(row|average|precursor)_(id|m/?z|rt.*|retention_time)|(eff(ective)?|protein|gene)_?length|coverage"
)
_SAMPLE_HEADING = re.compile(r"(sample|specimen)s?[._]?(id|name|no|nr|number)?")
_NAMES_WITHIN = 3  # lines of each other, since names stand together at a table's edge

Line = tuple[bool, int, list[str]]


@dataclass(frozen=True)
class Layout:
    """A grid turned so that samples are columns, with the row that names them and their columns by name."""

    grid: Grid
    header: int
    columns: dict[str, int]
    turned: bool = False

    def attributes(self) -> dict[str, int]:
        """The row of each label: the last cell before the samples. Only the top and the bottom can describe samples."""
        first, height = min(self.columns.values()), self.grid.cells.height
        rows = (
            range(height)
            if self.turned
            else sorted({*range(height)[:_ROWS_SEARCHED], *range(height)[-_COLUMNS_SEARCHED:]})
        )
        labels = self.grid.cells[list(rows), :first].rows() if first else []
        return {
            fold(next(filter(None, reversed(cells)), "")): row
            for row, cells in reversed(list(zip(rows, labels, strict=False)))
        }

    def row(self, row: int) -> list[str | None]:
        """The samples' cells in one row."""
        cells = self.grid.cells.row(row)
        return [cells[column] for column in self.columns.values()]


def text_share(cells: pl.DataFrame) -> pl.Series:
    """For each row, the share of its filled cells that are not numbers; null if none is filled."""
    as_numbers = cells.cast(pl.Float64, strict=False)
    if as_numbers.null_count().equals(cells.null_count()) and not np.isinf(values := as_numbers.to_numpy()).any():
        return pl.Series(np.where(np.isnan(values).all(axis=1), np.nan, 0), nan_to_null=True)
    filled = ~pl.all().str.to_lowercase().is_in(MISSING)
    return cells.select(
        (pl.sum_horizontal(filled & ~pl.all().str.contains(_NUMBER)) / pl.sum_horizontal(filled)).fill_nan(None)
    ).to_series()


def edge_lines(grid: Grid) -> list[Line]:
    """The rows and columns near the edges, where names and groups can be: whether a column, position, and cells."""
    return _edge_rows(grid.cells) + _edge_columns(grid.cells)


def _edge_rows(cells: pl.DataFrame) -> list[Line]:
    rows = sorted({*range(cells.height)[: _rows_searched(cells)], *range(cells.height)[-5:]})
    return [(False, row, [cell or "" for cell in line]) for row, line in zip(rows, cells[rows].rows(), strict=True)]


def _edge_columns(cells: pl.DataFrame) -> list[Line]:
    lines = []
    for column in sorted({*range(cells.width)[:_COLUMNS_SEARCHED], *range(cells.width)[-10:]}):
        line = cells.to_series(column)
        # Measurements are passed over quickly: few names and no group have a fraction.
        is_long = cells.height >= max(_LONG, cells.width)
        if not (is_long and line.head(_LONG).str.contains(_PLAIN_NUMBER).sum() >= 0.9 * _LONG):
            lines.append((True, column, line.fill_null("").to_list()))
    return lines


def _rows_searched(cells: pl.DataFrame) -> int:
    """A very wide table has few rows of headings."""
    return _ROWS_SEARCHED if cells.width < _LONG else _ROWS_SEARCHED // 10


def locate_names(
    grid: Grid, names: Sequence[str], heading: str | None = None, details: Mapping[str, Hashable] | None = None
) -> tuple[Grid, int, dict[str, list[int]], bool]:
    """The grid with samples in columns, the row with the most of these names, each name's columns, and whether it
    was turned. With the `heading` that the sample table has above the names, numbered samples are told from
    other numbers. With its other `details` of each sample, repeated runs are found; see `match_within`."""
    gist = {gist_of(name) for name in names}
    # Most cells are numbers, which need no closer look unless a name is one.
    may_be_numbers = any(each.isdigit() for each in gist)

    def matches(cells: list[str]) -> int:
        return len(
            gist.intersection(gist_of(cell) for cell in set(cells) if may_be_numbers or cell.strip("0123456789.,-"))
        )

    # A line of 20,000 features is slow to search, and cannot beat one that has all the names or nothing else.
    is_wide = grid.cells.width > max(_LONG, grid.cells.height)
    lines = (_edge_columns if is_wide else _edge_rows)(grid.cells)
    counts = [matches(cells) for _, _, cells in lines]
    if may_be_numbers or not any(
        count >= min(len(gist), 0.9 * len(line[2])) for count, line in zip(counts, lines, strict=True)
    ):
        lines = edge_lines(grid)
        counts = [matches(cells) for _, _, cells in lines]
    # On a tie, a row wins over a column and an earlier line over a later one.
    is_column, position, cells = lines[counts.index(most := max(counts))]
    if 2 * most < len(gist):
        header = first_full_row(grid)
        within = match_within(names, [cell or "" for cell in grid.cells.row(header)], details or {})
        if len(within) > max(1, 2 * most):
            return grid, header, within, False
    if heading is not None and most and sum(each.isdigit() for each in gist) > len(gist) / 2:
        fitting = [line for line, count in zip(lines, counts, strict=True) if 2 * count >= most]
        is_column, position, cells = _line_of_numbered_samples(grid, fitting, names, heading)
    return (grid.turned() if is_column else grid), position, match_names(names, cells), is_column


def _line_of_numbered_samples(grid: Grid, lines: list[Line], names: Sequence[str], heading: str) -> Line:
    """Row numbers, a run order or small counts fit samples that are called 1, 2, 3 as well as their names do."""
    places = [match_names(names, cells) for _, _, cells in lines]
    header = first_full_row(grid)

    def label(line: int) -> str:
        before = lines[line][2][: min((found[0] for found in places[line].values()), default=0)]
        return next((cell for cell in reversed(before) if not re.match(_NUMBER, cell) and cell), "")

    def rank(line: int) -> tuple[bool, bool, bool, int]:
        is_header = lines[line][:2] == (False, header)
        is_unique = all(len(found) == 1 for found in places[line].values())
        return (
            heads_samples([label(line)]),
            bool(heading) and fold(label(line)) == fold(heading),
            is_header,
            is_unique * len(places[line]),
        )

    best = max(range(len(lines)), key=rank)
    is_column, position, _ = lines[best]
    if not is_column and label(best):
        return lines[best]
    if is_column and not label(best) and heads_samples(grid.cells.row(header)):
        raise InputError(
            f"{grid.origin}: only its row numbers fit the numbered samples, and its column of samples does not; make "
            "that column agree with the sample table, or remove it."
        )
    for line, (other_is_column, other_position, _) in enumerate(lines):
        is_beside = other_is_column == is_column and abs(other_position - position) <= _NAMES_WITHIN
        fits_as_well = rank(line)[:2] == rank(best)[:2] and rank(line)[-1] >= 0.8 * len(places[best])
        if is_beside and fits_as_well and _disagree(places[line], places[best]):
            kind = "columns" if is_column else "rows"
            first, second = (f"'{label(each)}'" if label(each) else "one without a heading" for each in (best, line))
            raise InputError(
                f"{grid.origin}: the samples are numbered, and two {kind} could hold their numbers: {first} and "
                f"{second}. Head the right one 'sample', or remove the other."
            )
    return lines[best]


def _disagree(first: dict[str, list[int]], second: dict[str, list[int]]) -> bool:
    return any(first[name] != second[name] for name in first.keys() & second.keys())


def headings_in(grid: Grid, header: int) -> list[str]:
    """A row's cells. Where it is an attribute that names the samples, the annotations are headed in the first row."""
    cells, first = grid.cells.row(header), grid.cells.row(0)
    if header and not cells[0] and is_annotation_heading(first[0] or ""):
        cells = tuple(cell or above for cell, above in zip(cells, first, strict=True))
    return [cell or "" for cell in cells]


def mostly_filled(cells: pl.DataFrame, columns: Sequence[int]) -> list[int]:
    """Those of these columns that may hold names. A title or remark fills only a few cells of a line."""
    counts = {column: cells.to_series(column).count() for column in columns}
    return [column for column, count in counts.items() if 2 * count >= max(counts.values())]


def first_full_row(grid: Grid) -> int:
    """Where a table starts, under any titles."""
    rows = grid.cells[:_ROWS_SEARCHED, :_COLUMNS_COUNTED].rows()
    # R and pandas write no heading over the rows' names.
    filled = [len(row) if all(row[1:]) else sum(map(bool, row)) for row in rows]
    return next(row for row, count in enumerate(filled) if count >= 0.8 * max(filled))


def locate_groups(grid: Grid, group_of: Callable[[str], str | None], label: str | None) -> tuple[Layout, int] | None:
    """The layout, and the row that gives the groups: the one with this `label`, or else the one that is most made
    of them."""
    candidates = []
    for is_column, position, cells in edge_lines(grid):
        groups = {cell: group_of(cell) for cell in set(cells) if cell}
        matched = [place for place, cell in enumerate(cells) if groups.get(cell)]
        if matched and (label is None or fold(label) in map(fold, cells[: matched[0]])):
            strength = len(set(groups.values()) - {None}), len(matched) / sum(map(bool, cells))
            candidates.append((strength, is_column, position, matched))
    if not candidates:
        return None
    _, is_column, position, matched = max(candidates, key=lambda each: each[0])
    grid = grid.turned() if is_column else grid
    rows = list(enumerate(grid.cells.head(_ROWS_SEARCHED).rows()))
    if is_column:
        # Any column may come first, and one of measurements has no two cells alike either.
        rows.sort(
            key=lambda each: (
                bool(re.match(_NUMBER, each[1][matched[0]] or "")) * (1 + ("." in (each[1][matched[0]] or "")))
            )
        )
    naming = [
        (header, row) for header, row in rows if len({row[column] for column in matched} - {None}) == len(matched)
    ]
    if not naming:
        return None
    header, row = naming[0]
    if row[matched[0]].isdigit():
        # These may be row numbers, so a line that says that it holds the samples comes first.
        header, row = next((each for each in naming if heads_samples(each[1][: matched[0]])), naming[0])
    are_samples = [
        column in matched or (column > 0 and is_sample(grid, header, column)) for column in range(grid.cells.width)
    ]
    return Layout(
        grid, header, {row[column]: column for column, yes in enumerate(are_samples) if yes}, is_column
    ), position


def heads_samples(cells: Sequence[str | None]) -> bool:
    """Whether one of these headings says that it stands over, or before, the samples' names."""
    return any(_SAMPLE_HEADING.fullmatch(fold(cell)) for cell in cells if cell)


def locate_numbers(grid: Grid) -> Layout:
    """With no names to go by: the header is the first full row, and every column of numbers under it is a sample."""
    header = first_full_row(grid)
    names = grid.cells.row(header)
    return Layout(
        grid,
        header,
        {names[column]: column for column in range(1, grid.cells.width) if is_sample(grid, header, column)},
    )


def is_sample(grid: Grid, header: int, column: int) -> bool:
    """Whether a column has numbers, under a heading that does not say that they describe the features."""
    name, below = grid.cells[header, column], grid.cells.to_series(column)[header + 1 :].tail(200).drop_nulls()
    if not name or is_about_features(name) or not len(below):
        return False
    return bool((below.str.contains(_NUMBER) | below.str.to_lowercase().is_in(MISSING)).sum() > len(below) / 2)


def is_about_features(heading: str) -> bool:
    """Whether numbers under this heading, such as lengths or masses, describe the features."""
    return bool(_ANNOTATION.fullmatch(fold(heading)))


def is_numeric(cells: pl.Series) -> bool:
    """Whether most of a column's cells are numbers, of those that are not missing."""
    filled = cells.drop_nulls().gather_every(1 + cells.count() // _CELLS_GLANCED_AT)
    filled = filled.filter(~filled.str.to_lowercase().is_in(MISSING))
    return 2 * filled.str.contains(_NUMBER).sum() > len(filled)
