"""A two-layer graph network with a gate over the knowledge graph's sources."""

import warnings
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from moda_models.gnn.attention import attend
from moda_models.gnn.settings import ModelSettings

with warnings.catch_warnings():
    # PyG calls the deprecated torch.jit.script on import, which a user can do nothing about.
    warnings.simplefilter("ignore", FutureWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    from torch_geometric.data import Data
    from torch_geometric.nn import GATv2Conv, GCNConv, SAGEConv

__all__ = ["Data", "GatedNetwork", "Output"]


class _Uncompiled:
    """For TorchScript's sake, PyG writes each layer's code to the temporary folder, and never removes it."""

    def _set_jittable_templates(self, raise_on_error: bool = False) -> None:
        pass


class _Attention(_Uncompiled, GATv2Conv):  # type: ignore[misc]
    """PyG's layer. On a CPU, and with edges in the order of their targets, its sums over them are fused."""

    def forward(self, states: tuple[Tensor, Tensor], edges: Tensor) -> Tensor:
        if edges.is_cpu and edges.numel() and edges[1].diff().ge(0).all():
            shape = (-1, self.heads, self.out_channels)
            senders, receivers = self.lin_l(states[0]).view(shape), self.lin_r(states[1]).view(shape)
            out: Tensor = attend(senders, receivers, self.att[0], edges, self.negative_slope).flatten(1) + self.bias
        else:
            out = super().forward(states, edges)
        return out


class _Convolution(_Uncompiled, GCNConv): ...  # type: ignore[misc]


class _Sage(_Uncompiled, SAGEConv): ...  # type: ignore[misc]


class Output(NamedTuple):
    prediction: Tensor
    embedding: Tensor
    gates: Tensor


class GatedNetwork(nn.Module):
    """Predicts importance as the context's contributions, each gated, plus a term from the disease network.

        h = ELU(W x)                      x: molecules x features;  h: molecules x width
        h = h + ELU(Conv1(h, h))
        o = h + V c                       c: molecules x parts, the contributions, scaled
        z = o + ELU(Conv2(h, o))          the embedding; Conv(senders, receivers)
        y = 2 sigmoid(G z) . c + u . z    the prediction, of which 2 sigmoid(G z) are the gates

    Gates start at 1 and that term at 0, so training starts from the regression. A molecule's context holds its
    neighbours' values, so it steers that molecule's own attention and gates and is never passed along an edge.
    """

    def __init__(self, features: int, parts: int, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.heads * settings.channels
        self.batch_edges = settings.batch_edges
        self.encode, self.encode_context = nn.Linear(features, width), nn.Linear(parts, width)
        self.first, self.second = _layer(settings), _layer(settings)
        self.dropout = settings.dropout
        self.generator: torch.Generator | None = None  # its own, so that networks can train side by side
        self.gate, self.read_out = nn.Linear(width, parts), nn.Linear(width, 1)
        for parameter in (*self.gate.parameters(), *self.read_out.parameters()):
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor, contributions: Tensor, edges: Tensor, wanted: Tensor) -> Output:
        """The output for the `wanted` molecules, a mask. Edges that cannot reach them are skipped."""
        degree = torch.bincount(edges[1], minlength=len(features))
        last_edges = _edges_into(wanted, edges)
        needed = wanted.index_fill(0, last_edges[0], True)
        state = _elu(self.encode(features))
        state = state + _elu(self._convolve(self.first, state, state, _edges_into(needed, edges), degree))
        own = state + self.encode_context(contributions / (contributions.abs().mean() + 1e-9) / 4)
        rows, second = wanted.nonzero()[:, 0], self._convolve(self.second, state, own, last_edges, degree)
        embedding = own.index_select(0, rows) + _elu(second.index_select(0, rows))
        gates = 2 * torch.sigmoid(self.gate(embedding))
        return Output((gates * contributions[rows]).sum(dim=1) + self.read_out(embedding)[:, 0], embedding, gates)

    def _convolve(self, layer: nn.Module, senders: Tensor, receivers: Tensor, edges: Tensor, degree: Tensor) -> Tensor:
        """With more edges than fit at once, training takes a sample of them, and prediction a batch at a time."""
        batches = 1 + edges.shape[1] // self.batch_edges
        if self.training:
            senders = senders * self._uniform(senders.shape, senders.device).ge_(self.dropout).div_(1 - self.dropout)

        def apply(batch: Tensor, stands_for: int = 1) -> Tensor:
            out: Tensor
            if isinstance(layer, GCNConv):
                out = layer(senders, batch, stands_for * degree[batch].prod(dim=0).rsqrt())
            else:
                out = layer((senders, receivers), batch)
            return out

        if batches == 1:
            return apply(edges)
        if self.training:
            return apply(edges[:, self._uniform(edges.shape[1:], edges.device) < 1 / batches], batches)
        result = torch.empty_like(receivers)
        for batch in range(batches):
            result[batch::batches] = apply(edges[:, edges[1] % batches == batch])[batch::batches]
        return result

    def _uniform(self, shape: torch.Size, device: torch.device) -> Tensor:
        return torch.rand(shape, device=device, generator=self.generator)


def _edges_into(molecules: Tensor, edges: Tensor) -> Tensor:
    kept = molecules.index_select(0, edges[1]).nonzero()[:, 0]
    return torch.stack([end.index_select(0, kept) for end in edges])


def _elu(values: Tensor) -> Tensor:
    """The same to rounding as `functional.elu`, which takes several times as long on a CPU."""
    return functional.relu(values) + (values.clamp(max=0).exp() - 1)


def _layer(settings: ModelSettings) -> nn.Module:
    width = settings.heads * settings.channels
    layer: nn.Module
    if settings.architecture == "attention":
        layer = _Attention(width, settings.channels, settings.heads, add_self_loops=False)
    else:
        layer = _Convolution(width, width, normalize=False) if settings.architecture == "gcn" else _Sage(width, width)
    return layer
