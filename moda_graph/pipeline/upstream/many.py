"""The causes of many signatures at once, without a run. With no samples, only the second test can be made."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import ndtr

from moda_graph.pipeline.mapping import require_mapped
from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.upstream.ranking import ranked
from moda_graph.pipeline.upstream.roles import ROLES, Role
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_graph.stores.store import Store
from moda_loaders.errors import InputError
from moda_loaders.omics.signatures import read_signatures
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_models.arrays import Floats
from moda_models.communities.settings import CommunitySettings
from moda_models.errors import AnalysisError
from moda_models.ranks import false_discovery_rates
from moda_models.sets.grades import FINDING, NONE, UNTESTED
from moda_models.sets.significance import LEAST_MEASUREMENTS, stands_out, variance_inflation

COLUMNS = ["id", "symbol", "name", "role", "signature", "direction", "activity", "rank", "grade", "q_value"]
COLUMNS += ["measured", "targets", "target_ids"]


def causes_of_signatures(store: Store, source: Any, omic: str, **identifiers: Any) -> pd.DataFrame:
    """By signature, in the table's order, and then by rank."""
    snapshot, omic = snapshot_of(store), omic.strip().lower()
    if omic == "mirna":
        raise InputError("Causes are read from their targets, so the omic must be mrna, protein or metabolite.")
    mapping, values = read_signatures(source, omic, snapshot.resolver, **identifiers)
    require_mapped(mapping, mapping["origin"].iloc[0], "features")
    signatures = Signatures.of(snapshot, FAMILY_OF_OMIC[omic], mapping, values)
    judged = {role: role.judge(snapshot, signatures) for role in ROLES if role.reads == signatures.family}
    judged = {role: each for role, each in judged.items() if not np.isnan(each.evidence).all()}
    if not judged:
        raise AnalysisError(
            f"{mapping['origin'].iloc[0]}: no cause in the graph has enough targets among its features. Give more "
            "features, or build a graph with regulators and enzymes; `moda info` lists its sources."
        )
    table = ranked(snapshot, {role.name: each for role, each in judged.items()}, signatures)
    tests = [_second_test(role, each, signatures) for role, each in judged.items()]
    rates, measured = (np.vstack(parts)[table["set"], table["column"]] for parts in zip(*tests, strict=True))
    # Each role has an equal share of a signature's error budget.
    rates = np.minimum(rates * len(judged), 1)
    level = np.select([np.isnan(rates), rates <= CommunitySettings().alpha], [0, 1], 2)
    table["grade"] = pd.Series(np.array([UNTESTED, FINDING, NONE], object)[level], dtype=object)
    table["q_value"], table["measured"] = np.nan_to_num(rates, nan=1), measured.astype(int)
    return pd.DataFrame({name: table[name] for name in COLUMNS}, copy=False)


def _second_test(role: Role, judged: Judged, signatures: Signatures) -> tuple[Floats, Floats]:
    """Causes x signatures: the false discovery rate within a signature, and the number of measured targets.

    With no samples to guard against noise, it allows for targets that vary together.
    """
    nodes, values = signatures.per_molecule
    targets, is_known = csr_array(judged.targets[:, nodes]), ~np.isnan(values)
    measured = targets.astype(bool).astype(np.float32) @ is_known.astype(np.float32)
    if role.is_adjusted:
        inflation = variance_inflation(measured, is_known.sum(axis=0, dtype=float))
        z = np.abs(judged.activity) / np.sqrt(inflation)
    else:
        z = stands_out(targets, values)[1] * np.sign(judged.activity)
    is_tested = (measured >= LEAST_MEASUREMENTS) & ~np.isnan(judged.evidence)
    p_values = np.where(is_tested, np.minimum(2 * ndtr(-z), 1), np.nan)
    return np.column_stack([false_discovery_rates(each) for each in np.ascontiguousarray(p_values.T)]), measured
