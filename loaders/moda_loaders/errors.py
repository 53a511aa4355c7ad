"""The error for input that cannot be used."""

import sys
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class InputError(Exception):
    """A file or setting cannot be used. The message names it, the cause and the remedy.

    For instance, a file is missing, a column is misspelt, or a run has no contrast of the name that you gave.

    Examples:
        >>> try:
        ...     project.check("no-such-study.toml")
        ... except moda.InputError as error:
        ...     print(error)
    """


def suggest(wrong: str, choices: Iterable[str], otherwise: str = "") -> str:
    """The remedy for a name that is not among `choices`."""
    options = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(wrong.lower(), options, n=1):
        return f"did you mean '{options[close[0]]}'?"
    return otherwise or f"choose from {some_of(options.values(), 15)}."


def some_of(names: Iterable[str], limit: int = 3) -> str:
    """The first few names, quoted, for a message."""
    listed = list(names)
    shown = ", ".join(f"'{name}'" for name in listed[:limit])
    return shown if len(listed) <= limit else f"{shown} and {len(listed) - limit} more"


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Name the command that installs what a feature needs."""
    if not all(map(find_spec, modules)):
        raise InputError(f'{purpose} needs an extra; run `{sys.executable} -m pip install "moda-graph[{extra}]"`.')
