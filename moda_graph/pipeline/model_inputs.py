"""A run's files as the arrays that the models take."""

from typing import Any

from numpy.typing import NDArray

from moda_graph.workspace.run_files import RunFiles
from moda_models.gnn.inputs import NetworkInputs

STATISTICS = ["importance", "direction", "change", "noise"]


def network_inputs(run: RunFiles) -> NetworkInputs:
    """The run's exported tensors, in the order of network.tsv."""
    tensors = run.arrays("tensors")
    return NetworkInputs(tensors["edges"], tensors["structure"], tensors["values"], tensors["is_seed"])


def member_arrays(run: RunFiles, model: str) -> list[dict[str, NDArray[Any]]]:
    """The weights of each member of the named ensemble."""
    members: dict[int, dict[str, NDArray[Any]]] = {}
    for key, array in run.arrays("model").items():
        owner, number, name = key.split("/")
        if owner == model:
            members.setdefault(int(number), {})[name] = array
    return [members[number] for number in sorted(members)]
