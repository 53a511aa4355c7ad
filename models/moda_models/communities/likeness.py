"""Links between molecules that are alike, for those that rarely close triangles by their own relationships."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from moda_models.arrays import Floats, Integers, places_in_groups
from moda_models.network.adjacency import distinct_edges

_NEAREST = 8
_LEAST_LIKENESS = 0.05
_CELLS_AT_ONCE = 10_000_000


def nearest_links(profiles: Sequence[csr_array]) -> tuple[Integers, Floats]:
    """Each molecule's links to its eight nearest, as distinct edges, and their cosines.

    Each profile is molecules x traits of one kind, such as neighbours or pathways, and has an equal voice. A trait
    counts by its rarity, log((molecules + 1) / molecules that have it), so a well-connected neighbour counts little.
    """
    if profiles[0].shape[0] < 2:
        return np.zeros((0, 2), np.int64), np.zeros(0)
    vectors = _unit_rows(csr_array(hstack([_unit_rows(_by_rarity(each)) for each in profiles])))
    size, transposed = vectors.shape[0], csr_array(vectors.T)
    count, ends, cosines = min(_NEAREST, size - 1), [], []
    for rows in np.array_split(np.arange(size), 1 + size * size // _CELLS_AT_ONCE):
        likeness = (vectors[rows] @ transposed).toarray().round(5)
        likeness[np.arange(len(rows)), rows] = 0
        least = np.maximum(np.partition(likeness, -count, axis=1)[:, -count], _LEAST_LIKENESS)
        first, second = np.nonzero(likeness >= least[:, None])
        # Of equally near ones, those next in order are taken, which keeps a family of identical profiles in one chain.
        order = np.lexsort([np.abs(second - rows[first]), -likeness[first, second], first])
        kept = order[places_in_groups(first) < count]
        ends.append(np.column_stack([rows[first[kept]], second[kept]]))
        cosines.append(likeness[first[kept], second[kept]])
    edges, places = distinct_edges(np.vstack(ends))
    weights = np.zeros(len(edges))
    weights[places] = np.concatenate(cosines)
    return edges, weights


def _by_rarity(profile: csr_array) -> csr_array:
    holders = np.bincount(profile.indices, minlength=profile.shape[1])[profile.indices]
    rarity = np.log((profile.shape[0] + 1) / holders).astype(np.float32)
    return csr_array((rarity, profile.indices, profile.indptr), shape=profile.shape)


def _unit_rows(matrix: csr_array) -> csr_array:
    norms = np.sqrt(matrix.power(2).sum(axis=1)).repeat(np.diff(matrix.indptr))
    return csr_array((matrix.data / norms, matrix.indices, matrix.indptr), shape=matrix.shape)
