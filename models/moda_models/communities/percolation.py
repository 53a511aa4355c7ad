"""Clique percolation (Palla et al. 2005) on weighted edges."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from moda_models.arrays import Floats, Integers
from moda_models.network.adjacency import batches, too_dense

MOST_CLIQUES = 20_000_000
LEAST_MEMBERS = 4
_THRESHOLDS = 60


def find_communities(size: int, edges: Integers, weights: Floats, *, clique_size: int, max_size: int) -> list[Integers]:
    """The overlapping communities of every threshold, as sorted arrays of molecules, in a fixed order.

    Cliques join when they share all molecules but one. Weak edges are dropped in sixty steps, each of which takes an
    equal share of the cliques that matter. Communities of four to `max_size` members are kept, so many are nested.
    """
    cliques, strength = _cliques(size, edges, weights, clique_size)
    faces = _faces(cliques, size)
    keep = _essential(faces, strength)
    if not len(keep):
        return []
    cliques, strength, faces = cliques[keep], strength[keep], faces[keep]
    found: set[tuple[int, ...]] = set()
    for threshold in np.unique(np.quantile(strength, np.arange(_THRESHOLDS) / _THRESHOLDS, method="lower")):
        keep = np.flatnonzero(strength >= threshold)
        cliques, strength, faces = cliques.take(keep, axis=0), strength[keep], faces.take(keep, axis=0)
        faces, labels = _percolate(faces)
        owners, members = _members(cliques, labels, size)
        sizes = np.bincount(owners)
        ends, wanted = np.cumsum(sizes), np.flatnonzero((sizes >= LEAST_MEMBERS) & (sizes <= max_size))
        found.update(tuple(members[ends[each] - sizes[each] : ends[each]].tolist()) for each in wanted)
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
    return np.ascontiguousarray(numbers.reshape(clique_size, -1).T)


def _essential(faces: Integers, strength: Floats) -> Integers:
    """The cliques of a maximum spanning forest over the faces.

    The faces of any other clique are joined by cliques at least as strong, so at no threshold does it add anything.
    """
    order = np.argsort(-strength)
    if not len(order):
        return order
    ranks = np.empty(len(order))
    ranks[order] = np.arange(1, len(order) + 1)
    forest = minimum_spanning_tree(_joins(faces, ranks), overwrite=True)
    return np.asarray(order[np.unique(forest.data).astype(int) - 1])


def _joins(faces: Integers, weights: Floats) -> csr_array:
    """Faces x faces: each clique's weight, from its first face to its others."""
    others, count = faces.shape[1] - 1, faces.max() + 1
    return csr_array((weights.repeat(others), (faces[:, 0].repeat(others), faces[:, 1:].ravel())), shape=(count, count))


def _percolate(faces: Integers) -> tuple[Integers, Integers]:
    """The faces renumbered without gaps, and each clique's community."""
    present = np.zeros(faces.max() + 1, bool)
    present[faces] = True
    faces = (np.cumsum(present) - 1)[faces]
    _, labels = connected_components(_joins(faces, np.ones(len(faces))), directed=False)
    return faces, labels[faces[:, 0]].astype(np.int64)


def _members(cliques: Integers, labels: Integers, size: int) -> tuple[Integers, Integers]:
    """Each community beside each of its molecules once, sorted by both."""
    pairs = np.sort(labels * size + cliques.T, axis=None)
    return np.divmod(pairs[np.append(True, pairs[1:] != pairs[:-1])], size)
