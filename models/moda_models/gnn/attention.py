"""GATv2's sums over edges (Brody et al. 2022), for edges in the order of their targets.

For one head, with sender j, receiver i and C channels:

    e_ij  = a . LeakyReLU(l_j + r_i)        l, r: molecules x C;  a: C
    w_ij  = softmax of e_ij over the j that send to i
    out_i = sum_j w_ij l_j                  out: molecules x C

Left to autograd, these make a dozen arrays of edges x heads x C. Written as weighted sums of rows they keep one,
which on a CPU is much faster. The tests compare values and gradients with those of PyG's unchanged layer.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

_LEAST_EDGES_FOR_THREADS = 20_000


def attend(senders: Tensor, receivers: Tensor, attention: Tensor, edges: Tensor, negative_slope: float) -> Tensor:
    """`out` for `l` and `r` as molecules x heads x C, `a` as heads x C, and `edges` as a row of j above one of i."""
    out: Tensor = _Heads.apply(senders, receivers, attention, _Edges(edges, len(senders)), negative_slope)
    return out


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


class _Heads(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, senders: Tensor, receivers: Tensor, attention: Tensor, edges: _Edges, slope: float) -> Tensor:
        by_head = senders.detach().unbind(1), receivers.detach().unbind(1), attention.detach()
        ctx.heads = [_Head(*parts, edges) for parts in zip(*by_head, strict=True)]
        return torch.stack(_side_by_side([partial(head.forward, slope) for head in ctx.heads], edges), dim=1)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        tasks = [partial(head.backward, own) for head, own in zip(ctx.heads, gradient.unbind(1), strict=True)]
        of_senders, of_receivers, of_attention = zip(*_side_by_side(tasks, ctx.heads[0].edges), strict=True)
        return torch.stack(of_senders, dim=1), torch.stack(of_receivers, dim=1), torch.stack(of_attention), None, None


def _side_by_side[Result](tasks: Sequence[Callable[[], Result]], edges: _Edges) -> list[Result]:
    """Each head is summed by one thread, so the result does not depend on the cores."""
    if len(edges.source) < _LEAST_EDGES_FOR_THREADS:
        return [task() for task in tasks]
    # New threads take PyTorch's thread setting as it is now.
    with ThreadPoolExecutor() as threads:
        others = [threads.submit(task) for task in tasks[1:]]
        return [tasks[0](), *(each.result() for each in others)]


class _Head:
    def __init__(self, senders: Tensor, receivers: Tensor, attention: Tensor, edges: _Edges) -> None:
        self.senders, self.receivers, self.attention, self.edges = senders.contiguous(), receivers, attention, edges

    def forward(self, slope: float) -> Tensor:
        edges = self.edges
        hidden = functional.embedding_bag(edges.ends, torch.cat([self.senders, self.receivers]), mode="sum")
        self.weights = edges.softmax(functional.leaky_relu_(hidden, slope) @ self.attention)
        self.slopes = hidden.gt_(0).clamp_(min=slope)
        self.out = edges.sum_at_targets(self.senders, edges.source, self.weights)
        return self.out

    def backward(self, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """With g the gradient of `out`, that of e_ij is w_ij g_i . (l_j - out_i). Then e_ij is linear in each of l, r
        and a, once the LeakyReLU's `slopes` are known."""
        edges, attention, gradient = self.edges, self.attention, gradient.contiguous()
        differences = functional.embedding_bag(edges.ends, torch.cat([self.senders, -self.out]), mode="sum")
        differences.mul_(gradient.index_select(0, edges.target))
        of_scores = differences @ torch.ones_like(attention) * self.weights
        at_sources = edges.sum_at_sources(self.slopes, edges.numbers, of_scores)
        at_targets = edges.sum_at_targets(self.slopes, edges.numbers[:-1], of_scores)
        return (
            at_sources * attention + edges.sum_at_sources(gradient, edges.bounds, self.weights),
            at_targets * attention,
            (at_sources * self.senders + at_targets * self.receivers).sum(dim=0),
        )
