"""The one step that brings a stored run to the current format as it is loaded. What is stored stays as it is.

Format 2 adds effects.tsv and community_tests.tsv, says which contrast each direction belongs to, and names the
molecules in samples.safetensors. A format 1 record is already a valid one, and graphs have not changed.
"""

import numpy as np
import pandas as pd

from moda_graph.results.catalogue import PER_SAMPLE
from moda_graph.workspace.errors import FORMAT_VERSION
from moda_graph.workspace.per_sample import pack_ids
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import family_of_id
from moda_models.communities.ranking import contrasts_among, describe_changes, strongest_contrasts
from moda_models.importance.effects import molecule_effects, strongest

_Q_VALUES = ["q_value", "q_stands_out", "q_differential"]
_KIND_OF_FAMILY = {"gene": "protein"}


def upgraded(stored: RunFiles) -> RunFiles:
    """The run in the current format, from all its files in an earlier one."""
    run = stored.copy()
    run.record.format_version = FORMAT_VERSION
    run.put_table("effects", effects := _effects(run))
    if PER_SAMPLE in run.contents:
        _name_sample_columns(run)
    if run.has_table("scores"):
        best = strongest(effects).set_index("id")
        scores = run.table("scores")
        scores = scores.assign(
            direction=scores["id"].map(best["signed_rank"]), contrast=scores["id"].map(best["contrast"])
        )
        run.put_table("scores", scores)
        _add_directions(run, effects, pd.Index(scores["id"]))
    return run


def _name_sample_columns(run: RunFiles) -> None:
    """They lie in the order of the tested rows of mapping.tsv."""
    arrays, mapped = run.arrays("samples"), run.table("mapping").query("tested").dropna(subset="id")
    for position, design in enumerate(run.record.contrasts):
        arrays |= pack_ids(position, mapped.loc[mapped["omic"] == design.omic, "id"])
    run.put_arrays("samples", arrays)


def _effects(run: RunFiles) -> pd.DataFrame:
    """The tests name their features by label alone, so a label that stood for different molecules is left untested."""
    tests, mapping = run.table("importance"), run.table("mapping").query("omic != 'seeds'")
    if "contrast" not in tests:
        return run.optional_table("effects")
    mapping["position"] = mapping.groupby(["omic", "feature"], dropna=False).ngroup()
    labels = mapping[["omic", "feature", "position"]].drop_duplicates()
    tests = tests.merge(labels)
    is_repeated = tests.duplicated(["position", "contrast"], keep=False)
    is_disputed = tests["position"].map(mapping.groupby("position")["id"].nunique(dropna=False)) > 1
    molecules = mapping.dropna(subset="id").drop_duplicates(["position", "id"])
    effects = molecule_effects(tests[~(is_repeated & is_disputed)], molecules, run.record.settings.importance.fdr)
    return effects.join(_names(run, effects["id"].unique().tolist()), on="id")


def _names(run: RunFiles, ids: list[str]) -> pd.DataFrame:
    """Outside its network, a run kept one label for each tested molecule."""
    kinds = [_KIND_OF_FAMILY.get(family, family) for family in map(family_of_id, ids)]
    features = run.table("mapping").drop_duplicates("id").set_index("id")["feature"].reindex(ids)
    names = pd.DataFrame({"symbol": features, "name": features, "kind": kinds})
    if run.has_table("network"):
        nodes = run.frame("context_nodes").select("id", "kind", symbol="label", name="label")
        names.update(nodes.to_pandas().set_index("id"))
        names.update(run.table("network").set_index("id"))
    return names


def _add_directions(run: RunFiles, effects: pd.DataFrame, ids: "pd.Index[str]") -> None:
    """Its communities were tested over all contrasts together, so with several no contrast has q-values of its own."""
    communities = run.table("communities")
    members = [ids.get_indexer(pd.Index(each)) for each in communities["members"]]
    contrasts = contrasts_among(effects, ids, np.full(len(ids), np.nan))
    tests = describe_changes(members, contrasts).join(communities[["community", *_Q_VALUES]], on="position")
    best = strongest_contrasts(tests)
    if len(contrasts) > 1:
        tests[_Q_VALUES] = np.nan
    run.put_table("communities", communities.assign(contrast=best["contrast"], direction=best["direction"]))
    run.put_table("community_tests", tests.drop(columns=["position", "shift"]).sort_values("community", kind="stable"))
