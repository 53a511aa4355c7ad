"""Sets as the rows of a sparse matrix, which has a column per molecule and a 1 for each member."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Integers


def as_matrix(sets: Sequence[Integers], molecules: int) -> csr_array:
    """Each set names a molecule at most once."""
    ends = np.cumsum([0, *map(len, sets)])
    members = np.concatenate([np.zeros(0, np.int64), *sets])
    return csr_array((np.ones(len(members), np.float32), members, ends), shape=(len(sets), molecules))


def from_pairs(rows: Integers, columns: Integers, shape: tuple[int, int]) -> csr_array:
    """A 1 for each pair, however often it is given."""
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
    matrix.data[:] = 1
    return matrix


def members_of(sets: csr_array) -> list[Integers]:
    return np.split(sets.indices.astype(np.int64), sets.indptr[1:-1]) if sets.shape[0] else []


def sizes_of(sets: csr_array) -> Integers:
    return np.asarray(np.diff(sets.indptr), np.int64)


def only(sets: csr_array, kept: Flags) -> csr_array:
    """The sets without the molecules that are not `kept`."""
    result = csr_array((sets.data * kept[sets.indices], sets.indices.copy(), sets.indptr.copy()), shape=sets.shape)
    result.eliminate_zeros()
    return result
