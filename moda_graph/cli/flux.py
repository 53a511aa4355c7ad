"""Commands on a metabolic model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from moda_graph.cli.context import format_option, project, say, scheduler_option
from moda_graph.cli.output import show

_FILE = click.Path(path_type=Path)


def _model_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        format_option,
        scheduler_option,
        click.option(
            "--scale", help="What a matrix's values are: counts, linear, log2 or log10. A study file says so."
        ),
        click.option("--kcat", type=_FILE, help="A table of each `reaction` and its `kcat` or `weight`."),
        click.option("--medium", type=_FILE, help="A table of the exchange reactions that may take up."),
        click.option(
            "--model", type=_FILE, help="SBML, JSON or MAT.  [default: the study's, or the fetched Human-GEM]"
        ),
    ):
        command = option(command)
    return command


@click.command()
@click.argument("expression", type=_FILE, default="study.toml")
@_model_options
def flux(expression: Path, form: str, **options: Any) -> None:
    """Predict each sample's capacity to make each metabolite.

    EXPRESSION is a study file, or a matrix of genes by samples. This takes minutes on all cores; if it is
    interrupted, the same command goes on from where it was.
    """
    from moda_graph.views.predictions import FLUX_CAVEAT

    result = project().flux(expression, **options)
    show(result.metabolites.assign(median=result.values.median(axis=1)) if form == "table" else result.table, form)
    for note in (*result.notes, FLUX_CAVEAT):
        say(note)
    if form == "table":
        say("For every sample's values, give the same command with --format tsv; they are not computed again.")


@click.command()
@click.argument("metabolites", nargs=-1)
@click.option("--gene", help="Delete this gene, and list the metabolites and pathways that it disturbs.")
@click.option(
    "--run", metavar="NAME", help="The run that gives the expression and keeps the result.  [default: the active run]"
)
@click.option("--expression", "--study", "expression", type=_FILE, help="A study file or matrix, in place of a run.")
@click.option("--uniform", is_flag=True, help="Take every gene to be equally expressed.")
@click.option("--least-loss", type=float, default=0.01, show_default=True, help="List no smaller loss.")
@click.option("--shared", "part", flag_value="shared", help="List only the genes that several metabolites share.")
@click.option("--pathways", "part", flag_value="pathways", help="List only the pathways that --gene disturbs.")
@_model_options
def knockout(metabolites: tuple[str, ...], part: str | None, form: str, **options: Any) -> None:
    """Find the genes that METABOLITES depend on, by deleting each in a metabolic model.

    \b
        moda knockout carnitine palmitoylcarnitine
        moda knockout --gene BBOX1 --model Recon3D.xml.gz
    """
    result = project().knockout(*metabolites, **options)
    show(getattr(result, part or "table"), form)
    for title, table in (("Genes shared by several metabolites", result.shared), ("Pathways", result.pathways)):
        if form == "table" and not part and len(table):
            click.echo(f"\n{title}")
            show(table, form)
    for note in result.notes:
        say(note)


COMMANDS = (flux, knockout)
