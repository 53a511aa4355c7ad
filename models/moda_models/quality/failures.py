"""Samples whose measurement failed: too few reads, too few values, or a profile that is unlike every group's."""

import numpy as np

from moda_models.arrays import Flags, Floats, Integers
from moda_models.quality.profiles import Profiles, column_means, row_quantiles

LEAST_DEPTH, LEAST_DETECTED, FARTHEST = 0.05, 0.4, 3.0
_LEAST_DEPTH_IN_STUDY = 0.005
_FEATURES_FOR_DEPTH, _FEATURES_FOR_PROFILE = 5, 15
_NEIGHBOURS_PER_GROUP = 9
_SUBTYPE = 3
_LEAST_DISTANCE = 0.05


def too_shallow(profiles: Profiles, groups: Integers) -> Flags:
    """For counts: the libraries with a small fraction of the reads of a good one."""
    if profiles.features < _FEATURES_FOR_DEPTH:
        return np.zeros(len(groups), bool)
    counts = np.nan_to_num(np.exp2(profiles.logs))
    # Each gene has the same weight, so that one abundant gene cannot pass for depth.
    depth = (counts / column_means(counts)).mean(axis=1)
    return np.asarray(
        (depth < LEAST_DEPTH * _good(depth, groups)) | (depth < _LEAST_DEPTH_IN_STUDY * np.quantile(depth, 0.75))
    )


def too_empty(profiles: Profiles, groups: Integers) -> Flags:
    """The samples with far fewer values than their own group. A whole group may well have fewer than another."""
    if profiles.features < _FEATURES_FOR_DEPTH:
        return np.zeros(len(groups), bool)
    detected = (~np.isnan(profiles.logs)).mean(axis=1)
    least = LEAST_DETECTED * _good(detected, groups) if profiles.features >= _FEATURES_FOR_PROFILE else 0
    return np.asarray((detected < least) | (detected == 0))


def outlying(profiles: Profiles, groups: Integers, patients: Integers) -> Flags:
    """The samples that are much further from every group than the members of the most varied group are from theirs.

    So neither a tumour among varied tumours nor a sample with the wrong label is an outlier. Nor are several
    samples that resemble each other, which are a subtype or a batch.
    """
    if profiles.features < _FEATURES_FOR_PROFILE:
        return np.zeros(len(groups), bool)
    centred, members = profiles.centred(), [np.flatnonzero(groups == group) for group in np.unique(groups)]

    def distances(rows: Integers, others: Integers) -> Floats:
        # The upper quartile over features: a few large changes are biology, and a fault touches most features.
        apart = np.column_stack([row_quantiles(np.abs(centred[rows] - centred[other]), 0.75) for other in others])
        return np.where(patients[rows, None] == patients[others], np.nan, apart)

    everyone = np.arange(len(groups))
    to_groups = [
        row_quantiles(distances(everyone, own[:: -(-len(own) // _NEIGHBOURS_PER_GROUP)]), 0.5) for own in members
    ]
    nearest = np.fmin.reduce(to_groups)
    usual = np.fmax.reduce([row_quantiles(nearest[None, own], 0.5)[0] for own in members])
    limit = FARTHEST * np.maximum(usual, _LEAST_DISTANCE)
    is_far: Flags = nearest > limit
    if len(far := np.flatnonzero(is_far)) >= _SUBTYPE:
        is_far[far] = (distances(far, far) < limit / 2).sum(axis=1) < _SUBTYPE - 1
    return is_far


def _good(measure: Floats, groups: Integers) -> Floats:
    """For each sample its group's upper quartile, which holds even if most of a small group failed."""
    levels, own = np.unique(groups, return_inverse=True)
    return np.array([np.quantile(measure[groups == level], 0.75) for level in levels])[own]
