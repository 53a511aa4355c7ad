"""A two-layer graph network that gates the regression's blocks, and says how sure each prediction is."""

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

_SHIFT_PACE = 0.3  # a free shift fits noise sooner than the gates do, so it learns more slowly
_SCALE_RANGE = 1.5  # in logs: a hidden molecule unlike any measured one must not get an absurd scale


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
    correction: Tensor
    scale: Tensor
    gates: Tensor


class GatedNetwork(nn.Module):
    """Learns what the regression leaves: a correction to each prediction, and the scale of its error.

        h = ELU(W x)                      x: the disease network's molecules x features;  h: molecules x width
        h = h + ELU(Conv1(h))
        e = h + ELU(Conv2(h))             the embedding; zero for a molecule outside the network
        z = e + ELU(V [c, d])             c: the blocks' contributions;  d: what else describes the molecule
        correction = (2 sigmoid(G z) - 1) . c + u . z,    of which 2 sigmoid(G z) are the gates
        log scale  = v . [z, d]

    Gates and scale start at 1 and u at 0, so training starts from the regression. A molecule's contributions hold its
    neighbours' values, so they are never passed along an edge.
    """

    def __init__(self, features: int, parts: int, descriptors: int, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.heads * settings.channels
        self.batch_edges = settings.batch_edges
        self.encode, self.encode_own = nn.Linear(features, width), nn.Linear(parts + descriptors, width)
        self.first, self.second = _layer(settings), _layer(settings)
        self.dropout = settings.dropout
        self.generator: torch.Generator | None = None  # its own, so that the program's other draws stay as they are
        self.gate, self.shift, self.scale = (
            nn.Linear(width, parts),
            nn.Linear(width, 1),
            nn.Linear(width + descriptors, 1),
        )
        for layer in (self.gate, self.shift, self.scale):
            nn.init.zeros_(layer.weight)
            nn.init.zeros_(layer.bias)

    def forward(
        self, features: Tensor, edges: Tensor, places: Tensor, contributions: Tensor, descriptors: Tensor
    ) -> Output:
        """The last three have a row per molecule to predict. `places` are their rows of `features`, or -1."""
        inside = (places >= 0).nonzero()[:, 0]
        state = _elu(self.encode_own(torch.cat([contributions, descriptors], dim=1)))
        state = state.index_add(0, inside, self.embed(features, edges, places[inside]))
        gates = 2 * torch.sigmoid(self.gate(state))
        correction = ((gates - 1) * contributions).sum(dim=1) + _SHIFT_PACE * self.shift(state)[:, 0]
        log_scale = self.scale(torch.cat([state, descriptors], dim=1))[:, 0]
        return Output(correction, log_scale.clamp(-_SCALE_RANGE, _SCALE_RANGE).exp(), gates)

    def embed(self, features: Tensor, edges: Tensor, rows: Tensor) -> Tensor:
        """The embedding of these rows. Edges that cannot reach them are skipped."""
        degree = torch.bincount(edges[1], minlength=len(features))
        wanted = torch.zeros_like(degree, dtype=torch.bool).index_fill(0, rows, True)
        last_edges = _edges_into(wanted, edges)
        needed = wanted.index_fill(0, last_edges[0], True)
        state = _elu(self.encode(features))
        state = state + _elu(self._convolve(self.first, state, _edges_into(needed, edges), degree))
        second = self._convolve(self.second, state, last_edges, degree)
        return state.index_select(0, rows) + _elu(second.index_select(0, rows))

    def _convolve(self, layer: nn.Module, state: Tensor, edges: Tensor, degree: Tensor) -> Tensor:
        """With more edges than fit at once, training takes a sample of them, and prediction a batch at a time."""
        batches, senders = 1 + edges.shape[1] // self.batch_edges, state
        if self.training:
            senders = senders * self._uniform(senders.shape, senders.device).ge_(self.dropout).div_(1 - self.dropout)

        def apply(batch: Tensor, stands_for: int = 1) -> Tensor:
            out: Tensor
            if isinstance(layer, GCNConv):
                out = layer(senders, batch, stands_for * degree[batch].prod(dim=0).rsqrt())
            else:
                out = layer((senders, state), batch)
            return out

        if batches == 1:
            return apply(edges)
        if self.training:
            return apply(edges[:, self._uniform(edges.shape[1:], edges.device) < 1 / batches], batches)
        result = torch.empty_like(state)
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
