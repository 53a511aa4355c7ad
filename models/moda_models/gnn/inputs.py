"""What the graph network is given about each molecule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers, Singles
from moda_models.hidden.folds import Folds
from moda_models.network.adjacency import adjacency


@dataclass(frozen=True)
class NetworkInputs:
    """The disease network as arrays, a row per molecule."""

    edges: Integers  # distinct pairs of rows
    structure: Floats  # kind and topology, which every molecule has
    values: Floats  # importance, then any direction; NaN for a molecule without data
    is_seed: Flags

    @property
    def has_values(self) -> Flags:
        return ~np.isnan(self.values[:, 0])

    @property
    def strongest(self) -> Floats:
        """One value per molecule for the whole study: its direction, or its importance if it has none."""
        return self.values[:, -1]

    @cached_property
    def directed_edges(self) -> Integers:
        """A row of sources above a row of targets: each edge both ways, in the order of the targets."""
        targets, sources = self.matrix.tocoo().coords
        return np.array([sources, targets], np.int64)

    @cached_property
    def matrix(self) -> csr_array:
        return adjacency(len(self.values), self.edges)

    def features(self, values: Floats) -> Singles:
        """Each molecule's features, given one signed value for each that is visible and NaN for the rest.

        All propagation starts from these, so nothing of a masked molecule comes back to it.
        """
        visible, known = ~np.isnan(values), np.zeros((len(values), 3), np.float32)
        if visible.any():
            shown = np.column_stack([np.abs(values[visible]), values[visible]])
            known[visible, :-1] = (shown - shown.mean(axis=0)) / np.maximum(shown.std(axis=0), 1e-9)
        known[visible, -1] = 1
        one_hop = self.matrix @ known
        two_hops = self.matrix @ (one_hop / np.maximum(np.diff(self.matrix.indptr), 1, dtype=np.float32)[:, None])
        # Adding one to the count draws a mean of few neighbours towards the average molecule.
        around = [
            part for sums in (one_hop.T, two_hops.T) for part in (*(sums[:-1] / (sums[-1] + 1)), np.log1p(sums[-1]))
        ]
        return np.vstack([*around, known.T, self.structure.T], dtype=np.float32).T.copy()


@dataclass(frozen=True)
class Signature:
    """One regression's outcome, as the network takes it. Its rows are the measured molecules, and then hidden ones."""

    values: Floats  # of the measured molecules
    folds: Folds
    prediction: Floats
    contributions: Singles  # rows x blocks, the same blocks in every signature
    descriptors: Singles
    places: Integers  # in the disease network, or -1

    @cached_property
    def unit(self) -> float:
        """The regression's usual error."""
        errors = (self.values - self.prediction[: len(self.values)])[~self.folds.set_aside]
        return max(float(np.sqrt(np.mean(errors**2))), 1e-9)

    def shown(self, visible: Flags, size: int) -> Floats:
        """The `visible` measured values in their places in the disease network, and NaN elsewhere."""
        places, result = self.places[: len(self.values)], np.full(size, np.nan)
        result[places[visible & (places >= 0)]] = self.values[visible & (places >= 0)]
        return result
