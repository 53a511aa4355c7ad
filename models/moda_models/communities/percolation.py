"""Clique percolation (Palla et al. 2005) on weighted edges."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from moda_models.arrays import Floats, Integers
from moda_models.network.adjacency import batches, too_dense

MOST_CLIQUES = 20_000_000
MOST_VISITS = 200_000_000  # to cliques, over all thresholds
_THRESHOLDS = np.append(np.arange(1, 101) / 100, np.inf)


def find_communities(size: int, edges: Integers, weights: Floats, *, clique_size: int, max_size: int) -> list[Integers]:
    """Overlapping communities, as sorted arrays of molecules, in a fixed order.

    Cliques join when they share all molecules but one. Inside a community above `max_size`, and only there, weak
    edges are dropped under a rising threshold until it falls apart. One that the next threshold would wipe out
    whole, as it does a uniform complex, is kept if it is at most twice that size.
    """
    cliques, strength = _cliques(size, edges, weights, clique_size)
    faces = _faces(cliques, size)
    found: set[tuple[int, ...]] = set()
    visits = 0
    while len(cliques):
        if (visits := visits + len(cliques)) > MOST_VISITS:
            raise too_dense("its communities do not fall apart in reasonable time")
        threshold = _THRESHOLDS[np.searchsorted(_THRESHOLDS, strength.min(), "right")]
        faces, labels = _percolate(faces)
        members = csr_array(
            (np.ones(cliques.size, bool), (labels.repeat(clique_size), cliques.ravel())), shape=(labels.max() + 1, size)
        )
        sizes = np.diff(members.indptr)
        survives = strength >= threshold
        vanishes = np.bincount(labels, survives) == 0
        done = (sizes <= max_size) | (vanishes & (sizes <= 2 * max_size))
        found.update(tuple(members.indices[members.indptr[i] : members.indptr[i + 1]]) for i in np.flatnonzero(done))
        keep = survives & ~done[labels]
        cliques, strength, faces = cliques[keep], strength[keep], faces[keep]
    return [np.array(community, np.int64) for community in sorted(found)]


def require_few_cliques(count: float) -> None:
    if count > MOST_CLIQUES:
        raise too_dense(f"it has over {MOST_CLIQUES:,} cliques")


def _cliques(size: int, edges: Integers, weights: Floats, clique_size: int) -> tuple[Integers, Floats]:
    """Every clique once, and the weight of its weakest edge."""
    # Pointing each edge at its better-connected end keeps the lists of later neighbours short.
    place = np.bincount(edges.ravel(), minlength=size).argsort(kind="stable").argsort()
    cliques = np.where((place[edges[:, 0]] < place[edges[:, 1]])[:, None], edges, edges[:, ::-1])
    later = csr_array((np.ones(len(cliques), bool), (cliques[:, 0], cliques[:, 1])), shape=(size, size))
    weight_of = csr_array((weights, (cliques[:, 0], cliques[:, 1])), shape=(size, size))
    for _ in range(clique_size - 2):
        grown, count = [], 0
        for part in batches(cliques, np.diff(later.indptr).astype(np.int64)):
            common = later[part[:, 0]]
            for column in part.T[1:]:
                common = common.multiply(later[column])
            rows, added = common.nonzero()
            grown.append(np.column_stack([part[rows], added]))
            require_few_cliques(count := count + len(rows))
        cliques = np.vstack(grown)
    strength = np.full(len(cliques), np.inf)
    for first, second in zip(*np.triu_indices(clique_size, 1), strict=True) if len(cliques) else ():
        strength = np.minimum(strength, weight_of[cliques[:, first], cliques[:, second]])
    return cliques, strength


def _faces(cliques: Integers, size: int) -> Integers:
    """For each clique, a number for each of its subsets that lack one molecule; equal subsets get equal numbers."""
    clique_size = cliques.shape[1]
    subsets = np.vstack([np.delete(cliques, dropped, axis=1) for dropped in range(clique_size)])
    numbers = subsets[:, 0]
    for column in subsets.T[1:]:
        numbers = np.unique(numbers * size + column, return_inverse=True)[1]
    return numbers.reshape(clique_size, -1).T


def _percolate(faces: Integers) -> tuple[Integers, Integers]:
    """The faces renumbered without gaps, and each clique's community."""
    present = np.zeros(faces.max() + 1, bool)
    present[faces] = True
    faces = (np.cumsum(present) - 1)[faces]
    count = int(present.sum())
    starts, ends = faces[:, :1].repeat(faces.shape[1] - 1), faces[:, 1:].ravel()
    _, labels = connected_components(
        csr_array((np.ones(len(ends), bool), (starts, ends)), shape=(count, count)), directed=False
    )
    return faces, labels[faces[:, 0]].astype(np.int64)
