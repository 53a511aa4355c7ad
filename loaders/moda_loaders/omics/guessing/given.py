"""The files that `moda init` was given, opened: results, measurements, and tables that say what features are."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import Grid, read_grid
from moda_loaders.omics.annotations import is_annotation_heading
from moda_loaders.omics.formats import Source, open_exports
from moda_loaders.omics.inputs import open_grid
from moda_loaders.omics.layout import edge_lines, heads_samples, locate_numbers
from moda_loaders.omics.questions import Ask, Choice, Question
from moda_loaders.omics.shapes.export import Export, as_export
from moda_loaders.omics.shapes.long import QuantityInDoubt
from moda_loaders.omics.shapes.transcripts import by_gene, lists_transcripts
from moda_loaders.omics.statistics import side_by_side
from moda_loaders.table import Table

_ROWS_TO_FIND_HEADER = 10
_FEWEST_SAMPLES = 4
_MOST_STATISTICS = 6
_DATABASE = re.compile(r"kegg|hmdb|pubchem|chebi|entrez|ensembl|uniprot", re.IGNORECASE)


@dataclass(frozen=True)
class Given:
    """A table, or the files of a sample each that make one, with the settings that it was read by."""

    paths: list[Path]
    grid: Grid
    sheet: str | None
    values: str | Question | None
    id_table: Path | None = None

    def as_written(self) -> Grid:
        """The file's own cells, which is how a sample table is read."""
        return open_grid(self.paths[0], "", sheet=self.sheet) if isinstance(self.grid, Export) else self.grid


def sheets_of(paths: Sequence[Path], sheet: str | None) -> dict[Path, str | None]:
    """The sheet is that of the workbooks that have it, so that a sample table may be a workbook too."""
    workbooks = [path for path in paths if sheet and path.suffix.lower().startswith(".xls")]
    having = []
    for path in workbooks if len(workbooks) > 1 else ():
        with suppress(InputError):
            read_grid(path, sheet=sheet)
            having.append(path)
    return {path: sheet if path in (having or workbooks) else None for path in paths}


def as_results(sheets: Mapping[Path, str | None]) -> dict[Path, list[str]]:
    """Each file's headings if they all hold results, and otherwise nothing."""
    found = {}
    for path, sheet in sheets.items():
        if path.is_dir() or not (headings := _headings_of_results(open_grid(path, "", sheet=sheet, of_values=True))):
            return {}
        found[path] = headings
    return found


def _headings_of_results(grid: Grid) -> list[str] | None:
    for cells in grid.cells.head(_ROWS_TO_FIND_HEADER).rows():
        with suppress(InputError):
            side_by_side(Table(grid.origin, headings := [cell or "" for cell in cells], grid.cells))
            return headings
    return None


def open_given(sheets: Mapping[Path, str | None], ask: Ask) -> dict[Path, Given]:
    """The tables of measurements and any sample table, each by its first file."""
    given = _open(sheets, ask)
    for each in given.values():
        # Statistics may also stand beside the samples' values.
        if _headings_of_results(each.grid) and _count_samples(each.grid) < _MOST_STATISTICS + _FEWEST_SAMPLES:
            raise InputError(
                f"{each.paths[0]} holds results, which cannot be mixed with measurements; give one kind of file."
            )
    of_genes = next((path for path, each in given.items() if _gives_genes(each.grid)), None)
    genes_of = given[of_genes].grid if of_genes else None
    for path, each in given.items():
        if as_export(each.grid).of_transcripts:
            given[path] = replace(each, grid=by_gene(each.grid, genes_of), id_table=of_genes)
    for path, listing in list(given.items()):
        if path != of_genes and _gives_identifiers(listing.grid):
            for other, each in given.items():
                if other != path and not each.id_table and _lists_features_of(listing.grid, each.grid):
                    given[other] = replace(each, id_table=path)
    id_tables = {each.id_table for each in given.values()}
    return {path: each for path, each in given.items() if path not in id_tables}


def _open(sheets: Mapping[Path, str | None], ask: Ask) -> dict[Path, Given]:
    sources = {path: Source(path, sheet) for path, sheet in sheets.items()}
    settings: dict[Path, str | Question] = {}
    while True:
        try:
            opened = open_exports(list(sources.values()), "")
        except QuantityInDoubt as doubt:
            path = next(path for path in sources if path not in settings and doubt.origin.startswith(str(path)))
            text = f"Which column of {path.name} holds the values: {some_of(doubt.choices, 8)}?"
            question = Question("values", text, tuple(Choice("values", each, each) for each in doubt.choices))
            answer = ask(question)
            settings[path] = answer.value if answer else question
            sources[path] = replace(sources[path], values=(answer or question.choices[0]).value)
        else:
            return {
                own[0].file: Given([each.file for each in own], grid, own[0].sheet, settings.get(own[0].file))
                for own, grid in opened
            }


def _count_samples(grid: Grid) -> int:
    return sum(not is_annotation_heading(name) for name in locate_numbers(grid).columns)


def _gives_genes(grid: Grid) -> bool:
    return lists_transcripts(grid) and _count_samples(grid) < _FEWEST_SAMPLES


def _gives_identifiers(grid: Grid) -> bool:
    headings = grid.cells.row(0)
    has_ids = any(_DATABASE.search(heading or "") for heading in headings[1:])
    return has_ids and not heads_samples(headings) and _count_samples(grid) < _FEWEST_SAMPLES


def _lists_features_of(listing: Grid, matrix: Grid) -> bool:
    listed = set(listing.cells.to_series(0).drop_nulls())
    return _count_samples(matrix) > 1 and any(
        2 * len(listed.intersection(cells)) > len(cells) for _, _, cells in edge_lines(matrix)
    )
