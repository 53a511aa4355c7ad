"""A run's network for PyTorch Geometric."""

from typing import TYPE_CHECKING

from moda_graph.workspace.run_files import RunFiles

if TYPE_CHECKING:
    from moda_models.gnn.model import Data


def to_pyg(run: RunFiles) -> "Data":
    """`x` is kind and topology, and `y` importance, NaN where unknown. Each edge is there in both directions."""
    import torch

    from moda_models.gnn.model import Data

    tensors = {name: torch.tensor(array) for name, array in run.arrays("tensors").items()}
    scores = run.table("scores").set_index("id").loc[run.table("network")["id"]]
    return Data(
        x=tensors["structure"].float(),
        y=tensors["values"][:, 0].float(),
        edge_index=torch.cat([tensors["edges"], tensors["edges"].flip(1)]).T.contiguous(),
        edge_weight=tensors["weights"].repeat(2).float(),
        seed=tensors["is_seed"],
        id=list(scores.index),
        symbol=list(scores["symbol"]),
        **{name: torch.tensor(scores[name].to_numpy()) for name in ("score", "measured", "hub")},
    )
