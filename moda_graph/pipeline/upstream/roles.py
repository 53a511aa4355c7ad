"""The kinds of cause, and the family of molecules that each is read from."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream import enzymes, factors, mirnas
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_models.arrays import Floats


class Role(NamedTuple):
    name: str
    reads: str
    judge: Callable[[Snapshot, Signatures], Judged]
    is_joint: bool = (
        False  # whether its activity is a z that allows for what other causes and the genes' traits explain
    )

    def beside_rivals(self, p_values: Floats, activity: Floats) -> Floats:
        """The second test's p-values, so that causes that share their targets do not all take the credit."""
        return np.maximum(p_values, 2 * ndtr(-np.abs(activity))) if self.is_joint else p_values


ROLES: list[Role] = [
    Role("factor", "gene", factors.judge, is_joint=True),
    Role("mirna", "gene", mirnas.judge, is_joint=True),
    Role("enzyme", "metabolite", enzymes.judge),
]
