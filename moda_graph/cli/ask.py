"""Commands that read and manage results."""

import json
from typing import Any

import click

from moda_graph.cli.context import format_option, project, run_option, say
from moda_graph.cli.output import show

_LEADING_ROWS = 25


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
@run_option
@click.option("--contrast", metavar="NAME", help="One contrast alone, such as 'tumour vs normal'.")
@format_option
def effects(run: str | None, contrast: str | None, form: str) -> None:
    """List every measured molecule's change, per omic and contrast, the most significant first."""
    result = project().get_run(run)
    table = result.effects_in(contrast) if contrast else result.effects
    if table.empty:
        say("Precomputed measures have no sign, so this run has no effects.")
    if form != "table":
        show(table, form)
        return
    shown = table.head(_LEADING_ROWS)
    # Ratios and standardised values have no fold change.
    sizes = ["log2_fold_change"] if shown["log2_fold_change"].notna().all() else ["log2_fold_change", "effect_size"]
    show(shown[["id", "symbol", "name", "omic", "contrast", "direction", *sizes, "fdr"]], form)
    if len(table) > _LEADING_ROWS:
        say(f"And {len(table) - _LEADING_ROWS:,} more; --format tsv gives all.")


@click.command()
@run_option
@click.option("--candidates", is_flag=True, help="List instead the hidden members whose scores could not be tested.")
@format_option
def hubs(run: str | None, candidates: bool, form: str) -> None:
    """List the high-scoring members of disease-related communities."""
    result = project().get_run(run)
    show(result.candidates if candidates else result.hubs, form)
    for caveat in result.caveats:
        say(caveat)


@click.command()
@run_option
@click.option("--all", "everything", is_flag=True, help="List every community.")
@format_option
def communities(run: str | None, everything: bool, form: str) -> None:
    """List the disease-related communities, and the best ten in any case."""
    result = project().get_run(run)
    table = result.communities if everything else result.leading_communities
    if form == "table":
        columns = ["community", "score", "size", "measured", "q_value", "disease_related", "contrast", "direction"]
        table = table[columns].assign(members=table["labels"])
    show(table, form)
    if not table["disease_related"].all():
        say("A community that is not disease_related is not significant: take it as a lead, not a finding.")
    for caveat in result.caveats:
        say(caveat)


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


COMMANDS = (runs, drafts, use, drop, effects, hubs, communities, query)
