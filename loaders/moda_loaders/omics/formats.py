"""The exports that need a little more than the general reader, each brought into its terms: a grid of cells."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from moda_loaders.errors import InputError, suggest
from moda_loaders.grid import Grid, grid_of
from moda_loaders.omics.classes import is_class_heading
from moda_loaders.omics.inputs import open_grid
from moda_loaders.table import find_table, read_table

_GDC_FILES = re.compile(r"(star_gene_counts\.tsv|mirnas\.quantification\.txt|\.final\.tsv)(\.gz)?$")
_GDC_LAYOUTS = {"gene_id": (["gene_id", "gene_name"], "unstranded"), "miRNA_ID": (["miRNA_ID"], "read_count")}
_MAXQUANT_IDS = ("Majority protein IDs", "Gene names")
_MAXQUANT_FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Only identified by site")


def open_export(
    source: Any, role: str, expected: Collection[str] = (), sheet: str | None = None, values: str | None = None
) -> Grid:
    """An omic's file or folder as a grid. `values` chooses among the quantities of a format that has several."""
    if isinstance(source, Path) and (source.is_dir() or _GDC_FILES.search(source.name)):
        return _gdc(source, values)
    grid = open_grid(source, role, expected, sheet, layer=values)
    labels = grid.cells.to_series(0).fill_null("")
    if "Majority protein IDs" in grid.cells.row(0):
        return _maxquant(grid, values)
    if "!series_matrix_table_begin" in labels:
        return _geo(grid)
    if labels.str.ends_with("METABOLITE_DATA_START").any():
        return _mwtab(grid)
    return grid


def block(grid: Grid, start: str, end: str) -> Grid | None:
    """The rows between two marker rows, if the grid has them. Markers are regular expressions."""
    first, last = (grid.cells.to_series(0).str.contains(marker).arg_true() for marker in (start, end))
    if not len(first):
        return None
    if not len(last):
        raise InputError(f"{grid.origin}: it is cut short, since its table has no end; download it again.")
    return grid.with_cells(grid.cells[first[0] + 1 : last[0]])


def _gdc(path: Path, values: str | None) -> Grid:
    """A file per sample. A sample is named after its file's own folder, which is its File ID, or else after the
    file."""
    files = sorted(file for file in path.rglob("*") if _GDC_FILES.search(file.name)) if path.is_dir() else [path]
    if not files:
        raise InputError(
            f"{path}: the folder has no GDC files of gene or miRNA counts; name a table, or such a folder."
        )
    siblings = Counter(file.parent for file in files)
    named = {
        file.parent.name if path in file.parent.parents and siblings[file.parent] == 1 else file.name: file
        for file in files
    }
    if len(named) < len(files):
        raise InputError(f"{path}: some files have the same name and folder name; keep each sample's file once.")
    return gdc_files(named, values, str(path))


def gdc_files(files: Mapping[str, Path], values: str | None, origin: str) -> Grid:
    """One quantity from each sample's file; by default its counts."""
    features, columns = None, []
    for sample, file in files.items():
        table = read_table(file, _GDC_LAYOUTS)
        identifiers, counts = _GDC_LAYOUTS["gene_id" if "gene_id" in table.header else "miRNA_ID"]
        rows = pl.DataFrame([table.column(name) for name in (*identifiers, values or counts)])
        # The N_ rows count reads that fit no gene, and the Y copies of shared genes are always zero.
        rows = rows.filter(~pl.first().str.contains("^N_|_PAR_Y$")).sort(identifiers[0])
        features = rows.select(identifiers) if features is None else features
        if not features.to_series(0).equals(rows.to_series(0)):
            raise InputError(
                f"{file}: its features differ from those of the other files; keep one kind and release in a folder."
            )
        columns.append(pl.Series([sample]).append(rows.to_series(-1).rechunk()))
    assert features is not None
    return grid_of(origin, [pl.Series([column.name]).append(column) for column in features.iter_columns()] + columns)


def _maxquant(grid: Grid, values: str | None) -> Grid:
    """One quantity, without decoys and contaminants."""
    table = find_table(grid, _MAXQUANT_IDS)
    offered = [
        each
        for each in ("LFQ intensity", "Reporter intensity corrected", "Intensity", "iBAQ")
        if any(heading.startswith(f"{each} ") for heading in table.header)
    ]
    prefix = f"{values or next(iter(offered), 'Intensity')} "
    samples = [heading for heading in table.header if heading.startswith(prefix) and heading != "iBAQ peptides"]
    if not samples:
        raise InputError(f"{grid.origin}: no column starts with '{prefix.strip()}'; {suggest(prefix, offered)}")
    real = ~table.column(_MAXQUANT_IDS[0]).str.contains("^(CON|REV)__").fill_null(True)
    for flag in set(_MAXQUANT_FLAGS) & set(table.header):
        real &= table.column(flag).is_null()
    columns = {
        heading.removeprefix(prefix): table.column(heading)
        for heading in (*_MAXQUANT_IDS, *samples)
        if heading in table.header
    }
    if "Gene names" not in columns and "Fasta headers" in table.header:
        genes = table.column("Fasta headers").str.extract_all(r"GN=[^\s;]+")
        columns["Gene names"] = genes.list.join(";").str.replace_all("GN=", "").replace("", None)
    return grid_of(
        grid.origin, [pl.Series([name]).append(cells.filter(real)) for name, cells in columns.items()], grid.separator
    )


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
    """Put attributes under a table's header, with their labels in a column of their own, as Metabolon does."""
    labels, *samples = table.cells.get_columns()

    def spliced(column: pl.Series, added: list[str | None]) -> pl.Series:
        return pl.concat([column[:1], pl.Series(column.name, added, pl.String), column[1:]])

    columns = [spliced(labels, [None] * len(attributes)), spliced(labels.clear(len(labels)), list(attributes))]
    columns += [
        spliced(column, [each.get(sample) for each in attributes.values()]) for sample, column in enumerate(samples)
    ]
    return grid_of(table.origin, columns)
