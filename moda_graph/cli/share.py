"""Commands that give a run to people and to other programs."""

from contextlib import nullcontext
from pathlib import Path

import click

from moda_graph import torch_process
from moda_graph.cli.context import project, replace_files_option, run_option


@click.command()
@run_option
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The file.  [default: in the run's folder]")
@replace_files_option
@click.option("--open", "launch", is_flag=True, help="Show it in your web browser.")
def report(run: str | None, output: Path | None, replace: bool, launch: bool) -> None:
    """Draw a run's report, one HTML file that works offline, and print its path."""
    click.echo(path := project().get_run(run).report(output, replace=replace))
    if launch:
        click.launch(path.absolute().as_uri())


@click.command()
@run_option
@click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(["graphml", "cx2", "xlsx", "pyg", "figures", "methods"], case_sensitive=False),
    help="What to write; may be given several times.  [default: all]",
)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The folder.  [default: NAME-export]")
@replace_files_option
def export(run: str | None, formats: tuple[str, ...], output: Path | None, replace: bool) -> None:
    """Write a run for Cytoscape, Excel, PyTorch Geometric and a manuscript, and print the paths."""
    # Begun here, since the export's own imports take most of a second.
    with torch_process.started("torch") if not formats or "pyg" in formats else nullcontext():
        paths = project().get_run(run).export(output, formats, replace=replace)
    for path in paths:
        click.echo(path)


COMMANDS = (report, export)
