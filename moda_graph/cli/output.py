"""Tables on stdout."""

import json
import shutil
import sys
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

_UNLIMITED = 100_000
BRIEF_WIDTH = 100
# The columns that may be cut short, with their shares of the room that the others leave.
_SHARE_OF_ROOM = {"name": 3, "community": 3, "leading": 2, "molecule": 2, "contrast": 2, "signature": 2, "targets": 2}
_SHARE_OF_ROOM |= {"drug": 3, "action": 1}
_NARROWEST = 12


def show(table: pd.DataFrame, form: str) -> None:
    """Print for a person (`table`) or a program (`tsv`, `csv`, `json`)."""
    from moda_graph.workspace.delimited import to_text

    if form == "json":
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        click.echo(json.dumps(rows, indent=2, ensure_ascii=False, default=str))
    elif form == "table":
        _draw(table)
    else:
        click.echo(to_text(table, "\t" if form == "tsv" else ","), nl=False)


def show_briefly(table: pd.DataFrame) -> None:
    """A line per row, with names cut short to fit 100 columns, or a wider terminal."""
    cells = {str(name): [_for_reading(value) for value in column.tolist()] for name, column in table.items()}
    widths = {name: max([len(name), *map(len, texts)]) for name, texts in cells.items()}
    room = max(BRIEF_WIDTH, shutil.get_terminal_size().columns if sys.stdout.isatty() else 0) - 2 * (len(cells) - 1)
    while sum(widths.values()) > room:
        if not (elastic := [name for name in _SHARE_OF_ROOM if widths.get(name, 0) > _NARROWEST]):
            break
        widths[max(elastic, key=lambda name: widths[name] / _SHARE_OF_ROOM[name])] -= 1
    cut = {
        name: [text if len(text) <= widths[name] else text[: widths[name] - 1] + "…" for text in texts]
        for name, texts in cells.items()
        if table[name].dtype.kind not in "iuf"
    }
    _draw(table.assign(**cut), wrap=False)


def _draw(table: pd.DataFrame, *, wrap: bool = True) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    cells = [[_for_reading(value) for value in column.tolist()] for _, column in table.items()]
    for (heading, dtype), texts in zip(table.dtypes.items(), cells, strict=True):
        # Only prose wraps: an identifier or a number split over two lines would be misread.
        is_prose = wrap and any(" " in text or len(text) > 40 for text in texts)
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
