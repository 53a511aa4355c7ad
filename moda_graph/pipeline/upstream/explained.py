"""Which communities a cause explains: those with many of its targets, going the way that it would move them."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from moda_graph.pipeline.sets.measurements import Measurements
from moda_graph.results.labels import in_list
from moda_graph.workspace.run_files import RunFiles
from moda_models.communities.enrichment import enrich
from moda_models.sets.grades import GRADED
from moda_models.sets.membership import from_pairs

_LEAST_TARGETS = 2
_COLUMNS = ["id", "symbol", "role", "contrast", "direction", "community", "community_name", "q_value", "targets"]


def explained_communities(
    run: RunFiles, measurements: Measurements, causes: pd.DataFrame, targets: csr_array
) -> pd.DataFrame:
    """A row per cause and community, each cause's best first. `targets` has a row for each of the `causes`."""
    members = run.table("measured_communities").set_index("community")["members"]
    pool = np.flatnonzero(measurements.has_values)
    ids, kinds = measurements.ids[pool], np.unique(measurements.families[pool], return_inverse=True)[1]
    pushes = csr_array(targets[:, pool]).tocoo()
    ways = np.sign(pushes.data) * np.where(causes["direction"] == "up", 1, -1)[pushes.row]
    tests, rows = run.table("community_tests"), []
    for (contrast, direction), own in tests[tests["grade"].isin(GRADED)].groupby(["contrast", "direction"]):
        is_alike = (ways == (1 if direction == "up" else -1)) & (causes["contrast"] == contrast).to_numpy()[pushes.row]
        if not is_alike.any():
            continue
        # The last column holds everything, so that every measured molecule counts in the background.
        molecules, columns = (
            np.append(pushes.col[is_alike], np.arange(len(pool))),
            np.append(pushes.row[is_alike], np.full(len(pool), len(causes))),
        )
        pushed = from_pairs(molecules, columns, (len(pool), len(causes) + 1))
        for community, name in zip(own["community"], own["name"], strict=True):
            inside = ids.get_indexer(pd.Index(members[community]))
            inside = inside[inside >= 0]
            if pushed[inside].sum(axis=0)[:-1].max() < _LEAST_TARGETS:
                continue
            found = enrich(inside, pushed, kinds)
            found = found[
                (found["q_value"] <= run.record.settings.communities.alpha) & (found["overlap"] >= _LEAST_TARGETS)
            ]
            for cause, q_value in zip(found.index.tolist(), found["q_value"], strict=True):
                shared = inside[pushed[inside][:, [cause]].nonzero()[0]]
                joined = {"community": community, "community_name": name, "q_value": q_value}
                rows.append(
                    causes.iloc[cause].to_dict() | joined | {"targets": in_list(measurements.labels[pool[shared]])}
                )
    return pd.DataFrame(rows, columns=_COLUMNS).sort_values(
        ["contrast", "id", "q_value", "community"], ignore_index=True
    )
