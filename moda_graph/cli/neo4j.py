"""Commands for the workspace's own Neo4j server."""

import os
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from moda_graph.cli.context import format_option, project, say
from moda_graph.cli.output import show

if TYPE_CHECKING:
    from moda_graph.stores.local_server import ServerStatus


@click.group()
def neo4j() -> None:
    """Run a Neo4j server of your own, without Docker."""


@neo4j.command()
@click.option("--port", type=click.IntRange(1, 65535), help="The Bolt port.  [default: 7687, or a free one]")
@format_option
def start(port: int | None, form: str) -> None:
    """Start Neo4j Community on this machine's loopback address.

    It needs Java 17 or later, and is downloaded on first use. The first start fixes the password: NEO4J_PASSWORD, or
    else a generated one that commands in this workspace find by themselves.
    """
    server = project().server.start(os.environ.get("NEO4J_PASSWORD") or None, port)
    _show(server, form)
    say(f"To use it, give --neo4j {server.uri} or set NEO4J_URI.")


@neo4j.command()
def stop() -> None:
    """Stop the server. Its data stay."""
    project().server.stop()
    say("Neo4j is stopped.")


@neo4j.command()
@format_option
def status(form: str) -> None:
    """Show whether the server runs, and its address."""
    _show(project().server.status(), form)


def _show(server: "ServerStatus", form: str) -> None:
    import pandas as pd

    show(pd.DataFrame([asdict(server)]), form)


COMMANDS = (neo4j,)
