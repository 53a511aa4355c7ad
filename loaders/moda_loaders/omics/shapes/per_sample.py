"""A file for each sample, as programs that count reads write them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.grid import MISSING, Grid, fold
from moda_loaders.omics.annotations import LABEL, are_totals, feature_columns, is_annotation_heading
from moda_loaders.omics.layout import first_full_row, heads_samples, is_about_features, is_numeric
from moda_loaders.omics.quantities import first_quantity, spelled, without_file_ending
from moda_loaders.omics.sample_names import match_names
from moda_loaders.omics.shapes.export import Export, assemble
from moda_loaders.omics.study_file import Identifiers
from moda_loaders.table import Table, find_table

_GDC_FILE = r"(star_gene_counts\.tsv|mirnas\.quantification\.txt|\.final\.tsv)"
# A program leaves other files beside its counts. Of these, the first kind that a folder has is read.
_FILES = [
    re.compile(rf"{kind}(\.(gz|bz2|xz))?$", re.IGNORECASE)
    for kind in (
        *(_GDC_FILE, r"genes\.results", r"isoforms\.results", r"quant\.genes\.sf", r"quant\.sf", r"abundance\.tsv"),
        *(r"ReadsPerGene\.out\.tab", r"\.(txt|tsv|csv|tab|counts?|htseq|xlsx?)"),
    )
]
_OTHER_QUANTITY = re.compile(r".*(stranded|count|reads|tpm|fpkm|isopct).*")
_STAR_HEADER = ["gene_id", "unstranded", "stranded_first", "stranded_second"]
_Y_COPY = r"_PAR_Y($|\|)"  # of a gene that X and Y share, and always zero
_MOST_COLUMNS = 30
_TRANSCRIPT_QUANTITIES = ("NumReads", "est_counts", "transcript_id")


@dataclass(frozen=True)
class SampleFile:
    """One sample's values. Their `heading` is a quantity or the sample's name, or is empty if there is no header."""

    path: Path
    features: Table
    heading: str
    values: pl.Series
    is_named: bool  # whether the heading may be the sample's name
    may_list_transcripts: bool


def files_in(folder: Path) -> list[Path]:
    """The files of a folder, at any depth, that may each be a sample's."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith((".", "~$")))
    return next((found for kind in _FILES if (found := [path for path in files if kind.search(path.name)])), [])


def as_sample_file(grid: Grid, path: Path, values: str | None) -> SampleFile | None:
    """The file's one column of values, or None if it holds several samples, or none."""
    if grid.cells.width > _MOST_COLUMNS or not (table := _with_header(grid)):
        return None
    table = _with_names_first(table)
    columns = list(zip(table.header, table.cells, strict=True))
    numbers = [
        position
        for position, (heading, cells) in enumerate(columns)
        if position and is_numeric(cells) and not (is_annotation_heading(heading) or is_about_features(heading))
    ]
    quantity = first_quantity([table.header[position] for position in numbers])
    others = [each for each in numbers if table.header[each] != quantity]
    is_sample = (
        all(_OTHER_QUANTITY.fullmatch(fold(table.header[each])) for each in others) if quantity else len(others) == 1
    )
    if not is_sample or heads_samples(table.header):
        return None
    chosen = table.position(values or quantity) if quantity else numbers[0]
    kept = [
        position
        for position, (heading, cells) in enumerate(columns)
        if not position or is_annotation_heading(heading) or not (quantity or is_numeric(cells))
    ]
    labels = table.cells.to_series(0)
    cells = table.cells.filter(~are_totals(labels) & ~labels.str.contains(_Y_COPY).fill_null(False))
    return SampleFile(
        path,
        Table(grid.origin, [table.header[each] for each in kept], cells[:, kept], grid.separator),
        table.header[chosen],
        cells.to_series(chosen).rechunk(),
        is_named=bool(table.header[chosen]) and not quantity,
        may_list_transcripts=any(spelled(each) in map(spelled, _TRANSCRIPT_QUANTITIES) for each in table.header),
    )


def _with_names_first(table: Table) -> Table:
    """Transcripts come before their genes, and any text before numbers."""
    columns = table.cells.get_columns()

    def rank(position: int) -> tuple[bool, bool]:
        heading = table.header[position]
        return fold(heading) != "transcript_id", is_numeric(columns[position]) and not is_annotation_heading(heading)

    first = min(range(len(columns)), key=rank)
    # Numbers without a heading count the rows.
    order = [first, *(each for each in range(len(columns)) if each != first and (each or table.header[0]))]
    return replace(table, header=[table.header[each] for each in order], cells=table.cells[:, order])


def _with_header(grid: Grid) -> Table | None:
    """HTSeq and STAR write no header."""
    row = first_full_row(grid)
    first, *rest = (cell or "" for cell in grid.cells.row(row))
    if first == "N_unmapped" and len(rest) == len(_STAR_HEADER) - 1:
        return Table(grid.origin, _STAR_HEADER, grid.cells.slice(row))
    if not rest:
        return None
    is_value = is_numeric(pl.Series(rest[-1:])) or rest[-1].lower() in MISSING
    if first and is_value and not is_annotation_heading(first):
        return Table(grid.origin, [""] * grid.cells.width, grid.cells.slice(row))
    return find_table(grid, set(filter(None, [first, *rest]))) if row + 1 < grid.cells.height else None


@dataclass
class SampleFiles:
    """Files with the same features, whose values are in the order of the first's."""

    files: list[SampleFile] = field(default_factory=list)

    def take(self, file: SampleFile) -> bool:
        """Add a file, unless it has other features. One that lacks a few cannot be an omic of its own either."""
        if not self.files:
            self.files.append(file)
            return True
        first = self.files[0]
        if not file.features.cells.equals(first.features.cells):
            own, theirs = (feature_columns(each.features, Identifiers())[LABEL] for each in (file, first))
            if not own.sort().equals(theirs.sort()):
                if not file.is_named and 2 * own.is_in(theirs.implode()).sum() > min(len(own), len(theirs)):
                    raise other_features(file, first)
                return False
            places = theirs.rank("ordinal").fill_null(len(theirs)) - 1
            file = replace(file, values=file.values.gather(own.arg_sort(nulls_last=True)).gather(places))
        if not file.is_named and spelled(file.heading) != spelled(first.heading):
            raise InputError(
                f"{file.path}: its values are '{file.heading}', and those of {first.path} are '{first.heading}'; give "
                "files of one program."
            )
        self.files.append(replace(file, features=first.features))
        return True

    def joined(self, origin: str, names: Sequence[str]) -> Export:
        """The files side by side."""
        first = self.files[0]
        export = assemble(
            Grid(origin, first.features.cells, first.features.separator),
            list(zip(first.features.header, first.features.cells, strict=True)),
            [(name, file.values) for name, file in zip(names, self.files, strict=True)],
            quantity="" if first.is_named else first.heading,
        )
        return replace(export, of_transcripts=first.may_list_transcripts)

    def names(self, expected: Collection[str]) -> list[str]:
        """What tells the files apart: a heading, their names or their folders'. The `expected` names settle which."""
        paths = [file.path.absolute() for file in self.files]
        by_file = [without_file_ending(path.name) for path in paths]
        by_folder = [
            [path.parents[depth].name for path in paths] for depth in range(min(len(p.parents) for p in paths))
        ]
        if re.search(_GDC_FILE, paths[0].name):
            # A sample's folder is named after its File ID.
            choices = [*by_folder[: len(paths) > 1], [path.name for path in paths]]
        else:
            choices = [by_file, *by_folder]
        if self.files[0].is_named:
            choices.insert(0, [file.heading for file in self.files])
        if not (distinct := [names for names in choices if len(set(names)) == len(paths)]):
            raise InputError(
                f"{paths[0]}: neither the names of this file and the others nor those of their folders all differ; "
                "keep each sample's file once, and name it after the sample."
            )
        return max(distinct, key=lambda names: len(match_names(list(expected), names)))


def other_features(file: SampleFile, first: SampleFile) -> InputError:
    """The refusal of files that were not counted alike."""
    return InputError(
        f"{file.path}: its features differ from those of {first.path}; check that neither is cut short, and give "
        "files of one kind and one release of the annotation."
    )
