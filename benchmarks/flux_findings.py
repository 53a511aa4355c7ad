"""What predicted flux finds: whole runs, the paper's nine genes, and agreement with measured metabolites."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import named
from harness import data_folder, real_project, report, scratch
from scipy.stats import binomtest, spearmanr

from moda_graph.pipeline.stages import analyse
from moda_graph.pipeline.study import as_study

RECON3D = data_folder() / "models/recon3d/Recon3D.xml.gz"
NINE = {"SETDB2", "BBOX1", "DOT1L", "KMT5C", "SETD1A", "KMT2B", "SETDB1", "ALDH9A1", "SETD1B"}
METHYLATIONS = ("HMR_6975", "HMR_6976", "HMR_6977")


def nine_genes(project, label, **options):
    shared = project.knockout("C00318", "C02990", model=RECON3D, least_loss=0.001, **options).shared
    for group, hits in shared.groupby("group"):
        for least in (0.01, 0.001):
            genes = set(hits.query("loss >= @least")["symbol"])
            yield {
                "caps": label,
                "group": group,
                "least_loss": least,
                "shared": len(genes),
                "of_the_nine": " ".join(sorted(genes & NINE)),
            }


def agreement(project, kidney):
    """The tumour-normal change of each metabolite's capacity, against that of its measured amount."""

    def changes(study, omic):
        files = analyse(study, project.store, until="score")
        table = (
            files.table("importance")
            .query("omic == @omic")
            .merge(files.table("mapping").dropna(subset="id"), on=["omic", "feature"])
        )
        return table.groupby("id")[["log2_fold_change", "fdr"]].mean()

    predicted = changes(as_study(kidney, omics={"mrna": kidney.omics["mrna"]}, flux={"model": RECON3D}), "flux")
    both = changes(kidney, "metabolite").join(predicted, how="inner", rsuffix="_flux")
    for label, rows in (("all", both), ("differential in both", both.query("fdr < 0.05 and fdr_flux < 0.05"))):
        correlation, same = (
            spearmanr(rows["log2_fold_change"], rows["log2_fold_change_flux"]),
            np.sum(rows["log2_fold_change"] * rows["log2_fold_change_flux"] > 0),
        )
        yield {
            "metabolites": label,
            "count": len(rows),
            "spearman": correlation.statistic,
            "p": correlation.pvalue,
            "same_direction": same,
            "p_direction": binomtest(int(same), len(rows)).pvalue,
        }


def main(folder):
    project, (kich, prad, kidney) = real_project(folder), named("tcga-kich", "prad", "kidney")
    for study in (prad, kich):
        run = project.run(as_study(study, flux={"model": RECON3D}), replace=True)
        print(run, f"\nSeeds by kind: {run.scores.query('seed')['kind'].value_counts().to_dict()}\n", flush=True)
    pd.DataFrame({"reaction": METHYLATIONS, "weight": 0.01}).to_csv(slow := Path(folder, "weights.csv"), index=False)
    report(
        [
            *nine_genes(project, "uniform", uniform=True),
            *nine_genes(project, "prad", run="prad"),
            *nine_genes(project, "KICH"),
            *nine_genes(project, "KICH, methylation x 0.01", kcat=slow),
        ]
    )
    report(project.knockout(gene="BBOX1", model=RECON3D).pathways.groupby("group").head(3))
    report(agreement(project, kidney))


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(sys.argv[1] if sys.argv[1:] else scratch_folder)
