"""The train stage: predictions for the hidden molecules and a test of them, from the run's files alone."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moda_graph.pipeline.model_inputs import context_of, network_inputs
from moda_graph.pipeline.self_check import SelfCheck
from moda_graph.pipeline.stage import Job
from moda_graph.progress import progress
from moda_graph.results.record import Holdout, Training
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Integers
from moda_models.context.features import Context
from moda_models.gnn.inputs import NetworkInputs
from moda_models.gnn.settings import ModelSettings
from moda_models.skill.baselines import random_walk
from moda_models.skill.folds import assign_folds
from moda_models.skill.verdict import LEAST_HELD_OUT

_LEAST_TARGETS = 10
_LOSS_COLUMNS = ["model", "member", "epoch", "training", "validation"]
Arrays = dict[str, NDArray[Any]]


def train(run: RunFiles, job: Job) -> None:
    """Add model.safetensors, predictions.safetensors and losses.tsv, and `holdout` to run.json.

    A molecule that no borrowed study measured gains nothing by borrowing, so the model without it is always trained
    and judged too, and speaks for those molecules.
    """
    settings, random_seed = run.record.settings.model, job.random_seed
    inputs, context, molecules = network_inputs(run), context_of(run), run.table("network")
    kinds, size = molecules["kind"], len(molecules)
    # Getting predicted flux right would show nothing about real metabolites.
    eligible = inputs.has_values & ~inputs.is_seed & molecules["measured"].to_numpy()
    is_trainable = eligible.sum() >= _LEAST_TARGETS
    # A table of significant rows says nothing of the rest, so skill within it would mislead.
    is_testable = is_trainable and not run.record.filtered
    folds = assign_folds(eligible & is_testable, context.kinds[:size], settings.ensemble, random_seed)
    covered = context.is_borrowed[:size]
    helped = covered & (pd.Series(covered & (folds >= 0)).groupby(kinds).transform("sum").to_numpy() >= LEAST_HELD_OUT)
    contexts = {"own": context.without_borrowing()} | ({"borrowing": context} if helped.any() else {})

    outputs = {} if is_trainable else {"own": _untrained(inputs, contexts["own"])}
    weights: Arrays = {}
    losses = []
    with progress("Training", len(contexts) * settings.ensemble) as advance:
        for model, each in contexts.items() if is_trainable else ():
            outputs[model], members, curves = _fit(inputs, each, folds, settings, random_seed, advance)
            for number, (arrays, curve) in enumerate(zip(members, curves, strict=True)):
                weights |= {f"{model}/{number}/{name}": array for name, array in arrays.items()}
                losses += [(model, number, *row) for row in curve]

    check, own = SelfCheck(inputs, kinds, folds), outputs["own"]
    verdicts = {"kinds": check.per_kind(own["held_out"], own["ridge"], own["prediction"], np.ones(size, bool))}
    if borrowing := outputs.get("borrowing"):
        verdicts["borrowing"] = check.per_kind(
            borrowing["held_out"], borrowing["ridge"], borrowing["prediction"], helped
        )
        own["gates"] = np.pad(own["gates"], [(0, 0), (0, len(context.borrowed))], constant_values=1)
        # Embeddings of two models cannot be compared.
        for name in own.keys() - {"embedding"}:
            own[name][helped] = borrowing[name][helped]
    run.record.holdout = Holdout.model_validate(check.overall(own["held_out"], own["ridge"]) | verdicts)
    run.put_arrays("model", weights)
    run.put_arrays("predictions", own | {"fold": folds, "borrowed": helped, "hit_rate": check.hit_rate})
    table = pd.DataFrame(losses, columns=_LOSS_COLUMNS)
    run.put_table("losses", table)
    run.record.training = Training(epochs=int(table["epoch"].max()) if losses else 0)


def _fit(
    inputs: NetworkInputs,
    context: Context,
    folds: Integers,
    settings: ModelSettings,
    random_seed: int,
    on_member: Callable[[], None],
) -> tuple[Arrays, list[Arrays], list[list[tuple[int, float, float]]]]:
    """What an ensemble says of each molecule, its members' weights, and their losses."""
    from moda_models.gnn.ensemble import estimates, joint_embedding, train_ensemble

    ensemble = train_ensemble(inputs, context, folds, settings, random_seed, on_member)
    members = estimates(ensemble.members, inputs, context)
    predictions = np.array([each.prediction for each in members])
    outputs: Arrays = {
        "prediction": predictions.mean(axis=0),
        "spread": predictions.std(axis=0, ddof=1) if len(members) > 1 else np.full(len(folds), np.nan),
        "held_out": ensemble.held_out,
        "ridge": ensemble.held_out_ridge,
        "gates": np.mean([each.gates for each in members], axis=0).astype(np.float16),
        "embedding": joint_embedding(members),
    }
    return outputs, [member.to_arrays() for member in ensemble.members], ensemble.losses


def _untrained(inputs: NetworkInputs, context: Context) -> Arrays:
    """With too few measured molecules to learn from, the random walk stands in."""
    size = len(inputs.values)
    return {name: np.full(size, np.nan) for name in ("spread", "held_out", "ridge")} | {
        "prediction": random_walk(inputs.matrix, inputs.values[:, 0], inputs.has_values),
        "gates": np.ones((size, len(context.parts)), np.float16),
        "embedding": np.zeros((size, 0), np.float16),
    }
