"""Several contrasts in one table of results, one under another."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moda_loaders.errors import InputError
from moda_loaders.grid import fold
from moda_loaders.omics.annotations import is_annotation_heading
from moda_loaders.omics.layout import text_share
from moda_loaders.table import Table

_CONTRAST_HEADING = re.compile(r"contrasts?(_?(name|id))?|comparisons?(_?(name|id))?|coef(ficient)?")
_VERSUS = r"(?i)[\W_](vs|versus)[\W_]"
_MOST_CONTRASTS = 50
_ROWS_SAMPLED = 200
_SHARED = 0.8
_EXPLAINED = 0.95


def without_groupings(annotations: Table) -> Table:
    """Without the columns that sort the rows into a few kinds, which may stand first and yet name no feature."""
    is_text = [text_share(cells.head(_ROWS_SAMPLED).to_frame()).mean() == 1 for cells in annotations.cells]
    levels = [cells.n_unique() for cells in annotations.cells]
    naming = [text or is_annotation_heading(each) for text, each in zip(is_text, annotations.header, strict=True)]
    most = max((count for count, may_name in zip(levels, naming, strict=True) if may_name), default=0)

    def is_grouping(position: int) -> bool:
        heading, cells = annotations.header[position], annotations.cells.to_series(position)
        is_few = levels[position] < min(most, _MOST_CONTRASTS) and 3 * levels[position] <= cells.count()
        return _names_contrasts(heading, cells) or (is_few and not is_annotation_heading(heading))

    kept = [position for position in range(len(levels)) if not is_grouping(position)]
    return Table(annotations.origin, [annotations.header[each] for each in kept], annotations.cells[:, kept])


def _names_contrasts(heading: str, cells: pl.Series) -> bool:
    return bool(_CONTRAST_HEADING.fullmatch(fold(heading)) or 2 * cells.str.contains(_VERSUS).sum() > len(cells))


def stacked(annotations: Table, labels: pl.Series, changes: NDArray[np.float64], column: str | None) -> list[str]:
    """Each row's contrast, or an empty text throughout if there is only one. `column` is the study file's word."""
    if column is not None:
        columns = [annotations.column(column)] if column else []
    else:
        columns = [
            cells
            for heading, cells in zip(annotations.header, annotations.cells, strict=True)
            if 1 < cells.drop_nulls().n_unique() <= len(cells) / 2
            and _tells_contrasts_apart(heading, cells, labels, changes)
        ]
        if not columns:
            _require_one_contrast(annotations, labels, changes)
    return _names(columns, len(labels))


def _names(columns: Sequence[pl.Series], rows: int) -> list[str]:
    """Of the columns, those that split the rows further are joined: a cell type and a treatment, say."""
    names = pl.Series([""] * rows)
    for cells in columns:
        joined = (names + " " + cells.fill_null("(none)")).str.strip_chars()
        if joined.n_unique() > names.n_unique():
            names = joined
    return names.to_list()


def _tells_contrasts_apart(heading: str, cells: pl.Series, labels: pl.Series, changes: NDArray[np.float64]) -> bool:
    if _names_contrasts(heading, cells):
        return True
    rows = pl.DataFrame({"label": labels, "level": cells, "rises": changes > 0}).drop_nulls()
    repeats = rows.height - rows["label"].n_unique()
    # A column of "up" and "down" also splits a gene's probes, but it only repeats the sign of the change.
    one_way = rows.group_by("level").agg(pl.col("rises").n_unique() == 1)["rises"]
    if repeats < 2 or rows.height < _SHARED * labels.count() or one_way.sum() >= 2:
        return False
    distinct = rows.unique(["label", "level"])
    explained = (distinct.height - rows["label"].n_unique()) / repeats
    shared = distinct["label"].is_duplicated().sum() / distinct.height
    # Whole tables share most of their features. Filtered ones share fewer, but none has a feature twice.
    return shared >= _SHARED or (explained >= _EXPLAINED and repeats >= max(3, rows.height / 20))


def _require_one_contrast(annotations: Table, labels: pl.Series, changes: NDArray[np.float64]) -> None:
    rows = pl.DataFrame({"label": labels, "change": changes}).drop_nulls("label").unique()
    copies = rows["label"].value_counts()["count"]
    if len(copies) > 2 and (usual := copies.mode().max()) != 1 and (copies == usual).sum() >= _SHARED * len(copies):
        raise InputError(
            f"{annotations.origin}: nearly every feature has {usual!s} rows with different results, as if "
            "contrasts were stacked, but no column tells them apart. Add a column headed 'contrast'; or, if this is "
            'one contrast, set contrast_column = "".'
        )
