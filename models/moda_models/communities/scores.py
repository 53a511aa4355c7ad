"""One score for measured and hidden molecules."""

import numpy as np

from moda_models.arrays import Floats, Integers
from moda_models.ranks import percentiles


def score_molecules(importance: Floats, prediction: Floats, kinds: Integers) -> Floats:
    """A percentile for each molecule: of importance among those with data, else of the prediction within its kind.

    Predictions shrink to the mean, so on the scale of the measurements no hidden molecule would ever rank high.
    """
    scores = percentiles(importance)
    for kind in np.unique(kinds):
        rows = np.isnan(importance) & (kinds == kind)
        scores[rows] = percentiles(prediction[rows])
    return scores
