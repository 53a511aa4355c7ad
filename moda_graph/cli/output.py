"""Tables on stdout."""

import json
import sys
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

_UNLIMITED = 100_000


def show(table: "pd.DataFrame", form: str) -> None:
    """Print for a person (`table`) or a program (`tsv`, `csv`, `json`)."""
    from moda_graph.workspace.delimited import to_text

    if form == "json":
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        click.echo(json.dumps(rows, indent=2, ensure_ascii=False, default=str))
    elif form == "table":
        _draw(table)
    else:
        click.echo(to_text(table, "\t" if form == "tsv" else ","), nl=False)


def _draw(table: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    cells = [[_for_reading(value) for value in column.tolist()] for _, column in table.items()]
    for (heading, dtype), texts in zip(table.dtypes.items(), cells, strict=True):
        # Only prose wraps: an identifier or a number split over two lines would be misread.
        is_prose = any(" " in text or len(text) > 40 for text in texts)
        drawn.add_column(
            Text(str(heading)),
            justify="right" if dtype.kind in "iuf" else "left",
            no_wrap=not is_prose,
            overflow="fold",
        )
    for row in zip(*cells, strict=True):
        drawn.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED)
    # A narrow terminal would squeeze columns out of sight; it is better that lines run over.
    least = sum(
        2 + max(len(str(column.header)), *(map(len, texts) if column.no_wrap else [14]), 0)
        for column, texts in zip(drawn.columns, cells, strict=True)
    )
    console.width = max(console.width, least)
    with console.capture() as capture:
        console.print(drawn)
    click.echo("\n".join(line.rstrip() for line in capture.get().splitlines()))


def _for_reading(value: Any) -> str:
    from moda_graph.workspace.delimited import as_words

    if isinstance(value, list):
        return ", ".join(map(_for_reading, value))
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_for_reading(each)}" for key, each in value.items())
    return f"{value:.4g}" if isinstance(value, float) and abs(value) < 1000 else as_words(value)
