"""Where the members of a community are drawn."""

import igraph
import numpy as np

from moda_models.arrays import Floats, Integers

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_MOST_FOR_IGRAPH = 250  # SciPy's solver is quicker, but below this not by what importing it takes
_STEPS = 1e6  # the matching is exact only for whole numbers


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
    count, distances = len(sources), np.square(sources[:, None] - targets).sum(axis=2)
    if count > _MOST_FOR_IGRAPH:
        from scipy.optimize import linear_sum_assignment

        return np.asarray(linear_sum_assignment(distances)[1])
    # Every weight is positive, so the heaviest matching leaves nothing out.
    weights = np.rint(_STEPS * (2 - distances / distances.max()))
    pairs = igraph.Graph.Full_Bipartite(count, count)
    matching = pairs.maximum_bipartite_matching(weights=weights.ravel().tolist(), eps=0)
    return np.asarray(np.subtract(matching.matching[:count], count))
