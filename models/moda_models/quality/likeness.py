"""Samples that look like the other group of a contrast, as a wrong label or a tumour without tumour cells does."""

import numpy as np

from moda_models.arrays import Flags, Floats
from moda_models.quality.profiles import Profiles, column_means, robust_deviation

_LEAST_FEATURES, _LEAST_PER_GROUP = 10, 3
_MOST_VARIABLE = 300
_CLEAR_GAP = 5  # between the groups' medians, in standard deviations within them
_HELD_OUT_SHARE = 0.4
_FAR_ACROSS = 0.75


def like_the_other_group(profiles: Profiles, is_case: Flags) -> Flags:
    """Where two groups are clearly apart, the samples that lie with the one that they are not labelled as."""
    found = np.zeros(len(is_case), bool)
    if profiles.features < _LEAST_FEATURES or min(is_case.sum(), (~is_case).sum()) < _LEAST_PER_GROUP:
        return found
    values = profiles.centred()
    values = np.nan_to_num(values - column_means(values))
    values = values[:, np.argsort(-values.var(axis=0), kind="stable")[:_MOST_VARIABLE]]
    positions = _positions(values, is_case)
    case, reference = np.median(positions[is_case]), np.median(positions[~is_case])
    own, other = np.where(is_case, case, reference), np.where(is_case, reference, case)
    gap = case - reference
    # Noise alone sets two means apart, but that part of their distance is lost on a sample that was held out.
    distance = np.linalg.norm(values[is_case].mean(axis=0) - values[~is_case].mean(axis=0))
    if gap <= max(_CLEAR_GAP * robust_deviation(positions - own), _HELD_OUT_SHARE * float(distance)):
        return found
    return np.asarray((positions - own) / (other - own) > _FAR_ACROSS)


def _positions(values: Floats, is_case: Flags) -> Floats:
    """Each sample's place on the line from the references' mean to the cases', both found without that sample."""
    case, reference = (
        (values[group].sum(axis=0) - values * group[:, None]) / (group.sum() - group[:, None])
        for group in (is_case, ~is_case)
    )
    direction = case - reference
    lengths = np.linalg.norm(direction, axis=1).clip(1e-12)
    return np.asarray(((values - (case + reference) / 2) * direction).sum(axis=1) / lengths)
