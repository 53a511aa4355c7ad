"""Where the members of a community are drawn."""

import igraph
import numpy as np

from moda_models.arrays import Floats, Integers

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def places(count: int, edges: list[list[int]]) -> Floats:
    """Kamada and Kawai's layout, moved to the nearest of evenly spread points so that labels have room."""
    layout = np.array(igraph.Graph(count, edges).simplify().layout_kamada_kawai().coords)
    turns = np.arange(count)
    spread = np.sqrt((turns + 0.5) / count) * np.exp(1j * _GOLDEN_ANGLE * turns)
    points = np.column_stack([spread.real, spread.imag])
    chosen = points[_nearest(layout - layout.mean(axis=0), points)]
    chosen -= (chosen.max(axis=0) + chosen.min(axis=0)) / 2
    return np.asarray((chosen / np.abs(chosen).max(axis=0).clip(1e-9)).round(3))


def _nearest(sources: Floats, targets: Floats) -> Integers:
    """A target for each source, with the least sum of squared distances."""
    from scipy.optimize import linear_sum_assignment  # which is slow to import

    return np.asarray(linear_sum_assignment(np.square(sources[:, None] - targets).sum(axis=2))[1])
