"""Writes commands.md from the commands' own help: `make docs`."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from moda_graph.cli import main

PAGE = Path(__file__).with_name("commands.md")
_OPENING = """# Commands

This is what `--help` says. Tables go to stdout; progress and notes go to stderr. An expected failure prints one message
and exits 1. A command marked with `[--format]` prints its table as `table` (the default), `tsv`, `csv` or `json`.
"""


def _sections(command: click.Command, context: click.Context) -> Iterator[str]:
    options = [each for each in command.params if isinstance(each, click.Option)]
    own = [each.get_help_record(context) for each in options if each.name != "form"]
    usage = [each for each in command.collect_usage_pieces(context) if each != "[OPTIONS]"]
    usage += ["[--format]"] * (len(own) < len(options))
    yield f"## `{' '.join([context.command_path, *usage])}`\n"
    yield inspect.cleandoc(command.help or "").replace("\b\n", "") + "\n"
    if own:
        yield "".join(f"- `{names}`: {' '.join(text.split())}\n" for names, text in filter(None, own))
    for name, each in getattr(command, "commands", {}).items():
        yield from _sections(each, click.Context(each, context, name))


def page() -> str:
    return "\n".join([_OPENING, *_sections(main, click.Context(main, info_name="moda"))])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
