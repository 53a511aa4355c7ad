"""One omic's measurements, found in its files by the names in the sample table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import MISSING, Grid, fold
from moda_loaders.omics.annotations import LABEL, align_features, are_totals, feature_columns, is_annotation_heading
from moda_loaders.omics.classes import class_columns
from moda_loaders.omics.formats import Source, open_exports
from moda_loaders.omics.id_table import with_listed_classes
from moda_loaders.omics.inputs import open_grid
from moda_loaders.omics.layout import headings_in, locate_names, mostly_filled, text_share
from moda_loaders.omics.sample_names import NAMES_DISAGREE, details_of, is_spelling_of, match_names
from moda_loaders.omics.samples import SampleSheet, read_samples
from moda_loaders.omics.scales import check_scale
from moda_loaders.omics.shapes.export import as_export
from moda_loaders.omics.shapes.transcripts import by_gene
from moda_loaders.omics.study_file import Omic, Samples
from moda_loaders.table import Table, find_table

_COLUMNS_SAMPLED = 24
_ROWS_SAMPLED = 200
_TEXT_COLUMN = 0.5
_TEXT_ROW = 0.2
_MARKS = {"x", "+", "*", "yes", "true"}
# With samples in rows these are attributes, though some are also aliases of genes.
_USUAL_ATTRIBUTES = frozenset(("age", "sex", "gender", "bmi", "batch", "weight", "height", "time", "stage", "grade"))


@dataclass(frozen=True)
class Matrix:
    """Samples x features, NaN where missing."""

    origin: str
    samples: pd.DataFrame  # the sample sheet's rows, in the order of `values`
    features: pl.DataFrame  # a label, and any other identifiers and classes, for each column of `values`
    values: NDArray[np.float64]
    absent: list[str]  # samples of a contrast that this omic lacks
    ignored: list[str]  # the labels of rows that hold text, not measurements
    notes: list[str] = field(default_factory=list)  # what was decided in reading the files


def read_omics(samples: Samples, omics: Mapping[str, Omic]) -> tuple[SampleSheet, dict[str, Matrix]]:
    """The sample table, and each omic's matrix for the samples in a contrast."""
    sheet = read_samples(samples, {}) if samples.has_table else None
    grids = {
        (name, key): grid
        for name, omic in sorted(omics.items())
        for key, grid in _open(name, omic, list(sheet.names(omic.sample_column) if sheet else samples.compared)).items()
    }
    sheet = sheet or read_samples(samples, grids)
    matrices = {}
    for name in sorted(omics):
        parts = [_read_part(name, omics[name], grid, sheet) for (owner, _), grid in grids.items() if owner == name]
        joined = _join(parts, sheet)
        matrices[name] = replace(joined, features=with_listed_classes(joined.features, omics[name], joined.origin))
        check_scale(matrices[name].values, omics[name].scale, f"{matrices[name].origin}: omics.{name}.scale")
    return sheet, matrices


def _open(name: str, omic: Omic, expected: list[str]) -> dict[int | str, Grid]:
    """An omic's grids, by their groups if there is a file or folder for each, or else by position."""
    sources = {key: Source(file, omic.sheet, omic.values) for key, file in omic.file.items()}
    grids: dict[int | str, Grid]
    if 0 in sources:
        grids = {key: grid for key, (_, grid) in enumerate(open_exports(list(sources.values()), name, expected))}
    else:
        grids = {key: open_exports([source], name, expected)[0][1] for key, source in sources.items()}
    needs_genes = omic.id_table is not None and any(as_export(grid).of_transcripts for grid in grids.values())
    genes_of = open_grid(omic.id_table, "id") if needs_genes else None
    return {key: by_gene(grid, genes_of) for key, grid in grids.items()}


def read_matrix(name: str, omic: Omic, *, turned: bool = False) -> Matrix:
    """A matrix without a sample table: each column of numbers, or if `turned` each row, is a sample of one group."""
    grid = _open(name, omic, [])[0]
    table = find_table(grid.turned() if turned else grid)
    is_text = (text_share(table.cells.head(_ROWS_SAMPLED).transpose()) > _TEXT_COLUMN).fill_null(False)
    is_label = [
        text or not each or is_annotation_heading(each) for each, text in zip(table.header, is_text, strict=True)
    ]
    is_label[0] |= not any(is_label)  # genes may be numbers
    if not (names := [each for each, label in zip(table.header, is_label, strict=True) if not label]):
        raise InputError(f"{grid.origin}: no column holds numbers; give a table with a column for each sample.")
    sheet = SampleSheet(table, pd.DataFrame({"id": names, "group": "all", "patient": names}), {}, {}, frozenset())
    return _join([_read_part(name, omic, grid, sheet)], sheet)


def _read_part(name: str, omic: Omic, grid: Grid, sheet: SampleSheet) -> Matrix:
    names = sheet.names(omic.sample_column)
    heading = omic.sample_column or sheet.id_heading
    upright, header, found, turned = locate_names(grid, list(names), heading, details_of(sheet.table, heading))
    if not found and not omic.sample_column and sheet.table.find("File ID") is not None:
        return _read_part(name, omic.model_copy(update={"sample_column": "File ID"}), grid, sheet)
    if not found:
        raise _no_samples(name, grid, sheet, list(names))
    headings = headings_in(upright, header)
    for sample, places in found.items():
        if len({fold(headings[each]) for each in places}) < len(places):
            raise InputError(
                f"{grid.origin}: {len(places)} columns or rows stand for the sample '{sample}'; keep one, or give "
                "each its own name."
            )
    present = names[names.isin(list(found))]
    # Several vials of one TCGA sample have headings of their own, and the first is used.
    columns = [min(found[sample], key=headings.__getitem__) for sample in present]
    # With samples in rows, the column of their names need not be the first.
    before = [row for row in range(header * turned) if not _are_row_numbers(upright.cells.row(row))]
    body = pl.concat([upright.cells[before], upright.cells.slice(header + 1)])
    annotations, beside, body = _annotations(grid.origin, headings, body, set(columns))
    features = feature_columns(annotations, omic).with_columns(class_columns(beside, omic))

    sampled = body[:, columns[:: -(-len(columns) // _COLUMNS_SAMPLED)]]
    attributes = sheet.attributes_in_files | (_USUAL_ATTRIBUTES if turned else frozenset())
    labels, is_feature, is_text = _sort_rows(features[LABEL], sampled, attributes, turned)
    if turned and omic.scale != "counts":
        is_text |= _are_flags(body[:, columns], is_feature & ~is_text)
    if not (kept := is_feature & ~is_text).any():
        raise InputError(
            f"{grid.origin}: no named feature has numbers for the samples; check that this is the right file."
        )
    table = Table(grid.origin, ["", *present], pl.DataFrame([labels, *body[:, columns]]).filter(kept), grid.separator)
    values = table.numbers(range(1, len(table.header)), omic.decimal).T
    ignored = labels.filter(is_feature & is_text).to_list()
    notes = list(as_export(grid).notes)
    if not is_spelling_of(present.iloc[0], headings[columns[0]]):
        notes.append(f"Samples were found by a part of each heading: '{present.iloc[0]}' is '{headings[columns[0]]}'.")
    features = features.with_columns(labels).filter(kept)
    return Matrix(grid.origin, sheet.samples.loc[present.index], features, values, [], ignored, notes)


def _are_row_numbers(cells: Sequence[str | None]) -> bool:
    """Whether a heading is followed by 1, 2, 3 and so on, or by 0, 1, 2."""
    below = list(cells[1:])
    return any(below == list(map(str, range(first, first + len(below)))) for first in (0, 1))


def _annotations(
    origin: str, headings: list[str], body: pl.DataFrame, samples: set[int]
) -> tuple[Table, Table, pl.DataFrame]:
    """The columns that may name the features, all that are no samples, and the body from where they start."""
    columns = [column for column in range(body.width) if column not in samples]
    if not columns:
        raise InputError(f"{origin}: every column is a sample, so the features have no names; add a column of them.")
    full = mostly_filled(body, columns)
    # Where attributes are stacked above the values, the annotations have their headings in a later row.
    if not headings[full[0]] and len(named := body.to_series(full[0]).is_not_null().arg_true()):
        row = [cell or "" for cell in body.row(named[0])]
        if any(is_annotation_heading(row[column]) for column in full):
            headings, body = row, body.slice(named[0] + 1)
    # A column of ids counts however few features have one.
    others = [each for each in columns if each in full or is_annotation_heading(headings[each])]
    # Biocrates heads its line of classes in a cell of its own, after the samples' attributes.
    beside = {
        each: headings[each] or next(filter(None, body.to_series(each).head(_ROWS_SAMPLED)), "") for each in columns
    }
    return (
        Table(origin, [headings[column] for column in others], body[:, others]),
        Table(origin, list(beside.values()), body[:, list(beside)]),
        body,
    )


def _sort_rows(
    labels: pl.Series, cells: pl.DataFrame, attributes: frozenset[str], turned: bool
) -> tuple[pl.Series, pl.Series, pl.Series]:
    """Each row's label, whether that may be a feature's, and whether the row is text that describes the samples."""
    share = text_share(cells)
    # Above the first name a row describes the samples; below it, it is a peak that nobody has identified.
    is_unnamed = labels.is_null() & (labels.is_not_null().cum_sum() > 0) & (share == 0).fill_null(True)
    labels = labels.set(is_unnamed, "(unnamed)").fill_null("")
    is_feature = (labels != "") & ~are_totals(labels)
    if attributes:
        is_feature &= pl.Series([fold(label) not in attributes for label in labels], dtype=pl.Boolean)
    # One bad cell never makes a row of text; and text between measurements is an error, which `numbers` reports.
    has_text = (share > max(_TEXT_ROW, 1.5 / cells.width)).fill_null(False)
    has_numbers = is_feature & ~has_text & share.is_not_null()
    at_edge = (has_numbers.cum_sum() == 0) | (has_numbers.cum_sum(reverse=True) == 0)
    return labels, is_feature & has_numbers.any(), has_text & (at_edge | turned)


def _are_flags(cells: pl.DataFrame, is_measured: pl.Series) -> pl.Series:
    """The rows before and after the measurements that only mark some samples: with an x, or with 1 against 0."""
    flags = pl.repeat(False, cells.height, eager=True)
    rows = is_measured.arg_true().to_list()
    for end in (rows, rows[::-1]):
        marks: list[tuple[int, set[str]]] = []
        for row in end:
            own = {cell.lower() for cell in cells.row(row) if cell} - set(MISSING)
            if not (own <= {"0", "1"} or (len(own) == 1 and own <= _MARKS)):
                # Zeros alone may be features that were never detected.
                if any(each - {"0"} for _, each in marks):
                    flags[[marked for marked, _ in marks]] = True
                break
            marks.append((row, own))
    return flags


def _no_samples(name: str, grid: Grid, sheet: SampleSheet, names: list[str]) -> InputError:
    headings = [cell for cell in max(grid.cells.head(5).rows(), key=lambda row: sum(map(bool, row))) if cell]
    fitting = [
        heading
        for heading, column in zip(sheet.table.header, sheet.table.cells.iter_columns(), strict=True)
        if len(match_names(column.drop_nulls().to_list(), headings)) > 1
    ]
    remedy = f'add sample_column = "{fitting[0]}" to [omics.{name}]' if fitting else NAMES_DISAGREE
    return InputError(
        f"{grid.origin}: no row or column is headed by a sample of {sheet.table.origin}. The file has "
        f"{some_of(headings)}, and the samples are {some_of(names)}; {remedy}."
    )


def _join(parts: list[Matrix], sheet: SampleSheet) -> Matrix:
    """Files side by side, matched by feature. Sorted, so that the order in users' files cannot change a seeded
    result."""
    origin, samples = ", ".join(part.origin for part in parts), pd.concat([part.samples for part in parts])
    if len(repeated := samples["id"][samples.index.duplicated()]):
        raise InputError(f"{origin}: {some_of(repeated)} is in more than one file; give each sample its own name.")
    features, places = align_features([part.features for part in parts])
    order = np.argsort(samples["id"].map(fold).to_numpy(), kind="stable")
    values, rows, first = np.full((len(samples), features.height), np.nan), order.argsort(), 0
    for part, own in zip(parts, places, strict=True):
        columns = own.to_numpy()
        for row, measured in zip(rows[first : (first := first + len(part.samples))], part.values, strict=True):
            values[row, columns] = measured
    absent = sorted(set(sheet.samples["id"]) - set(samples["id"]))
    ignored = [label for part in parts for label in part.ignored]
    notes = list(dict.fromkeys(note for part in parts for note in part.notes))
    return Matrix(origin, samples.iloc[order], features, values, absent, ignored, notes)
