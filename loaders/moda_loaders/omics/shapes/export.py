"""A grid that was made from a file of another shape, with what was decided on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from moda_loaders.grid import MISSING, Grid, grid_of
from moda_loaders.omics.annotations import is_annotation_heading
from moda_loaders.omics.layout import is_numeric

# A heading with its cells. Headings may repeat, or be empty.
Column = tuple[str, pl.Series]


@dataclass(frozen=True)
class Export(Grid):
    """The samples are columns, and their names are in the first row."""

    quantity: str = ""  # what the file calls its values
    notes: tuple[str, ...] = ()
    of_transcripts: bool = False


def as_export(grid: Grid) -> Export:
    """Any grid, as one about which nothing may have been decided."""
    return grid if isinstance(grid, Export) else Export(grid.origin, grid.cells, grid.separator)


def assemble(
    source: Grid,
    annotations: Sequence[Column],
    samples: Sequence[Column],
    attributes: Mapping[str, Sequence[str | None]] | None = None,
    *,
    quantity: str = "",
    notes: Sequence[str] = (),
) -> Export:
    """Attributes go under the header, with their labels in a column of their own, as Metabolon has them."""
    attributes, blank = attributes or {}, [None] * len(attributes or {})

    def column(heading: str, described: Sequence[str | None], cells: pl.Series) -> pl.Series:
        return pl.concat([pl.Series("", [heading or None, *described], pl.String), cells.alias("")])

    columns = [column(heading, blank, cells) for heading, cells in annotations]
    columns.append(column("", list(attributes), samples[0][1].clear(len(samples[0][1]))))
    columns += [
        column(name, [labels[position] for labels in attributes.values()], cells)
        for position, (name, cells) in enumerate(samples)
    ]
    return Export(source.origin, grid_of(source.origin, columns).cells, source.separator, quantity, tuple(notes))


def may_name_features(heading: str, cells: pl.Series) -> bool:
    """Whether a column beside the values is worth keeping. Other numbers could only be mistaken for a sample's."""
    is_empty = cells.str.to_lowercase().is_in(MISSING).all()
    return is_annotation_heading(heading) or not (is_empty or is_numeric(cells))


def best_first(annotations: Sequence[Column]) -> list[Column]:
    """The columns that can name or class features, led by the one that is to label them.

    That is a column of symbols, or else of other names or identifiers. A vendor's own code fills its gaps.
    """
    kept = [
        (heading, cells.set(cells.str.to_lowercase().is_in(MISSING).fill_null(False), None))
        for heading, cells in annotations
        if may_name_features(heading, cells)
    ] or list(annotations)

    def is_varied(cells: pl.Series) -> bool:
        return 2 * cells.drop_nulls().n_unique() > len(cells)

    def rank(column: Column) -> tuple[bool, ...]:
        heading, cells = column
        return not is_varied(cells), not is_annotation_heading(heading), "symbol" not in heading.lower()

    (heading, labels), *others = sorted(kept, key=rank)
    if code := next((each for each in others if is_varied(each[1]) and not is_annotation_heading(each[0])), None):
        labels = labels.fill_null(code[1])
    return [(heading, labels), *others]
