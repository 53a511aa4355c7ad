"""The one reader of users' tables: delimited text or a workbook, as a grid of cells with no header assumed."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import polars as pl
import python_calamine

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.text import decode, read_bytes
from moda_loaders.unpacking import TooLarge, open_zip

MISSING = (
    *("", "na", "n/a", "nan", "null", "none", "#n/a", "-", ".", "'--", "nd", "n.d.", "bdl", "filtered", "no data"),
    *("<lod", "< lod", "<loq", "< loq", "<lloq", "< lloq"),
)
_LINES_SNIFFED = 60
_LINES_MEASURED = 300
_CHARACTERS_SNIFFED = 5000  # of each line
_COLUMNS_AT_ONCE = 200
_SPACED_CELL = r'"[^"\t]*"|(?<= )-?\d+,\d+(?=\s)|[^\s",;|]+'
_NUMBERS_IN_NOTES = 50
_ZIP = b"PK\x03\x04"
_WORKBOOK = (_ZIP, b"\xd0\xcf\x11\xe0")


@lru_cache(maxsize=1 << 16)
def fold(name: str) -> str:
    """A heading or label without its letter case, spacing and final full stop."""
    return re.sub(r"[\s_]+", "_", unicodedata.normalize("NFKC", name).strip().casefold().removesuffix("."))


def in_one_spelling(labels: pl.Series) -> pl.Series:
    """Labels that `fold` alike, all spelled as the first of them is."""
    first: dict[str, str] = {}
    distinct = labels.drop_nulls().unique(maintain_order=True)
    return labels.replace({label: first.setdefault(fold(label), label) for label in distinct})


@dataclass(frozen=True)
class Grid:
    """Cells as trimmed text, with null for an empty one. Empty rows and columns are gone."""

    origin: str
    cells: pl.DataFrame
    separator: str = "\t"

    def with_cells(self, cells: Iterable[pl.Series]) -> Grid:
        return grid_of(self.origin, cells, self.separator)

    def turned(self) -> Grid:
        """Rows for columns."""
        # Faster than `transpose`, which copies every text.
        cells, height = pl.concat(self.cells.get_columns(), rechunk=True), self.cells.height
        rows = [cells.gather_every(height, row).alias(str(row)) for row in range(height)]
        return Grid(self.origin, pl.DataFrame(rows), self.separator)


def grid_of(origin: str, columns: Iterable[pl.Series], separator: str = "\t") -> Grid:
    """A grid of these columns of text."""
    filled = [column for column in columns if column.null_count() < len(column)]
    cells = pl.DataFrame([column.alias(str(position)) for position, column in enumerate(filled)])
    if cells.width and cells.to_series(0).has_nulls():
        cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
    if cells.height < 2:
        raise InputError(f"{origin}: it has no rows; give a table with a header and at least one row.")
    return Grid(origin, cells, separator)


def read_grid(path: Path, expected: Collection[str] = (), sheet: str | None = None, *, of_values: bool = False) -> Grid:
    """Read a file, compressed or not. `expected` headings help to settle the separator, and the sheet.

    Where a table `of_values` is wanted, sheets of notes and flags are passed over.
    """
    content = read_bytes(path)
    if content.startswith(_WORKBOOK):
        return _read_workbook(content, path, expected, sheet, of_values)
    text = decode(content, path)
    del content
    return parse_grid(text, str(path), expected)


def parse_grid(text: str, origin: str, expected: Collection[str] = (), separator: str | None = None) -> Grid:
    """Parse delimited text."""
    every_line = (found[0] for found in re.finditer(".+\n?", text))
    lines = list(islice((line for line in every_line if line.strip(" \t\n,;")), _LINES_MEASURED))
    if not lines:
        return grid_of(origin, [])
    if re.match(r"\s*<(!doctype|html)", lines[0], re.IGNORECASE):
        raise InputError(f"{origin}: this is a web page, not a table; download the table itself.")
    try:
        wanted = {fold(name) for name in expected}
        separator = separator or _separator(lines, wanted)
        widths = _widths(lines, separator)
        # R writes no heading over the row names, so its header is one cell short.
        usual = Counter(widths[1:] or widths).most_common(1)[0][0]
        first = next(row for row, width in enumerate(widths) if width >= usual - 1)
        if widths[first] == usual - 1 > 1 or (
            widths[first] == 1 == usual - 1 and fold(lines[first].strip('"\n')) in wanted
        ):
            text = text.replace(lines[first], separator + lines[first], 1)
        ruler = separator * max(widths) + "\n"
        cells = pl.read_csv((ruler + text).encode(), has_header=False, separator=separator, infer_schema=False)
    except (pl.exceptions.PolarsError, csv.Error) as error:
        raise InputError(
            f"{origin}: a row has too many cells or an unclosed quote ({str(error).splitlines()[0][:120]}); "
            "save the table again from a spreadsheet."
        ) from error
    columns = cells.slice(1).get_columns()
    del cells
    if not text.isascii() or any(mark in text for mark in {" ", "\t", '""'} - {separator}):
        # A few columns at a time, so that a large table is never held twice.
        for first in range(0, len(columns), _COLUMNS_AT_ONCE):
            part = slice(first, first + _COLUMNS_AT_ONCE)
            columns[part] = _trimmed(columns[part])
    return grid_of(origin, columns, separator)


def _widths(lines: list[str], separator: str) -> list[int]:
    if any('"' in line for line in lines):
        return list(map(len, csv.reader(lines, delimiter=separator)))
    return [line.count(separator) + 1 for line in lines]


def _trimmed(columns: list[pl.Series]) -> list[pl.Series]:
    """As one long column, since each operation costs as much as a thousand cells do."""
    cells, height = pl.concat(columns, rechunk=True).str.strip_chars().replace("", None), len(columns[0])
    return [cells.slice(position * height, height) for position in range(len(columns))]


def _separator(lines: list[str], expected: set[str]) -> str:
    if " " in lines[-1] and _is_spaced(lines[:_LINES_SNIFFED], expected):
        return " "
    starts = [line[:_CHARACTERS_SNIFFED].rstrip("\n") + "\n" for line in lines[:_LINES_SNIFFED]]
    # Cells may hold other separators (lists of synonyms, decimal commas); a known heading settles which is meant.
    hits = {
        mark: max(len(expected.intersection(map(fold, next(csv.reader([line], delimiter=mark))))) for line in starts)
        for mark in "\t,;|"
    }
    candidates = [mark for mark, count in hits.items() if count == max(hits.values())]
    if len(candidates) == 1 or (candidates[0] == "\t" and sum("\t" in line for line in lines) > len(lines) / 2):
        return candidates[0]
    used = [mark for mark in candidates if any(mark in line for line in starts)]
    if len(used) == 1 and all(used[0] in line for line in starts):
        return used[0]
    import clevercsv  # slow to import, and most tables have one separator only

    dialect = clevercsv.Detector().detect("".join(starts), delimiters=candidates)
    return dialect.delimiter if dialect and dialect.delimiter else "\t"


def _is_spaced(lines: list[str], expected: set[str]) -> bool:
    """R's write.table separates cells by spaces. A list of names with spaces in them is not such a table."""
    rows: list[list[str]] = []
    for line in lines:
        cells = re.findall(_SPACED_CELL, line)
        if " ".join(cells) != line.strip():
            # A title may stand above the table.
            if rows or len(lines) - lines.index(line) < len(lines) / 2:
                return False
            continue
        rows.append(cells)
    widths = Counter(map(len, rows))
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    if width < 2 or count < max(2, len(lines) - 3, len(lines) / 2):
        return False
    is_quoted = any(cell.startswith('"') for cell in rows[-1])
    is_numbers = width > 2 and all(re.fullmatch(r"-?\d[\d.,e+-]*|NA", cell) for cell in rows[-1][-2:])
    return is_quoted or is_numbers or len((expected | {"sample", "group"}).intersection(map(fold, rows[0]))) > 1


def _read_workbook(content: bytes, path: Path, expected: Collection[str], sheet: str | None, of_values: bool) -> Grid:
    try:
        if content.startswith(_ZIP):
            open_zip(io.BytesIO(content), path)
        workbook = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = [name for name in workbook.sheet_names if sheet is None or fold(name) == fold(sheet)]
        sheets = {
            name: rows
            for name in names
            if (rows := workbook.get_sheet_by_name(name, load_merged_cells=False).to_python())
        }
    except (python_calamine.CalamineError, BadZipFile, TooLarge) as error:
        raise InputError(
            f"{path}: not a workbook that can be read ({error}); unpack it, or save it again as .xlsx."
        ) from error
    if not sheets:
        raise InputError(
            f"{path}: there is no sheet '{sheet or ''}' with cells; {suggest(sheet or '', workbook.sheet_names)}"
        )
    grids = {
        name: [[_cell(value) for value in column] for column in zip(*rows, strict=True)]
        for name, rows in sheets.items()
    }
    wanted = {fold(name) for name in expected}
    hits = {
        name: len(
            wanted
            & {
                fold(cell)
                for position, column in enumerate(columns)
                for cell in (column if position < 5 else column[:_LINES_SNIFFED])
                if cell
            }
        )
        for name, columns in grids.items()
    }
    fitting = [name for name, count in hits.items() if count == max(hits.values())]
    if of_values and len(fitting) > 1:
        kinds = {name: len({cell for row in sheets[name] for cell in row if type(cell) is float}) for name in fitting}
        fitting = [name for name in fitting if kinds[name] >= min(_NUMBERS_IN_NOTES, max(kinds.values()) / 10)]
    if len(fitting) > 1:
        raise InputError(
            f"{path}: the sheets {some_of(fitting, 8)} could each be meant; name one with `sheet` in the study file, "
            "or with --sheet for `moda init`."
        )
    origin = f"{path} (sheet '{fitting[0]}')" if len(workbook.sheet_names) > 1 else str(path)
    return grid_of(origin, (pl.Series(column, dtype=pl.String) for column in grids[fitting[0]]))


def _cell(value: object) -> str | None:
    """A workbook keeps every number as a float, identifiers included."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip() or None
