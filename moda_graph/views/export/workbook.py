"""A run's tables as an Excel workbook, in which text is never a formula, a link or a date."""

import io
import math
from typing import Any

import pandas as pd
import xlsxwriter

from moda_graph.results import catalogue
from moda_graph.views import listings, wording
from moda_graph.views.methods import Methods
from moda_graph.views.results import Results
from moda_graph.workspace.delimited import as_words

_ROWS_PER_SHEET = 1_000_000


def workbook(results: Results) -> bytes:
    """A sheet for each table that the run has, after one that says how far to trust them."""
    record, scores = results.record, results.table("scores")
    lines = [*wording.summary(record).splitlines(), "", *str(Methods(results.files)).splitlines()]
    sheets = {"Summary": pd.DataFrame({"Summary": lines}), "Hubs": listings.hubs(scores)}
    sheets["Untested candidates"] = listings.candidates(scores, results.table("communities"))
    sheets["Self-check"] = wording.skill_table(record)
    for declared in catalogue.tables():
        if declared.sheet and results.files.has_table(name := declared.name.rstrip("*")):
            sheets[declared.sheet] = results.table(name)
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        for title, table in sheets.items():
            for number, start in enumerate(range(0, max(len(table), 1), _ROWS_PER_SHEET), 1):
                _add_sheet(book, title if number == 1 else f"{title} {number}", table[start : start + _ROWS_PER_SHEET])
    return content.getvalue()


def _add_sheet(book: Any, title: str, table: pd.DataFrame) -> None:
    sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
    for column, (name, values) in enumerate(table.items()):
        sheet.write_string(0, column, name, bold)
        widest = max(
            len(str(name)) + 3, *(len(as_words(each)) for each in values[:50] if not isinstance(each, float)), 9
        )
        sheet.set_column(column, column, min(widest + 1, 45))
        for row, value in enumerate(values.tolist(), 1):
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, int | float) and math.isfinite(value):
                sheet.write_number(row, column, value)
            elif (text := as_words(value)).startswith("<r>"):
                # XlsxWriter would take this for its own markup.
                sheet.write_rich_string(row, column, text[0], text[1], text[2:])
            elif text:
                sheet.write_string(row, column, text)
    sheet.freeze_panes(1, 0)
    if title == "Summary":
        sheet.set_column(0, 0, 130, book.add_format({"text_wrap": True, "valign": "top"}))
    else:
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
