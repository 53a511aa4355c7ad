"""An undirected graph as a sparse matrix."""

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Integers
from moda_models.errors import AnalysisError

MOST_ENTRIES = 3_000_000_000
_BATCH_ENTRIES = 2_000_000


def distinct_edges(edges: Integers) -> tuple[Integers, Integers]:
    """Each pair once, as sorted rows with the lower end first; and for each given edge, its row."""
    pairs, rows = np.unique(edges.min(axis=1) << 32 | edges.max(axis=1), return_inverse=True)
    return np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF]), rows


def adjacency(size: int, edges: Integers) -> csr_array:
    """The symmetric 0/1 matrix of distinct edges."""
    both_ways = np.vstack([edges, edges[:, ::-1]])
    return csr_array((np.ones(len(both_ways), np.float32), (both_ways[:, 0], both_ways[:, 1])), shape=(size, size))


def batches(rows: Integers, degree: Integers) -> list[Integers]:
    """Rows of molecules in parts whose neighbour lists fit in memory."""
    if (entries := int(degree[rows].sum(dtype=np.int64))) > MOST_ENTRIES:
        raise too_dense(f"over {MOST_ENTRIES:,} neighbours would have to be compared")
    return np.array_split(rows, 1 + entries // _BATCH_ENTRIES)


def too_dense(sign: str) -> AnalysisError:
    return AnalysisError(
        f"The disease network is too dense: {sign}. Lower network.max_degree, network.hops or communities.clique_size."
    )
