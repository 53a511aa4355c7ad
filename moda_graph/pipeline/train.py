"""The train stage: a prediction for every hidden molecule, from the exported tensors alone."""

import pandas as pd

from moda_graph.progress import progress
from moda_graph.workspace.run_files import RunFiles
from moda_models.gnn.inputs import NetworkInputs
from moda_models.gnn.settings import ModelSettings


def network_inputs(run: RunFiles) -> NetworkInputs:
    """The run's exported tensors, in the order of network.tsv."""
    tensors = run.arrays("tensors")
    return NetworkInputs(tensors["edges"], tensors["structure"], tensors["values"], tensors["is_seed"])


def train(run: RunFiles, settings: ModelSettings, random_seed: int) -> None:
    """Add model.safetensors, predictions.safetensors and losses.tsv."""
    with progress("Loading PyTorch", settings.epochs) as advance:
        from moda_models.gnn.training import train_network

        trained = train_network(network_inputs(run), settings, random_seed, lambda: advance("Training"))
    run.put_arrays("model", trained.weights)
    run.put_arrays("predictions", {"prediction": trained.prediction, "embedding": trained.embedding})
    run.put_table("losses", pd.DataFrame(trained.losses, columns=["epoch", "training", "validation"]))
    run.record["training"] = {
        "epochs": trained.losses[-1][0] if trained.losses else 0,
        "best_epoch": trained.best_epoch,
    }
