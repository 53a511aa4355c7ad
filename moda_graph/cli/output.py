"""Tables on stdout."""

import json
import shutil
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

import click

if TYPE_CHECKING:
    import pandas as pd

BRIEF_WIDTH = 100
# The columns that may be cut short, with their shares of the room that the others leave.
_SHARE_OF_ROOM = {"name": 3, "community": 3, "leading": 2, "molecule": 2, "contrast": 2, "signature": 2, "targets": 2}
_SHARE_OF_ROOM |= {"drug": 3, "action": 1}
_NARROWEST = 12
_NARROWEST_PROSE, _LONGEST_WORD = 24, 40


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
    room = max(BRIEF_WIDTH, _room()) - 2 * (len(cells) - 1)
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
    """Columns that do not fit go into a further table below, which repeats the first."""
    columns = [_Column.of(str(heading), cells, wrap=wrap) for heading, cells in table.items()]
    parts = [columns[:1]]
    for column in columns[1:]:
        if wrap and len(parts[-1]) > 1 and sum(each.least + 2 for each in parts[-1]) + column.least > _room():
            parts.append(columns[:1])
        parts[-1].append(column)
    click.echo("\n\n".join(map(_drawn, parts)))


class _Column(NamedTuple):
    heading: str
    texts: list[str]
    is_number: bool
    is_prose: bool

    @classmethod
    def of(cls, heading: str, cells: pd.Series[Any], *, wrap: bool) -> _Column:
        texts = [_for_reading(value) for value in cells.tolist()]
        # Only prose wraps: an identifier or a number split over two lines would be misread.
        is_prose = wrap and any(" " in text or len(text) > _LONGEST_WORD for text in texts)
        return cls(heading, texts, cells.dtype.kind in "iuf", is_prose)

    @property
    def least(self) -> int:
        longest = max(map(len, self.texts), default=0)
        return max(len(self.heading), min(longest, _NARROWEST_PROSE) if self.is_prose else longest)


def _room() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else BRIEF_WIDTH


def _drawn(columns: list[_Column]) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for each in columns:
        justify: Any = "right" if each.is_number else "left"
        drawn.add_column(
            Text(each.heading), justify=justify, no_wrap=not each.is_prose, min_width=each.least, overflow="fold"
        )
    for row in zip(*(each.texts for each in columns), strict=True):
        drawn.add_row(*map(Text, row))
    # A narrow terminal would squeeze columns out of sight; it is better that lines run over.
    console = Console(width=max(_room(), sum(each.least + 2 for each in columns) - 2))
    with console.capture() as capture:
        console.print(drawn)
    return "\n".join(line.rstrip() for line in capture.get().splitlines())


def _for_reading(value: Any) -> str:
    from moda_graph.workspace.delimited import as_words

    if isinstance(value, list):
        return ", ".join(map(_for_reading, value))
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_for_reading(each)}" for key, each in value.items())
    return f"{value:.4g}" if isinstance(value, float) and abs(value) < 1000 else as_words(value)
