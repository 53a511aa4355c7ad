"""A first study file, guessed from a user's files for them to check."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.grid import MISSING, Grid, fold
from moda_loaders.identifiers.spelling import UNIPROT
from moda_loaders.omics.formats import open_export
from moda_loaders.omics.layout import Layout, edge_lines, locate_names, locate_numbers, text_share
from moda_loaders.omics.results import HEADINGS
from moda_loaders.omics.scales import guess_scale
from moda_loaders.table import Table, find_table

_REFERENCE = re.compile(r"normal|control|healthy|benign|ctrl|untreated|baseline|before|mild|wild|^(n|wt|bph)$")
_GROUP = re.compile(r"group|condition|class|type|status|diagnos|disease|factor|treatment|tissue|phenotype")
_PATIENT = re.compile(r"patient|subject|donor|individual|^case(_id)?$|^pair")
_MOST_GROUPS = 6


@dataclass(frozen=True)
class _Groups:
    label: str | None
    levels: list[str]

    @property
    def contrasts(self) -> list[list[str]]:
        reference = next((level for level in self.levels if _REFERENCE.search(fold(level))), self.levels[0])
        return [[level, reference] for level in self.levels if level != reference]


def guess_study(paths: Sequence[Path], sheet: str | None = None) -> dict[str, dict[str, Any]]:
    """The sections of a study file for these matrices, tables of results and at most one sample table."""
    grids = {
        path: open_export(path, "", sheet=sheet if path.suffix.lower().startswith(".xls") else None) for path in paths
    }
    if results := [path for path, grid in grids.items() if _is_results(grid)]:
        if len(results) < len(paths):
            raise InputError(
                f"{results[0]} holds results, which cannot be mixed with measurements; give one kind of file."
            )
        by_kind = _by_kind({path: _kind(grid, path) for path, grid in grids.items()})
        return {f"results.{kind}": {"file": files[0] if len(files) == 1 else files} for kind, files in by_kind.items()}

    tables = [path for path, grid in grids.items() if _is_sample_table(grid)]
    if len(tables) > 1 or len(tables) == len(paths):
        raise InputError(
            f"{tables[0]} looks like a sample table; give one such at most, and at least one table of measurements."
        )
    table = _without_comments(grids.pop(tables[0])) if tables else None
    found = {path: _by_table(grid, table) if table else _by_itself(grid) for path, grid in grids.items()}
    by_kind = _by_kind({path: _kind(layout.grid, path) for path, (layout, _) in found.items()})

    samples: dict[str, Any] = {}
    groups = next((each for _, each in found.values() if isinstance(each, _Groups)), None)
    if table:
        groups = _best_groups(
            (heading, column.to_list()) for heading, column in zip(table.header, table.cells, strict=True)
        )
        samples = {"file": tables[0], "id": next(column for _, column in found.values()), "pair": _pair_column(table)}
    per_file = groups is None and len(by_kind) == 1 and len(found) > 1
    if per_file:
        groups = _Groups(None, [path.name.partition(".")[0] for path in found])
    if groups is None:
        raise InputError(
            f"{(tables or paths)[0]}: no row or column looks like groups; add a sample table with the columns sample "
            "and group."
        )
    names = [name for layout, _ in found.values() for name in layout.columns]
    if not samples.get("pair") and all(re.match(r"TCGA\W\w\w\W\w{4}\W\d\d", name) for name in names):
        samples["pair_pattern"] = "^TCGA.{8}"

    sections = {"samples": samples | {"group": groups.label, "contrasts": groups.contrasts}}
    for kind, files in by_kind.items():
        layout, column = found[files[0]]
        sections[f"omics.{kind}"] = {
            "file": dict(zip(groups.levels, files, strict=True))
            if per_file
            else files[0]
            if len(files) == 1
            else files,
            "sheet": sheet if files[0].suffix.lower().startswith(".xls") else None,
            "scale": _scale(layout, kind),
            "sample_column": column if table and column != samples["id"] else None,
        }
    return sections


def _without_comments(grid: Grid) -> Table:
    return find_table(grid.with_cells(grid.cells.filter(~pl.first().str.starts_with("#").fill_null(False))))


def _by_kind(kinds: dict[Path, str]) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path, kind in kinds.items():
        files[kind].append(path)
    return files


def _is_results(grid: Grid) -> bool:
    headings = {fold(cell) for row in grid.cells.head(10).rows() for cell in row if cell}
    return all(headings & set(map(fold, choices)) for choices in HEADINGS.values())


def _is_sample_table(grid: Grid) -> bool:
    """A matrix is mostly numbers."""
    return (
        bool(np.nan_to_num(text_share(grid.cells[-30:, 1:400]).to_numpy()).mean() > 0.3)
        if grid.cells.width > 1
        else True
    )


def _by_table(grid: Grid, table: Table) -> tuple[Layout, Any]:
    """The layout, and the sample table's column whose names it uses."""
    columns = {
        heading: column.drop_nulls().unique().to_list()
        for heading, column in zip(table.header, table.cells, strict=True)
    }
    options = {
        heading: locate_names(grid, names)
        for heading, names in columns.items()
        if len(names) > _MOST_GROUPS / 2 and not all(re.fullmatch(r"\d{0,3}(\.\d+)?", name) for name in names)
    }
    heading = max(options, key=lambda each: len(options[each][2]), default=None)
    if heading is None or len(options[heading][2]) < 2:
        raise InputError(f"{grid.origin}: no column of {table.origin} names its samples; make the names agree.")
    turned, header, found, is_turned = options[heading]
    return Layout(turned, header, {name: places[0] for name, places in found.items()}, is_turned), heading


def _by_itself(grid: Grid) -> tuple[Layout, Any]:
    """The layout, and the groups if a row or column has them."""
    choices = {}
    for is_column in (False, True):
        lines = [
            [cell for cell in cells if cell]
            for line_is_column, _, cells in edge_lines(grid)
            if line_is_column == is_column
        ]
        full = [cells for cells in lines if len(cells) >= 0.7 * grid.cells.shape[not is_column]]
        # A line's label is the one value that it does not repeat.
        choices[is_column] = _best_groups(
            (cells[0], cells[1:]) if cells.count(cells[0]) == 1 else (None, cells) for cells in full
        )
    is_column = choices[False] is None and choices[True] is not None
    return locate_numbers(grid.turned() if is_column else grid), choices[is_column]


def _best_groups(lines: Iterable[tuple[str | None, Sequence[str | None]]]) -> _Groups | None:
    candidates = []
    for label, cells in lines:
        counts = Counter(cell for cell in cells if cell and cell.lower() not in MISSING)
        levels = sorted(level for level, count in counts.items() if count > 1)
        if 1 < len(levels) <= len(counts) <= _MOST_GROUPS and any(re.search("[A-Za-z]", level) for level in levels):
            has_reference = any(_REFERENCE.search(fold(level)) for level in levels)
            rank = has_reference, fold(label or "") == "group", bool(_GROUP.search(fold(label or ""))), -len(levels)
            candidates.append((rank, _Groups(label, levels)))
    return max(candidates, key=lambda each: each[0])[1] if candidates else None


def _pair_column(table: Table) -> str | None:
    repeated = (
        heading
        for heading, column in zip(table.header, table.cells, strict=True)
        if column.drop_nulls().is_duplicated().any()
    )
    return next((heading for heading in repeated if _PATIENT.search(fold(heading))), None)


def _kind(grid: Grid, path: Path) -> str:
    labels = grid.cells.to_series(0).drop_nulls().tail(2000)

    def mostly(pattern: str) -> bool:
        return bool(labels.str.contains(pattern).sum() > len(labels) / 2)

    if mostly("(?i)^(hsa-|mir-|let-|MIMAT)"):
        return "mirna"
    if mostly(f"^({UNIPROT})(-\\d+)?(;|$)") or re.search("prote", path.name, re.IGNORECASE):
        return "protein"
    return (
        "metabolite"
        if mostly(r"[a-z]{4}|^(C\d{5}|HMDB\d+|CHEBI:\d+)$") or re.search("metab", path.name, re.IGNORECASE)
        else "mrna"
    )


def _scale(layout: Layout, kind: str) -> str:
    cells = layout.grid.cells[layout.header + 1 :, list(layout.columns.values())]
    cells = cells.filter(layout.grid.cells.to_series(0)[layout.header + 1 :].is_not_null())
    values = cells.select(pl.all().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)).to_numpy().T
    if np.isnan(values).all():
        raise InputError(f"{layout.grid.origin}: it holds no measurements; check that this is the right file.")
    scale = guess_scale(values)
    return "linear" if scale == "counts" and kind in ("protein", "metabolite") else scale
