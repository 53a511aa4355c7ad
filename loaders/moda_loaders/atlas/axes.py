"""From molecules' values to short vectors that keep their correlations."""

import numpy as np
from numpy.typing import NDArray

MOST_AXES = 128
_NEGLIGIBLE = 1e-9  # of the first axis's variance; below it an axis is rounding error


def principal_vectors(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Molecules x axes, from molecules x samples with NaN where missing. Every molecule must vary.

    Each is centred and scaled to unit length, so with every axis kept the dot products are the correlations.
    """
    unit = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True), copy=False)
    unit /= np.sqrt(np.einsum("ij,ij->i", unit, unit))[:, None]
    # The smaller of the two square products has the same axes as the table itself.
    is_tall = len(unit) >= unit.shape[1]
    variances, axes = np.linalg.eigh(unit.T @ unit if is_tall else unit @ unit.T)
    leading = np.flatnonzero(variances > _NEGLIGIBLE * variances[-1])[::-1][:MOST_AXES]
    vectors = unit @ axes[:, leading] if is_tall else axes[:, leading] * np.sqrt(variances[leading])
    # An axis's sign is arbitrary, so its largest entry is made positive.
    signed: NDArray[np.float64] = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), range(len(leading))])
    return signed
