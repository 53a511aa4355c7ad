"""How far each regulator's targets moved its way."""

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Floats, Integers

FEWEST_TARGETS = 3


def target_scores(targets: csr_array, own: Integers, values: Floats) -> Floats:
    """Regulators x signatures: the t of the slope of the genes' values on a regulator's weights.

    `targets` is regulators x genes, and `own` each regulator's own gene, or -1, which is left out of its fit.
    """
    measured = np.vstack([~np.isnan(values), np.zeros(values.shape[1])])
    known = np.vstack([np.nan_to_num(values), np.zeros(values.shape[1])])
    count, total, squares = (each.sum(axis=0) - each[own] for each in (measured, known, known**2))
    weights = targets @ measured[:-1]
    with np.errstate(divide="ignore", invalid="ignore"):
        spreads = (targets.power(2) @ measured[:-1] - weights**2 / count) * (squares - total**2 / count)
        correlation = (targets @ known[:-1] - weights * total / count) / np.sqrt(spreads)
        scores = correlation * np.sqrt((count - 2) / (1 - correlation**2).clip(1e-12))
    return np.where((targets.astype(bool) @ measured[:-1] >= FEWEST_TARGETS) & np.isfinite(scores), scores, np.nan)
