"""Overlap, embedding and their product as edge weights: findings, stability, and the worth of deleted members."""

import pandas as pd
from cohorts import DEVELOPMENT, named, without_features
from harness import again, in_parallel, real_project, report, scratch, timed
from hidden import fifth

from moda_graph.pipeline.compare import hub_ids, jaccard
from moda_graph.pipeline.stages import analyse
from moda_graph.pipeline.study import as_study


def compare(store, study):
    whole, rows = analyse(study, store, until="score"), []
    truth = whole.table("measured").set_index("id")["importance"].dropna().rename("truth")
    features = set(whole.table("mapping").loc[lambda rows: rows["id"].isin(fifth(truth.index)), "feature"])
    with scratch() as folder:
        thinned = without_features(study, "mrna", features, folder)
        trained = [analyse(as_study(thinned, random_seed=seed), store, until="train") for seed in (0, 1)]
    for weights in ("overlap", "embedding", "product"):
        (run, seconds), (other, _) = (timed(again, each, store, "detect", weights=weights) for each in trained)
        communities, hubs, theirs = run.table("communities"), hub_ids(run), hub_ids(other)
        genes = run.table("scores").query("not measured and kind == 'protein'").join(truth, on="id", how="inner")
        in_best = genes[genes["id"].isin(communities.head(10)["members"].explode())]
        in_related = genes[genes["id"].isin(communities.query("disease_related")["members"].explode())]
        rows.append(
            {
                "study": study.name,
                "weights": weights,
                "disease_related": communities["disease_related"].sum(),
                "hubs": len(hubs),
                "jaccard": jaccard(hubs, theirs),
                "deleted_in_best_ten": in_best["truth"].mean(),
                "deleted_in_related": in_related["truth"].mean(),
                "those": len(in_related),
                "seconds": seconds,
            }
        )
    return pd.DataFrame(rows)


if __name__ == "__main__":
    with scratch() as workspace, real_project(workspace):
        table = pd.concat(in_parallel(compare, workspace, [each for each in named(*DEVELOPMENT) if each.omics]))
    report(table)
    report(table.groupby("weights").mean(numeric_only=True).reset_index())
