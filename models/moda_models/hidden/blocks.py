"""Blocks: the named groups of features that the regression weighs, and that explanations name."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Singles

# A molecule with fewer traits than the usual one gets a shorter vector, since less is known of it.
_IMAGINED_SHARE = 0.25


@dataclass(frozen=True)
class Block:
    """Features from one source, which none of the study's values enter.

    Their scale is the block's weight: the dot product of two rows is how alike it expects their changes to be.
    """

    name: str
    basis: str  # the kind of evidence, by which an explanation groups blocks
    features: Singles | csr_array  # molecules x traits

    @property
    def is_dense(self) -> bool:
        return isinstance(self.features, np.ndarray)

    def weighted(self, factor: float) -> Block:
        """With every dot product multiplied by this."""
        return Block(self.name, self.basis, self.features * np.float32(np.sqrt(factor)))


def profile(traits: csr_array) -> csr_array:
    """Molecules x traits, such as neighbours or pathways, as rows of nearly unit length.

    A trait counts by its rarity, and not at all unless two molecules share it.
    """
    lengths = np.diff(traits.indptr)
    holders = np.bincount(traits.indices, minlength=traits.shape[1])
    rarity = np.log1p(np.count_nonzero(lengths) / np.maximum(holders, 1)) * (holders > 1)
    squares = traits @ rarity**2
    usual = np.median(squares[squares > 0]) if squares.any() else 1
    values = rarity[traits.indices] / np.sqrt(squares + _IMAGINED_SHARE * usual).repeat(lengths)
    result = csr_array((values.astype(np.float32), traits.indices.copy(), traits.indptr.copy()), traits.shape)
    result.eliminate_zeros()
    return result


def standardised(columns: Floats, known: Flags) -> Singles:
    """Each column in standard deviations about its mean, all of them together of unit length. Other rows are zero."""
    result, shown = np.zeros(columns.shape, np.float32), columns[known]
    result[known] = (shown - shown.mean(axis=0)) / np.maximum(shown.std(axis=0), 1e-6) / np.sqrt(columns.shape[1])
    return result
