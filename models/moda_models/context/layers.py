"""The knowledge graph's feature blocks: means of the measured values around each molecule, and its connectivity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers, Singles
from moda_models.context.blocks import FixedBlock, Influence

# Imaginary average molecules, which draw a mean of few values towards zero.
_PRIOR_NEIGHBOURS = 4
_PRIOR_PATHS = 0.5


@dataclass(frozen=True)
class Layer:
    """The mean statistics x one and two links from molecule i, over the visible molecules j other than i:

        near_i = sum_j A_ij x_j / (sum_j A_ij + 4)
        far_i  = sum_j P_ij x_j / (sum_j P_ij + 0.5),    P_ij = sum_v A_iv A_jv / (m_v + 4)

    A is `links`, and m_v counts the measured neighbours of node v: a path through a busy node says little.
    """

    name: str
    basis: str
    links: csr_array  # molecules x nodes. The first nodes are those molecules; a node may also be a group
    has_values: Flags

    def width(self, statistics: int) -> int:
        return 2 * statistics

    def features(self, known: Singles) -> Singles:
        near, far = self.sums(known)
        return np.vstack([near[:-1] / (near[-1] + _PRIOR_NEIGHBOURS), far[:-1] / (far[-1] + _PRIOR_PATHS)]).T

    def influences(self, row: int, known: Singles, coefficients: Floats) -> Iterator[Influence]:
        (near, far), values = coefficients.reshape(2, -1), known[:, :-1]
        nodes = self.links[[row]].indices.astype(np.int64)
        direct = np.intersect1d(nodes, np.flatnonzero(self.has_values))
        yield Influence(direct, np.full(len(direct), -1), values[direct] @ near / (len(direct) + _PRIOR_NEIGHBOURS))
        drivers, columns = self.links[:, nodes].nonzero()
        counts = self.has_values[drivers] & (drivers != row)
        drivers, via = drivers[counts].astype(np.int64), nodes[columns[counts]]
        weights = self._node_weights[via]
        yield Influence(drivers, via, values[drivers] @ far * weights / (weights.sum() + _PRIOR_PATHS))

    def sums(self, known: Singles) -> tuple[Singles, Singles]:
        """A x and P x, each with a row per column of `known`, since NumPy is slow along a short last axis."""
        at_nodes = self.links.T @ known
        far = (self._weighted_links @ at_nodes).T.copy()
        far -= self._paths_back * known.T
        return at_nodes[: len(known)].T.copy(), far

    @cached_property
    def _node_weights(self) -> Singles:
        return np.asarray(1 / (self.links.T @ self.has_values.astype(np.float32) + _PRIOR_NEIGHBOURS))

    @cached_property
    def _weighted_links(self) -> csr_array:
        links = self.links
        return csr_array((self._node_weights[links.indices], links.indices, links.indptr), links.shape)

    @cached_property
    def _paths_back(self) -> Singles:
        return np.asarray(self.links @ self._node_weights)


def connectivity(layers: Sequence[Layer], kinds: Integers) -> FixedBlock:
    """Each molecule's kind, and per layer log(1 + n) of its links, measured neighbours and paths to those."""
    rows = [np.unique(kinds)[:, None] == kinds]
    for layer in layers:
        rows += map(np.log1p, (np.diff(layer.links.indptr), *layer.sums(layer.has_values.astype(np.float32)[:, None])))
    return FixedBlock("kind and degree", "connectivity", np.vstack(rows, dtype=np.float32).T)
