"""Commands that test a run on patients, and set it beside others."""

from pathlib import Path
from typing import Any

import click

from moda_graph.cli.context import format_option, project, run_option, say, scheduler_option
from moda_graph.cli.output import show
from moda_graph.workspace.outputs import refresh_output

_FILE = click.Path(path_type=Path)
_HEAT_MAP_MARK = b"Hubs, Jaccard index"


@click.command()
@click.argument("study_file", required=False, type=_FILE)
@run_option
@click.option(
    "--match", multiple=True, metavar="THEIRS=OURS", help="A group of the other cohort, and the run's that it is."
)
@click.option("--panel", "panels", multiple=True, type=_FILE, help="Also try the molecules that this file lists.")
@click.option(
    "--covariate", "covariates", multiple=True, metavar="COLUMN", help="Also try this column of its sample table."
)
@click.option("--seeds", is_flag=True, help="Validate the seeds in place of the hubs.")
@click.option("--discovery", type=_FILE, help="The run's own study file, if it has moved.")
@click.option("--molecules", is_flag=True, help="List each hub instead: whether it was detectable, and how it changed.")
@scheduler_option
@format_option
def validate(
    study_file: Path | None,
    run: str | None,
    match: tuple[str, ...],
    panels: tuple[Path, ...],
    molecules: bool,
    form: str,
    **options: Any,
) -> None:
    """Test whether the hubs classify the patients of another cohort, beside other methods' picks.

    If that cohort has survival or a trait, the hubs and the best communities are tested against it.

    Without a STUDY_FILE, the run is cross-validated on its own patients, which repeats the analysis five times.

    \b
        moda validate other.toml --match primary=T2 --match primary=T3 --match benign=normal
    """
    from moda_graph.views.briefs import of_validated

    if wrong := [each for each in match if "=" not in each]:
        raise click.ClickException(f"'{wrong[0]}' is no match; write THEIRS=OURS, such as --match benign=normal.")
    names = [path.stem for path in panels]
    current = project()
    result = current.get_run(run)
    validation = result.validate(
        study_file,
        match=[(each.partition("=")[0], each.partition("=")[2]) for each in match],
        panels={name if names.count(name) == 1 else str(path): path for name, path in zip(names, panels, strict=True)},
        **options,
    )
    if molecules or form != "table":
        show(validation.molecules if molecules else validation.table, form)
    else:
        for table in filter(len, (validation.panels, of_validated(validation.findings))):
            show(table, form)
    for note in validation.notes:
        say(note)
    if validation.trials or len(validation.survival):
        plots = "Kaplan-Meier" if len(validation.survival) else "ROC and calibration"
        say(f"{plots} plots: {current.store.workspace.folder_of(result.name) / validation.figure_name}")


@click.command()
@click.argument("runs", nargs=-1)
@click.option(
    "--networks",
    is_flag=True,
    help="List only each run's network.  [default: both tables, or in the other formats the pairs]",
)
@click.option("--figure", type=_FILE, help="Where to write the heat maps.  [default: comparison.svg in the workspace]")
@format_option
def compare(runs: tuple[str, ...], networks: bool, figure: Path | None, form: str) -> None:
    """Compare RUNS, or all: their networks, and the Jaccard indices of their hubs and pathways."""
    current = project()
    comparison = current.compare(*runs)
    if form == "table" and not networks:
        show(comparison.networks, form)
        click.echo()
    show(comparison.networks if networks else comparison.pairs, form)
    for note in comparison.notes:
        say(note)
    if figure and (figure.exists() or figure.suffix.lower() != ".svg"):
        raise click.ClickException(f"{figure}: the heat maps need a new file whose name ends in .svg; give another.")
    if not (figure or current.store.workspace.is_writable()):
        say("The workspace is read-only; for heat maps, give --figure FILE.")
        return
    path = figure or current.path / "comparison.svg"
    refresh_output(path, comparison.figure(), mark=_HEAT_MAP_MARK)
    say(f"Heat maps: {path}")


COMMANDS = (validate, compare)
