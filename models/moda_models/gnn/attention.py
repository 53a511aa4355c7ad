"""GATv2's sums over edges (Brody et al. 2022), for edges in the order of their targets.

For one head, with sender j, receiver i and C channels:

    e_ij  = a . LeakyReLU(l_j + r_i)        l, r: molecules x C;  a: C
    w_ij  = softmax of e_ij over the j that send to i
    out_i = sum_j w_ij l_j                  out: molecules x C

Left to autograd, these make a dozen arrays of edges x heads x C. Written as weighted sums of rows they keep one,
which on a CPU is much faster. The tests compare values and gradients with those of PyG's unchanged layer.
"""

from typing import Any

import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional


def attend(senders: Tensor, receivers: Tensor, attention: Tensor, edges: Tensor, negative_slope: float) -> Tensor:
    """`out` for `l` and `r` as molecules x heads x C, `a` as heads x C, and `edges` as a row of j above one of i."""
    ordered = _Edges(edges, len(senders))
    heads = [
        _Head.apply(sending.contiguous(), receiving, own, ordered, negative_slope)
        for sending, receiving, own in zip(senders.unbind(1), receivers.unbind(1), attention, strict=True)
    ]
    return torch.stack(heads, dim=1)


class _Edges:
    """Weighted sums over the edges at each molecule. Edge k adds `weights[k] * table[rows[k]]`."""

    def __init__(self, edges: Tensor, size: int) -> None:
        self.source, self.target = edges.int()
        self.numbers = torch.arange(edges.shape[1] + 1, dtype=torch.int32)
        self.ends = torch.stack([self.source, self.target + size], dim=1)
        self.bounds = torch.searchsorted(self.target, torch.arange(size + 1, dtype=torch.int32), out_int32=True)

    def sum_at_targets(self, table: Tensor, rows: Tensor, weights: Tensor) -> Tensor:
        return functional.embedding_bag(rows, table, self.bounds[:-1], mode="sum", per_sample_weights=weights)

    def sum_at_sources(self, table: Tensor, bounds: Tensor, weights: Tensor) -> Tensor:
        """Row r of the table serves the edges from `bounds[r]` to the next. PyTorch would have to sort them first."""
        matrix = csr_array((weights.numpy(), self.source.numpy(), bounds.numpy()), (len(table), len(self.bounds) - 1))
        return torch.from_numpy(matrix.T @ table.numpy())

    def softmax(self, scores: Tensor) -> Tensor:
        highest = torch.segment_reduce(scores, "max", offsets=self.bounds)
        weights = scores.sub_(highest.index_select(0, self.target)).exp_()
        totals = torch.segment_reduce(weights, "sum", offsets=self.bounds)
        return weights.div_(totals.index_select(0, self.target))


class _Head(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, senders: Tensor, receivers: Tensor, attention: Tensor, edges: _Edges, slope: float) -> Tensor:
        senders, receivers = senders.detach(), receivers.detach()
        hidden = functional.embedding_bag(edges.ends, torch.cat([senders, receivers]), mode="sum")
        weights = edges.softmax(functional.leaky_relu_(hidden, slope) @ attention)
        out = edges.sum_at_targets(senders, edges.source, weights)
        ctx.edges = edges
        ctx.save_for_backward(senders, receivers, attention, weights, hidden.gt_(0).clamp_(min=slope), out)
        return out

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        """With g the gradient of `out`, that of e_ij is w_ij g_i . (l_j - out_i). Then e_ij is linear in each of l, r
        and a, once the LeakyReLU's `slopes` are known."""
        senders, receivers, attention, weights, slopes, out = (each.detach() for each in ctx.saved_tensors)
        edges, gradient = ctx.edges, gradient.contiguous()
        differences = functional.embedding_bag(edges.ends, torch.cat([senders, -out]), mode="sum")
        of_scores = differences.mul_(gradient.index_select(0, edges.target)) @ torch.ones_like(attention) * weights
        at_sources = edges.sum_at_sources(slopes, edges.numbers, of_scores)
        at_targets = edges.sum_at_targets(slopes, edges.numbers[:-1], of_scores)
        return (
            at_sources * attention + edges.sum_at_sources(gradient, edges.bounds, weights),
            at_targets * attention,
            (at_sources * senders + at_targets * receivers).sum(dim=0),
            None,
            None,
        )
