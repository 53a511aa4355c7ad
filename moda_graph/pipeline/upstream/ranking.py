"""The possible causes of each signature in order, with the targets that carry the leading ones."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_graph.results.labels import in_list
from moda_models.arrays import Flags, Floats, Integers

_WITH_TARGETS = 20  # the best ranks of a signature and role
_MOST_TARGETS = 10


def ranked(snapshot: Snapshot, by_role: Mapping[str, Judged], signatures: Signatures) -> pd.DataFrame:
    """A row per `signature` and cause that could be judged, by signature and rank.

    `set` is the cause's row when the roles are stacked, and `column` the signature's place.
    """
    judged = list(by_role.values())
    role_of = np.repeat(np.arange(len(judged)), [len(each.nodes) for each in judged])
    cause, column, place = _in_order([each.evidence for each in judged])
    activity = np.vstack([each.activity for each in judged])[cause, column]
    rises, named = activity >= 0, snapshot.describe(np.concatenate([each.nodes for each in judged]))
    table = {name: named[name].to_numpy()[cause] for name in ("id", "symbol", "name")} | {
        "role": np.array(list(by_role), object)[role_of[cause]],
        "signature": np.array(signatures.names, object)[column],
        "direction": np.array(["down", "up"], object)[rises.astype(int)],
        "activity": activity,
        "rank": place + 1,
        "set": cause,
        "column": column,
    }
    nodes, values = signatures.per_molecule
    targets, leading = vstack([each.targets[:, nodes] for each in judged], "csr"), np.flatnonzero(place < _WITH_TARGETS)
    carrying = _carrying(csr_array(targets[cause[leading]]), values, column[leading], rises[leading])
    for name, words in (("targets", in_list(snapshot.labels[nodes])), ("target_ids", snapshot.ids[nodes].tolist())):
        # The other rows, of which there may be millions, share one empty list.
        table[name] = np.empty(len(cause), object)
        table[name].fill([])
        table[name][leading] = np.fromiter(([words[row] for row in each] for each in carrying), object, len(leading))
    # Told the types, pandas does not search millions of texts for dates.
    return pd.DataFrame({name: pd.Series(each, dtype=each.dtype) for name, each in table.items()}, copy=False)


def _in_order(evidence: list[Floats]) -> tuple[Integers, Integers, Integers]:
    """Each cause, signature and place within its role, by signature and then place."""
    order = np.full((evidence[0].shape[1], max(map(len, evidence)), len(evidence)), -1)
    for role, own in enumerate(evidence):
        best = np.argsort(-own.T, axis=1, kind="stable")
        is_judged = np.arange(len(own)) < np.count_nonzero(~np.isnan(own), axis=0)[:, None]
        order[:, : len(own), role] = np.where(is_judged, best + sum(map(len, evidence[:role])), -1)
    column, place, _ = np.nonzero(order >= 0)
    return order[order >= 0], column, place


def _carrying(targets: csr_array, values: Floats, columns: Integers, rises: Flags) -> list[list[int]]:
    """Per row, the targets that moved furthest as the cause would move them."""
    sizes = np.diff(targets.indptr)
    against = targets.data * values[targets.indices, columns.repeat(sizes)] * np.where(rises, -1, 1).repeat(sizes)
    found = []
    for start, end in pairwise(targets.indptr.tolist()):
        best = start + np.argsort(against[start:end], kind="stable")[:_MOST_TARGETS]
        found.append(targets.indices[best[against[best] < 0]].tolist())
    return found
