"""Logged values that were never normalised: where more of a sample was loaded, all its values are higher."""

from dataclasses import dataclass

import numpy as np

from moda_models.arrays import Flags, Floats, Integers
from moda_models.quality.profiles import Profiles, column_means, robust_deviation

LEAST_FEATURES = 10
_LARGEST_PANEL = 100
_LEAST_SHIFT, _SLIGHT_SHIFT = 0.25, 0.4
_STANDARD_ERRORS = 5
# How large a shift must be beside the spread of the features' changes. The bar is high for a slight shift, and
# for a targeted panel, much of which may truly rise.
_UNIFORM, _PLAINLY_UNIFORM = 0.75, 2.5
_UNCHANGED_SHARE = 0.1
_WIDE_OFFSETS = 0.6
_LONE_OFFSET, _LONE_DEVIATIONS = 1.0, 4


@dataclass(frozen=True)
class Shift:
    """The log2 change of the median feature, and whether all features share it as they would a loading offset."""

    size: float
    is_uniform: bool


def global_shift(profiles: Profiles, is_case: Flags, is_reference: Flags) -> Shift | None:
    """The shift between two groups, if it is large enough to matter."""
    changes = column_means(profiles.logs[is_case]) - column_means(profiles.logs[is_reference])
    changes = changes[~np.isnan(changes)]
    if len(changes) < LEAST_FEATURES:
        return None
    size, spread = float(np.median(changes)), robust_deviation(changes)
    if abs(size) < max(_LEAST_SHIFT, _STANDARD_ERRORS * spread / np.sqrt(len(changes))):
        return None
    centred = profiles.centred()
    noise = sum(_scatter(centred[group]) ** 2 / group.sum() for group in (is_case, is_reference))
    true_spread = np.sqrt(max(spread**2 - noise, 0))
    # Biology leaves some features unchanged. An offset leaves no more of them than it gives twice the shift.
    unchanged, doubled = (np.mean(np.abs(changes - centre) < abs(size) / 4) for centre in (0, 2 * size))
    least = _UNIFORM if len(changes) > _LARGEST_PANEL and abs(size) > _SLIGHT_SHIFT else _PLAINLY_UNIFORM
    return Shift(size, bool(abs(size) > least * true_spread and unchanged - doubled < _UNCHANGED_SHARE))


def is_unevenly_loaded(profiles: Profiles, groups: Integers) -> bool:
    """Whether, within groups, whole samples differ widely, or by more than their single features do."""
    if profiles.features < LEAST_FEATURES:
        return False
    offsets, residuals = profiles.offsets(), profiles.centred()
    for group in np.unique(groups):
        offsets[groups == group] -= np.median(offsets[groups == group])
        residuals[groups == group] -= column_means(residuals[groups == group])
    noise = _scatter(residuals, len(np.unique(groups)))
    by_chance = _STANDARD_ERRORS * noise / np.sqrt(profiles.features)
    most_scatter = max(np.clip(noise, _LEAST_SHIFT, _WIDE_OFFSETS), by_chance)
    return bool(offsets.std() > most_scatter or np.abs(offsets).max() > max(_LONE_OFFSET, _LONE_DEVIATIONS * noise))


def without_offsets(values: Floats, profiles: Profiles, scale: str) -> Floats:
    """The values on their own scale, with every sample brought to the same level."""
    base = 10.0 if scale == "log10" else 2.0
    least = np.nanmin(values, axis=1)
    has_floor = np.mean(least == least.min()) > 0.75
    if has_floor:
        # Near the floor a value hardly moves with the loading, so it would understate the offset.
        abundance = column_means(profiles.logs)
        profiles = Profiles(profiles.logs[:, abundance >= np.nanmedian(abundance)])
    offsets = profiles.offsets()[:, None] / np.log2(base)
    if not has_floor:
        return np.asarray(values - offsets)
    # In log(x + 1) only x was loaded. Moving the floor too would make every silent gene differ between samples.
    pseudocount = base ** least.min()
    levelled = np.log((base**values - pseudocount) / base**offsets + pseudocount) / np.log(base)
    return np.where(values == least.min(), values, levelled)


def _scatter(values: Floats, means: int = 1) -> float:
    """The standard deviation of a typical feature, about this many fitted means."""
    freedom = (~np.isnan(values)).sum(axis=0) - means
    squares = np.nansum((values - column_means(values)) ** 2, axis=0)
    return float(np.sqrt(np.median(squares[freedom > 0] / freedom[freedom > 0]))) if (freedom > 0).any() else 0.0
