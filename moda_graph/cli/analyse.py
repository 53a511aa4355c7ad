"""Commands that analyse a study, at once or stage by stage."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

import moda_graph
from moda_graph import torch_process
from moda_graph.cli.context import (
    device_option,
    format_option,
    project,
    random_seed_option,
    replace_option,
    say,
    scheduler_option,
)
from moda_graph.cli.output import show

draft_option = click.option(
    "--run", metavar="NAME", help="The draft or run to start from.  [default: the latest draft, or else the active run]"
)
name_option = click.option("--name", help="Another name for the run.")


@click.command()
@click.argument("study_files", nargs=-1, required=True, type=click.Path(path_type=Path))
@name_option
@replace_option
@random_seed_option
@device_option
@scheduler_option
def run(study_files: tuple[Path, ...], name: str | None, **options: Any) -> None:
    """Analyse each study, and write the results to the graph. Several run side by side."""
    if name and len(study_files) > 1:
        raise click.UsageError("--name fits one study file only.")
    # Begun here, since the analysis's own imports take a second.
    with torch_process.started(*torch_process.FOR_TRAINING) if len(study_files) == 1 else nullcontext():
        outcomes, failures = project().run_many(study_files, name=name, **options), []
    for path, outcome in zip(study_files, outcomes, strict=True):
        if isinstance(outcome, moda_graph.Run):
            say(outcome.summary())
        elif len(outcomes) == 1:
            raise outcome
        else:
            failures.append(f"\n  {path}: {str(outcome).removeprefix(f'{path}: ')}")
    if failures:
        raise click.ClickException(f"{len(failures)} of {len(outcomes)} studies failed:{''.join(failures)}")
    say("See `moda communities`, `moda processes`, `moda hubs` and `moda report --open`.")


@click.command()
@click.argument("study_file", type=click.Path(path_type=Path))
@name_option
@random_seed_option
def score(study_file: Path, name: str | None, random_seed: int | None) -> None:
    """Stage 1: start a draft with effects, communities, processes and seeds."""
    measured = project().score(study_file, name=name, random_seed=random_seed)
    say(f"{len(measured):,} measured molecules, {measured['seed'].sum()} of them seeds. Next: `moda extract`.")


@click.command()
@draft_option
@click.option("--hops", type=int, help="Steps from the seeds.")
@click.option("--max-degree", type=int, help="Never walk on through a molecule with more neighbours.")
@click.option("--targets-per-mirna", type=int, help="Targets to follow from each seed miRNA.")
@random_seed_option
@format_option
def extract(run: str | None, form: str, **settings: Any) -> None:
    """Stage 2: extract the disease network and export its tensors."""
    show(project().extract(run, **settings), form)
    say("Next: `moda train`.")


@click.command()
@draft_option
@click.option("--architecture", type=click.Choice(["attention", "gcn", "sage"]), help="The kind of layer.")
@click.option("--ensemble", type=int, help="Networks to train, each from its own random seed.")
@device_option
@click.option("--epochs", type=int, help="The most epochs to train for.")
@click.option("--patience", type=int, help="Epochs without improvement before stopping.")
@click.option("--learning-rate", type=float, help="The optimiser's step size.")
@click.option("--heads", type=int, help="Attention heads.")
@click.option("--channels", type=int, help="Channels per head.")
@click.option("--dropout", type=float, help="The share of channels dropped in training.")
@random_seed_option
@format_option
def train(run: str | None, form: str, **settings: Any) -> None:
    """Stage 3: train the graph network on the exported tensors.

    A published run stays as it is until you publish the draft. To retrain one and keep both:

    \b
        moda train --run prad --epochs 300
        moda detect
        moda publish --name prad-300
    """
    show(project().train(run, **settings), form)
    say("Next: `moda detect`.")


@click.command()
@draft_option
@click.option("--weights", type=click.Choice(["overlap", "embedding", "product"]), help="How edges are weighted.")
@click.option("--clique-size", type=int, help="Molecules in a clique.")
@click.option("--max-size", type=int, help="The most measured members of a community.")
@click.option("--permutations", type=int, help="Rotations of a very small study, and shuffles for covariation.")
@click.option("--max-hubs", type=int, help="The most hubs to name.")
@click.option("--hub-score", type=float, help="The least score of a hidden hub.")
@random_seed_option
def detect(run: str | None, **settings: Any) -> None:
    """Stage 4: add hidden members to the communities, and name hubs."""
    say(project().detect(run, **settings).summary())
    say("Next: `moda publish`.")


@click.command()
@draft_option
@name_option
@replace_option
def publish(run: str | None, name: str | None, replace: bool) -> None:
    """Stage 5: write a draft to the graph, as the active run."""
    say(f"'{project().publish(run, name=name, replace=replace).name}' is now the active run.")


COMMANDS = (run, score, extract, train, detect, publish)
