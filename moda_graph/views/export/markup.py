"""Tables as XML or JSON text, a column at a time."""

import io

import polars as pl

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
NOT_IN_XML = [chr(code) for code in (*range(32), 0xFFFE, 0xFFFF) if chr(code) not in _ENTITIES]


def escaped(text: pl.Expr) -> pl.Expr:
    """Fit for an element or an attribute. A character that XML cannot hold becomes a space."""
    replacements = _ENTITIES | dict.fromkeys(NOT_IN_XML, " ")
    return text.str.replace_many(list(replacements), list(replacements.values()))


def joined(rows: pl.DataFrame, parts: list[pl.Expr], separator: str = "\n") -> bytes:
    """Each row's parts, of which the missing are left out, and then all rows."""
    lines = rows.lazy().select(pl.concat_str(parts, ignore_nulls=True))
    lines.sink_csv(content := io.BytesIO(), include_header=False, quote_style="never", line_terminator=separator)
    return content.getvalue().removesuffix(separator.encode())
