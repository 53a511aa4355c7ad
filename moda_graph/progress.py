"""Progress bars, on stderr and only at a terminal, and what a user must hear on the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

_CONSOLE = Console(stderr=True, force_jupyter=False)
_IS_SILENT = ContextVar("is_silent", default=False)


def tell(message: str) -> None:
    """Say on stderr what became of earlier work, at a terminal or not."""
    _CONSOLE.out(message, highlight=False)


@contextmanager
def silenced() -> Iterator[None]:
    """Show no bars while the block runs, as where several processes share a terminal."""
    token = _IS_SILENT.set(True)
    try:
        yield
    finally:
        _IS_SILENT.reset(token)


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Show a bar while the block runs. What it gives advances the bar, or sets its description and place."""
    columns = (TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=_CONSOLE, transient=True, disable=_IS_SILENT.get() or not _CONSOLE.is_terminal
    ) as bar:
        task = bar.add_task(description, total=total)

        def advance(
            description: str | None = None, done: int | None = None, of: int | None = None, *, steps: int = 1
        ) -> None:
            bar.update(task, advance=steps, description=description, completed=done, total=of)

        yield advance
