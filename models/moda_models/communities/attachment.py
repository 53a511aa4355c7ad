"""Molecules that belong with a community though they took no part in finding it."""

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Integers, places_in_groups
from moda_models.sets.membership import from_pairs, sizes_of

_LEAST_LINKS = 2


def attached(communities: csr_array, links: csr_array, degree: Integers, least: float) -> csr_array:
    """Communities x molecules: those that `links` join to two members, and whose `degree` is largely spent there.

        links to members / sqrt(members x degree) >= least

    A community takes at most as many as it has members, the closest first.
    """
    hits, sizes = csr_array(communities @ links).sorted_indices().tocoo(), sizes_of(communities)
    closeness = hits.data / np.sqrt(sizes[hits.row] * np.maximum(degree[hits.col], hits.data))
    close = np.flatnonzero((hits.data >= _LEAST_LINKS) & (closeness >= least))
    close = close[np.lexsort([-closeness[close], hits.row[close]])]
    rows = hits.row[close]
    kept = close[places_in_groups(rows) < sizes[rows]]
    return from_pairs(hits.row[kept], hits.col[kept], communities.shape)
