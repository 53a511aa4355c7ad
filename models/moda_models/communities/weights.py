"""The weights of edges, by which large communities are split."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from moda_models.arrays import Floats, Integers
from moda_models.communities.percolation import require_few_cliques
from moda_models.network.adjacency import adjacency, batches
from moda_models.ranks import percentiles


def overlap_weights(size: int, edges: Integers) -> Floats:
    """For each distinct edge, the Jaccard index of its two ends' neighbours. It counts the triangles on the way, so
    a network with too many to percolate is refused here, before any training."""
    matrix = adjacency(size, edges)
    degree, parts, corners = np.diff(matrix.indptr), [], 0
    for part in batches(edges, degree):
        parts.append(matrix[part[:, 0]].multiply(matrix[part[:, 1]]).sum(axis=1).astype(float))
        require_few_cliques((corners := corners + parts[-1].sum()) / 3)
    shared = np.concatenate(parts)
    weights: Floats = shared / (degree[edges].sum(axis=1) - shared)
    return weights


def embedding_weights(embedding: NDArray[Any], edges: Integers) -> Floats:
    """For each edge, the percentile of its two ends' cosine similarity."""
    vectors = embedding.astype(np.float32)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return percentiles(np.einsum("ij,ij->i", vectors[edges[:, 0]], vectors[edges[:, 1]]).astype(float))
