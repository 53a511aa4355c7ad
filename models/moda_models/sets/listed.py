"""The second test for a list: whether a set has more of its members on it than chance would put there."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri

from moda_models.arrays import Flags, Floats

_SMALLEST_P = 1e-300


def over_representation(weights: csr_array, statistics: Floats) -> Floats:
    """Per set, the z of the hypergeometric test: positive among the rising entries, or negative among the falling.

    `statistics` are zero for the background. A member with a negative weight counts if it went the other way.
    """
    from scipy.stats import hypergeom  # slow to import

    along, against = (csr_array(each, dtype=float) for each in (weights > 0, weights < 0))
    sizes_along, sizes_against = along.sum(axis=1), against.sum(axis=1)
    sizes = sizes_along + sizes_against

    def z(own: Flags, other: Flags) -> Floats:
        listed = np.ceil((sizes_along * own.sum() + sizes_against * other.sum()) / sizes.clip(1))
        p_values = hypergeom.sf(along @ own + against @ other - 1, len(statistics), listed, sizes)
        return np.asarray(-ndtri(p_values.clip(_SMALLEST_P, 0.5)))

    up, down = z(statistics > 0, statistics < 0), z(statistics < 0, statistics > 0)
    return np.where(up >= down, up, -down)
