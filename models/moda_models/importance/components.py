"""The first two principal components of an omic's samples."""

import numpy as np
from scipy.linalg import eigh

from moda_models.arrays import Floats, centred

_MOST_VARIABLE = 2000


def principal_components(values: Floats) -> tuple[Floats, Floats]:
    """For samples x features, each sample's two scores and each component's share of the variance.

    Only the most variable features are used, and a missing value is taken as its feature's mean.
    """
    values = centred(values)
    values = values[:, np.argsort(-np.einsum("ij,ij->j", values, values), kind="stable")[:_MOST_VARIABLE]]
    values = np.pad(values, [(0, 0), (0, max(0, 2 - values.shape[1]))])
    is_wide = len(values) <= values.shape[1]
    products = values @ values.T if is_wide else values.T @ values
    variances, vectors = eigh(products, subset_by_index=[len(products) - 2, len(products) - 1])
    variances, vectors = variances[::-1].clip(0), vectors[:, ::-1]
    scores = vectors * np.sqrt(variances) if is_wide else values @ vectors
    # An eigenvector's sign is arbitrary, so the farthest sample is put on the positive side.
    return scores * np.sign(scores[np.abs(scores).argmax(axis=0), [0, 1]]), variances / (np.trace(products) or 1)
