"""The area under the ROC curve, with the interval and test of DeLong et al. (1988).

`classes` numbers each sample's class from 0, and `chances` has a column per class. With more than two, the area is the
mean of each class against the rest.
"""

import numpy as np
from scipy.stats import norm, rankdata

from moda_models.arrays import Floats, Integers

_TAIL = 0.025


def auc_interval(classes: Integers, chances: Floats, variance_factor: float = 1) -> tuple[float, float, float]:
    """The area, and the ends of its 95% interval.

    Where the classes part perfectly, DeLong's variance is zero and would claim certainty. The interval then reaches
    to the rate of errors that the smallest class could still have hidden.
    """
    area, influence = _area(classes, chances)
    margin = norm.isf(_TAIL) * np.sqrt(variance_factor * _variance(classes, influence))
    if area in (0, 1):
        margin = 1 - _TAIL ** (1 / np.bincount(classes).min())
    return area, max(float(area - margin), 0), min(float(area + margin), 1)


def delong_test(classes: Integers, first: Floats, second: Floats, variance_factor: float = 1) -> float:
    """The two-sided p-value for equal areas on the same samples."""
    (one, own), (other, theirs) = _area(classes, first), _area(classes, second)
    error = np.sqrt(variance_factor * _variance(classes, own - theirs))
    return float(2 * norm.sf(abs(one - other) / error)) if error > 1e-12 else 1.0 if one == other else np.nan


def _area(classes: Integers, chances: Floats) -> tuple[float, Floats]:
    """Also what each sample adds to it."""
    areas, influence = [], np.zeros(len(classes))
    for number, chance in enumerate(chances.T):
        inside, ranks = classes == number, rankdata(chance)
        # Per sample, the share of the other side that lies below it.
        below = [(ranks[side] - rankdata(chance[side])) / (~side).sum() for side in (inside, ~inside)]
        areas.append(below[0].mean())
        influence[inside] += below[0] / inside.sum()
        influence[~inside] -= below[1] / (~inside).sum()
    return round(float(np.mean(areas)), 12), influence / len(areas)


def _variance(classes: Integers, influence: Floats) -> float:
    return float(sum(np.sum(classes == each) * influence[classes == each].var(ddof=1) for each in np.unique(classes)))
