"""Commands for Neo4j: a server of the workspace's own, and what only Neo4j can do."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from moda_graph.cli.context import (
    format_option,
    project,
    replace_files_option,
    replace_graph_option,
    replace_option,
    say,
)
from moda_graph.cli.output import show

if TYPE_CHECKING:
    from moda_graph.stores.local_server import ServerStatus

_SHOWN = 25


@click.group()
def neo4j() -> None:
    """Run a Neo4j server of your own, share a workspace, and use Bloom and GDS.

    push, bloom and gds use the server of --neo4j or NEO4J_URI, or else the one that `start` runs.
    """


@neo4j.command()
@click.option("--port", type=click.IntRange(1, 65535), help="The Bolt port.  [default: 7687, or a free one]")
@format_option
def start(port: int | None, form: str) -> None:
    """Start Neo4j Community, with GDS and Browser, on this machine's loopback address.

    It needs Java 17 or later, and is downloaded on first use. The first start fixes the password: NEO4J_PASSWORD, or
    else a generated one that commands in this workspace find by themselves.
    """
    server = project().server.start(os.environ.get("NEO4J_PASSWORD") or None, port)
    _show(server, form)
    say(f"To use it, give --neo4j {server.uri} or set NEO4J_URI.")


@neo4j.command()
def stop() -> None:
    """Stop the server. Its data stay."""
    server = project().server
    was_running = server.status().running
    server.stop()
    say("Neo4j is stopped." if was_running else f"No Neo4j was running in {server.home}.")


@neo4j.command()
@format_option
def status(form: str) -> None:
    """Show whether the server runs, and its address."""
    _show(project().server.status(), form)


@neo4j.command()
@click.argument("runs", nargs=-1)
@replace_option
@replace_graph_option
@click.option("--runs-only", is_flag=True, help="Leave the server's graph, if it is another.")
@format_option
def push(runs: tuple[str, ...], form: str, **choices: bool) -> None:
    """Copy the workspace's graph and RUNS, or all, to Neo4j. Per-sample values stay here."""
    show(project().push(*runs, **choices), form)


@neo4j.command()
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The folder.  [default: bloom in the workspace]")
@replace_files_option
def bloom(output: Path | None, replace: bool) -> None:
    """Write a Bloom perspective for the active run and a Browser style sheet, and index what Bloom searches."""
    for path in project().bloom(output, replace=replace):
        click.echo(path)
    say("Import the perspective into Bloom, or drop the style sheet onto Neo4j Browser.")


@neo4j.command()
@click.argument("algorithms", nargs=-1, metavar="[ALGORITHM]...")
@click.option("--run", metavar="NAME", help="Use this run's network.  [default: the whole knowledge graph]")
@format_option
def gds(algorithms: tuple[str, ...], run: str | None, form: str) -> None:
    """Compute centralities and communities in the server, and write them back.

    The algorithms are degree, pagerank and leiden, which are the default, and eigenvector, betweenness and louvain.
    """
    table = project().gds(*algorithms, run=run)
    show(table.head(_SHOWN) if form == "table" else table, form)
    properties = ", ".join(f"gds_{name}" for name in table.columns[4:])
    say(f"{len(table):,} {'SCORED relationships' if run else 'molecules'} now have {properties}.")


def _show(server: ServerStatus, form: str) -> None:
    import pandas as pd

    show(pd.DataFrame([asdict(server)]), form)


COMMANDS = (neo4j,)
