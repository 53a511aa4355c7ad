"""Progress bars, on stderr and only at a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

_CONSOLE = Console(stderr=True, force_jupyter=False)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Show a bar while the block runs. What it gives advances the bar, or sets its description and place."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(*columns, console=_CONSOLE, transient=True, disable=not _CONSOLE.is_terminal) as bar:
        task = bar.add_task(description, total=total)

        def advance(
            description: str | None = None, done: int | None = None, of: int | None = None, *, steps: int = 1
        ) -> None:
            bar.update(task, advance=steps, description=description, completed=done, total=of)

        yield advance
