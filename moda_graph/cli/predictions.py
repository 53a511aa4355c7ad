"""Commands on the molecules that were not measured: what is predicted of them, and how well."""

import click

from moda_graph.cli.context import all_option, contrast_option, format_option, project, run_option, say, say_wrapped
from moda_graph.cli.output import show, show_briefly

_LEADING_ROWS = 25
_PER_OMIC = 3


@click.command()
@run_option
@contrast_option
@all_option
@format_option
def hidden(run: str | None, contrast: str | None, everything: bool, form: str) -> None:
    """List the predicted changes of molecules that were not measured, with 90% intervals, the best scores first."""
    from moda_graph.views import briefs, hidden_notes, listings

    current = project()
    result = current.get_run(run)
    table = shown = result.hidden_in(contrast) if contrast else result.hidden
    if form != "table":
        show(table, form)
    elif len(table):
        shown = table if everything else listings.foremost_hidden(table, _LEADING_ROWS, _PER_OMIC)
        show_briefly(briefs.of_hidden(shown))
        if len(table) > len(shown):
            say(f"And {len(table) - len(shown):,} more; --all or --format tsv gives all.")
        if shown["contrast"].nunique() == 1:
            say(f"Contrast: {shown['contrast'].iloc[0]}. `up` is higher in the first group.")
    record = current.store.runs.require(result.name)
    say_wrapped(hidden_notes.of_listing(record, shown, has_atlas=bool(current.manifest().get("atlas"))))


@click.command()
@run_option
@format_option
def skill(run: str | None, form: str) -> None:
    """Show the self-check: how well held-out molecules were predicted, beside a random walk."""
    from moda_graph.views import briefs, hidden_notes, predictions

    current = project()
    result = current.get_run(run)
    record = current.store.runs.require(result.name)
    if form != "table":
        show(result.skill, form)
    elif len(brief := briefs.of_skill(predictions.verdicts(record))):
        show_briefly(brief)
    say_wrapped(hidden_notes.of_skill(record))


COMMANDS = (hidden, skill)
