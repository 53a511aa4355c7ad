"""A grid with its header found, and its cells as numbers."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moda_loaders.errors import InputError, suggest
from moda_loaders.grid import MISSING, Grid, fold, read_grid

_ROWS_TO_FIND_HEADER = 60
_CELLS_GLANCED_AT = 1000
_MANY_CELLS = 100_000
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+$"


@dataclass(frozen=True)
class Table:
    """A table's cells as trimmed text, with null for an empty cell."""

    origin: str
    header: list[str]
    cells: pl.DataFrame
    separator: str = "\t"

    def find(self, name: str) -> int | None:
        """The position of the column with this heading, in any letter case."""
        exact = [position for position, heading in enumerate(self.header) if heading == name]
        found = exact or [position for position, heading in enumerate(self.header) if fold(heading) == fold(name)]
        if len(found) > 1:
            raise InputError(f"{self.origin}: {len(found)} columns are headed '{name}'; rename or remove all but one.")
        return found[0] if found else None

    def position(self, name: str) -> int:
        """As `find`, for a column that must be there."""
        position = self.find(name)
        if position is None:
            raise InputError(f"{self.origin}: there is no column '{name}'; {suggest(name, self.header)}")
        return position

    def column(self, name: str) -> pl.Series:
        """The column with this heading."""
        return self.cells.to_series(self.position(name)).alias(name)

    def numbers(self, positions: Sequence[int], decimal: str | None = None) -> NDArray[np.float64]:
        """These columns as a matrix, with NaN for missing values. One `decimal` mark holds for all of them, and
        unless it is given, the numbers must show which."""
        columns = [self.cells.to_series(position).alias(str(number)) for number, position in enumerate(positions)]
        written, plain = pl.concat(columns), pl.DataFrame(columns).cast(pl.Float64, strict=False)
        unread = [cells.filter(read.is_null()) for cells, read in zip(columns, plain, strict=True) if read.null_count()]
        if self.separator != ";" and not decimal and all(map(_are_missing, unread)):
            matrix = plain.to_numpy(writable=True)
            if not np.isinf(matrix).any() and (_are_many_and_whole(matrix) or not _dots_may_group(written)):
                return matrix
        text = written.set(written.str.to_lowercase().is_in(MISSING).fill_null(False), None)
        values = self._with_decimal_point(text, decimal).cast(pl.Float64, strict=False)
        if len(wrong := (values.is_infinite().fill_null(True) & text.is_not_null()).arg_true()):
            column, row = divmod(wrong[0], self.cells.height)
            raise InputError(
                f"{self.origin}: '{written[wrong[0]]}' in column '{self.header[positions[column]]}', row "
                f"'{self.cells[row, 0]}', is not a finite number; correct it, or leave the cell empty."
            )
        return values.to_numpy(writable=True).reshape(len(positions), self.cells.height).T

    def _with_decimal_point(self, text: pl.Series, stated: str | None) -> pl.Series:
        text = text.str.replace_all("[\u00a0\u202f ']", "").str.replace("\u2212", "-")
        marked = {mark: text.filter(text.str.contains(mark, literal=True)) for mark in ".,"}
        # A mark is the decimal one if it ever comes last in a number without grouping thousands.
        decimal = [
            mark
            for mark, cells in marked.items()
            if (
                cells.str.contains(rf"\{mark}\d+([eE].*)?$") & ~cells.str.contains(_GROUPED.format(mark=rf"\{mark}"))
            ).any()
        ]
        if stated:
            decimal = sorted({stated, *decimal})
        dots_are_doubtful = self.separator == ";" or _dots_may_group(text)
        doubtful = pl.concat([marked[","], marked["."]] if dots_are_doubtful else [marked[","]])
        doubtful = doubtful.filter(doubtful.str.contains(r"^[+-]?[\d.,]+$"))
        point = decimal[0] if decimal else "."
        grouping = "," if point == "." else "."
        stray = marked[grouping].filter(marked[grouping].str.contains(rf"\d\{grouping}(\d{{1,2}}|\d{{4,}})(\D|$)"))
        if stated and not len(marked[stated]) and len(decimal) + bool(len(stray)) > 1:
            other = marked["," if stated == "." else "."]
            raise InputError(
                f"{self.origin}: `decimal` is '{stated}', but the other mark does not always group thousands, in "
                f"numbers such as '{other[0]}'; correct or remove the setting."
            )
        if len(decimal) == 2 or (decimal and len(stray)):
            raise InputError(
                f"{self.origin}: numbers are written both with a decimal point ('{marked['.'][0]}') and with a "
                f"decimal comma ('{marked[','][0]}'); use one of the two throughout."
            )
        if not decimal and len(doubtful):
            raise InputError(
                f"{self.origin}: '{doubtful[0]}' could be a decimal or a number of thousands; save the table as "
                "comma- or tab-separated text with decimal points and no thousands separators. For an omic, you can "
                'instead state the decimal mark: decimal = "," if 1.032 is 1032, or decimal = "." if 1,032 is.'
            )
        return text.str.replace_all(grouping, "", literal=True).str.replace(point, ".", literal=True)


def _are_missing(cells: pl.Series) -> bool:
    return cells.unique().str.to_lowercase().is_in(MISSING).all()


def _are_many_and_whole(matrix: NDArray[np.float64]) -> bool:
    """Among so many numbers, dots for thousands would leave some with a fraction."""
    return matrix.size > _MANY_CELLS and not any((np.floor(column) < column).any() for column in matrix.T)


def _dots_may_group(text: pl.Series) -> bool:
    """Whether every dot is followed by three digits while other numbers are whole, as in 968 and 1.032.

    True decimals are either all padded to one length, or of every length.
    """
    for cells in (text.head(_CELLS_GLANCED_AT), text):
        dotted = cells.filter(cells.str.contains(".", literal=True) & cells.str.contains(r"\d"))
        if not dotted.str.contains(_GROUPED.format(mark=r"\.")).all():
            return False
    return len(dotted) > 0 and text.str.contains(r"^[+-]?[1-9]\d+$|\..*\.\d").any()


def read_table(path: Path, expected: Collection[str] = ()) -> Table:
    """Read a file; see `find_table`."""
    return find_table(read_grid(path, expected), expected)


def find_table(grid: Grid, expected: Collection[str] = ()) -> Table:
    """The header is the first row with the most of the `expected` headings, or else the first as wide as the table.

    Titles above it and repeats of it are dropped.
    """
    origin, cells, separator, wanted = grid.origin, grid.cells, grid.separator, set(map(fold, expected))
    top = [[cell or "" for cell in row] for row in cells.head(_ROWS_TO_FIND_HEADER).rows()]
    hits = [len({fold(cell) for cell in row} & wanted) for row in top]
    filled = [sum(map(bool, row)) for row in top]
    usual = Counter(filled).most_common(1)[0][0]
    start = (
        hits.index(max(hits))
        if any(hits)
        else next(i for i, n in enumerate(filled) if n >= max(usual - 1, min(usual, 2)))
    )
    header = top[start]
    body = cells.slice(start + 1)
    body = body.filter(
        ~pl.all_horizontal(pl.col(c).fill_null("") == h for c, h in zip(body.columns, header, strict=True))
    )
    used = [i for i, column in enumerate(body.iter_columns()) if header[i] or column.null_count() < body.height]
    header, body = [header[i] for i in used], body[:, used]
    if body.is_empty():
        raise InputError(f"{origin}: it has a header but no rows; give a table with at least one row.")
    if not header[-1] and body.to_series(-1).null_count() > body.height / 2:
        row = body.filter(pl.nth(-1).is_not_null()).item(0, 0)
        raise InputError(
            f"{origin}: row '{row}' has more cells than the header; give every column a heading, and put quotes "
            "around text that holds the separator."
        )
    return Table(origin, header, body, separator)
