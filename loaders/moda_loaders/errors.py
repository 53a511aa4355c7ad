"""The error for input that cannot be used."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A file or setting cannot be used. The message names it, the cause and the remedy."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The remedy for a name that is not among `choices`."""
    options = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(wrong.lower(), options, n=1):
        return f"did you mean '{options[close[0]]}'?"
    return f"choose from {some_of(options.values(), 15)}."


def some_of(names: Iterable[str], limit: int = 3) -> str:
    """The first few names, quoted, for a message."""
    listed = list(names)
    shown = ", ".join(f"'{name}'" for name in listed[:limit])
    return shown if len(listed) <= limit else f"{shown} and {len(listed) - limit} more"
