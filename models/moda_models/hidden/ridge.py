"""Ridge regression on dense and sparse blocks, for several sets of visible molecules at once."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from moda_models.arrays import Flags, Floats, Integers, Singles
from moda_models.hidden.blocks import Block

# A fixed number, so that no fit depends on the values that another one sees.
_STEPS = 16


class Ridge:
    """w = (X'X + I)^-1 X'y, where X is the blocks' features of the `measured` rows, side by side.

    The penalty is 1, so the blocks' own weights say how far each is trusted. `visible` is always measured x fits.
    """

    def __init__(self, blocks: Sequence[Block], measured: Integers) -> None:
        self.blocks = sorted(blocks, key=lambda block: not block.is_dense)
        self._bounds = np.cumsum([0, *(block.features.shape[1] for block in self.blocks)])
        dense = [block.features[measured] for block in self.blocks if block.is_dense]
        sparse = [block.features[measured] for block in self.blocks if not block.is_dense]
        self._dense = np.hstack([np.zeros((len(measured), 0), np.float32), *dense])
        every = hstack([csr_array((len(measured), 0), dtype=np.float32), *sparse], format="csr")
        # Traits that no measured molecule has keep a weight of zero.
        is_used = np.bincount(every.indices, minlength=every.shape[1]) > 0
        columns = (np.cumsum(is_used, dtype=np.int32) - 1)[every.indices]
        self._sparse = csr_array((every.data, columns, every.indptr), (len(measured), is_used.sum()))
        self._used = np.flatnonzero(np.append(np.ones(self._dense.shape[1], bool), is_used))

    def fit(self, values: Floats, visible: Flags) -> tuple[Floats, list[Singles]]:
        """Per fit the mean of the values, which are measured x fits; and per block its traits x fits weights."""
        means = (values * visible).sum(axis=0) / np.maximum(visible.sum(axis=0), 1)
        weights = np.zeros((self._bounds[-1], visible.shape[1]), np.float32)
        weights[self._used] = self._solve(self._gather(((values - means) * visible).astype(np.float32)), visible)
        return means, np.split(weights, self._bounds[1:-1])

    def shares(self, row: int, visible: Flags) -> Floats:
        """How much each measured molecule's value counts in the prediction for one molecule, in a single fit."""
        parts = [block.features[[row]] for block in self.blocks]
        own = np.hstack([each if isinstance(each, np.ndarray) else each.toarray() for each in parts]).T
        return np.asarray(self._spread(self._solve(own[self._used], visible)) * visible, float)[:, 0]

    def _spread(self, weights: Singles) -> Singles:
        width = self._dense.shape[1]
        return np.asarray(self._dense @ weights[:width] + self._sparse @ weights[width:])

    def _gather(self, values: Singles) -> Singles:
        return np.vstack([self._dense.T @ values, self._sparse.T @ values])

    def _solve(self, residual: Singles, visible: Flags) -> Singles:
        """Conjugate gradients, scaled by the diagonal. SciPy's takes one fit at a time, which is much slower."""
        shown = visible.astype(np.float32)
        squares = csr_array((self._sparse.data**2, self._sparse.indices, self._sparse.indptr), self._sparse.shape)
        scaling = 1 / (1 + np.vstack([np.square(self._dense).T @ shown, squares.T @ shown]))
        weights, direction = np.zeros_like(residual), residual * scaling
        size = _dots(residual, direction)
        for _ in range(_STEPS):
            image = self._gather(self._spread(direction) * shown) + direction
            step = size / _dots(direction, image)
            weights += step * direction
            residual = residual - step * image
            scaled, earlier = residual * scaling, size
            size = _dots(residual, scaled)
            direction = scaled + size / earlier * direction
        return weights


def _dots(first: Singles, second: Singles) -> Singles:
    """Of each pair of columns; never zero, so that a fit that is already exact stays as it is."""
    return np.asarray(np.einsum("ij,ij->j", first, second) + np.float32(1e-30))
