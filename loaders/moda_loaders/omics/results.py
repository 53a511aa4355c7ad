"""Tables of differential results, from DESeq2, limma, edgeR, Seurat, Cuffdiff and the like."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from moda_loaders.errors import InputError
from moda_loaders.grid import MISSING, fold, in_one_spelling
from moda_loaders.omics.annotations import LABEL, are_totals, feature_columns, is_annotation_heading
from moda_loaders.omics.classes import class_columns
from moda_loaders.omics.contrasts import stacked, without_groupings
from moda_loaders.omics.guessing.reference import reference_of
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.layout import text_share
from moda_loaders.omics.statistics import USUAL_HEADINGS, side_by_side
from moda_loaders.omics.study_file import Results
from moda_loaders.table import Table

_NOT_TESTED = ("NOTEST", "LOWDATA", "HIDATA", "FAIL")  # Cuffdiff gives these rows a p-value of 1
_ENOUGH_ROWS = 20
_ENOUGH_SIGNS = 10
_FRACTION = r"^-?\d*[.,]\d*[1-9]\d*([eE].*)?$"  # a column of these, such as baseMean, names nothing


@dataclass(frozen=True)
class ResultTable:
    """One contrast. `filtered` says why the table seems to hold only selected rows."""

    origin: str
    contrast: str  # what tells it from the file's other contrasts; empty if there is none
    features: pl.DataFrame
    statistics: pd.DataFrame
    filtered: str | None
    notes: tuple[str, ...] = ()  # what was decided in reading it


def read_results(source: Any, role: str, settings: Results) -> list[ResultTable]:
    """Read the fold change, p and adjusted p of every feature, for each contrast that the table holds."""
    table = open_table(source, role, USUAL_HEADINGS, settings.sheet)
    table = replace(table, cells=table.cells.filter(~are_totals(table.cells.to_series(0))))
    table, signs, directions = _with_cuffdiffs_contrasts(_with_seurats_clusters(table))
    blocks, contrasts = side_by_side(table), []
    for number, (block_name, block) in enumerate(blocks.items(), 1):
        statistics = block.read(table)
        statistics["log2_fold_change"] *= signs
        if table.find("status") is not None:
            statistics[table.column("status").str.to_uppercase().is_in(_NOT_TESTED).fill_null(False).to_numpy()] = (
                np.nan
            )
        annotations = _annotations(table, [each.positions for each in blocks.values()], block.positions)
        features = _features(annotations if settings.features else without_groupings(annotations), settings)
        features = features.with_columns(class_columns(annotations, settings))
        changes = statistics["log2_fold_change"].to_numpy()
        names = pl.Series(stacked(annotations, features[LABEL], changes, settings.contrast_column))
        prefix = (block_name or f"columns {number}") if len(blocks) > 1 else ""
        for name in names.unique().sort():
            rows = features.with_row_index().filter(names == name).drop_nulls(LABEL)
            order = rows.sort(LABEL, maintain_order=True)["index"]
            own = statistics.iloc[order.to_numpy()].reset_index(drop=True)
            # A remark or a row of totals belongs to no contrast.
            if len(tested := own.dropna(subset=["log2_fold_change", "p_value"])):
                filtered = _sign_of_filtering(tested, settings.filtered)
                if not block.adjusted:
                    own["fdr"] = _benjamini_hochberg(tested["p_value"])
                notes = (*directions, *block.notes(table), *_make_finite(own))
                contrast = f"{prefix} {name}".strip()
                contrasts.append(ResultTable(table.origin, contrast, features[order], own, filtered, notes))
    if not contrasts:
        raise InputError(f"{table.origin}: no named feature has a fold change and a p-value; export the table again.")
    return contrasts


def _with_seurats_clusters(table: Table) -> Table:
    """Seurat's FindAllMarkers stacks its clusters, and numbers each gene's repeats in the row names: TP53.1."""
    if not {"pct.1", "cluster", "gene"} <= set(table.header):
        return table
    kept = [position for position, heading in enumerate(table.header) if position or heading not in ("", "X")]
    header = ["contrast" if table.header[each] == "cluster" else table.header[each] for each in kept]
    return replace(table, header=header, cells=table.cells[:, kept])


def _with_cuffdiffs_contrasts(table: Table) -> tuple[Table, NDArray[np.int_] | int, list[str]]:
    """The table with a column of contrasts, the sign that makes each row's change the case's, and notes of that.

    Cuffdiff divides sample_2 by sample_1, whichever of them is the control.
    """
    if not {"sample_1", "sample_2", "status"} <= set(map(fold, table.header)):
        return table, 1, []
    pairs = list(
        zip(*(in_one_spelling(table.column(each)).fill_null("") for each in ("sample_1", "sample_2")), strict=True)
    )
    reversed_pairs = {pair for pair in set(pairs) if all(pair) and reference_of(pair) == pair[1]}
    compared = {pair: pair if pair in reversed_pairs else pair[::-1] for pair in sorted(set(pairs))}
    names = pl.Series([" vs ".join(compared[pair]) for pair in pairs])
    kept = [position for position, heading in enumerate(table.header) if fold(heading) not in ("sample_1", "sample_2")]
    notes = [
        f"A rise means more in '{case}' than in '{reference}'"
        + (", which reverses the file's signs." if pair in reversed_pairs else ".")
        for pair, (case, reference) in compared.items()
        if all(pair)
    ]
    header, cells = [*(table.header[each] for each in kept), "contrast"], table.cells[:, kept].hstack([names])
    signs = np.array([-1 if pair in reversed_pairs else 1 for pair in pairs])
    return replace(table, header=header, cells=cells), signs, notes


def _benjamini_hochberg(p_values: pd.Series[float]) -> pd.Series[float]:
    falling = p_values.sort_values(ascending=False)
    return (falling * len(falling) / np.arange(len(falling), 0, -1)).cummin()


def _make_finite(statistics: pd.DataFrame) -> list[str]:
    """A feature that one group lacks has an infinite change, which becomes the largest of the others."""
    changes = statistics["log2_fold_change"]
    if not (count := np.isinf(changes).sum()):
        return []
    largest = changes[np.isfinite(changes)].abs().max()
    statistics["log2_fold_change"] = changes.clip(-largest, largest).replace([np.inf, -np.inf], np.nan)
    return [f"Infinite log2 fold changes ({count:,}) were cut to the largest other one, {largest:.3g}."]


def _annotations(table: Table, blocks: list[list[int]], own: list[int]) -> Table:
    """The columns that may name one contrast's features. Tables pasted side by side each bring their own."""
    statistics = {position for block in blocks for position in block}
    others = [position for position in range(len(table.header)) if position not in statistics]
    start = max((max(block) for block in blocks if max(block) < min(own)), default=0)
    first = [position for position in others if position < min(statistics)]
    between = [position for position in others if start < position < min(own)]

    def lists_the_same(left: int, right: int) -> bool:
        ours, theirs = (table.cells.to_series(position).drop_nulls() for position in (left, right))
        is_text = bool(text_share(theirs.to_frame()).mean() == 1)
        if is_annotation_heading(table.header[right]) or table.header[left] == table.header[right]:
            return is_text or is_annotation_heading(table.header[right])
        return is_text and len(set(ours) & set(theirs)) > len(theirs) / 2

    if start and any(lists_the_same(left, right) for left in first for right in between):
        others = between
    elif len(blocks) > 1:
        others = first or others
    return Table(table.origin, [table.header[position] for position in others], table.cells[:, others])


def _features(annotations: Table, settings: Results) -> pl.DataFrame:
    filled = [cells.filter(~cells.str.to_lowercase().is_in(MISSING)) for cells in annotations.cells]
    if any(2 * cells.str.contains(_FRACTION).sum() < len(cells) for cells in filled):
        features = feature_columns(annotations, settings)
        if features[LABEL].count():
            return features
    empty = [heading for heading, cells in zip(annotations.header, filled, strict=True) if not len(cells)]
    cause = f"the column '{empty[0]}' is empty, so no feature has a name" if empty else "no column names the features"
    raise InputError(f"{annotations.origin}: {cause}; export the table again with its gene names or identifiers.")


def _sign_of_filtering(statistics: pd.DataFrame, stated: bool | None) -> str | None:
    """A whole table always has features that did not change, and changes in both directions."""
    if stated is not None:
        return "as the study file says" if stated else None
    changes = statistics["log2_fold_change"]
    if len(statistics) >= _ENOUGH_ROWS:
        if (largest := statistics["p_value"].max()) < 0.25:
            return f"no p-value is above {largest:.2g}"
        if (smallest := np.abs(changes).min()) > 0.2:
            return f"no log2 fold change is smaller than {smallest:.2g}"
    rising, falling = (changes > 0).sum(), (changes < 0).sum()
    if max(rising, falling) >= _ENOUGH_SIGNS and not min(rising, falling):
        return f"no feature {'falls' if rising else 'rises'}"
    return None
