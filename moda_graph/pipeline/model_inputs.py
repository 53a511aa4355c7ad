"""A run's files as the arrays that the models take."""

from moda_graph.workspace.run_files import RunFiles
from moda_models.gnn.inputs import NetworkInputs

STATISTICS = ["importance", "direction", "change", "noise"]


def network_inputs(run: RunFiles) -> NetworkInputs:
    """The run's exported tensors, in the order of network.tsv."""
    tensors = run.arrays("tensors")
    return NetworkInputs(tensors["edges"], tensors["structure"], tensors["values"], tensors["is_seed"])
