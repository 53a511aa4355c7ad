"""The `moda` command. Nothing heavy is imported until a command runs."""

import atexit
import gc
import io
import os
import sys
import tempfile
from pathlib import Path
from typing import Any, cast

import click

import moda_graph
from moda_graph.cli import (
    analyse,
    ask,
    covariation,
    demo,
    drugs,
    findings,
    flux,
    follow_up,
    graph,
    neo4j,
    predictions,
    prepare,
    share,
    understand,
    upstream,
)
from moda_graph.cli.context import Location


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (moda_graph.InputError, moda_graph.AnalysisError, moda_graph.StoreError) as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException(
                "There is not enough memory; check that the files are the right ones, or use a larger machine."
            ) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "-w",
    "--workspace",
    type=click.Path(path_type=Path),
    envvar="MODA_WORKSPACE",
    show_envvar=True,
    help="The workspace folder.  [default: moda-workspace]",
)
@click.option(
    "--neo4j",
    metavar="URI",
    envvar="NEO4J_URI",
    show_envvar=True,
    help="Use this Neo4j server in place of the embedded database. The password is read from NEO4J_PASSWORD.",
)
@click.version_option(package_name="moda-graph")
@click.pass_context
def main(context: click.Context, workspace: Path | None, neo4j: str | None) -> None:
    """Find a disease's hub molecules and communities from omics data and a knowledge graph.

    Try `moda demo`. With your own data: `moda build graph.toml`, `moda run study.toml`, `moda hubs`.
    """
    context.obj = Location(workspace, neo4j)


def _skip_last_collection() -> None:
    """Scanning every object on the way out only takes time, but Triton would list each of its own as a leak."""
    if "triton" not in sys.modules:
        gc.freeze()


def launch() -> None:
    """The installed command."""
    # Importing PyTorch makes millions of lasting objects, and scanning them again and again would add seconds to a run.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(_skip_last_collection)
    # PyTorch would leave a folder there for its compiler, which MODA never uses.
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", tempfile.gettempdir())
    # Arrow's own allocator keeps what is freed, where no other library can use it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Windows would write a redirected table in a code page that lacks the Greek letters of molecules' names.
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    main()


for module in (
    *(demo, graph, prepare, analyse, findings, upstream, predictions, ask, understand),
    *(covariation, drugs, follow_up, flux, share, neo4j),
):
    for command in module.COMMANDS:
        main.add_command(command)
