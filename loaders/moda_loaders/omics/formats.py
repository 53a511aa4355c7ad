"""An omic's files as grids of cells, whatever their shape."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.grid import Grid, grid_of
from moda_loaders.omics.classes import is_class_heading
from moda_loaders.omics.inputs import holds_anndata, open_grid
from moda_loaders.omics.quantities import split_heading
from moda_loaders.omics.shapes.decorated import with_plain_headings
from moda_loaders.omics.shapes.export import assemble
from moda_loaders.omics.shapes.long import from_long
from moda_loaders.omics.shapes.per_sample import SampleFiles, as_sample_file, files_in, other_features
from moda_loaders.omics.shapes.stacked import from_attributes_above, from_samples_in_rows
from moda_loaders.table import find_table

_MAXQUANT_IDS = ("Majority protein IDs", "Gene names")
_MAXQUANT_FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")


@dataclass(frozen=True)
class Source:
    """A file, folder or object, with the sheet to read and the quantity, if it has several."""

    file: Any
    sheet: str | None = None
    values: str | None = None


def open_exports(
    sources: Sequence[Source], role: str, expected: Collection[str] = ()
) -> list[tuple[list[Source], Grid]]:
    """A grid for each table, and one for all the files of a sample each that have the same features.

    `expected` are the samples' names, if they are known. `role` names an object in messages.
    """
    opened: list[tuple[list[Source], Grid | SampleFiles]] = []
    # The sources of one sample each, which may belong together. A folder of several samples is complete.
    batches: list[tuple[list[Source], SampleFiles]] = []
    for source in sources:
        content = _open_folder(source) if _is_folder(source.file) else _open_table(source, role, expected)
        if not (isinstance(content, SampleFiles) and len(content.files) == 1):
            opened.append(([source], content))
        elif owners := next((owners for owners, files in batches if files.take(content.files[0])), None):
            owners.append(source)
        else:
            batches.append(([source], content))
            opened.append(batches[-1])
    return [
        (owners, content if isinstance(content, Grid) else _joined(owners, content, role, expected))
        for owners, content in opened
    ]


def gdc_files(paths: Mapping[str, Path], values: str | None, origin: str) -> Grid:
    """One quantity from each sample's file; by default its counts."""
    files = SampleFiles()
    for path in paths.values():
        if not (file := as_sample_file(open_grid(path, ""), path, values)):
            raise InputError(f"{path}: it does not hold one sample's counts; remove it, and download it again.")
        if not files.take(file):
            raise other_features(file, files.files[0])
    return files.joined(origin, list(paths))


def _is_folder(file: Any) -> bool:
    return isinstance(file, Path) and file.is_dir()


def _open_table(source: Source, role: str, expected: Collection[str]) -> Grid | SampleFiles:
    grid = open_grid(source.file, role, expected, source.sheet, layer=source.values, of_values=True)
    if holds_anndata(source.file):
        return grid
    if shaped := _reshape(grid, expected, source.values):
        return shaped
    file = isinstance(source.file, Path) and as_sample_file(grid, source.file, source.values)
    return SampleFiles([file]) if file else grid


def _open_folder(source: Source) -> SampleFiles:
    files = SampleFiles()
    for path in files_in(source.file):
        # The sample table may lie among the samples' files.
        file = as_sample_file(open_grid(path, "", sheet=source.sheet), path, source.values)
        if file and not files.take(file):
            raise other_features(file, files.files[0])
    if not files.files:
        raise InputError(
            f"{source.file}: no file in the folder holds the values of one sample, as those of HTSeq, STAR, RSEM, "
            "Salmon, kallisto and the GDC do; name such a folder, or the tables themselves."
        )
    return files


def _joined(sources: Sequence[Source], files: SampleFiles, role: str, expected: Collection[str]) -> Grid:
    first, *others = files.files
    # By itself, a table with one column of numbers needs no joining, and may well be a sample table.
    if first.is_named and not others:
        return open_grid(first.path, role, expected, sources[0].sheet, of_values=True)
    more = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
    return files.joined(f"{sources[0].file}{more}", files.names(expected))


def _reshape(grid: Grid, expected: Collection[str], values: str | None) -> Grid | None:
    """The grid in the general reader's terms, or None if it is so already."""
    labels = grid.cells.to_series(0).fill_null("")
    if "Majority protein IDs" in grid.cells.row(0):
        return _maxquant(grid, values)
    if "!series_matrix_table_begin" in labels:
        return _geo(grid)
    if labels.str.ends_with("METABOLITE_DATA_START").any():
        return _mwtab(grid)
    return (
        from_long(grid, expected, values)
        or from_samples_in_rows(grid)
        or from_attributes_above(grid)
        or with_plain_headings(grid, expected, values)
    )


def block(grid: Grid, start: str, end: str) -> Grid | None:
    """The rows between two marker rows, if the grid has them. Markers are regular expressions."""
    first, last = (grid.cells.to_series(0).str.contains(marker).arg_true() for marker in (start, end))
    if not len(first):
        return None
    if not len(last):
        raise InputError(f"{grid.origin}: it is cut short, since its table has no end; download it again.")
    return grid.with_cells(grid.cells[first[0] + 1 : last[0]])


def _maxquant(grid: Grid, values: str | None) -> Grid:
    """One quantity, without decoys and contaminants."""
    table = find_table(grid, _MAXQUANT_IDS)
    real = ~table.column(_MAXQUANT_IDS[0]).str.contains("^(CON|REV)__").fill_null(True)
    for flag in set(_MAXQUANT_FLAGS) & set(table.header):
        real &= table.column(flag).is_null()
    names = {heading: table.column(heading) for heading in _MAXQUANT_IDS if heading in table.header}
    if "Gene names" not in names and "Fasta headers" in table.header:
        genes = table.column("Fasta headers").str.extract_all(r"GN=[^\s;]+")
        names["Gene names"] = genes.list.join(";").str.replace_all("GN=", "").replace("", None)
    quantities = [each for each in zip(table.header, table.cells, strict=True) if split_heading(each[0], values)]
    columns = [pl.Series([heading]).append(cells.filter(real)) for heading, cells in (*names.items(), *quantities)]
    if not (export := with_plain_headings(grid.with_cells(columns), (), values)):
        raise InputError(
            f"{grid.origin}: it has no '{values or 'Intensity'}' column for each sample; in MaxQuant, give each "
            "sample an experiment of its own."
        )
    return export


def _geo(grid: Grid) -> Grid:
    """The series matrix, with the samples' titles and characteristics as attributes."""
    table = block(grid, "^!series_matrix_table_begin", "^!series_matrix_table_end")
    assert table
    attributes: dict[str, dict[int, str]] = {}
    for label, *cells in grid.cells.filter(pl.first().str.starts_with("!Sample_")).rows():
        if "characteristics" in label:
            _add_keyed(attributes, cells)
        else:
            attributes.setdefault(label.removeprefix("!Sample_"), dict(enumerate(cells)))
    return _stack(table, attributes)


def _mwtab(grid: Grid) -> Grid:
    """The data block, with its factors as attributes and the METABOLITES block's identifiers and classes beside it."""
    table = block(grid, "METABOLITE_DATA_START$", "METABOLITE_DATA_END$")
    assert table
    attributes: dict[str, dict[int, str]] = {}
    is_factors = pl.first().eq_missing("Factors")
    for _, *cells in table.cells.filter(is_factors).rows():
        _add_keyed(attributes, cells)
    stacked = _stack(table.with_cells(table.cells.filter(~is_factors)), attributes)
    columns = stacked.cells.get_columns()
    if listed := block(grid, "^METABOLITES_START", "^METABOLITES_END"):
        metabolites = find_table(listed)
        identifiers = [each for each in metabolites.header if re.match("kegg|hmdb|pubchem", each, re.IGNORECASE)]
        for heading in (*filter(is_class_heading, metabolites.header), *identifiers):
            known = dict(zip(metabolites.cells.to_series(0), metabolites.column(heading), strict=True))
            columns.insert(1, pl.Series([heading, *map(known.get, columns[0][1:])], dtype=pl.String))
    return grid_of(grid.origin, columns)


def _add_keyed(attributes: dict[str, dict[int, str]], cells: list[str | None]) -> None:
    """Take apart cells such as `tissue: liver | sex: F`. Samples need not list the same keys in the same row."""
    for sample, cell in enumerate(cells):
        for part in (cell or "").split(" | "):
            key, colon, value = part.partition(":")
            if colon:
                attributes.setdefault(key.strip(), {})[sample] = value.strip()


def _stack(table: Grid, attributes: dict[str, dict[int, str]]) -> Grid:
    """The table, with these attributes of its samples by their positions."""
    labels, *samples = ((cells[0] or "", cells[1:]) for cells in table.cells)
    by_sample = {label: [each.get(sample) for sample in range(len(samples))] for label, each in attributes.items()}
    return assemble(table, [labels], samples, by_sample)
