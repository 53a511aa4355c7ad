"""A two-layer graph network with a gate over the knowledge graph's sources."""

from typing import NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from moda_models.gnn.attention import Attention
from moda_models.gnn.settings import ModelSettings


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
        self.architecture, self.batch_edges = settings.architecture, settings.batch_edges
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
            if self.architecture == "gcn":
                return cast(Tensor, layer(senders, batch, stands_for * degree[batch].prod(dim=0).rsqrt()))
            return cast(Tensor, layer((senders, receivers), batch))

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
    if settings.architecture == "attention":
        return Attention(settings.heads, settings.channels)
    from moda_models.gnn.pyg import Convolution, Sage

    width = settings.heads * settings.channels
    return Convolution(width, width, normalize=False) if settings.architecture == "gcn" else Sage(width, width)
