"""Commands that list what a run found."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from moda_graph.cli.context import all_option, contrast_option, format_option, project, run_option, say
from moda_graph.cli.output import show, show_briefly

if TYPE_CHECKING:
    import pandas as pd

_LEADING_ROWS = 25
_LEADING_HUBS = 60
_LEADING_SETS = 20
_PER_FAMILY = 3


@click.command()
@run_option
@contrast_option
@format_option
def effects(run: str | None, contrast: str | None, form: str) -> None:
    """List every measured molecule's change, per omic and contrast, the most significant first."""
    from moda_graph.views.predictions import FLUX_CAVEAT

    result = project().get_run(run)
    table = result.effects_in(contrast) if contrast else result.effects
    if table.empty:
        say("Precomputed measures have no sign, so this run has no effects.")
    if form != "table":
        show(table, form)
    else:
        _show_effects(table)
    if (table["omic"] == "flux").any():
        say(FLUX_CAVEAT)


def _show_effects(table: pd.DataFrame) -> None:
    shown = table.head(_LEADING_ROWS)
    # Ratios and standardised values have no fold change.
    sizes = ["log2_fold_change"] if shown["log2_fold_change"].notna().all() else ["log2_fold_change", "effect_size"]
    show(shown[["id", "symbol", "name", "omic", "contrast", "direction", *sizes, "fdr"]], "table")
    if len(table) > _LEADING_ROWS:
        say(f"And {len(table) - _LEADING_ROWS:,} more; --format tsv gives all.")


@click.command()
@run_option
@contrast_option
@all_option
@format_option
def communities(run: str | None, contrast: str | None, everything: bool, form: str) -> None:
    """List the communities with their names, directions and grades, best first.

    Each is shown in its strongest contrast, unless you name one.
    """
    from moda_graph.views import briefs

    result = project().get_run(run)
    _list_sets(
        result.communities_in(contrast) if contrast else result.communities, briefs.of_communities, everything, form
    )
    if unlisted := result.record["communities_unlisted"]:
        say(f"The run does not keep {unlisted:,} weaker ones that only changed.")
    for caveat in result.caveats_about("study", "communities", "metabolites"):
        say(caveat)


@click.command()
@run_option
@contrast_option
@all_option
@format_option
def processes(run: str | None, contrast: str | None, everything: bool, form: str) -> None:
    """List the pathways, gene sets and classes with their directions and grades, per contrast, best first."""
    from moda_graph.views import briefs, predictions

    result = project().get_run(run)
    table = result.processes_in(contrast) if contrast else result.processes
    _list_sets(table, briefs.of_processes, everything, form)
    if table.empty:
        say("No known set has enough measured members. `moda info` shows whether the graph has pathways or gene sets.")
    elif "differential" not in result.record["results"]["tests"]:
        say("Without samples, only standing out could be tested, so the q-values are optimistic.")
    if "flux" in result.record and (table["family"] != "gene").any():
        say(predictions.FLUX_CAVEAT)


@click.command()
@run_option
@contrast_option
@click.option("--candidates", is_flag=True, help="List instead the hidden members whose scores could not be tested.")
@all_option
@format_option
def hubs(run: str | None, contrast: str | None, candidates: bool, everything: bool, form: str) -> None:
    """List the molecules that stand for the best communities, each with its change and its community's grade.

    The best upstream causes follow them, each with the direction of its activity.
    """
    from moda_graph.views import briefs

    if candidates and contrast:
        raise click.UsageError("Candidates have no values, and so no contrast; leave out --contrast.")
    result = project().get_run(run)
    table = result.hubs_in(contrast) if contrast else result.hubs
    if candidates or form != "table":
        show(result.candidates if candidates else table, form)
    else:
        _show_leading(table if everything else table.head(_LEADING_HUBS), len(table), briefs.of_hubs)
        if table["direction"][table["role"] == "hidden"].notna().any():
            say("A hidden hub's direction is predicted; in brackets is how likely it is to be right.")
    if contrast and (others := len(result.hubs) - len(table)):
        of_causes = " or causes" if (result.hubs["role"] == "upstream").any() else ""
        say(f"Hubs of communities{of_causes} that are stronger in another contrast: {others}.")
    for caveat in result.caveats:
        say(caveat)


_Brief = Callable[["pd.DataFrame"], "pd.DataFrame"]


def _list_sets(table: pd.DataFrame, brief: _Brief, everything: bool, form: str) -> None:
    from moda_graph.views import listings, wording
    from moda_models.communities.leading import ALWAYS_LISTED

    shown = table
    if form == "table":
        overall = min(_LEADING_SETS, max(len(listings.graded(table)), ALWAYS_LISTED))
        shown = table if everything else listings.foremost(table, overall, _PER_FAMILY)
        _show_leading(shown, len(table), brief)
    else:
        show(table, form)
    for grade in shown["grade"].dropna().unique():
        if grade != "finding":
            which = " Its q_value is that of standing out." if grade == "changed" else ""
            say(f"Grade `{grade}`: {wording.MEANING_OF_GRADE[grade]}.{which}")


def _show_leading(shown: pd.DataFrame, rows: int, brief: _Brief) -> None:
    show_briefly(brief(shown))
    if rows > len(shown):
        say(f"And {rows - len(shown):,} more; --all or --format tsv gives all.")
    if shown["contrast"].nunique() == 1:
        say(f"Contrast: {shown['contrast'].dropna().iloc[0]}. `up` is higher in the first group.")


COMMANDS = (effects, communities, processes, hubs)
