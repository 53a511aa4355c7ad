"""The one step that brings a stored run to the current format as it is loaded. What is stored stays as it is.

Format 2 adds effects, hubs, and the communities' names, directions, grades and edges, and names the molecules in
samples.safetensors. Processes need the study to be run again, and hidden molecules' changes the model to be trained
again. A format 1 record is already a valid one, and graphs
have not changed.
"""

import numpy as np
import pandas as pd

from moda_graph.results.catalogue import PER_SAMPLE
from moda_graph.results.hubs import hub_table
from moda_graph.results.labels import led_by
from moda_graph.workspace.errors import FORMAT_VERSION
from moda_graph.workspace.per_sample import pack_ids
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import family_of_id
from moda_models.importance.effects import direction_words, molecule_effects, strongest
from moda_models.sets.grades import FINDING, NONE, UNTESTED

_VERDICT = ["grade", "q_value", "q_stands_out", "q_differential"]
_KIND_OF_FAMILY = {"gene": "protein"}


def upgraded(stored: RunFiles) -> RunFiles:
    """The run in the current format, from all its files in an earlier one."""
    run = stored.copy()
    run.record.format_version = FORMAT_VERSION
    run.put_table("effects", effects := _effects(run))
    if PER_SAMPLE in run.contents:
        _name_sample_columns(run)
    if "predictions.safetensors" in run.contents:
        arrays = run.arrays("predictions")
        none = np.zeros_like(arrays["borrowed"])
        run.put_arrays("predictions", arrays | {"without_atlas": none, "walked": none})
    if run.has_table("scores"):
        best = strongest(effects).set_index("id")
        scores = run.table("scores")
        scores = scores.assign(
            direction=scores["id"].map(best["signed_rank"]), contrast=scores["id"].map(best["contrast"])
        )
        run.put_table("scores", scores)
        _describe_communities(run, effects)
        _add_hubs(run, effects)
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


def _describe_communities(run: RunFiles, effects: pd.DataFrame) -> None:
    """Their tests stand. These took all contrasts together, so of several none has a verdict of its own."""
    communities = run.table("communities")
    changes = _changes(communities, effects)
    best = changes.sort_values("shift", key=abs, ascending=False, kind="stable").drop_duplicates("community")
    is_tested = communities["q_stands_out"].notna()
    communities = communities.merge(best[["community", "contrast", "direction"]], how="left").assign(
        name=communities["labels"].map(led_by),
        grade=np.select([communities["disease_related"].astype(bool), is_tested], [FINDING, NONE], UNTESTED),
    )
    tests = changes.merge(communities[["community", "name", *_VERDICT]]).sort_values("community", kind="stable")
    if effects["contrast"].nunique() > 1:
        tests[_VERDICT] = np.nan
    run.put_table("communities", communities)
    run.put_table("community_tests", tests.drop(columns="shift"))
    run.put_table("community_edges", _edges_within(communities, run.table("edges")))


def _changes(communities: pd.DataFrame, effects: pd.DataFrame) -> pd.DataFrame:
    """Per community and contrast: its members' summed `shift`, and how many went `up` and `down`."""
    members = communities[["community"]].assign(id=communities["members"]).explode("id")
    own = members.merge(strongest(effects, ["id", "contrast"]))
    moved = {way: own["differential"].astype(bool) & (own["direction"] == way) for way in ("up", "down")}
    sums = own.assign(shift=own["signed_rank"], **moved).groupby(["community", "contrast"])[["shift", *moved]].sum()
    every = communities[["community"]].merge(pd.DataFrame({"contrast": effects["contrast"].unique()}), how="cross")
    changes = (every if len(effects) else communities[["community"]].assign(contrast=None)).merge(
        sums.reset_index(), how="left"
    )
    changes[["shift", *moved]] = changes[["shift", *moved]].astype(float).fillna(0)
    return changes.assign(direction=direction_words(changes["shift"]))


def _edges_within(communities: pd.DataFrame, edges: pd.DataFrame) -> pd.DataFrame:
    members = communities[["community"]].assign(id=communities["members"]).explode("id")
    inside = edges.reset_index().merge(members.rename(columns={"id": "source"}))
    inside = inside.merge(members.rename(columns={"id": "target"}))
    return edges.loc[np.unique(inside["index"])].drop(columns="weight")


def _add_hubs(run: RunFiles, effects: pd.DataFrame) -> None:
    """Each stands for the best disease-related community that it is in."""
    scores, communities = run.table("scores"), run.table("communities")
    related = set(communities.loc[communities["disease_related"].astype(bool), "community"])
    hubs = scores[scores["hub"]]
    chosen = hubs[["id"]].assign(community=hubs["communities"].map(lambda each: min(related.intersection(each))))
    run.put_table("hubs", hub_table(chosen.astype({"community": int}), scores, communities, effects))
