"""What the graph network is given about each molecule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers, Singles
from moda_models.network.adjacency import adjacency


@dataclass(frozen=True)
class NetworkInputs:
    """The disease network as arrays, a row per molecule."""

    edges: Integers  # distinct pairs of rows
    structure: Floats  # kind and topology, which every molecule has
    values: Floats  # importance, then the other statistics; NaN for a molecule without data
    is_seed: Flags

    @property
    def has_values(self) -> Flags:
        return ~np.isnan(self.values[:, 0])

    @cached_property
    def directed_edges(self) -> Integers:
        """A row of sources above a row of targets: each edge both ways, in the order of the targets."""
        targets, sources = self.matrix.tocoo().coords
        return np.array([sources, targets], np.int64)

    @cached_property
    def matrix(self) -> csr_array:
        return adjacency(len(self.values), self.edges)

    def features(self, visible: Flags) -> Singles:
        """Each molecule's features when only the `visible` molecules' values are known.

        All propagation starts from the masked values, so nothing of a masked molecule comes back to it.
        """
        shown = self.values[visible]
        known = np.zeros((len(visible), shown.shape[1] + 1), np.float32)
        known[visible, :-1] = np.nan_to_num((shown - shown.mean(axis=0)) / np.maximum(shown.std(axis=0), 1e-9))
        known[visible, -1] = 1
        one_hop = self.matrix @ known
        two_hops = self.matrix @ (one_hop / np.maximum(np.diff(self.matrix.indptr), 1, dtype=np.float32)[:, None])
        # Adding one to the count draws a mean of few neighbours towards the average molecule.
        around = [
            part for sums in (one_hop.T, two_hops.T) for part in (*(sums[:-1] / (sums[-1] + 1)), np.log1p(sums[-1]))
        ]
        return np.vstack([*around, known.T, self.structure.T], dtype=np.float32).T.copy()
