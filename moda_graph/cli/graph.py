"""Commands for the knowledge graph."""

from pathlib import Path
from typing import Any

import click

from moda_graph.cli.context import format_option, mirror_option, project, replace_graph_option, say
from moda_graph.cli.output import show


@click.command()
@format_option
def sources(form: str) -> None:
    """List the knowledge sources, with version, licence and status."""
    show(project().sources(), form)


@click.command()
@click.argument("names", nargs=-1, metavar="[SOURCE]...")
@click.option(
    "--accept-licence",
    "--accept-license",
    "accepted",
    multiple=True,
    metavar="SOURCE",
    help="Say that you have read and accept this source's licence (kegg, brenda).",
)
@click.option(
    "--graph-file",
    type=click.Path(path_type=Path),
    default="graph.toml",
    show_default=True,
    help="Where to list the sources.",
)
@click.option("--update", is_flag=True, help="Download again what is already there.")
@mirror_option
@format_option
def fetch(
    names: tuple[str, ...], accepted: tuple[str, ...], graph_file: Path, update: bool, mirror: str | None, form: str
) -> None:
    """Download knowledge sources, and list them in graph.toml.

    Without names it gets every open source. One that fails does not stop the others; run it again to resume.
    """
    outcomes = project().fetch(*names, accept_licences=accepted, graph_file=graph_file, update=update, mirror=mirror)
    lacking = (outcomes["status"] == "failed") | (outcomes["source"].isin(names) & ~outcomes["ready"])
    show(outcomes.assign(note=outcomes["note"].mask(lacking, "")) if form == "table" else outcomes, form)
    if outcomes["ready"].any():
        say(f"{graph_file} lists the sources that are ready. Next: `moda build`.")
    if lacking.any():
        notes = (f"Source '{key}': {note}" for key, note in outcomes.loc[lacking, ["source", "note"]].to_numpy())
        raise click.ClickException("\n".join(notes))


@click.command()
@click.argument("graph_file", type=click.Path(path_type=Path), default="graph.toml")
@replace_graph_option
@format_option
def build(graph_file: Path, replace_graph: bool, form: str) -> None:
    """Build the knowledge graph from the sources in GRAPH_FILE.

    It replaces the workspace's graph, and keeps every run.
    """
    current = project()
    sources = current.build(graph_file, replace_graph=replace_graph)
    show(sources.drop(columns=["licence", "checksum"]) if form == "table" else sources, form)
    say(_totals(current.manifest()))


@click.command()
@format_option
def info(form: str) -> None:
    """Show the graph's size, and what each source gave."""
    current = project()
    sources = current.info()
    show(sources.assign(checksum=sources["checksum"].str[:12]) if form == "table" else sources, form)
    say(_totals(current.manifest()))


def _totals(manifest: dict[str, Any]) -> str:
    lines = [
        f"{sum(manifest[what].values()):,} {what}: "
        + ", ".join(f"{count:,} {name}" for name, count in manifest[what].items())
        for what in ("molecules", "relationships")
    ]
    atlas = [
        f"Atlas table {name}: {table['molecules']:,} molecules of {table['features']:,} {table['omic']} features, "
        f"{table['samples']:,} samples, {'public' if table['public'] else 'private'}"
        for name, table in manifest.get("atlas", {}).items()
    ]
    lines.append(f"{manifest['pathways']:,} pathways")
    if drugs := manifest.get("drugs"):
        lines.append(f"{drugs['drugs']:,} drugs, with {drugs['targets']:,} links to their targets")
    return "\n".join([*lines, *atlas, f"Fingerprint {manifest['fingerprint']}"])


COMMANDS = (sources, fetch, build, info)
