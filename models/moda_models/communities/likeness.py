"""Links between molecules that are alike, for those that rarely close triangles by their own relationships."""

from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed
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
    # Only molecules that share a trait are compared, so the work grows with the links and not with all pairs.
    compared = np.minimum(vectors.astype(bool) @ np.diff(transposed.indptr).astype(np.int64), size)
    batch = np.cumsum(compared) // _CELLS_AT_ONCE
    parts = np.split(np.arange(size), np.flatnonzero(np.diff(batch)) + 1)
    found = Parallel(-1, require="sharedmem")(delayed(_nearest)(rows, vectors[rows] @ transposed) for rows in parts)
    ends, cosines = map(np.concatenate, zip(*found, strict=True))
    edges, places = distinct_edges(ends)
    weights = np.zeros(len(edges))
    weights[places] = cosines
    return edges, weights


def _nearest(rows: Integers, likeness: csr_array) -> tuple[Integers, Floats]:
    """The links of these molecules, from their cosines with every molecule."""
    cosines = likeness.data.round(5)
    close = np.flatnonzero(cosines >= _LEAST_LIKENESS)
    first, second = np.searchsorted(likeness.indptr, close, "right") - 1, likeness.indices[close]
    is_other = rows[first] != second
    first, second, cosines = first[is_other], second[is_other], cosines[close[is_other]]

    # A partition of each row finds what can matter sooner than sorting them all would.
    places = places_in_groups(first)
    by_row = np.zeros((len(rows), max(int(places.max(initial=0)) + 1, _NEAREST)), cosines.dtype)
    by_row[first, places] = cosines
    matters = cosines >= np.partition(by_row, -_NEAREST, axis=1)[first, -_NEAREST]
    first, second, cosines = first[matters], second[matters], cosines[matters]

    # Of equally near ones, those next in order are taken, which keeps a family of identical profiles in one chain.
    order = np.lexsort([second, np.abs(second - rows[first]), -cosines, first])
    kept = order[places_in_groups(first) < _NEAREST]
    return np.column_stack([rows[first[kept]], second[kept]]), cosines[kept]


def _by_rarity(profile: csr_array) -> csr_array:
    holders = np.bincount(profile.indices, minlength=profile.shape[1])[profile.indices]
    rarity = np.log((profile.shape[0] + 1) / holders).astype(np.float32)
    return csr_array((rarity, profile.indices, profile.indptr), shape=profile.shape)


def _unit_rows(matrix: csr_array) -> csr_array:
    norms = np.sqrt(matrix.power(2).sum(axis=1)).repeat(np.diff(matrix.indptr))
    return csr_array((matrix.data / norms, matrix.indices, matrix.indptr), shape=matrix.shape)
