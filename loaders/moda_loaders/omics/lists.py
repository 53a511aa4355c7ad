"""A plain or ranked list of molecules, with any directions."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import fold
from moda_loaders.omics.annotations import LABEL, feature_columns, is_annotation_heading
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.layout import text_share
from moda_loaders.omics.study_file import Identifiers, MoleculeList
from moda_loaders.table import Table
from moda_loaders.text import read_text

_UP = r"(?i)^(\+|up([\W_]?regulated)?|increased?|higher|induced)$"
_DOWN = r"(?i)^(-|down([\W_]?regulated)?|decreased?|lower|repressed|reduced)$"
_SMALLER_IS_BETTER = re.compile(r"(adj[\W_]?|raw_?)?[pq]([\W_]*(val(ue)?|adj(ust(ed)?)?))*s?|fdr|rank(ing)?|position")
_SIGNED = re.compile(r".*(log.*(fc|fold|ratio|change)|lfc).*|t|z|stat(istic)?|direction|sign")
_RATIO = re.compile(r".*(fc|fold[\W_]?change|ratio)")
_ROWS_SAMPLED = 200
_SEPARATORS, _MOSTLY = ("\t", ",", ";", r"\|"), 0.65
# A whole number is a score only after a single word, since it may end a name, as in "vitamin K 2".
_SCORE_AFTER_SPACE = r"(?i) [+-]?\d*\.\d+(e[+-]?\d+)?$|^\S+ +[+-]?\d+(e[+-]?\d+)?$"


@dataclass(frozen=True)
class Entries:
    """A row of `features` for each."""

    origin: str
    features: pl.DataFrame
    signs: NDArray[np.float64] | None  # 1, -1, or 0 for a score of zero
    strengths: NDArray[np.float64] | None  # larger is stronger


def read_list(settings: MoleculeList, role: str) -> Entries:
    """One file, or one of rising and one of falling molecules."""
    parts = [_read(source, role, settings, str(key).lower()) for key, source in settings.file.items()]
    features = pl.concat((part.features for part in parts), how="diagonal")
    order = features[LABEL].arg_sort().to_numpy()

    def joined(arrays: list[NDArray[np.float64] | None]) -> NDArray[np.float64] | None:
        known = [each for each in arrays if each is not None]
        return np.concatenate(known)[order] if len(known) == len(arrays) else None

    signs, strengths = joined([part.signs for part in parts]), joined([part.strengths for part in parts])
    return Entries(", ".join(part.origin for part in parts), features[order], signs, strengths)


def read_background(source: Any, role: str, settings: Identifiers) -> Entries:
    """The features of a list, or of the matrix that the list came from."""
    table = _open(source, role, None)
    is_number = _are_numbers(table)
    names = [position for position in range(len(table.header)) if not position or not is_number[position]]
    own = settings.model_copy(update={"features": settings.features if settings.features in table.header else None})
    return Entries(table.origin, feature_columns(_only(table, names), own).drop_nulls(LABEL), None, None)


def _read(source: Any, role: str, settings: MoleculeList, key: str) -> Entries:
    table = _open(source, role, settings.sheet)
    ways = next((each for each in map(_directions, table.cells[:, 1:]) if each is not None), None)
    score = _score_column(table, settings)
    names = [position for position in range(len(table.header)) if position != score]
    features, signs, strengths = feature_columns(_only(table, names), settings), None, None
    if score is not None:
        signs, strengths = _scores(table, score)
    elif settings.ranked:
        strengths = -np.arange(features.height, dtype=float)
    if key in ("up", "down"):
        ways = np.full(features.height, 1.0 if key == "up" else -1.0)
    signs = signs if ways is None else ways
    kept = features[LABEL].is_not_null().to_numpy() & np.all(
        [~np.isnan(each) for each in (signs, strengths) if each is not None], axis=0
    )
    if not kept.any():
        raise InputError(f"{table.origin}: it lists no molecule; give one on each line.")
    signs, strengths = (None if each is None else each[kept] for each in (signs, strengths))
    return Entries(table.origin, features.filter(kept), signs, strengths)


def _open(source: Any, role: str, sheet: str | None) -> Table:
    """A list needs no header."""
    table = _as_lines(source) or open_table(source, role, (), sheet)
    first = pl.DataFrame([[cell or None for cell in table.header]], table.cells.schema, orient="row")
    has_header = any(
        is_annotation_heading(heading)
        or not heading
        or (is_number and text_share(first[:, [position]])[0] == 1)
        or (
            position
            and _directions(table.cells.to_series(position)) is not None
            and _directions(first.to_series(position)) is None
        )
        for position, (heading, is_number) in enumerate(zip(table.header, _are_numbers(table), strict=True))
    )
    return (
        table
        if has_header
        else Table(table.origin, [""] * first.width, pl.concat([first, table.cells]), table.separator)
    )


def _as_lines(source: Any) -> Table | None:
    """A text file in which hardly any line has cells is one column, whatever commas its chemical names hold."""
    if not isinstance(source, Path) or source.suffix.lower().startswith((".xls", ".ods", ".h5ad")):
        return None
    lines = [line.strip() for line in read_text(source).splitlines() if line.strip(" \t,;")]
    if len(lines) == 1:
        lines = re.split(r"\s*[\t;]\s*|,\s+|,(?=[A-MO-Za-z])", lines[0])
    if len(lines) < 2 or any(_most_hold(mark, lines) for mark in _SEPARATORS):
        return None
    if _most_hold(_SCORE_AFTER_SPACE, lines):
        # Names hold spaces too, so only the last one parts cells; a table of several numbers is for the table reader.
        if _most_hold(_SCORE_AFTER_SPACE, [line.rpartition(" ")[0].rstrip() for line in lines]):
            return None
        rows = [line.rsplit(maxsplit=1) if " " in line else [line, ""] for line in lines]
    else:
        rows = [[line] for line in lines]
    first, *others = ([cell.strip('"') for cell in row] for row in rows)
    cells = pl.DataFrame(others, [str(number) for number in range(len(first))], orient="row")
    return Table(str(source), first, cells.select(pl.all().replace("", None)))


def _most_hold(pattern: str, lines: list[str]) -> bool:
    return sum(bool(re.search(pattern, each)) for each in lines) > _MOSTLY * len(lines)


def _only(table: Table, positions: list[int]) -> Table:
    return Table(table.origin, [table.header[each] for each in positions], table.cells[:, positions])


def _are_numbers(table: Table) -> list[bool]:
    shares = (text_share(cells.drop_nulls().head(_ROWS_SAMPLED).to_frame()).drop_nulls() for cells in table.cells)
    return [bool(len(each)) and 2 * each.sum() < len(each) for each in shares]


def _directions(cells: pl.Series) -> NDArray[np.float64] | None:
    """Of a column of words such as up and down. Its other rows, such as `ns`, are not on the list."""
    rises, falls = (cells.str.contains(words).fill_null(False).to_numpy() for words in (_UP, _DOWN))
    if not (rises | falls).any() or cells.filter(~(rises | falls)).drop_nulls().n_unique() > 2:
        return None
    if not cells.filter(rises | falls).str.contains("[A-Za-z]").all():
        return None
    return np.select([rises, falls], [1.0, -1.0], np.nan)


def _score_column(table: Table, settings: MoleculeList) -> int | None:
    if settings.score is not None:
        return table.position(settings.score) if settings.score else None
    is_number = _are_numbers(table)
    # The first column names the molecules or counts the rows, unless its heading says that it ranks them.
    found = [
        position
        for position, heading in enumerate(table.header)
        if is_number[position]
        and not is_annotation_heading(heading)
        and (position or any(each.fullmatch(fold(heading)) for each in (_SMALLER_IS_BETTER, _SIGNED, _RATIO)))
    ]
    if len(found) > 1:
        raise InputError(
            f"{table.origin}: several columns could rank the list ({some_of(table.header[each] for each in found)}); "
            'name one as `score`, or set score = "". A table with fold changes and p-values belongs under [results].'
        )
    return found[0] if found else None


def _scores(table: Table, position: int) -> tuple[NDArray[np.float64] | None, NDArray[np.float64]]:
    """Signs, if the column has any, and strengths."""
    heading, values = fold(table.header[position]), table.numbers([position])[:, 0]
    if _SMALLER_IS_BETTER.fullmatch(heading):
        return None, -values
    if (values < 0).any() or _SIGNED.fullmatch(heading):
        return np.sign(values), np.abs(values)
    if _RATIO.fullmatch(heading):
        return np.sign(values - 1), np.abs(np.log(values.clip(1e-300)))
    return None, values
