"""Centralities of the disease network."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh

from moda_models.arrays import Floats, Integers, Singles
from moda_models.network.adjacency import adjacency

BETWEENNESS_SOURCES = 768
CLOSENESS_SOURCES = 4096
_SOURCES_AT_ONCE = 32
_MOST_SINGLE_PATHS = 1e30  # a long chain can have more shortest paths than single precision can count


def centralities(size: int, edges: Integers, random_seed: int) -> dict[str, Floats]:
    """Degree, closeness, betweenness and eigenvector centrality, scaled as NetworkX scales them (degree is a count).

    In a network with more molecules than the constants above, paths are followed from a random sample.
    """
    matrix = adjacency(size, edges)
    sources = np.random.default_rng(random_seed).permutation(size)
    return {
        "degree": np.diff(matrix.indptr).astype(float),
        "closeness": _closeness(matrix, sources[:CLOSENESS_SOURCES]),
        "betweenness": _betweenness(matrix, sources[:BETWEENNESS_SOURCES]),
        "eigenvector": _eigenvector(matrix),
    }


def mean_path_length(size: int, edges: Integers) -> float:
    """Over the pairs that a path joins; in a large network, from as many sources as closeness."""
    sources = np.random.default_rng(0).permutation(size)[:CLOSENESS_SOURCES]
    reached, distance = _distances(adjacency(size, edges), sources)
    return float(distance.sum() / reached.sum())


def _closeness(matrix: csr_array, sources: Integers) -> Floats:
    reached, distance = _distances(matrix, sources)
    others = len(sources) - np.isin(np.arange(matrix.shape[0]), sources)
    closeness: Floats = reached**2 / np.maximum(distance * others, 1)
    return closeness


def _distances(matrix: csr_array, sources: Integers) -> tuple[Floats, Floats]:
    """How many sources reach each molecule, and in how many steps in all. It searches from 64 at once, a bit each."""
    size = matrix.shape[0]
    linked = np.flatnonzero(np.diff(matrix.indptr))
    starts, neighbours = matrix.indptr[linked], matrix.indices.astype(np.intp)
    reached, distance = np.zeros(size), np.zeros(size)
    for first in range(0, len(sources) if len(linked) else 0, 64):
        batch = sources[first : first + 64]
        seen = np.zeros(size, np.uint64)
        seen[batch] = np.uint64(1) << np.arange(len(batch), dtype=np.uint64)
        frontier, steps = seen.copy(), 0
        while frontier.any():
            arriving = np.zeros(size, np.uint64)
            arriving[linked] = np.bitwise_or.reduceat(frontier[neighbours], starts)
            frontier = arriving & ~seen
            seen |= frontier
            steps += 1
            count = np.bitwise_count(frontier).astype(float)
            reached += count
            distance += steps * count
    return reached, distance


def _betweenness(matrix: csr_array, sources: Integers) -> Floats:
    size = matrix.shape[0]
    firsts = range(0, len(sources), _SOURCES_AT_ONCE)
    paths = np.sum([_dependencies(matrix, sources[first : first + _SOURCES_AT_ONCE]) for first in firsts], axis=0)
    return np.asarray(paths * (size / len(sources)) / max((size - 1) * (size - 2), 1))


def _dependencies(matrix: csr_array, sources: Integers) -> Floats:
    """Per molecule, its shares of the shortest paths from these sources, summed (Brandes 2001).

    All sources are followed at once, by products of the adjacency matrix A with molecules x sources. With L_d marking
    the molecules d steps from each source, n counting the shortest paths to them and s their share:

        n_d = L_d * (A n_(d-1))        s_(d-1) = n_(d-1) * (A (L_d * (1 + s_d) / n_d))
    """
    shape = (matrix.shape[0], len(sources))
    # A level is its cells in the flattened molecules x sources, and their numbers of paths.
    levels = [(sources * len(sources) + np.arange(len(sources)), np.ones(len(sources), matrix.dtype))]
    unseen = np.ones(shape[0] * shape[1], bool)
    while True:
        unseen[levels[-1][0]] = False
        arriving = _sum_of_neighbours(matrix, *levels[-1], shape)
        if not len(cells := np.flatnonzero((arriving > 0) & unseen)):
            break
        levels.append((cells, arriving[cells]))
        if matrix.dtype == np.float32 and levels[-1][1].max() > _MOST_SINGLE_PATHS:
            return _dependencies(matrix.astype(float), sources)
    total, shares = np.zeros(shape[0]), np.zeros_like(levels[-1][1])
    for (cells, counts), (nearer, nearer_counts) in pairwise(levels[:0:-1]):
        shares = nearer_counts * _sum_of_neighbours(matrix, cells, (1 + shares) / counts, shape)[nearer]
        total += np.bincount(nearer // shape[1], shares, shape[0])
    return total


def _sum_of_neighbours(matrix: csr_array, cells: Integers, values: Singles, shape: tuple[int, int]) -> Singles:
    """A X, flattened, for the X that has these values in these cells."""
    dense = np.zeros(shape, matrix.dtype)
    dense.ravel()[cells] = values
    if len(cells) > shape[0] // 2:
        return np.ravel(matrix @ dense)
    rows = np.unique(cells // shape[1])  # near the sources and far from them, few molecules take part
    return np.ravel(matrix[rows].T @ dense[rows])


def _eigenvector(matrix: csr_array) -> Floats:
    size = matrix.shape[0]
    if size < 3 or not matrix.nnz:
        return np.full(size, size**-0.5)
    _, vectors = eigsh(matrix.astype(float), k=1, which="LA", v0=np.ones(size), tol=1e-10)
    # Other components hold only rounding noise, which must not be ranked.
    centrality: Floats = np.abs(vectors[:, 0]).round(9)
    return centrality
