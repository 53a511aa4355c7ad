"""The first two principal components of an omic's samples."""

import numpy as np
from scipy.linalg import eigh

from moda_models.arrays import Floats

_MOST_VARIABLE = 2000


def principal_components(values: Floats) -> tuple[Floats, Floats]:
    """For samples x features, each sample's two scores and each component's share of the variance.

    Only the most variable features are used, and a missing value is taken as its feature's mean.
    """
    present = ~np.isnan(values)
    centred = np.where(present, values - np.nansum(values, axis=0) / present.sum(axis=0).clip(1), 0)
    centred = centred[:, np.argsort(-np.einsum("ij,ij->j", centred, centred), kind="stable")[:_MOST_VARIABLE]]
    centred = np.pad(centred, [(0, 0), (0, max(0, 2 - centred.shape[1]))])
    is_wide = len(centred) <= centred.shape[1]
    products = centred @ centred.T if is_wide else centred.T @ centred
    variances, vectors = eigh(products, subset_by_index=[len(products) - 2, len(products) - 1])
    variances, vectors = variances[::-1].clip(0), vectors[:, ::-1]
    scores = vectors * np.sqrt(variances) if is_wide else centred @ vectors
    # An eigenvector's sign is arbitrary, so the farthest sample is put on the positive side.
    return scores * np.sign(scores[np.abs(scores).argmax(axis=0), [0, 1]]), variances / (np.trace(products) or 1)
