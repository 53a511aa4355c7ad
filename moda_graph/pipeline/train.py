"""The train stage: the graph network refines the regressions, and the outcome is judged, from the run's files alone."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moda_graph.pipeline.hidden.listing import hidden_table, in_network
from moda_graph.pipeline.hidden.outcome import FORECAST_COLUMNS, Stored, stored_regressions
from moda_graph.pipeline.hidden.self_check import holdout
from moda_graph.pipeline.model_inputs import network_inputs
from moda_graph.pipeline.stage import Job
from moda_graph.progress import progress
from moda_graph.results import catalogue
from moda_graph.results.record import ATLAS, GRAPH, Training
from moda_graph.workspace.run_files import RunFiles
from moda_models.gnn.inputs import NetworkInputs
from moda_models.skill.baselines import random_walk

_LOSS_COLUMNS = ["model", "member", "epoch", "training", "validation"]
Arrays = dict[str, NDArray[Any]]


@progress("Training")
def train(run: RunFiles, job: Job) -> None:
    """Add hidden.tsv, model.safetensors, predictions.safetensors and losses.tsv, and `holdout` to run.json."""
    inputs, regressions = network_inputs(run), list(stored_regressions(run))
    if regressions:
        forecasts, outputs = _refine(run, inputs, regressions, job.random_seed)
    else:
        forecasts = pd.DataFrame(columns=FORECAST_COLUMNS)
        outputs = {"embedding": np.zeros((len(inputs.values), 0), np.float16)}
        run.put_arrays("model", {})
        run.put_table("losses", pd.DataFrame(columns=_LOSS_COLUMNS))
    run.record.holdout = holdout(forecasts[forecasts["truth"].notna()], run.table("network")["kind"].unique())
    run.put_table("hidden", hidden_table(forecasts)[list(catalogue.table("hidden").columns)])
    walk = random_walk(inputs.matrix, inputs.values[:, 0])
    run.put_arrays("predictions", outputs | in_network(forecasts, walk, run.record.holdout))


def _refine(
    run: RunFiles, inputs: NetworkInputs, regressions: list[Stored], random_seed: int
) -> tuple[pd.DataFrame, Arrays]:
    """Train the network and keep it. Gives every forecast; and the embedding, with each regression's gates."""
    from moda_models.gnn.ensemble import Ensemble

    # Beside an atlas, the graph alone serves few molecules, and lessons from it would blur those for the many.
    with_atlas = {(each.made.omic, each.made.contrast) for each in regressions if each.made.basis == ATLAS}
    signatures = [
        each.signature
        for each in regressions
        if each.made.basis != GRAPH or (each.made.omic, each.made.contrast) not in with_atlas
    ]
    ensemble, curves = Ensemble.train(inputs, signatures, run.record.settings.model, random_seed)
    run.put_arrays("model", ensemble.to_arrays())
    losses = [("own", number, *row) for number, curve in enumerate(curves) for row in curve]
    run.put_table("losses", pd.DataFrame(losses, columns=_LOSS_COLUMNS))
    run.record.training = Training(epochs=max(curve[-1][0] for curve in curves))
    forecasts, outputs = [], {"embedding": ensemble.embedding(inputs, inputs.strongest)}
    for number, each in enumerate(regressions):
        estimate = ensemble.estimate(inputs, each.signature)
        forecasts.append(each.forecasts(estimate.mean, estimate.scale))
        outputs[f"{number}/gates"] = estimate.gates[:, each.block_columns].astype(np.float16)
    return pd.concat(forecasts, ignore_index=True).reindex(columns=FORECAST_COLUMNS), outputs
