"""Commands for the knowledge graph."""

from pathlib import Path
from typing import Any

import click

from moda_graph.cli.context import format_option, project, say
from moda_graph.cli.output import show


@click.command()
@click.argument("graph_file", type=click.Path(path_type=Path), default="graph.toml")
@format_option
def build(graph_file: Path, form: str) -> None:
    """Build the knowledge graph from the sources in GRAPH_FILE.

    It replaces any earlier graph, and keeps every run.
    """
    current = project()
    sources = current.build(graph_file)
    show(sources.drop(columns=["licence", "checksum"]) if form == "table" else sources, form)
    say(_totals(current.manifest()))


@click.command()
@format_option
def info(form: str) -> None:
    """Show the graph's size, and what each source gave."""
    current = project()
    sources = current.info()
    show(sources.assign(checksum=sources["checksum"].str[:12]) if form == "table" else sources, form)
    say(_totals(current.manifest()))


def _totals(manifest: dict[str, Any]) -> str:
    lines = [
        f"{sum(manifest[what].values()):,} {what}: "
        + ", ".join(f"{count:,} {name}" for name, count in manifest[what].items())
        for what in ("molecules", "relationships")
    ]
    return "\n".join([*lines, f"{manifest['pathways']:,} pathways", f"Fingerprint {manifest['fingerprint']}"])


COMMANDS = (build, info)
