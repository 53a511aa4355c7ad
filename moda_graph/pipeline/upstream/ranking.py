"""The possible causes of each signature in order, with the targets that carry the leading ones."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_graph.results.labels import in_list
from moda_models.arrays import Floats, Integers, places_in_groups

WITH_TARGETS = 50  # the best ranks of a signature and role
_MOST_TARGETS = 10


def ranked(snapshot: Snapshot, role: str, judged: Judged, signatures: Signatures) -> pd.DataFrame:
    """A row per `signature` and cause that could be judged; `set` and `column` are its places in `judged`."""
    order = np.argsort(-judged.evidence.T, axis=1, kind="stable")
    column, place = np.nonzero(~np.isnan(np.take_along_axis(judged.evidence.T, order, axis=1)))
    cause = order[column, place]
    activity = judged.activity[cause, column]
    sign = np.where(activity < 0, -1, 1)
    names = snapshot.describe(judged.nodes)[["id", "symbol", "name"]].take(cause).reset_index(drop=True)
    table = names.assign(
        role=role,
        signature=np.array(signatures.names, object)[column],
        direction=np.array(["down", "up"], object)[(sign > 0).astype(int)],
        activity=activity,
        rank=place + 1,
        set=cause,
        column=column,
        sign=sign,
    )
    nodes, values = signatures.per_molecule
    measured, labels, ids = (
        csr_array(judged.targets[:, nodes]),
        np.array(in_list(snapshot.labels[nodes])),
        snapshot.ids[nodes].to_numpy(),
    )
    leading = np.flatnonzero(place < WITH_TARGETS)
    carrying = list(_carrying(csr_array(measured[cause[leading]]), values, column[leading], sign[leading]))
    for name, words in (("targets", labels), ("target_ids", ids)):
        # The other rows, of which there may be millions, share one empty list.
        cells = np.empty(len(table), object)
        cells.fill([])
        cells[leading] = np.fromiter((words[each].tolist() for each in carrying), object, len(leading))
        table[name] = cells
    return table


def _carrying(targets: csr_array, values: Floats, columns: Integers, signs: Integers) -> Iterator[Integers]:
    """Per row, the targets that moved furthest as the cause would move them."""
    links = targets.tocoo()
    support = links.data * values[links.col, columns[links.row]] * signs[links.row]
    order = np.flatnonzero(support > 0)
    order = order[np.lexsort([-support[order], links.row[order]])]
    order = order[places_in_groups(links.row[order]) < _MOST_TARGETS]
    ends, found = np.searchsorted(links.row[order], np.arange(len(signs) + 1)), links.col[order].astype(np.int64)
    return (found[start:end] for start, end in pairwise(ends))
