"""The train stage: predictions for the hidden molecules and a test of them, from the run's files alone."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moda_graph.pipeline.feature_providers import EXTENSIONS, OWN, context_of, extended
from moda_graph.pipeline.model_inputs import network_inputs
from moda_graph.pipeline.self_check import SelfCheck
from moda_graph.pipeline.stage import Job
from moda_graph.progress import progress
from moda_graph.results.record import Holdout, Training
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import KINDS
from moda_models.arrays import Flags, Integers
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

    The run's own ensemble is always trained and judged. It speaks for every molecule that no extension covers.
    """
    settings, random_seed = run.record.settings.model, job.random_seed
    inputs, context, molecules = network_inputs(run), context_of(run), run.table("network")
    kinds, size = molecules["kind"], len(molecules)
    # Getting predicted flux right would show nothing about real metabolites.
    eligible = inputs.has_values & ~inputs.is_seed & molecules["measured"].to_numpy()
    is_trainable = eligible.sum() >= _LEAST_TARGETS
    # A table of significant rows says nothing of the rest, so skill within it would mislead.
    is_testable = is_trainable and not run.record.filtered
    folds = assign_folds(
        eligible & is_testable, pd.Index(KINDS).get_indexer(pd.Index(kinds)), settings.ensemble, random_seed
    )
    contexts, speaks_for = {OWN: context}, {}
    for extension in EXTENSIONS:
        wider, covered = extended(context, run, extension)
        speaks_for[extension] = _learnable(covered[:size], kinds, folds)
        if speaks_for[extension].any():
            contexts[extension.name] = wider

    outputs = {} if is_trainable else {OWN: _untrained(inputs, context)}
    weights: Arrays = {}
    losses = []
    with progress("Training", len(contexts) * settings.ensemble) as advance:
        for model, each in contexts.items() if is_trainable else ():
            outputs[model], members, curves = _fit(inputs, each, folds, settings, random_seed, advance)
            for number, (arrays, curve) in enumerate(zip(members, curves, strict=True)):
                weights |= {f"{model}/{number}/{name}": array for name, array in arrays.items()}
                losses += [(model, number, *row) for row in curve]

    check, own = SelfCheck(inputs, kinds, folds), outputs[OWN]
    verdicts = {"kinds": check.per_kind(own["held_out"], own["ridge"], own["prediction"], np.ones(size, bool))}
    for extension, rows in speaks_for.items():
        if other := outputs.get(extension.name):
            verdicts[extension.name] = check.per_kind(other["held_out"], other["ridge"], other["prediction"], rows)
            _take_over(own, other, rows)
    flags = {extension.flag: rows for extension, rows in speaks_for.items()}
    run.record.holdout = Holdout.model_validate(check.overall(own["held_out"], own["ridge"]) | verdicts)
    run.put_arrays("model", weights)
    run.put_arrays("predictions", own | flags | {"fold": folds, "hit_rate": check.hit_rate})
    table = pd.DataFrame(losses, columns=_LOSS_COLUMNS)
    run.put_table("losses", table)
    run.record.training = Training(epochs=int(table["epoch"].max()) if losses else 0)


def _learnable(covered: Flags, kinds: "pd.Series[str]", folds: Integers) -> Flags:
    """The covered molecules of each kind of which enough are held out to learn from and to judge by."""
    held_out = pd.Series(covered & (folds >= 0)).groupby(kinds).transform("sum").to_numpy()
    return np.asarray(covered & (held_out >= LEAST_HELD_OUT))


def _take_over(outputs: Arrays, other: Arrays, rows: Flags) -> None:
    """Let another ensemble speak for these rows. The embedding stays, since those of two cannot be compared."""
    gates = other["gates"].shape[1]
    outputs["gates"] = np.pad(
        outputs["gates"], [(0, 0), (0, max(gates - outputs["gates"].shape[1], 0))], constant_values=1
    )
    outputs["gates"][rows, :gates] = other["gates"][rows]
    for name in outputs.keys() - {"embedding", "gates"}:
        outputs[name][rows] = other[name][rows]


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
        "gates": np.ones((size, len(context.blocks)), np.float16),
        "embedding": np.zeros((size, 0), np.float16),
    }
