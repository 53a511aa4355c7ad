"""An Excel file in which text is never a formula, a link or a date.

XlsxWriter makes the workbook with its headings. It takes seconds for a million cells, so Polars writes the rows below
them, as the SpreadsheetML of ECMA-376.
"""

import io
import re
import zipfile
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_range

from moda_graph.views.export.markup import NOT_IN_XML, escaped, joined

_ROWS_PER_SHEET = 1_000_000
_LONGEST_TEXT = 32_767  # that a cell holds
_END_OF_ROWS = b"</sheetData>"


def xlsx(summary: list[str], tables: dict[str, pl.DataFrame]) -> bytes:
    """A sheet of the summary's lines, and one for each table. A table too long for one goes on in further sheets."""
    sheets = {
        title if number == 1 else f"{title} {number}": table.slice(start, _ROWS_PER_SHEET)
        for title, table in tables.items()
        for number, start in enumerate(range(0, max(len(table), 1), _ROWS_PER_SHEET), 1)
    }
    by_file = {f"xl/worksheets/sheet{number}.xml": table for number, table in enumerate(sheets.values(), 2)}
    with (
        zipfile.ZipFile(_without_rows(summary, sheets)) as outline,
        zipfile.ZipFile(content := io.BytesIO(), "w") as book,
    ):
        for file in outline.infolist():
            part = outline.read(file)
            if file.filename in by_file:
                part = _with_rows(part, by_file[file.filename])
            book.writestr(file, part, zipfile.ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()


def _without_rows(summary: list[str], sheets: dict[str, pl.DataFrame]) -> io.BytesIO:
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        bold, sheet = book.add_format({"bold": True}), book.add_worksheet("Summary")
        sheet.set_column(0, 0, 130, book.add_format({"text_wrap": True, "valign": "top"}))
        sheet.freeze_panes(1, 0)
        sheet.write_string(0, 0, "Summary", bold)
        for row, line in enumerate(summary, 1):
            if line.startswith("<r>"):
                # XlsxWriter would take this for its own markup.
                sheet.write_rich_string(row, 0, line[0], line[1], line[2:])
            elif line:
                sheet.write_string(row, 0, line)
        for title, table in sheets.items():
            _add_headings(book.add_worksheet(title), table, bold)
    return content


def _add_headings(sheet: Any, table: pl.DataFrame, bold: Any) -> None:
    for column, (name, values) in enumerate(table.head(50).to_dict(as_series=False).items()):
        if name.startswith("<r>"):
            sheet.write_rich_string(0, column, bold, name[0], bold, name[1], bold, name[2:])
        else:
            sheet.write_string(0, column, name, bold)
        widest = max(len(name) + 3, 9, *(len(each) for each in values if isinstance(each, str)))
        sheet.set_column(column, column, min(widest + 1, 45))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.width - 1)


def _with_rows(sheet: bytes, table: pl.DataFrame) -> bytes:
    # By position, since Polars reads some names as patterns.
    table = table.rename({name: xl_col_to_name(number) for number, name in enumerate(table.columns)})
    cells = [_cell(column) for column in table.iter_columns()]
    numbered = table.with_row_index("row", offset=2).cast({"row": pl.String})
    rows = joined(numbered, [pl.format('<row r="{}">', "row"), *cells, pl.lit("</row>")])
    extent = f'<dimension ref="{xl_range(0, 0, len(table), table.width - 1)}"/>'
    start, end = re.sub(rb"<dimension [^>]*>", extent.encode(), sheet).split(_END_OF_ROWS)
    return b"".join([start, rows, _END_OF_ROWS, end])


def _cell(column: pl.Series) -> pl.Expr:
    """Null where the cell is empty."""

    def cell(rest: str, value: pl.Expr) -> pl.Expr:
        return pl.format(f'<c r="{column.name}{{}}"{rest}</c>', "row", value)

    value, text = pl.col(column.name), ' t="inlineStr"><is><t xml:space="preserve">{}</t></is>'
    if column.dtype == pl.Boolean:
        return cell(' t="b"><v>{}</v>', value.cast(pl.UInt8))
    if column.dtype.is_numeric():
        number = cell("><v>{}</v>", value)
        if column.is_finite().all():
            return number
        # Excel has no infinity.
        return pl.when(value.is_finite()).then(number).otherwise(cell(text, value))
    return cell(text, _excel_text(value))


def _excel_text(text: pl.Expr) -> pl.Expr:
    """Excel writes what XML cannot hold as `_x0001_`, so text that looks like that is escaped too."""
    literal = text.replace("", None).str.head(_LONGEST_TEXT).str.replace_all("_x[0-9a-fA-F]{4}", "_x005F${0}")
    return escaped(literal.str.replace_many(NOT_IN_XML, [f"_x{ord(each):04X}_" for each in NOT_IN_XML]))
