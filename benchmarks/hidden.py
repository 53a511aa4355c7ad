"""Hidden molecules, judged on molecules that were deleted from the input files: python hidden.py [PART...]"""

import argparse
import zlib
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from cohorts import PAN_CANCER, grouped_cohorts, half_of, independent_pairs, named, shuffled, without_features
from harness import again, build_full_graph, in_parallel, report, scratch
from scipy.sparse import csr_array
from scipy.stats import binomtest

from moda_graph import Project
from moda_graph.pipeline.hidden import regressions, tiers
from moda_graph.pipeline.hidden.outcome import stored_regressions
from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.stages import advance, analyse
from moda_graph.pipeline.study import as_study
from moda_graph.workspace.workspace import now
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_models.skill.baselines import random_walk

NINE = (*PAN_CANCER, "tcga-kich", "tcga-prad-10k", "kidney")
# By the start of a cohort's name, the atlas's metabolite tables of its tissue.
_TABLES_OF_TISSUE = {
    "breast": "BRCA",
    "prostate": "PRAD",
    "glio": "LGG",
    "bladder": "BLCA",
    "ovary": "OV",
    "pancreas": "PAAD",
}


def fifth(ids, number=0):
    return {each for each in ids if zlib.crc32(each.encode()) % 5 == number}


def all_but(count, ids):
    return set(sorted(ids, key=lambda each: zlib.crc32(each.encode()))[count:])


def after_deletion(store, study, omic, choose):
    """A run without the molecules that are chosen, and their effects in the whole study's first contrast."""
    whole = analyse(study, store, until="score")
    effects = (
        whole.table("effects")
        .dropna(subset="t")
        .query("omic == @omic and contrast == @whole.record.contrasts[0].contrast")
    )
    truth = effects[effects["id"].isin(choose(effects["id"]))].set_index("id")
    features = set(whole.table("mapping").query("omic == @omic and id in @truth.index")["feature"])
    with scratch() as folder:
        run = analyse(without_features(study, omic, features, folder), store, until="score")
    tissue = next((table for start, table in _TABLES_OF_TISSUE.items() if study.name.startswith(start)), None)
    run.record.atlas_left_out = [each.name for each in snapshot_of(store).atlas if tissue and tissue in each.name]
    truth = truth[~truth.index.isin(run.table("measured")["id"])]
    return advance(run, store), truth.assign(true_change=truth["log2_fold_change"].fillna(truth["effect_size"]))


def judged(run, truth, store):
    """The predictions for the deleted molecules, beside the truth, the regression alone and a whole-graph walk."""
    omic, contrast = truth[["omic", "contrast"]].iloc[0]
    rows = run.table("hidden").query("omic == @omic and contrast == @contrast").set_index("id")
    rows = rows.join(truth[["true_change"]].assign(truth=truth["t"]), how="inner")
    rows["ridge"] = pd.concat(
        pd.Series(each.signature.prediction, each.molecules["id"]).iloc[len(each.signature.values) :]
        for each in stored_regressions(run)
        if (each.made.omic, each.made.contrast) == (omic, contrast)
    )
    snapshot, seen = snapshot_of(store), run.table("effects").query("omic == @omic and contrast == @contrast")
    known = seen.set_index("id")["t"].reindex(snapshot.ids).to_numpy()
    links = (
        csr_array(snapshot.layer("TARGETS") + snapshot.layer("TARGETS").T) if omic == "mirna" else snapshot.neighbours
    )
    rows[["walk", "walk_size"]] = random_walk(links, np.column_stack([known, abs(known)]))[
        snapshot.rows_of(list(rows.index))
    ]
    return rows.assign(hub=rows.index.isin(run.table("hubs").query("contrast == @contrast and role == 'hidden'")["id"]))


def spearman(first, second):
    return first.corr(second, "spearman")


def figures(rows, deleted):
    size, is_right = rows["truth"].abs(), np.sign(rows["t"]) == np.sign(rows["truth"])
    best, is_sure = rows["score"] >= rows["score"].quantile(0.95), rows["direction_probability"] >= 0.9
    return {
        "predicted": len(rows) / deleted,
        "signed": spearman(rows["t"], rows["truth"]),
        "ridge": spearman(rows["ridge"], rows["truth"]),
        "walk": spearman(rows["walk"], rows["truth"]),
        "size": spearman(rows["score"], size),
        "ridge_size": spearman(rows["ridge"].abs(), size),
        "walk_size": spearman(rows["walk_size"], size),
        "self_check": rows["correlation"].mean(),
        "covered": rows["true_change"].between(rows["low"], rows["high"]).mean(),
        "stated_hits": rows.loc[best, "hit_rate"].mean(),
        "hits": (size[best] > size.quantile(0.75)).mean(),
        "stated_sure": rows.loc[is_sure, "direction_probability"].mean(),
        "sure_right": is_right[is_sure].mean(),
        "hubs": rows["hub"].sum(),
        "hubs_right": is_right[rows["hub"]].sum(),
    }


def summarised(title, rows):
    table = pd.DataFrame(rows)
    print(f"{title}; hidden hubs with the right direction: {table['hubs_right'].sum()} of {table['hubs'].sum()}")
    report(pd.concat([table, table.mean(numeric_only=True).to_frame().T.assign(study="mean")]))


def only_atlas(run, snapshot, family):
    return [
        tier._replace(blocks=[each for each in tier.blocks if each.basis == "atlas"] or tier.blocks)
        for tier in tiers.tiers_of(run, snapshot, family)
    ]


def with_parts(store, study):
    """Also the regression on the graph alone and on the atlas alone."""
    run, truth = after_deletion(store, study, "mrna", fifth)
    row = {"study": study.name} | figures(rows := judged(run, truth, store), len(truth))
    with patch.object(regressions, "tiers_of", only_atlas):
        alone = {"atlas": again(run, store, "extract")}
    run.record.atlas_left_out = [each.name for each in snapshot_of(store).atlas]
    for name, each in (alone | {"graph": again(run, store, "extract")}).items():
        own = judged(advance(each, store), truth, store).reindex(rows.index)
        row |= {
            name: spearman(own["ridge"], own["truth"]),
            f"{name}_size": spearman(own["ridge"].abs(), own["truth"].abs()),
        }
    return row | {"graph_and_network_size": spearman(own["score"], own["truth"].abs())}


def of_genes(choose, store, study):
    run, truth = after_deletion(store, study, "mrna", choose)
    return {"study": study.name} | figures(judged(run, truth, store), len(truth))


def of_panel(omic, store, study):
    """Each fifth in turn, since a panel is small; ranked together, as they share one scale. Those in the atlas."""
    parts = [after_deletion(store, study, omic, partial(fifth, number=number)) for number in range(5)]
    rows = pd.concat(judged(run, truth, store) for run, truth in parts)
    held, rest = rows[rows["basis"] == "atlas"], rows[rows["basis"] != "atlas"]
    row = {"study": study.name, "half": half_of(study.name), "molecules": len(held)}
    return row | figures(held, sum(len(truth) for _, truth in parts)) | {"others": spearman(rest["t"], rest["truth"])}


def genes(workspace):
    summarised("A fifth of the genes deleted", in_parallel(with_parts, workspace, named(*NINE)))


def geo(workspace):
    cohorts = [each for each in grouped_cohorts() if each.name.startswith("GSE")]
    summarised("The GEO cohorts", in_parallel(partial(of_genes, fifth), workspace, cohorts))


def panels(workspace):
    for count in (100, 500):
        summarised(
            f"{count} genes kept", in_parallel(partial(of_genes, partial(all_but, count)), workspace, named(*NINE))
        )


def metabolites(workspace):
    cohorts = [
        each for each in grouped_cohorts() if "metabolite" in each.omics and each.name != "covid-su-standardised"
    ]
    # Genes take no part in predicting metabolites, and would only slow the runs.
    alone = [
        as_study(each, omics={name: own for name, own in each.omics.items() if name != "mrna"}) for each in cohorts
    ]
    summarised("Metabolites that the atlas holds", in_parallel(partial(of_panel, "metabolite"), workspace, alone))
    summarised("Proteins", in_parallel(partial(of_panel, "protein"), workspace, named("covid-su")))


def borrowing(workspace):
    cohorts = named(*PAN_CANCER)
    with Project(workspace, neo4j="") as project:
        for run in in_parallel(lambda store, study: analyse(study, store), workspace, cohorts):
            run.record.published_at = now()
            project.store.runs.write(run, replace=True)
    borrowers = [as_study(each, borrow=[name for name in PAN_CANCER if name != each.name]) for each in cohorts]
    summarised("Borrowing from five other cancers", in_parallel(partial(of_genes, fifth), workspace, borrowers))


def hubs_and_effects(store, study):
    """The first contrast's hidden hubs, other hidden molecules, and effects."""
    run = analyse(study, store)
    contrast, snapshot = run.record.contrasts[0].contrast, snapshot_of(store)
    hubs, hidden, effects = (
        run.table(name).query("contrast == @contrast", local_dict={"contrast": contrast})
        for name in ("hubs", "hidden", "effects")
    )
    degrees = snapshot.tables.nodes["degree"].to_numpy()[snapshot.rows_of(list(hidden["id"]))]
    hidden = hidden.assign(hub=hidden["id"].isin(hubs.query("role == 'hidden'")["id"]), degree=degrees)
    return hidden[["id", "omic", "kind", "direction", "hub", "degree"]], effects.dropna(subset="t")


def replication(workspace):
    """Each hub beside the other hidden molecules of its kind and tenth of degree, asked to go the hub's way."""
    cohorts, rows = grouped_cohorts(), []
    found = dict(zip((each.name for each in cohorts), in_parallel(hubs_and_effects, workspace, cohorts), strict=True))
    pairs = independent_pairs(cohorts)
    for here, there in [*pairs, *(pair[::-1] for pair in pairs)]:
        both = found[here][0].merge(found[there][1][["id", "omic", "t", "fdr"]])
        both["tenth"] = (both.groupby("kind")["degree"].rank(pct=True) * 10).apply(np.ceil)
        for hub in both[both["hub"]].itertuples():
            like = both[(both["kind"] == hub.kind) & (both["tenth"] == hub.tenth)]
            agrees = (like["t"] > 0) == (hub.direction == "up")
            passes = agrees & (like["fdr"] < 0.05)
            own = {"same_way": agrees[hub.Index], "significant": passes[hub.Index]}
            matched = {
                "matched_same_way": agrees[~like["hub"]].mean(),
                "matched_significant": passes[~like["hub"]].mean(),
            }
            rows.append({"study": here, "family": FAMILY_OF_OMIC[hub.omic], "id": hub.id} | own | matched)
    # A hub counts once, however many cohorts measured it.
    table = pd.DataFrame(rows).groupby(["family", "study", "id"]).mean().astype(float)
    for keys in (["family", "study"], ["family"]):
        report(table.groupby(keys).mean().assign(hubs=table.groupby(keys).size()).reset_index())


def has_hidden_hub(store, study):
    run = analyse(study, store, until="score")
    # Only a graded community gives hubs, and most shuffles have none.
    is_graded = run.table("measured_communities")["grade"].isin(["finding", "changed"]).any()
    return is_graded, is_graded and advance(run, store).record.results.hidden_hubs > 0


def false_hubs(workspace):
    studies = [shuffled(study, seed) for study in named(*PAN_CANCER) for seed in range(25)]
    for name, counts in zip(
        ("graded community", "hidden hub"), np.array(in_parallel(has_hidden_hub, workspace, studies)).T, strict=True
    ):
        low, high = binomtest(int(counts.sum()), len(counts)).proportion_ci()
        print(f"Shuffled labels give a {name} in {counts.sum()} of {len(counts)} runs ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (genes, geo, panels, metabolites, borrowing, replication, false_hubs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--workspace", type=Path, help="where the graph is, or will be built; runs are added to it")
    arguments = parser.parse_args()
    with scratch() as folder:
        build_full_graph(workspace := arguments.workspace or Path(folder))
        for part in arguments.parts or parts:
            parts[part](workspace)
