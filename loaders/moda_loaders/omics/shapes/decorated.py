"""Headings that hold more than a sample's name: a raw file's path, or one of several quantities."""

import re
from collections import defaultdict
from collections.abc import Collection

from moda_loaders.errors import InputError, suggest
from moda_loaders.grid import Grid, fold
from moda_loaders.omics.layout import first_full_row, heads_samples, is_sample
from moda_loaders.omics.quantities import DECORATIONS, spelled, split_heading, without_run_file
from moda_loaders.omics.shapes.export import Export, assemble

# What else stands beside a quantity: `Combined Spectral Count`, `iBAQ peptides`.
_NO_SAMPLE = re.compile(r"|total|sum|summarized|combined|mean|average|median|m(ax|in)|unique|peptides?|psms?|p|q")
_SURELY_SAMPLES = 4


def with_plain_headings(grid: Grid, expected: Collection[str], values: str | None) -> Export | None:
    """One quantity, under the samples' own names. None if the headings are plain, or are `expected` as they are."""
    row = first_full_row(grid)
    header = [cell or "" for cell in grid.cells.row(row)]
    if heads_samples(header):
        return None
    offered: dict[str, dict[int, str]] = defaultdict(dict)
    for position, heading in enumerate(header):
        if (parts := split_heading(heading, values)) and not _NO_SAMPLE.fullmatch(fold(parts[1])):
            offered[parts[0]][position] = parts[1]
        elif (name := without_run_file(heading)) != heading:
            offered[""][position] = name
    offered = {quantity: names for quantity, names in offered.items() if len(set(names.values())) == len(names) > 1}
    if not offered:
        return None
    decorated = {position for names in offered.values() for position in names}
    # Scores and counts of peptides must not pass for samples once the headings are alike.
    scores = {each for each in range(1, len(header)) if each not in decorated and is_sample(grid, row, each)}
    quantity = _choose(grid.origin, list(offered), values)
    if quantity is None or len(offered[quantity]) < min(_SURELY_SAMPLES, len(scores) + 1):
        return None
    dropped = (decorated | scores) - set(offered[quantity])
    if sum(fold(header[position]) in map(fold, expected) for position in dropped) > 1:
        return None

    body = grid.cells.slice(row + 1)
    others = [position for position in range(len(header)) if position not in decorated | scores]
    if not others or (row > 0 and any(_describes_samples(grid, above, offered[quantity]) for above in range(row))):
        return None
    return assemble(
        grid,
        [(header[position], body.to_series(position)) for position in others],
        [(name, body.to_series(position)) for position, name in offered[quantity].items()],
        quantity=quantity,
        notes=[f"The values are '{quantity}'; `values` names another quantity."] if len(offered) > 1 else [],
    )


def _choose(origin: str, offered: list[str], values: str | None) -> str | None:
    if values is None:
        return next((quantity for quantity in ("", *DECORATIONS) if quantity in offered), None)
    if spelled(values) not in map(spelled, offered):
        remedy = suggest(values, filter(None, offered)) if any(offered) else "remove `values`."
        raise InputError(f"{origin}: no sample's heading has '{values}'; {remedy}")
    return values


def _describes_samples(grid: Grid, row: int, samples: Collection[int]) -> bool:
    cells = grid.cells.row(row)
    return all(cells[position] for position in samples)
