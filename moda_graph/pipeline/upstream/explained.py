"""Which communities a cause explains: those with many of its targets, going the way that it would move them."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import bdtrc

from moda_graph.pipeline.sets.measurements import Measurements
from moda_graph.results import catalogue
from moda_graph.results.labels import in_list
from moda_graph.workspace.run_files import RunFiles
from moda_models.ranks import false_discovery_rates
from moda_models.sets.grades import GRADED
from moda_models.sets.membership import as_matrix, members_of, only, sizes_of

_LEAST_TARGETS = 2


def explained_communities(
    run: RunFiles, measurements: Measurements, causes: pd.DataFrame, targets: csr_array
) -> pd.DataFrame:
    """A row per cause and community, each cause's best first. `targets` has a row for each of the `causes`."""
    members = run.table("measured_communities")["members"]
    sets = as_matrix([measurements.ids.get_indexer(pd.Index(each)) for each in members], len(measurements.ids))
    graded = run.table("community_tests").loc[lambda tests: tests["grade"].isin(GRADED)]
    rows = [
        cause | overlap
        for row, cause in enumerate(causes.drop(columns=["q_value", "targets"]).to_dict("records"))
        for overlap in _overlaps(cause, targets[[row]].toarray()[0], sets, graded, measurements)
    ]
    table = pd.DataFrame(rows, columns=[*catalogue.table("upstream_communities").columns, "p_value"])
    table["q_value"] = false_discovery_rates(table.pop("p_value").to_numpy(float))
    is_kept = (table["q_value"] <= run.record.settings.communities.alpha) & (
        table["targets"].map(len) >= _LEAST_TARGETS
    )
    return table[is_kept].sort_values(["contrast", "id", "q_value", "community"], ignore_index=True)


def _overlaps(
    cause: Mapping[Any, Any], weights: np.ndarray, sets: csr_array, tests: pd.DataFrame, measurements: Measurements
) -> Iterator[dict[str, Any]]:
    """With each community that changed in the cause's contrast. Chance is a draw from its targets' family."""
    pushes = np.sign(weights) * (1 if cause["direction"] == "up" else -1)
    could_be = measurements.families == measurements.families[np.flatnonzero(weights)[0]]
    for direction, own in tests[tests["contrast"] == cause["contrast"]].groupby("direction"):
        is_pushed, inside = pushes == (1 if direction == "up" else -1), csr_array(sets[own["community"].to_numpy() - 1])
        shared = only(inside, is_pushed)
        p_values = bdtrc(sizes_of(shared) - 1, sizes_of(only(inside, could_be)), is_pushed.sum() / could_be.sum())
        for number, name, found, p_value in zip(
            own["community"], own["name"], members_of(shared), p_values, strict=True
        ):
            labels = in_list(measurements.labels[found])
            yield {"community": number, "community_name": name, "targets": labels, "p_value": p_value}
