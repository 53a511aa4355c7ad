"""Commands that say what a result means and how far it holds."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from moda_graph.cli.context import format_option, project, run_option, say, scheduler_option
from moda_graph.cli.output import show, show_briefly

if TYPE_CHECKING:
    import pandas as pd

_EXPLANATION = {
    "effects": "Its change in each omic and contrast",
    "communities": "The listed communities that it is in, in each contrast",
    "upstream": "How it ranks as a cause, in each contrast",
    "targets": "The targets that carry that, each with its signed path, sources and papers",
    "statistics": "Its features' own statistics",
    "borrowed": "Its measurements in borrowed runs",
    "hidden": "Its predicted change in each contrast",
    "drivers": "The measured molecules that move its prediction most",
    "features": "What each part of the graph and the atlas adds, and its gate",
}


@click.command()
@run_option
@click.option("--community", type=int, help="Only this community, which may be any.")
@click.option("--all", "everything", is_flag=True, help="Draw every pathway, not five per community.")
@format_option
def pathways(run: str | None, community: int | None, everything: bool, form: str) -> None:
    """List the KEGG and Reactome pathways of the communities that are findings, and of the best ten."""
    result = project().get_run(run)
    table = result.pathways if community is None else result.pathways_of(community)
    if table.empty:
        say("No pathway is enriched. `moda info` shows whether the graph has KEGG or Reactome.")
    if not table["disease_related"].all():
        say("A community that is not disease_related is only a lead, however enriched it is.")
    if form == "table":
        table = table if everything or community else table.groupby("community").head(5)
        table = table[["community", "disease_related", "name", "source", "category", "overlap", "q_value"]]
    show(table, form)


@click.command()
@click.argument("molecule")
@run_option
@click.option("--drivers", type=click.IntRange(1), default=10, show_default=True, help="How many to list.")
@click.option(
    "--table",
    "part",
    type=click.Choice(list(_EXPLANATION)),
    help="Print this table alone.  [default: all, or in the other formats the drivers]",
)
@format_option
def explain(molecule: str, run: str | None, drivers: int, part: str | None, form: str) -> None:
    """Say how any molecule changed, which communities it is in, and why it scored as it did or has no score."""
    from moda_graph.views.predictions import FLUX_CAVEAT

    explanation = project().get_run(run).explain(molecule, drivers)
    summary = explanation.summary()
    if (explanation.effects["omic"] == "flux").any() and FLUX_CAVEAT not in summary:
        summary += f"\n{FLUX_CAVEAT}"
    if part or form != "table":
        say(summary)
        _show_part(part or "drivers", getattr(explanation, part or "drivers"), form)
        return
    click.echo(summary)
    for name, title in _EXPLANATION.items():
        if len(table := getattr(explanation, name)):
            click.echo(f"\n{title}")
            _show_part(name, table, form)


def _show_part(name: str, table: pd.DataFrame, form: str) -> None:
    from moda_graph.views import briefs

    if name == "hidden" and form == "table" and len(table):
        show_briefly(briefs.of_predictions(table))
    else:
        show(table, form)


@click.command()
@click.argument("study_file", required=False, type=click.Path(path_type=Path))
@run_option
@click.option("--resamples", type=click.IntRange(0), default=20, show_default=True, help="Repeats on 80% of patients.")
@click.option("--seeds", type=click.IntRange(0), default=5, show_default=True, help="Repeats with other random seeds.")
@click.option("--trials", is_flag=True, help="List each repeat instead of each hub.")
@scheduler_option
@format_option
def stability(study_file: Path | None, run: str | None, resamples: int, seeds: int, trials: bool, form: str) -> None:
    """Show how often each hub stays one with other patients, random seeds and settings.

    Given the run's study file, this repeats the analysis, which takes minutes, and keeps the outcome with the run.
    Without it, the kept outcome is shown.
    """
    result = project().get_run(run)
    if study_file:
        result.assess_stability(study_file, resamples=resamples, seeds=seeds)
    if form == "table" and not trials:
        show(result.stability, form)
        click.echo()
    show(result.sensitivity if trials or form == "table" else result.stability, form)


COMMANDS = (pathways, explain, stability)
