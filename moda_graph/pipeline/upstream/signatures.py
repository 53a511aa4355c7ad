"""What a role's method is given, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from moda_graph.pipeline.snapshot import Snapshot
from moda_models.arrays import Floats, Integers


@dataclass(frozen=True)
class Signatures:
    """Signed changes of one family's features: t, fold changes, z-scores, or 1 and -1. NaN means not measured."""

    family: str
    names: list[str]  # per signature
    features: list[str]  # per row, as the user named it
    nodes: Integers  # per row, its node in the snapshot, or -1 if it is no molecule of the graph
    values: Floats  # rows x signatures

    @classmethod
    def of(cls, snapshot: Snapshot, family: str, mapping: pd.DataFrame, values: pd.DataFrame) -> Signatures:
        """`mapping` has each `feature`, its `id` or none, and its `position` among the rows of `values`."""
        nodes = snapshot.ids.get_indexer(pd.Index(mapping["id"], dtype=object)).astype(np.int64)
        rows = values.to_numpy(float)[mapping["position"].to_numpy()]
        return cls(family, list(values.columns), list(mapping["feature"]), nodes, rows)

    @cached_property
    def per_molecule(self) -> tuple[Integers, Floats]:
        """The distinct nodes, in order, and the mean of each one's rows."""
        means = pd.DataFrame(self.values).groupby(self.nodes).mean().drop(index=-1, errors="ignore")
        return means.index.to_numpy(np.int64), means.to_numpy()


class Judged(NamedTuple):
    """One role's possible causes. A cause's own measurement takes no part."""

    nodes: Integers
    # Causes x the snapshot's nodes: each target's weight, positive if it rises with the cause's activity. Tests use it.
    targets: csr_array
    activity: Floats  # causes x signatures: positive if the cause is more active
    evidence: Floats  # the same shape: the larger, the likelier it is the cause; NaN where it cannot be judged
