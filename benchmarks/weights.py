"""Overlap, embedding and their product as edge weights: findings, stability, and the worth of deleted members."""

import pandas as pd
from cohorts import DEVELOPMENT, deleted, named, without_a_fifth
from harness import again, in_parallel, real_project, report, scratch, timed

from moda_graph.pipeline.compare import hub_ids, jaccard
from moda_graph.pipeline.stages import analyse
from moda_graph.pipeline.study import as_study


def compare(store, study):
    whole, rows = analyse(study, store, until="score"), []
    with scratch() as folder:
        thinned = without_a_fifth(study, folder)
        trained = [analyse(as_study(thinned, random_seed=seed), store, until="train") for seed in (0, 1)]
    for weights in ("overlap", "embedding", "product"):
        (run, seconds), (other, _) = (timed(again, each, store, "detect", weights=weights) for each in trained)
        communities, genes, hubs, theirs = run.table("communities"), deleted(whole, run), hub_ids(run), hub_ids(other)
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
        table = pd.concat(in_parallel(compare, workspace, named(*DEVELOPMENT)))
    report(table)
    report(table.groupby("weights").mean(numeric_only=True).reset_index())
