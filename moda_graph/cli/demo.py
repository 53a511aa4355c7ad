"""The demo command."""

import shlex

import click

import moda_graph
from moda_graph.cli.context import Location, format_option, say
from moda_graph.cli.output import show, show_briefly


@click.command()
@click.option(
    "--random-seed",
    "--seed",
    "random_seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    show_default=True,
    help="Another seed gives another simulation.",
)
@click.option("--no-signal", is_flag=True, help="Simulate no disease effect, to see that nothing is found.")
@format_option
@click.pass_obj
def demo(location: Location, random_seed: int, no_signal: bool, form: str) -> None:
    """Run the whole pipeline offline, on simulated data.

    It works in ./moda-demo unless a workspace is named, and never replaces a real graph.
    """
    from moda_graph.demo import run_demo
    from moda_graph.views import briefs

    workspace = location.workspace or "moda-demo"
    say("These data are SIMULATED: no molecule, patient or result below is real.")
    with moda_graph.Project(workspace, neo4j=location.neo4j) as project:
        outcome = run_demo(project, random_seed=random_seed, signal=not no_signal)
    if outcome.run:
        say(outcome.run.summary())
        hubs = outcome.run.hubs
        planted = hubs["symbol"].isin({*outcome.simulation.planted, outcome.simulation.cause})
        if form != "table":
            show(hubs.assign(planted=planted), form)
        elif len(hubs):
            show_briefly(briefs.of_hubs(hubs).assign(planted=planted))
    say(outcome.verdict())
    if outcome.run:
        say(f"Look further: moda -w {shlex.quote(str(workspace))} report --open")


COMMANDS = (demo,)
