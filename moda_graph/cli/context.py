"""What the commands share: the project that the global options name, and common options."""

import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import click

import moda_graph
from moda_graph.cli.output import BRIEF_WIDTH

if TYPE_CHECKING:
    from moda_graph.project import Project


class Location(NamedTuple):
    workspace: Path | None
    neo4j: str | None


def project() -> Project:
    """The project for this command, closed when the command ends."""
    context = click.get_current_context()
    return context.with_resource(moda_graph.Project(context.obj.workspace, neo4j=context.obj.neo4j))


def _join_cluster(context: click.Context, _: click.Parameter, address: str | None) -> None:
    if address:
        context.with_resource(moda_graph.cluster(address))


def say(message: str) -> None:
    """Tell the user, without getting in the way of a table on stdout."""
    click.echo(message, err=True)


def say_wrapped(messages: Iterable[str]) -> None:
    """Each as a paragraph no wider than the tables."""
    for message in messages:
        say(textwrap.fill(message, BRIEF_WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False))


all_option = click.option("--all", "everything", is_flag=True, help="Draw every row, as the other formats do.")
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "tsv", "csv", "json"]),
    default="table",
    show_default=True,
    help="How to print the table.",
)
mirror_option = click.option(
    "--mirror",
    metavar="URL",
    envvar="MODA_MIRROR",
    show_envvar=True,
    help="Fetch https://HOST/PATH from URL/HOST/PATH.",
)
run_option = click.option("--run", metavar="NAME", help="The run to read.  [default: the active run]")
contrast_option = click.option("--contrast", metavar="NAME", help="One contrast alone, such as 'tumour vs normal'.")
replace_option = click.option("--replace", is_flag=True, help="Replace a run of the same name.")
replace_graph_option = click.option(
    "--replace-graph", is_flag=True, help="Replace the Neo4j server's graph, if it is another."
)
replace_files_option = click.option("--replace", is_flag=True, help="Replace files that are in the way.")
scheduler_option = click.option(
    "--scheduler",
    metavar="ADDRESS",
    expose_value=False,
    callback=_join_cluster,
    help="Use the Dask cluster at this address in place of the local cores.",
)
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    help="Where to train; auto takes a GPU if there is one.  [default: auto]",
)
random_seed_option = click.option(
    "--random-seed", "--seed", "random_seed", type=int, help="The seed of the random numbers."
)
