"""A block of values under several rows of headings, as assay services write their tables."""

import re
from dataclasses import dataclass

import polars as pl

from moda_loaders.grid import Grid, fold
from moda_loaders.identifiers.spelling import UNIPROT
from moda_loaders.omics.annotations import is_annotation_heading
from moda_loaders.omics.classes import is_class_heading
from moda_loaders.omics.layout import heads_samples, is_numeric, text_share
from moda_loaders.omics.shapes.export import Column, Export, assemble, best_first, may_name_features

_ROWS_SEARCHED = 150
_COLUMNS_SEARCHED = 100
_CELLS_GLANCED_AT = 20
_IDENTIFIER = re.compile(rf"({UNIPROT})\b|HMDB\d+|C\d{{5}}\b|CHEBI:\d+|ENS[A-Z]*G\d{{11}}")
_ABOUT_FEATURES = re.compile(
    r"units?|((max|plate|assay)_)?(lod|[lu]?loq|[lu]ql)(\W.*|_.*)?|seq_?id|olink_?id|success_?%|missing_data.*"
    r"|normali[sz]ation"
)
_ASSAY_CONTROL = re.compile(r"qc_deviation.*|(inc|det|ext|amp)_ctrl.*")
_SUMMARY = re.compile(r"average|mean|stdev|sd")
_NOT_QUANTIFIED = ("TAG", "NDEF")  # Nightingale's words
_NAMES_A_QUANTITY = re.compile(r"\b(NPX|RFU)\b")

_Row = tuple[str | None, ...]


@dataclass(frozen=True)
class _Corner:
    """Where the values start, the last row that surely holds no sample, and the row that heads the attributes."""

    first: int
    top: int
    header: int | None


def from_samples_in_rows(grid: Grid) -> Export | None:
    """A table whose rows of headings describe the features, or None if it has no such rows."""
    corner = _find_corner(grid.cells[:_ROWS_SEARCHED, :_COLUMNS_SEARCHED].rows())
    if corner is None:
        return None
    left, block = grid.cells[:, : corner.first], grid.cells[:, corner.first :]
    headings = [cell or "" for cell in left.row(corner.header)] if corner.header is not None else [""] * left.width
    naming = [position for position, heading in enumerate(headings) if _names_samples(heading)] or [0]
    names = left.to_series(max(naming, key=lambda each: left.to_series(each)[corner.top :].drop_nulls().n_unique()))

    glanced = block[:, :_COLUMNS_SEARCHED]
    is_text = (text_share(glanced.select(pl.all().replace(_NOT_QUANTIFIED, None))) > 0.5).fill_null(False)
    has_values = glanced.select(pl.any_horizontal(pl.all().is_not_null())).to_series() & ~is_text
    rows = [
        row
        for row, name in enumerate(names)
        if row > corner.top and name and has_values[row] and not _ABOUT_FEATURES.fullmatch(fold(name))
    ]
    if not rows:
        return None
    annotations = best_first(_annotations(left, block, rows[0], corner.header))
    samples = block[rows].transpose().select(pl.all().replace(_NOT_QUANTIFIED, None))
    # Plates and warnings may follow the values, and so may the assay's own controls.
    is_text = (text_share(samples) > 0.5).fill_null(False)
    is_control = pl.Series([_is_control(cells) for cells in block.head(rows[0]).iter_columns()])
    is_feature = ~is_text & ~is_control & annotations[0][1].is_not_null()
    attributes = {heading: cells.to_list() for heading, cells in zip(headings, left[rows], strict=True) if heading}
    for position in is_text.arg_true():
        attributes.setdefault(annotations[0][1][position] or "", list(samples.row(position)))
    words = " ".join(filter(None, (cell for row in grid.cells[: rows[0], : corner.first + 1].rows() for cell in row)))
    return assemble(
        grid,
        [(heading, cells.filter(is_feature)) for heading, cells in annotations],
        list(zip(names.gather(rows), samples.filter(is_feature), strict=True)),
        {heading: cells for heading, cells in attributes.items() if cells != names.gather(rows).to_list()},
        quantity=found[0] if (found := _NAMES_A_QUANTITY.search(words)) else "",
    )


def _names_samples(heading: str) -> bool:
    return heads_samples([heading]) or fold(heading) in ("sample_bar_code", "sample_identification")


def _is_control(cells: pl.Series) -> bool:
    return any(_ASSAY_CONTROL.fullmatch(fold(cell)) for cell in cells if cell)


def _find_corner(rows: list[_Row]) -> _Corner | None:
    """By a row that can only be about features: one of identifiers, or of units or limits of detection."""
    texts = [
        (row, column, cell)
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells)
        if cell and cell[0].isalpha()
    ]
    headed = [(row, column) for row, column, cell in texts if _names_samples(cell)]
    for row, column, label in texts:
        following = rows[row][column + 1 : column + 1 + _CELLS_GLANCED_AT]
        filled = [cell for cell in following if cell]
        if len(filled) < max(2, len(following) / 2):
            continue
        # An ADAT file lists its columns in a line of their own, above the table.
        beside = [each for each in headed if each[0] != row and each[1] <= column and not _is_remark(rows[each[0]])]
        is_sure = is_annotation_heading(label) and 2 * sum(map(bool, map(_IDENTIFIER.match, filled))) > len(filled)
        # Right under `Sample`, a row of units or classes may as well be about the samples.
        if is_class_heading(label) or fold(label) in ("unit", "units"):
            is_likely = any(each[1] < column for each in beside)
        else:
            is_likely = bool(_ABOUT_FEATURES.fullmatch(fold(label)))
        if not _is_remark(rows[row]) and ((is_sure and (row or beside)) or (is_likely and beside)):
            header = beside[0][0] if beside else None
            # Limits of detection may also follow the samples.
            return _Corner(column + 1, row if header is None else header, header)
    return None


def _is_remark(cells: _Row) -> bool:
    return (cells[0] or "").startswith("!")


def _annotations(left: pl.DataFrame, block: pl.DataFrame, end: int, header: int | None) -> list[Column]:
    """The rows above the first sample that say something of most features. Titles fill only a few cells."""
    found = []
    for row in range(end):
        before, cells = left.row(row), pl.Series(block.row(row), dtype=pl.String)
        label = "" if row == header else before[-1] or ""
        if not _is_remark(before) and (
            2 * cells.count() > len(cells) or (cells.count() and is_annotation_heading(label))
        ):
            found.append((label, cells))
    return found


def from_attributes_above(grid: Grid) -> Export | None:
    """A table whose header lies under rows about the samples, as MS-DIAL's does, or None if it is not one.

    Only the columns that those rows describe are samples, and not the groups' averages among them.
    """
    if grid.cells.to_series(0).head(_CELLS_GLANCED_AT).null_count() < 2:
        return None
    top = grid.cells.head(_CELLS_GLANCED_AT).rows()
    starts = [next((position for position, cell in enumerate(cells) if cell), 0) for cells in top]
    header = next(
        (
            row
            for row, cells in enumerate(top)
            if any(map(is_annotation_heading, filter(None, cells[:_COLUMNS_SEARCHED])))
        ),
        0,
    )
    above = [row for row in range(header) if starts[row] == starts[header - 1] > 1]
    if len(above) < 2:
        return None
    first = starts[header - 1] + 1
    described = {top[row][first - 1] or "": top[row] for row in above}
    columns = [
        column
        for column in range(first, grid.cells.width)
        if not any(_SUMMARY.fullmatch(fold(cells[column] or "")) for cells in described.values())
    ]
    attributes = {label: [cells[column] for column in columns] for label, cells in described.items()}
    names, body = [top[header][column] for column in columns], grid.cells.slice(header + 1)

    def are_names(cells: list[str | None]) -> bool:
        return len(set(cells) - {None}) == len(columns) > 1 and not is_numeric(pl.Series(cells, dtype=pl.String))

    if not are_names(names) or any(map(are_names, attributes.values())) or is_numeric(body.to_series(first - 1)):
        return None
    annotations = [(top[header][column] or "", body.to_series(column)) for column in range(first)]
    return assemble(
        grid,
        [annotations[0], *(each for each in annotations[1:] if may_name_features(*each))],
        [(name, body.to_series(column)) for name, column in zip(names, columns, strict=True)],
        attributes,
    )
