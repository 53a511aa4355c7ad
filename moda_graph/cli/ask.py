"""Commands that manage runs, and query the graph."""

import json
from typing import Any

import click

from moda_graph.cli.context import format_option, project, say
from moda_graph.cli.output import show


@click.command()
@format_option
def runs(form: str) -> None:
    """List the runs."""
    show(project().runs(), form)


@click.command()
@format_option
def drafts(form: str) -> None:
    """List the drafts, each with its last stage. `moda drop NAME --draft` deletes one."""
    show(project().drafts(), form)


@click.command()
@click.argument("name")
def use(name: str) -> None:
    """Make a run active, so that its results are the molecules' properties."""
    project().use(name)
    say(f"'{name}' is now the active run.")


@click.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="On Neo4j, also delete the notes and follow-ups that others added to it.")
@click.option("--draft", is_flag=True, help="Delete the draft of this name, and leave any published run.")
def drop(name: str, force: bool, draft: bool) -> None:
    """Delete a run from the database and the workspace. Files of your own in its folder stay."""
    if draft:
        project().drop_draft(name)
        say(f"The draft '{name}' is deleted.")
    else:
        project().drop(name, force=force)
        say(f"'{name}' is deleted.")


@click.command()
@click.argument("cypher", required=False, metavar="[CYPHER|NAME]")
@click.option("--write", is_flag=True, help="Let the query change the database, which must be Neo4j.")
@click.option("-p", "--param", "texts", multiple=True, metavar="NAME=TEXT", help="The text for $NAME.")
@click.option(
    "-j", "--json-param", "values", multiple=True, metavar="NAME=JSON", help="A number, boolean or list for $NAME."
)
@format_option
def query(cypher: str | None, write: bool, texts: tuple[str, ...], values: tuple[str, ...], form: str) -> None:
    """Run Cypher, or a query of the cookbook by its name. With neither, list the cookbook.

    \b
        moda query 'MATCH (m:Molecule {symbol: $s}) RETURN m.score AS score' -p s=BBOX1
        moda query neighbours -p molecule=carnitine
    """
    if cypher is None:
        show(project().cookbook(), form)
        return
    try:
        parameters: dict[str, Any] = dict(each.split("=", 1) for each in texts)
        parameters |= {name: json.loads(value) for name, value in (each.split("=", 1) for each in values)}
    except ValueError as error:
        raise click.ClickException("Write a parameter as -p NAME=TEXT or -j NAME=JSON, such as -j limit=10.") from error
    show((project().write if write else project().query)(cypher, **parameters), form)


COMMANDS = (runs, drafts, use, drop, query)
