"""Centralities of the disease network."""

import igraph
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import eigsh

from moda_models.arrays import Floats, Integers
from moda_models.network.adjacency import adjacency

BETWEENNESS_SOURCES = 768
CLOSENESS_SOURCES = 4096


def centralities(size: int, edges: Integers, random_seed: int) -> dict[str, Floats]:
    """Degree, closeness, betweenness and eigenvector centrality, scaled as NetworkX scales them (degree is a count).

    In a network with more molecules than the constants above, paths are followed from a random sample.
    """
    matrix = adjacency(size, edges)
    sources = np.random.default_rng(random_seed).permutation(size)
    return {
        "degree": np.diff(matrix.indptr).astype(float),
        "closeness": _closeness(matrix, sources[:CLOSENESS_SOURCES]),
        "betweenness": _betweenness(size, edges, sources[:BETWEENNESS_SOURCES]),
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


def _betweenness(size: int, edges: Integers, sources: Integers) -> Floats:
    paths: Floats = np.array(igraph.Graph(size, edges.tolist()).betweenness(sources=sources.tolist()))
    return paths * (size / len(sources)) * 2 / max((size - 1) * (size - 2), 1)


def _eigenvector(matrix: csr_array) -> Floats:
    size = matrix.shape[0]
    if size < 3 or not matrix.nnz:
        return np.full(size, size**-0.5)
    _, vectors = eigsh(matrix.astype(float), k=1, which="LA", v0=np.ones(size), tol=1e-10)
    # Other components hold only rounding noise, which must not be ranked.
    centrality: Floats = np.abs(vectors[:, 0]).round(9)
    return centrality
