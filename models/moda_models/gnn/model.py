"""A gated, two-layer graph attention network."""

import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional

from moda_models.gnn.settings import ModelSettings

with warnings.catch_warnings():
    # PyG calls the deprecated torch.jit.script on import, which a user can do nothing about.
    warnings.simplefilter("ignore", FutureWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from torch_geometric.data import Data
    from torch_geometric.nn import GATv2Conv

__all__ = ["AttentionNetwork", "Data"]


class AttentionNetwork(nn.Module):
    """Predicts importance from features [molecules, features] over edges [2, edges].

    A gate first weighs each molecule's features. Two GATv2 layers (Brody et al. 2022) then add to its state what its
    neighbours know. The first feature, the neighbours' mean importance, also goes straight to the output: training
    starts from that prediction and keeps only what improves on it.
    """

    def __init__(self, features: int, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.heads * settings.channels
        self.gate = nn.Linear(features, features)
        self.encode = nn.Linear(features, width)
        self.first = GATv2Conv(width, settings.channels, settings.heads, add_self_loops=False)
        self.second = GATv2Conv(width, settings.channels, settings.heads, add_self_loops=False)
        self.dropout = nn.Dropout(settings.dropout)
        self.read_out = nn.Linear(width, 1)
        self.neighbour_weight = nn.Parameter(torch.tensor(0.3))
        nn.init.zeros_(self.read_out.weight)
        nn.init.zeros_(self.read_out.bias)

    def forward(self, features: Tensor, edges: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """The prediction and embedding of the `wanted` molecules, a mask. Edges that cannot reach them are skipped."""
        last_edges = edges[:, wanted[edges[1]]]
        needed = wanted.index_fill(0, last_edges[0], True)
        state = functional.elu(self.encode(features * torch.sigmoid(self.gate(features))))
        state = state + functional.elu(self.first(self.dropout(state), edges[:, needed[edges[1]]]))
        state = state + functional.elu(self.second(self.dropout(state), last_edges))
        embedding = state[wanted]
        return self.read_out(embedding).squeeze(1) + self.neighbour_weight * features[wanted, 0], embedding
